package convert

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/format/record"
	"jsieve/internal/stream"
)

// content is the bytes of an open file, decompressed, and in UTF-8 if they are text.
type content struct {
	record.Input
	file   *fileio.Reader
	format dataset.Format
}

// openContent opens a file, and detects its format if that is "" or ambiguous.
func (c *Conversion) openContent(source dataset.Source, isFormatCertain bool) (*content, error) {
	file, err := c.openFile(source)
	if err != nil {
		return nil, err
	}
	result := &content{file: file, format: source.Format}
	if err := result.decode(source.Path, isFormatCertain, &c.Options.Options); err != nil {
		file.Close()
		return nil, err
	}
	return result, nil
}

func (c *Conversion) openFile(source dataset.Source) (*fileio.Reader, error) {
	if source.URL != "" {
		return fileio.OpenStream(source.Path, c.Remote.Open(source))
	}
	if c.xzPool != nil && isLocalXZ(source) {
		if content := c.openXZBlocks(source.Path); content != nil {
			return fileio.OpenStream(source.Path, content)
		}
	}
	return fileio.Open(source.Path)
}

func isLocalXZ(source dataset.Source) bool {
	return source.URL == "" && strings.EqualFold(filepath.Ext(source.Path), ".xz")
}

// openXZBlocks returns nil if the file has to be decompressed serially, or cannot be opened.
func (c *Conversion) openXZBlocks(path string) io.ReadCloser {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	content := c.xzPool.NewReader(countingFile{File: file}, info.Size())
	if content == nil {
		file.Close()
		return nil
	}
	return readCloser{Reader: uncountedReader{content: content}, Closer: file}
}

type readCloser struct {
	io.Reader
	io.Closer
}

// uncountedReader keeps decompressed bytes out of the progress bar, to which fileio.OpenStream adds them.
type uncountedReader struct{ content io.Reader }

func (r uncountedReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	fileio.BytesRead.Add(-int64(n))
	return n, err
}

func (c *content) decode(path string, isFormatCertain bool, options *record.Options) (err error) {
	c.IsLive = c.file.Live
	c.Reader, err = record.Decompress(record.NewPeekReader(c.file), path)
	if err != nil {
		return err
	}
	switch {
	case isFormatCertain:
	case record.HasPrefix(c.Reader, parquetio.Magic):
		c.format = dataset.Parquet
	case record.HasPrefix(c.Reader, record.WARCMagic):
		c.format = dataset.WARC
	}
	if c.format == dataset.Parquet || record.IsBinary(c.format) {
		return nil
	}
	if err := c.DecodeText(options.Encoding); err != nil || isFormatCertain {
		return err
	}
	c.format = dataset.JSON
	if record.IsJSONLines(c.Reader) {
		c.format = dataset.JSONL
	}
	return nil
}

// openSource opens a source in its actual format. The suffixes .json and .jsonl
// are used for both layouts, so the content decides between them.
func (c *Conversion) openSource(source dataset.Source) (*content, error) {
	isFormatCertain := c.From != "" || !slices.Contains([]dataset.Format{"", dataset.JSON, dataset.JSONL}, source.Format)
	opened, err := c.openContent(source, isFormatCertain)
	if err != nil {
		return nil, err
	}
	canReopen := !opened.IsLive && source.Path != fileio.Stdio
	if isFormatCertain || !canReopen || source.Format != dataset.JSON || opened.format != dataset.JSONL {
		return opened, nil
	}
	if record.StartsWithSingleLineObject(opened.Reader, c.MaxBytes) {
		source.Format = dataset.JSONL
	}
	if err := opened.file.Close(); err != nil {
		return nil, err
	}
	return c.openContent(source, true)
}

// openInput is stream.Source.Open, so it may run concurrently for several inputs.
func (c *Conversion) openInput(in *input) (stream.Input, error) {
	opened, err := c.openSource(in.Source)
	if err != nil {
		return stream.Input{}, err
	}
	in.isStandardJSON = opened.format != dataset.JSONL && opened.format != dataset.JSON
	result := stream.Input{File: opened.file, Close: opened.file.Close}
	switch opened.format {
	case dataset.JSONL:
		result.Lines = opened.Reader
	case dataset.Parquet:
		defer opened.file.Close()
		return c.openParquet(in.Source, opened)
	default:
		options := c.Options.Options
		options.Note = func(message string) { c.Note(fileio.DisplayName(in.Path) + ": " + message) }
		reader, err := record.NewReader(opened.format, opened.Input, &options)
		if err != nil {
			opened.file.Close()
			return stream.Input{}, err
		}
		result.Records = reader.Records
		result.Parts = reader.Parts
	}
	return result, nil
}

func (c *Conversion) openParquet(source dataset.Source, opened *content) (stream.Input, error) {
	file, err := c.openSeekable(source, opened)
	if err != nil {
		return stream.Input{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return stream.Input{}, errors.Join(err, file.Close())
	}
	reader, err := parquetio.Open(countingFile{File: file}, info.Size(), c.MaxBytes)
	if err != nil {
		return stream.Input{}, errors.Join(err, file.Close())
	}
	// Columns that no document would keep need not be decompressed. Without a
	// text column all are read, for the error that lists them.
	used := append([]string{c.TextField, c.IDField, "uid", "id", "doc_id", "url", "dataset", "metadata"}, c.MetadataFields...)
	hasPattern := slices.ContainsFunc(used, func(path string) bool { return strings.ContainsAny(path, `*?|\@{[`) })
	if c.MetadataFields != nil && reader.Has(c.TextField) && !hasPattern {
		reader.Select(used)
	}
	return stream.Input{Parts: reader, Close: file.Close}, nil
}

// openSeekable returns the file itself if it is local, plain Parquet, and otherwise a
// scratch copy of its content: Parquet is read from its end.
func (c *Conversion) openSeekable(source dataset.Source, opened *content) (*os.File, error) {
	if _, err := opened.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !record.HasPrefix(opened.Reader, parquetio.Magic) {
		return nil, errors.New("not a Parquet file: it does not begin with " + parquetio.Magic)
	}
	if source.Path != fileio.Stdio && source.URL == "" && !opened.IsLive {
		file, err := os.Open(source.Path)
		if err != nil {
			return nil, err
		}
		if record.HasPrefix(record.NewPeekReader(file), parquetio.Magic) {
			return file, nil
		}
		file.Close()
	}
	scratch, err := fileio.CreateScratch(c.TempDir)
	if err != nil {
		return nil, err
	}
	// Hiding WriteTo makes the copy use a buffer of the default size.
	if _, err := io.Copy(scratch, struct{ io.Reader }{opened.Reader}); err != nil {
		return nil, errors.Join(err, scratch.Close())
	}
	return scratch, nil
}

// countingFile advances the progress bar.
type countingFile struct{ *os.File }

func (f countingFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	fileio.BytesRead.Add(int64(n))
	return n, err
}
