package text

import (
	"bytes"
	"iter"
)

// Lines yields the lines of text that are not blank, without the white space
// around them, so CRLF and LF give the same lines.
func Lines(text []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for line := nextLine(text, 0); line.Len() > 0 && yield(line); {
			line = nextLine(text, int(line.End))
		}
	}
}

// Paragraphs yields the runs of lines between blank lines.
func Paragraphs(text []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for line := nextLine(text, 0); line.Len() > 0; {
			paragraph := line
			for {
				line = nextLine(text, int(line.End))
				if line.Len() == 0 || hasBlankLine(text[paragraph.End:line.Start]) {
					break
				}
				paragraph.End = line.End
			}
			if !yield(paragraph) {
				return
			}
		}
	}
}

// nextLine returns the first line from start on, or an empty span.
func nextLine(text []byte, start int) Span {
	start = skipClass(text, start, Space)
	if n := bytes.IndexByte(text[start:], '\n'); n >= 0 {
		return trimSpace(text, start, start+n)
	}
	return trimSpace(text, start, len(text))
}

// hasBlankLine reports whether a run of white space holds two line breaks.
func hasBlankLine(gap []byte) bool {
	breaks := 0
	for _, c := range gap {
		if c == '\n' {
			breaks++
		}
	}
	return breaks > 1
}
