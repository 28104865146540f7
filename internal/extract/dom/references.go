package dom

import (
	"bytes"
	"unsafe"

	"golang.org/x/net/html"

	"jsieve/internal/text/ascii"
)

// AppendDecoded appends text with its character references decoded.
func AppendDecoded(dst, text []byte) []byte {
	for {
		start := bytes.IndexByte(text, '&')
		if start < 0 {
			return append(dst, text...)
		}
		dst = append(dst, text[:start]...)
		end := start + 1
		for end < len(text) && (ascii.IsLetter(text[end]) || ascii.IsDigit(text[end]) || text[end] == '#') {
			end++
		}
		if end < len(text) && text[end] == ';' {
			end++
		}
		dst = append(dst, decodeReference(text[start:end])...)
		text = text[end:]
	}
}

// decodeReference avoids the library's allocations for the most frequent references.
func decodeReference(reference []byte) string {
	switch string(reference) {
	case "&amp;", "&#038;":
		return "&"
	case "&lt;":
		return "<"
	case "&gt;":
		return ">"
	case "&quot;":
		return `"`
	case "&#39;", "&#039;", "&#x27;":
		return "'"
	case "&nbsp;", "&#160;":
		return "\u00a0"
	case "&rsquo;", "&#8217;":
		return "’"
	}
	return html.UnescapeString(unsafe.String(unsafe.SliceData(reference), len(reference)))
}
