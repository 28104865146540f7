package text

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

// terminatorLeadBytes has the bytes that can start a line break or a terminator:
// ASCII punctuation, the lead byte of the Greek question mark, and the lead bytes
// of Armenian and all later scripts.
var terminatorLeadBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = bytes.IndexByte([]byte(".!?:;\n\xCD"), byte(c)) >= 0 || c >= 0xD4
	}
	return table
}()

// lastIndexTerminator returns the offset of the last byte in terminatorLeadBytes, or -1.
func lastIndexTerminator(text []byte) int {
	for ; len(text) >= 8; text = text[:len(text)-8] {
		w := binary.LittleEndian.Uint64(text[len(text)-8:])
		low := w &^ swar.HighBits
		otherASCII := swar.MatchOthers(low, '.') & swar.MatchOthers(low, '!') & swar.MatchOthers(low, '?') &
			swar.MatchOthers(low, '\n') & swar.MatchOthers(low|swar.Ones, ';') // ':' is ';' without its lowest bit
		leads := (low + (0x100-0xD4)*swar.Ones) | ^swar.MatchOthers(low, 0xCD&0x7F)
		if found := (^(otherASCII | w) | w&leads) & swar.HighBits; found != 0 {
			return len(text) - 1 - bits.LeadingZeros64(found)/8
		}
	}
	at := len(text) - 1
	for at >= 0 && !terminatorLeadBytes[text[at]] {
		at--
	}
	return at
}

// skipNonTerminators returns the end of the run at offset of Han, kana, Hangul, their
// commas, and Thai and Lao characters that precede no space. Their lead bytes are in
// terminatorLeadBytes, but none is a terminator.
func skipNonTerminators(text []byte, offset int) int {
	for ; ; offset += 3 {
		r, isThreeBytes := decodeThreeBytes(text, offset)
		isIdeograph := 0x3040 <= r && r < 0xA000 || 0xAC00 <= r && r < 0xD800
		if !isThreeBytes || !isIdeograph && r != '，' && r != '、' && (r>>8 != 0x0E || text[offset+3] == ' ') {
			return offset
		}
	}
}

// isTerminal reports whether r ends a sentence in any context.
func isTerminal(r rune) bool {
	if r < 0x500 {
		return r == '.' || r == '!' || r == '?'
	}
	return r == '…' || (r < '‐' || r > '…') && ClassOf(r) == Punct && unicode.Is(unicode.Sentence_Terminal, r)
}

// isTerminator reports whether the character r at text[start:end] can end a
// sentence there. Thai and Lao have no terminator, so the last character of a
// long phrase before a space acts as one.
func (l *Language) isTerminator(r rune, text []byte, start, end int) bool {
	if isTerminal(r) {
		return true
	}
	if l.isVersion1 {
		return false
	}
	switch r {
	case ';': // the Greek question mark, after normalization
		return isBesideScript(text[:start], text[end:], unicode.Greek)
	case ':': // the common substitute for the Armenian full stop
		return isBesideScript(text[:start], text[end:], unicode.Armenian)
	case '\u037E', '།', '༎', '༑', '។', '៕':
		return true
	}
	return isThaiOrLao(r) && end < len(text) && text[end] == ' ' && endsThaiSentence(text[:end], text[end:])
}

// isBesideScript reports whether the letter that ends before, or the capital
// that starts after, is of script. Closers and white space may intervene.
func isBesideScript(before, after []byte, script *unicode.RangeTable) bool {
	const reach = 8 // bytes
	before, after = before[max(len(before)-reach, 0):], after[:min(len(after), reach)]
	if len(before) == 0 || before[len(before)-1] < utf8.RuneSelf && (len(after) < 2 || after[1] < utf8.RuneSelf) {
		return false
	}
	previous, _, _ := decodeLastRune(before[:skipClassBackward(before, len(before), Punct|Mark)])
	next, class, _ := decodeFirstRune(after[skipClass(after, 0, Space):])
	return unicode.Is(script, previous) || class&Upper != 0 && unicode.Is(script, next)
}

func isThaiOrLao(r rune) bool { return 0x0E01 <= r && r <= 0x0EFF && ClassOf(r)&(Letter|Mark) != 0 }

// endsThaiSentence takes the text on both sides of a space. These scripts also
// put spaces around names, numbers and list items, which are short.
func endsThaiSentence(before, after []byte) bool {
	const minPhraseBytes = 3 * 16
	if len(before) < minPhraseBytes || bytes.ContainsAny(before[len(before)-minPhraseBytes:], " \n") {
		return false
	}
	previous, _, _ := decodeLastRune(before)
	next, _, _ := decodeFirstRune(after[skipClass(after, 0, Space):])
	isSpacedSign := func(r rune) bool { return r == 'ๆ' || r == 'ฯ' || r == 'ໆ' }
	return isThaiOrLao(next) && !isSpacedSign(previous) && !isSpacedSign(next)
}

// isCloser includes opening quotes, because those of one language are closing quotes in another.
func isCloser(r rune) bool {
	switch r {
	case '"', '\'', ')', ']', '”', '“', '’', '‘', '»', '«', '›', '‹', '」', '』', '）', '_', '*':
		return true
	}
	return false
}

func isSuperscriptDigit(r rune) bool {
	return r == '¹' || r == '²' || r == '³' || r == '⁰' || '⁴' <= r && r <= '⁹'
}

// maxFootnoteSize is the size of the longest footnote mark, such as "[citation needed]".
const maxFootnoteSize = 26

// footnoteSize returns the size of the bracketed footnote mark that starts text,
// or 0. A mark ends with a digit, or no word follows it directly.
func footnoteSize(text []byte) int {
	end := 1 + bytes.IndexAny(text[1:min(len(text), maxFootnoteSize)], "[].!?:;\n")
	if end < 2 || text[end] != ']' || bytes.ContainsFunc(text[:end], isTerminal) {
		return 0
	}
	if getLastClass(text[:end]) != Digit && getFirstClass(text[end+1:])&(Letter|Digit) != 0 {
		return 0
	}
	return end + 1
}

// closerSize returns the size of the closer that starts text, or 0. That is a
// quote or bracket, a footnote mark, or a space and a French closing quote.
func (l *Language) closerSize(text []byte) int {
	r, _, size := decodeFirstRune(text)
	switch {
	case isCloser(r):
		return size
	case l.isVersion1:
		return 0
	case r == '[':
		return footnoteSize(text)
	case isSuperscriptDigit(r):
		return size
	case isQuoteSpace(r) && len(text) > size && text[size] >= utf8.RuneSelf:
		// In German and Slovene "»" opens a quotation, and no space follows it.
		quote, _, quoteSize := decodeFirstRune(text[size:])
		next, class, _ := decodeFirstRune(text[size+quoteSize:])
		if (quote == '»' || quote == '›') && (class == 0 || class == Space || next == ')' || next == '[' || next == ',') {
			return size + quoteSize
		}
	}
	return 0
}

func isQuoteSpace(r rune) bool { return r == ' ' || r == '\u00A0' || r == '\u202F' || r == '\u2009' }

// skipClosers returns the end of the closers at offset.
func (l *Language) skipClosers(text []byte, offset int) int {
	for {
		size := l.closerSize(text[offset:])
		if size == 0 {
			return offset
		}
		offset += size
	}
}

// skipClosersBackward returns the start of the closers that end at offset.
func (l *Language) skipClosersBackward(text []byte, offset int) int {
	for {
		r, _, size := decodeLastRune(text[:offset])
		if !isCloser(r) && (l.isVersion1 || !isSuperscriptDigit(r)) {
			return offset
		}
		start := offset - size
		switch r {
		case ']':
			windowStart := max(offset-maxFootnoteSize, 0)
			start = windowStart + bytes.LastIndexByte(text[windowStart:offset], '[')
		case '»', '›':
			_, _, spaceSize := decodeLastRune(text[:start])
			start -= spaceSize
		}
		if start < 0 || l.closerSize(text[start:]) != offset-start {
			start = offset - size
		}
		offset = start
	}
}
