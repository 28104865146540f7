package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadList reads a line-oriented settings file, such as a word list, a lexicon
// or a blocklist, and returns it as UTF-8 with LF line ends and no byte-order
// marks. Line numbers are preserved. The file may be compressed, may be UTF-16
// with a byte-order mark, and may end its lines with LF, CRLF or CR.
func ReadList(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	err = errors.Join(err, file.Close())
	if err != nil {
		return nil, err
	}
	// The last pair removes the marks inside a concatenation of files.
	for _, pair := range [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}} {
		if bytes.Contains(content, []byte(pair[0])) {
			content = bytes.ReplaceAll(content, []byte(pair[0]), []byte(pair[1]))
		}
	}
	if isText(content) {
		return content, nil
	}
	lineNumber := 1
	for line := range bytes.Lines(content) {
		if !isText(line) {
			break
		}
		lineNumber++
	}
	return nil, fmt.Errorf("%s:%d: not UTF-8; save the file as UTF-8", DisplayName(path), lineNumber)
}

// isText also rejects NUL bytes, which indicate UTF-16 without a byte-order mark.
func isText(data []byte) bool { return utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 }
