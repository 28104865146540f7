// Package export reads, describes and verifies the output of `make polish`.
//
// An export is a directory with the documents (data), the sequences of each
// curriculum stage (mixtures), a token store (tokens) and a dataset card. The
// pool is its documents. See package mix for stages, sequences and targets.
package export

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"jsieve/internal/dataset/manifest"
	"jsieve/internal/dataset/mix"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/format/tokenstore"
	"jsieve/internal/stream"
)

// The parts of an export.
const (
	dataDir     = "data"
	mixturesDir = "mixtures"
	tokensDir   = "tokens"
	summaryFile = "summary.json" // in mixturesDir
)

// A Reader reads exports with a command's resource limits.
type Reader struct {
	options stream.Options
}

// NewReader returns a Reader that uses the limits of options, and none of its outputs.
func NewReader(options stream.Options) Reader {
	options.TextField = "text"
	options.Rejects = nil
	options.SkipBad = false
	return Reader{options: options}
}

// consume runs job over sources without counting or writing documents.
func (r Reader) consume(sources []*stream.Source, job stream.Job) error {
	job.TextOptional = true
	return stream.Scan(sources, job, r.options)
}

// ListPoolSources returns the documents of the export in dir, with only the columns that NewCatalogJob reads.
func (r Reader) ListPoolSources(dir string) ([]*stream.Source, error) {
	data, err := readShardSet(filepath.Join(dir, dataDir))
	if err != nil {
		return nil, err
	}
	return r.listSources(data, data.Files, catalogColumns...), nil
}

// A shardSet is a directory of Parquet files that jshard wrote with a manifest.
type shardSet struct {
	dir string
	*manifest.Manifest
}

func readShardSet(dir string) (shardSet, error) {
	m, err := manifest.Read(dir)
	return shardSet{dir: dir, Manifest: m}, err
}

func (s shardSet) listFilesIn(subdir string) (files []manifest.File) {
	for _, file := range s.Files {
		if path.Dir(file.Path) == subdir {
			files = append(files, file)
		}
	}
	return files
}

// listSources returns sources that read the given columns of files, or all columns if none is given.
func (r Reader) listSources(shards shardSet, files []manifest.File, columns ...string) (sources []*stream.Source) {
	for _, file := range files {
		filePath := filepath.Join(shards.dir, file.Path)
		open := func() (stream.Input, error) { return openRows(filePath, file, r.options.MaxLineBytes, columns) }
		sources = append(sources, &stream.Source{Path: filePath, Open: open})
	}
	return sources
}

func openRows(filePath string, expected manifest.File, maxRowBytes int, columns []string) (stream.Input, error) {
	file, err := os.Open(filePath)
	if err != nil {
		return stream.Input{}, fileio.WrapPathError(filePath, err)
	}
	reader, err := parquetio.Open(file, expected.Bytes, maxRowBytes)
	if err == nil && reader.Rows() != expected.Rows {
		err = fmt.Errorf("has %d rows, not the manifest's %d", reader.Rows(), expected.Rows)
	}
	if err != nil {
		return stream.Input{}, fileio.WrapPathError(filePath, errors.Join(err, file.Close()))
	}
	if columns != nil {
		reader.Select(columns)
	}
	return stream.Input{Parts: reader, Close: file.Close}, nil
}

// readSummary returns the summary in a directory of mixtures, and its stored bytes.
func readSummary(dir string) (*mix.Summary, []byte, error) {
	filePath := filepath.Join(dir, summaryFile)
	data, err := os.ReadFile(filePath)
	if err != nil {
		return nil, nil, fileio.WrapPathError(filePath, err)
	}
	summary, err := mix.ParseSummary(data)
	return summary, data, fileio.WrapPathError(filePath, err)
}

// readStoreDescription returns the description of an export's token store, or nil if it has no store.
func readStoreDescription(exportDir string) (*tokenstore.Description, error) {
	if fileio.IsMissing(filepath.Join(exportDir, tokensDir)) {
		return nil, nil
	}
	return fileio.ReadJSON[tokenstore.Description](filepath.Join(exportDir, tokensDir, tokenstore.DescriptionFile), nil)
}
