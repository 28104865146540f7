// Package dataset finds the input files under a path, names their datasets, and
// escapes dataset names for use as file names. It reads no file contents, so a
// build can plan with it without linking any reader.
//
// A source is one input file. A dataset is the set of sources that have one
// value of metadata.dataset. A sidecar is a JSONL file of data about the
// documents of the source beside it.
package dataset

import (
	"path/filepath"
	"strings"
)

// Format is a kind of input file, by its name in --from.
type Format string

// The formats that can be read.
const (
	JSONL   Format = "jsonl"
	JSON    Format = "json"
	Parquet Format = "parquet"
	CSV     Format = "csv"
	TSV     Format = "tsv"
	Text    Format = "text"
	HTML    Format = "html"
	WARC    Format = "warc"
	WET     Format = "wet"
	CoNLLU  Format = "conllu"
	TEI     Format = "tei"
)

// formatTable is the one list of formats and their file name suffixes. A suffix
// precedes any shorter suffix that it ends with.
var formatTable = []struct {
	format   Format
	suffixes []string
}{
	{format: JSONL, suffixes: []string{".jsonl", ".ndjson"}},
	{format: JSON, suffixes: []string{".json"}},
	{format: Parquet, suffixes: []string{".snappy.parquet", ".zstd.parquet", ".gz.parquet", ".parquet", ".pq"}},
	{format: CSV, suffixes: []string{".csv"}},
	{format: TSV, suffixes: []string{".tsv", ".tab"}},
	{format: Text, suffixes: []string{".txt", ".text", ".md", ".markdown"}},
	{format: HTML, suffixes: []string{".html", ".htm", ".xhtml"}},
	{format: WARC, suffixes: []string{".warc"}},
	{format: WET, suffixes: []string{".warc.wet", ".wet"}},
	{format: CoNLLU, suffixes: []string{".conllu"}},
	{format: TEI, suffixes: []string{".tei.xml", ".tei", ".xml"}},
}

// Formats lists every Format.
var Formats = func() (formats []Format) {
	for _, entry := range formatTable {
		formats = append(formats, entry.format)
	}
	return formats
}()

var compressionSuffixes = []string{".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2"}

// SplitSuffix returns name without its compression and format suffixes, and the
// format that they indicate, or "" if there is none. It ignores case.
func SplitSuffix(name string) (stem string, format Format) {
	name, _ = cutAnySuffix(name, compressionSuffixes)
	for _, entry := range formatTable {
		if stem, found := cutAnySuffix(name, entry.suffixes); found {
			return stem, entry.format
		}
	}
	return name, ""
}

// GetKey returns the dataset key of a file: "news" for "in/news.jsonl.gz".
func GetKey(path string) string {
	stem, _ := SplitSuffix(filepath.Base(path))
	return stem
}

func isMarkdown(name string) bool {
	stem, _ := SplitSuffix(name)
	suffix := strings.ToLower(name[len(stem):])
	return strings.HasPrefix(suffix, ".md") || strings.HasPrefix(suffix, ".markdown")
}

// cutAnySuffix removes the first of suffixes that matches and leaves a non-empty stem.
func cutAnySuffix(name string, suffixes []string) (stem string, found bool) {
	for _, suffix := range suffixes {
		stemLength := len(name) - len(suffix)
		if stemLength > 0 && strings.EqualFold(name[stemLength:], suffix) {
			return name[:stemLength], true
		}
	}
	return name, false
}

// isCompatibleWith reports whether files with the suffix of f commonly hold the other format.
func (f Format) isCompatibleWith(other Format) bool {
	isPair := func(a, b Format) bool { return f == a && other == b || f == b && other == a }
	return f == other || f == Text && other != Parquet || isPair(JSON, JSONL) || isPair(CSV, TSV) || isPair(WARC, WET)
}

// HasCompressionSuffix reports whether name ends with the suffix of a supported compression.
func HasCompressionSuffix(name string) bool {
	_, found := cutAnySuffix(name, compressionSuffixes)
	return found
}
