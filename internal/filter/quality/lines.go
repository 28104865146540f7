package quality

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

type lineCounts struct {
	lines, bullets, ellipses            int
	punctuated, commas                  int
	bytes, sentenceBytes, fragmentBytes int
	paragraphBytes                      int
}

// zeroIfRare returns 0 for a count under 3. Otherwise a ratio would drop a
// two-line text that ends in an ellipsis, or a short one that quotes a tag.
func zeroIfRare(times int) int {
	if times < 3 {
		return 0
	}
	return times
}

// paragraphBytes is the size of a line that counts as a full paragraph: about 50 words.
const paragraphBytes = 300

func countLines(doc []byte) (c lineCounts) {
	hasParagraph := false
	wrapped := 0 // bytes of a sentence that is not over at the end of its line
	for span := range text.Lines(doc) {
		line := span.Of(doc)
		c.lines++
		c.bytes += len(line)
		c.paragraphBytes += len(line) * branchless.BoolToInt(len(line) >= paragraphBytes)
		initial, _ := utf8.DecodeRune(line)
		c.commas += bytes.Count(line[:len(line)-1], []byte(",")) // verse ends its lines with them
		punctuated := endsWithPunctuation(line)
		if punctuated {
			c.punctuated++
			c.sentenceBytes += wrapped + len(line)
		} else if isFragment(line, initial) {
			c.fragmentBytes += len(line)
		}
		wrapped += len(line)
		if punctuated || !isWrapped(line, doc[span.End:]) {
			wrapped = 0
		}
		// A dash that opens a sentence is a speaker's turn.
		dialogue := punctuated && isDash(initial)
		if isBullet(initial) || isDash(initial) && !dialogue {
			c.bullets++
		}
		if !endsWithEllipsis(line) {
			hasParagraph = hasParagraph || len(line) >= paragraphBytes
		} else if !dialogue && isTruncatedSnippet(line, doc[span.End:]) {
			c.ellipses++
		}
	}
	c.bullets, c.ellipses = zeroIfRare(c.bullets), zeroIfRare(c.ellipses)
	if hasParagraph {
		c.ellipses = 0 // an article with snippets beside it, not a page of them
	}
	return c
}

// isWrapped takes a line and the text after it. A line of the typical width for
// plain text, with a lower-case letter right under it, was only wrapped.
func isWrapped(line, after []byte) bool {
	const minBytes, maxBytes = 50, 100
	if len(line) < minBytes || len(line) > maxBytes {
		return false
	}
	next, _ := utf8.DecodeRune(bytes.TrimPrefix(bytes.TrimLeft(after, " \r"), []byte("\n")))
	return unicode.IsLower(next)
}

func isDash(r rune) bool { return r == '-' || '‐' <= r && r <= '―' }

func isBullet(r rune) bool {
	switch r {
	case '•', '*', '·', '‣', '⁃', '◦', '●', '○', '▪', '■', '□', '►', '▶', '➤', '✓', '✔':
		return true
	}
	return false
}

// isTruncatedSnippet takes a line that ends in an ellipsis and the text after it. An
// excerpt long enough to hold a complete sentence is worth reading, and a speech
// that the next line resumes was only interrupted.
func isTruncatedSnippet(line, after []byte) bool {
	isExcerpt := len(line) >= paragraphBytes/2 && bytes.Contains(line, []byte(". "))
	return !isExcerpt && !startsWithEllipsis(bytes.TrimLeft(after, "\r\n "))
}

func startsWithEllipsis(line []byte) bool {
	return bytes.HasPrefix(line, []byte("...")) || bytes.HasPrefix(line, []byte("…"))
}

func endsWithEllipsis(line []byte) bool {
	return bytes.HasSuffix(line, []byte("...")) || bytes.HasSuffix(line, []byte("…"))
}

// endsWithPunctuation reports whether a line ends as a sentence or clause does.
func endsWithPunctuation(line []byte) bool {
	for {
		r, size := utf8.DecodeLastRune(line)
		switch r {
		case '.', '!', '?', '…', ',', ';', ':':
			return true
		case '"', '\'', '”', '“', '’', '‘', '»', '«', ')', ']', '」', '』', ' ', '\u00a0':
			line = line[:len(line)-size]
		default:
			// Thai and Lao have no full stop, so a line of about ten words counts as a sentence.
			if 0x0E00 <= r && r <= 0x0EFF {
				return len(line) >= 150
			}
			return r >= 0x370 && unicode.Is(unicode.Terminal_Punctuation, r)
		}
	}
}

// isFragment reports whether a line without closing punctuation is a table row,
// or is like a menu item: a few words that start with a capital or a number.
// Lower case, and so any script without case, is exempt, which protects verse.
func isFragment(line []byte, initial rune) bool {
	const maxWords, maxCellBytes, maxBytes = 3, 24, 60 // maxBytes covers text without ASCII spaces
	if cuts := bytes.Count(line, []byte("|")) + bytes.Count(line, []byte("\t")); cuts > 1 && len(line) <= (cuts+1)*maxCellBytes {
		return true
	}
	return text.ClassOf(initial)&(text.Upper|text.Digit) != 0 && len(line) <= maxBytes && bytes.Count(line, []byte(" ")) < maxWords
}

// countDatatroveLines counts blank lines too, as Python's splitlines does.
func countDatatroveLines(doc []byte) (c lineCounts) {
	for line := range bytes.Lines(doc) {
		line = bytes.TrimSpace(line)
		c.lines++
		if bytes.HasPrefix(line, []byte("-")) || bytes.HasPrefix(line, []byte("•")) {
			c.bullets++
		}
		if endsWithEllipsis(line) {
			c.ellipses++
		}
	}
	return c
}
