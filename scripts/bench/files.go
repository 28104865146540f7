package main

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"jsieve/internal/fileio"
	"jsieve/internal/humanize"
	"jsieve/internal/jsonl"
)

// input is a file of documents, or a directory of them, written when it is first
// needed. The suffix of its name selects the format.
type input struct {
	name      string
	documents iter.Seq[document]
	escaped   bool
	fileCount int // 0 for one file instead of a directory
	textBytes int
}

// getPath writes the input if necessary. Each has a directory of its own, as
// some peers take only directories.
func (in *input) getPath() string {
	dir := filepath.Join(workDir, "in", strings.ReplaceAll(in.name, ".", "-"))
	if in.fileCount > 0 {
		dir += "-files"
	}
	if in.textBytes == 0 {
		check(os.MkdirAll(dir, 0o777))
		in.writeFiles(dir)
	}
	if in.fileCount > 0 {
		return dir
	}
	return filepath.Join(dir, in.name)
}

func (in *input) describe() string { return in.name + ", " + humanize.Bytes(int64(in.textBytes)) }

// getRate returns megabytes of text a second.
func (in *input) getRate(seconds float64) float64 { return float64(in.textBytes) / 1e6 / seconds }

func (in *input) writeFiles(dir string) {
	if strings.HasSuffix(in.name, ".parquet") {
		plain := &input{name: "parquet-source.jsonl", documents: in.documents}
		path := plain.getPath()
		in.textBytes = plain.textBytes
		shardBytes := must(os.Stat(path)).Size()/int64(in.fileCount) + 1<<20
		runOnce(fmt.Sprintf("jshard --format parquet --max-shard-bytes %d --dir $OUT $IN && mv $OUT/*.parquet %s", shardBytes, dir), path)
		check(os.Remove(path))
		return
	}
	var files []*documentFile
	for index := range max(1, in.fileCount) {
		name := in.name
		if in.fileCount > 0 {
			name = fmt.Sprintf("%02d-%s", index, name)
		}
		files = append(files, createDocumentFile(filepath.Join(dir, name)))
	}
	count := 0
	for d := range in.documents {
		files[count%len(files)].write(d, in.escaped)
		in.textBytes += len(d.Text) + len(d.HTML)
		count++
	}
	for _, file := range files {
		file.close()
	}
}

// documentFile compresses as other programs do: JSONL as a single gzip member or
// zstd frame, which is the worst case for parallel reading, and WARC as a member
// for each record.
type documentFile struct {
	file     *os.File
	buffered *bufio.Writer
	content  io.Writer
	record   []byte
}

func createDocumentFile(path string) *documentFile {
	f := &documentFile{file: must(os.Create(path))}
	f.buffered = bufio.NewWriterSize(f.file, 1<<20)
	switch fileio.CompressionOf(path) {
	case fileio.Gzip:
		f.content = must(gzip.NewWriterLevel(f.buffered, fileio.GzipLevel))
	case fileio.Zstd:
		f.content = must(zstd.NewWriter(f.buffered, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)))
	default:
		f.content = f.buffered
	}
	return f
}

func (f *documentFile) write(d document, escaped bool) {
	const header = "WARC/1.0\r\nWARC-Type: %s\r\nWARC-Record-ID: <urn:%s>\r\nWARC-Target-URI: https://example.org/%[2]s\r\n" +
		"Content-Type: %s\r\nContent-Length: %d\r\n\r\n"
	writeMember := func(recordType, contentType, content string) {
		member := f.content.(*gzip.Writer)
		must(fmt.Fprintf(member, header, recordType, d.ID, contentType, len(content)))
		must(io.WriteString(member, content+"\r\n\r\n"))
		check(member.Close())
		member.Reset(f.buffered)
	}
	switch name := f.file.Name(); {
	case strings.HasSuffix(name, ".wet.gz"):
		writeMember("conversion", "text/plain", d.Text)
	case strings.HasSuffix(name, ".warc.gz"):
		writeMember("response", "application/http; msgtype=response", "HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"+d.HTML)
	case strings.HasSuffix(name, ".txt"): // fastText's format
		must(fmt.Fprintf(f.content, "__label__%s %s\n", d.Source, strings.ReplaceAll(d.Text, "\n", " ")))
	default:
		f.writeJSON(d, escaped)
	}
}

func (f *documentFile) writeJSON(d document, escaped bool) {
	line := jsonl.AppendString(append(f.record[:0], `{"text":`...), d.Text)
	if d.HTML != "" {
		line = jsonl.AppendString(append(line[:0], `{"html":`...), d.HTML)
	}
	line = jsonl.AppendString(append(line, `,"id":`...), d.ID)
	line = append(jsonl.AppendString(append(line, `,"source":`...), d.Source), "}\n"...)
	f.record = line
	if escaped {
		line = escapeNonASCII(line)
	}
	must(f.content.Write(line))
}

func (f *documentFile) close() {
	if compressor, ok := f.content.(io.Closer); ok {
		check(compressor.Close())
	}
	check(f.buffered.Flush())
	check(f.file.Close())
}

// escapeNonASCII encodes a line as Python's json.dumps does.
func escapeNonASCII(line []byte) (escaped []byte) {
	for _, r := range string(line) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}
