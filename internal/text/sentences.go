package text

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
	"unicode"

	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

// Break is the strength of the sentence boundary in a run of white space.
type Break uint8

// From the weakest to the strongest.
const (
	NoBreak       Break = iota
	LineBreak           // a line ends, and the next does not seem to continue it
	SentenceBreak       // closing punctuation or a blank line
)

// Sentences yields the sentences of text, without the white space around them.
// One ends at a line break, unless the next line continues it, and at closing
// punctuation with any quotes, brackets and footnote marks after it, unless that is the full stop
// of an abbreviation, initial or ordinal, or a lower-case letter follows.
func (l *Language) Sentences(text []byte) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for sentence := l.nextSentence(text, 0); sentence.Len() > 0 && yield(sentence); {
			sentence = l.nextSentence(text, int(sentence.End))
		}
	}
}

func (l *Language) nextSentence(text []byte, start int) Span {
	start = skipClass(text, start, Space)
	for at := start; ; {
		at += indexTerminator(text[at:])
		if at == len(text) {
			return trimSpace(text, start, at)
		}
		if end := l.findSimpleEnd(text[start:], at-start); end > 0 {
			return makeSpan(start, start+end)
		}
		r, _, size := decodeFirstRune(text[at:])
		end := at + size
		switch {
		case r == '\n':
			end = skipClassBackward(text, at, Space)
		case l.isTerminator(r, text[start:], at-start, end-start):
			end = l.skipSentenceEnd(text, end)
		default:
			at = skipNonTerminators(text, end)
			continue
		}
		at = skipClass(text, end, Space)
		if l.classifyGap(text[start:], end-start, at-start) != NoBreak {
			return makeSpan(start, end)
		}
	}
}

// BreaksBefore yields the ends of the sentences that fit in text[:limit], from
// the last to the first. text starts with a sentence, and goes on past limit so
// that what follows a full stop can be seen.
func (l *Language) BreaksBefore(text []byte, limit int) iter.Seq2[int, Break] {
	return func(yield func(int, Break) bool) {
		for end, kind := l.findLastBreak(text, limit); kind != NoBreak && yield(end, kind); {
			end, kind = l.findLastBreak(text, end-1)
		}
	}
}

func (l *Language) findLastBreak(text []byte, limit int) (int, Break) {
	for at := skipClass(text, limit, Space); ; {
		at = lastIndexTerminator(text[:at])
		if at < 0 {
			return 0, NoBreak
		}
		r, _, size := decodeFirstRune(text[at:])
		end := at + size
		if r == '\n' {
			end = skipClassBackward(text, at, Space)
			at = end
		} else if !l.isTerminator(r, text, at, end) {
			continue
		}
		if end > limit {
			continue
		}
		end = l.skipClosers(text, end)
		next, _, _ := decodeFirstRune(text[end:])
		if end > limit || isTerminal(next) {
			continue
		}
		if kind := l.classifyGap(text, end, skipClass(text, end, Space)); kind != NoBreak {
			return end, kind
		}
	}
}

// findSimpleEnd is the fast path for the most common ends, which have only ASCII characters
// around them. It returns the end of the sentence that starts text if text[i] certainly ends it, else 0.
func (l *Language) findSimpleEnd(text []byte, i int) int {
	if i < 8 || i+2 >= len(text) {
		return 0
	}
	// Whatever precedes it, a line break ends a sentence before these bytes.
	opensLine := func(c byte) bool { return c-'!' < 'a'-'!' || c == '\n' }
	switch c := text[i]; {
	case c == '.' && text[i+1] == ' ':
		if text[i+2]-'A' >= 26 || !l.endsWithOrdinaryWord(text[:i]) && l.isAbbreviationPeriod(text[:i], text[i+2:]) {
			return 0
		}
		return i + 1
	case c == '.' || c == '!' || c == '?':
		if text[i+1] == '\n' && opensLine(text[i+2]) || text[i+1] == ' ' && ascii.IsUpper(text[i+2]) {
			return i + 1
		}
	case c == '\n':
		if previous := text[i-1]; (ascii.IsLetter(previous) || previous-'0' <= ':'-'0') && opensLine(text[i+1]) {
			return i
		}
	}
	return 0
}

// endsWithOrdinaryWord reports whether text, of at least 8 bytes, ends with lower-case ASCII
// letters that cannot be an abbreviation.
func (l *Language) endsWithOrdinaryWord(text []byte) bool {
	end := len(text)
	w := binary.LittleEndian.Uint64(text[end-8:])
	n := bits.LeadingZeros64(^(swar.MatchRange(w, 'a', 'z'))&swar.HighBits) / 8
	return n > l.maxAbbreviationSize || 1 < n && n < 8 && text[end-n-1] == ' ' && !l.isAbbreviation(text[end-n:])
}

// classifyGap classifies text[start:end], an entire run of white space. The run may be
// empty: Chinese and Japanese put none between sentences.
func (l *Language) classifyGap(text []byte, start, end int) Break {
	before, gap, after := text[:start], text[start:end], text[end:]
	if len(gap) > 1 && hasBlankLine(gap) {
		return SentenceBreak
	}
	newline := false
	for _, c := range gap {
		newline = newline || c == '\n'
	}
	before = before[:l.skipClosersBackward(text, start)]
	stop, _, size := decodeLastRune(before)
	if !l.isTerminator(stop, text, len(before)-size, len(before)) {
		if newline && stop != ',' && !l.startsLowerCase(after) {
			return LineBreak
		}
		return NoBreak
	}
	switch next, _, _ := decodeFirstRune(after); {
	case len(gap) == 0:
		if isCloser(next) || isTerminal(next) || !l.endsWithoutSpace(before, len(before) < start, next) {
			return NoBreak
		}
	case !newline && (l.continuesSentence(after) || isTerminal(next)):
		return NoBreak
	case stop == '.' && len(before) == start && l.isAbbreviationPeriod(before[:start-1], after):
		if newline && !l.startsLowerCase(after) {
			return LineBreak
		}
		return NoBreak
	}
	return SentenceBreak
}

// skipSentenceEnd returns the end of the closers and further terminators at offset.
func (l *Language) skipSentenceEnd(text []byte, offset int) int {
	for {
		offset = l.skipClosers(text, offset)
		r, _, size := decodeFirstRune(text[offset:])
		if !isTerminal(r) {
			return offset
		}
		offset += size
	}
}

// endsWithoutSpace reports whether the terminator that ends before ends a
// sentence although the character next follows it, or its closers, directly.
func (l *Language) endsWithoutSpace(before []byte, hasCloser bool, next rune) bool {
	terminator, _, size := decodeLastRune(before)
	if l.isVersion1 {
		return terminator >= 0x3000
	}
	switch terminator {
	case '!', '?':
		previous, _, _ := decodeLastRune(before[:len(before)-size])
		return IsUnspaced(previous) && IsUnspaced(next)
	case '．':
		return ClassOf(next) != Digit
	case '।', '॥', '။', '።', '។', '།':
		return ClassOf(next)&Letter != 0
	}
	// After a closing quote, the Japanese particle "と" continues the sentence.
	return terminator >= 0x3000 && (!hasCloser || next != 'と')
}

// startsLowerCase reports whether text starts with a lower-case letter that a
// sentence would capitalize. Georgian letters are lower-case in Unicode, but are
// never capitalized.
func (l *Language) startsLowerCase(text []byte) bool {
	r, class, _ := decodeFirstRune(text)
	return class&Lower != 0 && unicode.IsLower(r) && (l.isVersion1 || r < 0x10D0 || r > 0x10FF)
}

// continuesSentence reports whether text cannot open a sentence: it starts with a comma
// or in lower case, also after the dash that introduces a speech tag ("— he asked").
func (l *Language) continuesSentence(text []byte) bool {
	switch r, _, size := decodeFirstRune(text); r {
	case ',', ';':
		return true
	case '—', '–':
		text = bytes.TrimPrefix(text[size:], []byte(" "))
	}
	return l.startsLowerCase(text)
}

// startsCitation reports whether text starts like "Nr 54" or "No. 5".
func startsCitation(text []byte) bool {
	if len(text) < 4 || text[0] != 'N' || text[1] != 'r' && text[1] != 'o' {
		return false
	}
	return getFirstClass(bytes.TrimLeft(text[2:min(5, len(text))], ". ")) == Digit
}

// isAbbreviationPeriod reports whether the full stop between before and after belongs
// to the word that before ends with.
func (l *Language) isAbbreviationPeriod(before, after []byte) bool {
	before = before[max(0, len(before)-maxAbbreviation):]
	start := skipClassBackward(before, len(before), Letter|Digit|Mark)
	word := before[start:]
	_, class, size := decodeFirstRune(word)
	previous, _, _ := decodeLastRune(before[:start])
	switch {
	case len(word) == 0:
		return false
	case class == Digit:
		if len(word) > 3 || skipClass(word, 0, Digit) < len(word) {
			return false // a year, more likely than an ordinal
		}
		// A number that opens a sentence or a line numbers it, in any language.
		lead := skipClassBackward(before, start, Space)
		return l.ordinals && previous != ',' && previous != ':' || lead == 0 || previous == '\n'
	case size == len(word) && previous != '\'' && previous != '’' && previous != '°':
		if class&Upper != 0 || previous == '.' || startsCitation(after) { // an initial, the end of "e.g.", or "1992 r. Nr 54"
			return true
		}
	}
	// A short word before a number, "No. 5" or "p. 5", unless that opens a list item.
	if number := skipClass(after, 0, Digit); number > 0 && len(word) <= 4 && class&Letter != 0 {
		if next, _, _ := decodeFirstRune(after[number:]); class&Upper != 0 || size == len(word) || next != '.' && next != ')' {
			return true
		}
	}
	if previous == '.' { // "Ph.D."
		if dottedStart := skipClassBackward(before, start-1, Letter); l.isAbbreviation(before[dottedStart:]) {
			return true
		}
	}
	return previous != '\'' && previous != '’' && l.isAbbreviation(word)
}
