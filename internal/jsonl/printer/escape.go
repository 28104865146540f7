// Package printer formats documents for terminals and spreadsheets. It escapes
// whatever these would interpret as a control sequence or a formula.
package printer

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"jsieve/internal/jsonl"
)

// isControl reports whether r can move a cursor, or reorder the text around it.
func isControl(r rune) bool {
	return r < ' ' || 0x7f <= r && r <= 0x9f || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// appendEscaped appends text with its control characters, except those in keep, as
// JSON escapes. With doubleBackslash, the escaping is reversible.
func appendEscaped(dst, text []byte, keep string, doubleBackslash bool) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch i := strings.IndexRune("\t\n\r", r); {
		case r == '\\' && doubleBackslash:
			dst = append(dst, `\\`...)
		case !isControl(r) || strings.ContainsRune(keep, r):
			dst = utf8.AppendRune(dst, r)
		case i >= 0:
			dst = append(dst, '\\', "tnr"[i])
		default:
			dst = fmt.Appendf(dst, `\u%04x`, r)
		}
		text = text[size:]
	}
	return dst
}

// EscapeLine returns s as one line without control characters.
func EscapeLine(s string) string { return string(appendEscaped(nil, []byte(s), "", false)) }

// EscapeParagraphs is EscapeLine that keeps line feeds and tabs.
func EscapeParagraphs(s string) string { return string(appendParagraphs(nil, []byte(s))) }

func appendParagraphs(dst, text []byte) []byte {
	for line := range bytes.SplitSeq(text, []byte("\r\n")) {
		dst = append(appendEscaped(dst, line, "\n\t", false), '\n')
	}
	return dst[:len(dst)-1]
}

// AppendCell appends a value as a cell of TSV. A string that a spreadsheet would
// read as a formula, or as the start of a quoted cell, gets a backslash first.
func AppendCell(dst []byte, v jsonl.Value) []byte {
	text := v.Text()
	if start := bytes.TrimLeft(text, " "); v.IsString() && len(start) > 0 && strings.IndexByte(`=+-@"`, start[0]) >= 0 {
		dst = append(dst, '\\')
	}
	return appendEscaped(dst, text, "", true)
}
