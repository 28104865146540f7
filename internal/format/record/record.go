// Package record reads the text formats that corpora arrive in, and yields each
// record as one JSON object. Parquet is in package parquetio.
//
// Each format has a file of its own, and a row in the table of this file. Where
// record boundaries can be found cheaply, the input is split into chunks: runs
// of complete records of about a megabyte. Finding them is serial, and the
// chunks are then parsed in parallel, each as one part of a jsonl.PartReader.
package record

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"

	"jsieve/internal/dataset"
	"jsieve/internal/jsonl"
)

// Reader reads one input. Exactly one of its fields is set.
type Reader struct {
	Records jsonl.RecordReader
	Parts   jsonl.PartReader
}

// Input is the decompressed content of one file.
type Input struct {
	*bufio.Reader
	// IsLive is set if a read may block indefinitely, as on a pipe. Complete
	// records are then yielded without waiting for more input.
	IsLive bool
	// IsTranscoded is set by DecodeText if it has determined the encoding.
	IsTranscoded bool
}

// codec describes how one format is read.
type codec struct {
	newReader func(Input, *Options) (Reader, error)
	// isBinary is set if the reader needs the original bytes, not UTF-8.
	isBinary bool
}

var codecs = map[dataset.Format]codec{
	dataset.JSON:   {newReader: newJSONReader},
	dataset.CSV:    {newReader: newCSVReader},
	dataset.TSV:    {newReader: newTSVReader},
	dataset.Text:   {newReader: newTextReader},
	dataset.HTML:   {newReader: newHTMLReader, isBinary: true},
	dataset.WARC:   {newReader: newWARCReader, isBinary: true},
	dataset.WET:    {newReader: newWARCReader, isBinary: true},
	dataset.CoNLLU: {newReader: newCoNLLUReader},
	dataset.TEI:    {newReader: newTEIReader},
}

// IsBinary reports whether a format must be read without DecodeText.
func IsBinary(format dataset.Format) bool { return codecs[format].isBinary }

// NewReader starts reading an input in any format but JSONL and Parquet.
func NewReader(format dataset.Format, input Input, options *Options) (Reader, error) {
	return codecs[format].newReader(input, options)
}

// Unit is how much of a text, CoNLL-U or TEI file makes one document.
type Unit string

// The units.
const (
	File      Unit = "file" // or each document that the file marks
	Paragraph Unit = "paragraph"
	Line      Unit = "line" // a sentence in CoNLL-U
)

// Options are common to the readers; each uses those that apply to it.
type Options struct {
	TextField    string            // the key of the text, and the CSV column that identifies the header
	MaxBytes     int               // the size of the largest record
	MaxPageBytes int               // the size of the largest HTML page, after decompression
	Encoding     encoding.Encoding // of text without a byte-order mark; nil is UTF-8
	Unit         Unit
	Delimiter    byte // of CSV; 0 uses the one in the header
	NoQuotes     bool // a quotation mark in CSV is an ordinary character
	SkipLines    int  // above a CSV header

	// Note reports a part of one file that is skipped, and CountSkipped counts a
	// skipped record under a reason. Both are called from several goroutines.
	Note         func(message string)
	CountSkipped func(reason string)
}

// ErrTooLarge ends an input that has a record larger than Options.MaxBytes.
var ErrTooLarge = errors.New("record is too large")

func (o *Options) newTooLargeError() error {
	return fmt.Errorf("%w: over %d bytes (--max-line-bytes raises the limit)", ErrTooLarge, o.MaxBytes)
}

const encodingHint = "; name the file's encoding with --encoding"

// checkUTF8 returns a *jsonl.BadRecord for invalid text, and the number of lines
// above the invalid byte. A later check could only report an offset in the JSON.
func checkUTF8(text []byte, hint string) (lineOffset int64, _ error) {
	invalid, isInvalid := errors.AsType[*jsonl.EncodingError](jsonl.CheckUTF8(text))
	if !isInvalid {
		return 0, nil
	}
	return countLines(text[:invalid.Offset]), jsonl.Badf("invalid UTF-8 (byte %#x)%s", text[invalid.Offset], hint)
}

func isBadRecord(err error) bool {
	_, isBad := errors.AsType[*jsonl.BadRecord](err)
	return isBad
}

func countLines(data []byte) int64 { return int64(bytes.Count(data, []byte{'\n'})) }

func isBlank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }

// appendRecordStart appends an unclosed object with one string member.
func appendRecordStart(dst []byte, key string, value []byte) []byte {
	dst = jsonl.AppendString(append(dst, '{'), key)
	return jsonl.AppendString(append(dst, ':'), value)
}

// appendField adds a string member to an unclosed object, unless value is empty.
// The name must need no escaping.
func appendField(dst []byte, name string, value []byte) []byte {
	if len(value) == 0 {
		return dst
	}
	dst = append(append(append(dst, `,"`...), name...), `":`...)
	return jsonl.AppendString(dst, value)
}
