package printer

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/text"
	"jsieve/internal/text/regex"
)

// Terminal styles.
const (
	styleReset  = "\x1b[0m"
	styleTitle  = "\x1b[1;35m"
	styleFaint  = "\x1b[2m"
	styleMatch  = "\x1b[1;31m"
	styleReason = "\x1b[33m"
)

const maxValueChars = 300

// A Layout prints documents for reading. It is not safe for concurrent use.
type Layout struct {
	TextField string
	Matcher   *regex.Matcher // may be nil
	Context   int            // characters on each side of a match
	MaxChars  int            // of one document's text
	Color     bool
}

// Append appends a heading, the fields, and the text or the matches in it.
func (l *Layout) Append(dst []byte, d *jsonl.Doc, location string) []byte {
	dst = l.appendStyle(dst, styleTitle)
	if id := d.ID(); id.Exists() {
		dst = append(appendEscaped(dst, id.Text(), "", false), "  "...)
		dst = l.appendStyle(l.appendStyle(dst, styleReset), styleFaint)
	}
	dst = append(l.appendStyle(append(dst, EscapeLine(location)...), styleReset), '\n')
	for key, value := range d.Members() {
		if string(key) == "metadata" && value.IsObject() {
			for key, value := range value.Members() {
				dst = l.appendField(dst, key, value)
			}
		} else if string(key) != l.TextField && string(key) != "id" {
			dst = l.appendField(dst, key, value)
		}
	}
	return append(l.appendText(append(dst, '\n'), d.Text()), "\n\n"...)
}

func (l *Layout) appendStyle(dst []byte, code string) []byte {
	if l.Color {
		return append(dst, code...)
	}
	return dst
}

func (l *Layout) appendField(dst, key []byte, value jsonl.Value) []byte {
	style := styleFaint
	if string(key) == metrics.RejectedKey {
		style = styleReason
	}
	dst = append(appendEscaped(l.appendStyle(append(dst, "  "...), style), key, "", false), ':')
	if value.IsObject() {
		for key, value := range value.Members() {
			dst = appendValue(append(appendEscaped(append(dst, ' '), key, "", false), '='), value)
		}
	} else {
		dst = appendValue(append(dst, ' '), value)
	}
	return append(l.appendStyle(dst, styleReset), '\n')
}

func appendValue(dst []byte, value jsonl.Value) []byte {
	shown := []byte(value)
	if value.IsString() {
		shown = value.Text()
	}
	end := SkipChars(shown, 0, maxValueChars)
	dst = appendEscaped(dst, shown[:end], "", false)
	if end < len(shown) {
		dst = append(dst, "…"...)
	}
	return dst
}

// appendText appends the matches in their context, or else the start of the text.
func (l *Layout) appendText(dst, doc []byte) []byte {
	shown, remaining := 0, l.MaxChars // doc[:shown] is printed or skipped
	show := func(to int) {
		to = SkipChars(doc[:to], shown, remaining)
		dst, remaining, shown = appendParagraphs(dst, doc[shown:to]), remaining-text.CountChars(doc[shown:to]), to
	}
	until := len(doc) // where the context of the last match ends
	for from, first := 0, true; l.Matcher != nil && from <= len(doc) && remaining > 0; first = false {
		start, end, ok := l.Matcher.Find(doc, from)
		if !ok {
			break
		}
		if first {
			until = 0
		}
		if contextStart := skipCharsBackward(doc[until:max(start, until)], l.Context) + until; contextStart > until {
			show(until)
			if remaining == 0 {
				break
			}
			if !first {
				dst = append(l.appendFaint(dst, "…"), '\n')
			}
			dst, shown = l.appendFaint(dst, "…"), contextStart
		}
		show(start)
		dst = l.appendStyle(dst, styleMatch)
		show(end)
		dst = l.appendStyle(dst, styleReset)
		until, from = SkipChars(doc, end, l.Context), end
		if start == end {
			from = max(SkipChars(doc, end, 1), end+1)
		}
	}
	show(until)
	if remaining == 0 && len(bytes.TrimSpace(doc[shown:])) > 0 {
		return l.appendFaint(dst, fmt.Sprintf("… [%d more characters]", text.CountChars(doc[shown:])))
	}
	if shown < len(doc) {
		dst = l.appendFaint(dst, "…")
	}
	return dst
}

func (l *Layout) appendFaint(dst []byte, s string) []byte {
	return l.appendStyle(append(l.appendStyle(dst, styleFaint), s...), styleReset)
}

// SkipChars returns the offset n characters after at, or the end.
func SkipChars(s []byte, at, n int) int {
	for ; n > 0 && at < len(s); n-- {
		_, size := utf8.DecodeRune(s[at:])
		at += size
	}
	return at
}

// skipCharsBackward returns the offset n characters before the end, or 0.
func skipCharsBackward(s []byte, n int) int {
	for ; n > 0 && len(s) > 0; n-- {
		_, size := utf8.DecodeLastRune(s)
		s = s[:len(s)-size]
	}
	return len(s)
}
