// Package text segments UTF-8 text, and folds and hashes its parts. Its terms:
//
//   - A word is a run of letters and digits (Segmenter.Spans).
//   - A unit is what n-grams consist of: a word, or in a script without spaces
//     a character, cluster or syllable (Segmenter.Units). Its weight is the
//     fraction of a word that it represents.
//   - A token is what spaCy's tokenizer yields, punctuation included (Segmenter.Tokens).
//   - A terminator is punctuation that can end a sentence, and a closer is a
//     quote or bracket that may follow it (Language.Sentences).
//   - A window is the part of a text that is segmented at once, about 4 KiB. It
//     is described by one bit mask per character class, in blocks of 64 bytes.
//
// Segmenting does not allocate per call. Results are offsets into the text,
// which must be shorter than 4 GiB. A byte that is not valid UTF-8 is a symbol.
package text

import (
	"unicode"
	"unicode/utf8"
)

// Span is the bytes text[Start:End].
type Span struct{ Start, End uint32 }

// Of returns the span's bytes.
func (s Span) Of(text []byte) []byte { return text[s.Start:s.End] }

// Len is the span's length in bytes.
func (s Span) Len() int { return int(s.End - s.Start) }

func makeSpan(start, end int) Span { return Span{Start: uint32(start), End: uint32(end)} }

// Class is a set of kinds of character: those of one character, or all those
// found in a word.
type Class uint8

// The kinds of character.
const (
	Letter Class = 1 << iota
	Digit
	Upper // an upper-case letter
	Lower // any other letter, so also those of scripts without case
	Punct // Unicode punctuation; on a token, that it holds nothing else
	Space
	Mark   // a combining mark, soft hyphen or joiner: part of the word before it
	Symbol // everything else
)

// classes covers the Basic Multilingual Plane. Filling it range by range keeps
// the start of a command quick.
var classes = buildClassTable()

var categories = [...]struct {
	members *unicode.RangeTable
	class   Class
}{
	{unicode.Ll, Letter | Lower}, {unicode.Lo, Letter | Lower}, {unicode.Lm, Letter | Lower},
	{unicode.Lu, Letter | Upper}, {unicode.Lt, Letter | Upper},
	{unicode.Nd, Digit}, {unicode.White_Space, Space}, {unicode.P, Punct}, {unicode.M, Mark},
}

func buildClassTable() (table [1 << 16]Class) {
	table[0] = Symbol
	fillClasses(table[:])
	for _, category := range categories {
		for _, run := range category.members.R16 {
			if run.Stride == 1 {
				table[run.Lo] = category.class
				fillClasses(table[run.Lo : int(run.Hi)+1])
				continue
			}
			for r := int(run.Lo); r <= int(run.Hi); r += int(run.Stride) {
				table[r] = category.class
			}
		}
	}
	table[0xAD], table[0x200C], table[0x200D] = Mark, Mark, Mark
	return table
}

// fillClasses sets every element to the first.
func fillClasses(elements []Class) {
	for filled := 1; filled < len(elements); filled *= 2 {
		copy(elements[filled:], elements[:filled])
	}
}

// ClassOf returns the kind of r.
func ClassOf(r rune) Class {
	if uint32(r) < uint32(len(classes)) {
		return classes[r]
	}
	return lookUpClass(r)
}

func isEmoji(r rune) bool { return 0x1F000 <= r && r < 0x1FB00 }

func lookUpClass(r rune) Class {
	if !isEmoji(r) {
		for _, category := range categories {
			if unicode.Is(category.members, r) {
				return category.class
			}
		}
	}
	return Symbol
}

// decodeFirstRune returns the character that text starts with, its class and its size.
// They are zero for an empty text.
func decodeFirstRune(text []byte) (rune, Class, int) {
	if len(text) == 0 {
		return 0, 0, 0
	}
	if c := text[0]; c < utf8.RuneSelf {
		return rune(c), classes[c], 1
	}
	r, size := utf8.DecodeRune(text)
	return r, ClassOf(r), size
}

// decodeLastRune is decodeFirstRune for the end of text.
func decodeLastRune(text []byte) (rune, Class, int) {
	if len(text) == 0 {
		return 0, 0, 0
	}
	if c := text[len(text)-1]; c < utf8.RuneSelf {
		return rune(c), classes[c], 1
	}
	if n := len(text); n > 1 && text[n-2]-0xC2 < 0x1E && text[n-1] < 0xC0 {
		r := rune(text[n-2]&0x1F)<<6 | rune(text[n-1]&0x3F)
		return r, classes[r], 2
	}
	r, size := utf8.DecodeLastRune(text)
	return r, ClassOf(r), size
}

func getFirstClass(text []byte) Class { _, class, _ := decodeFirstRune(text); return class }
func getLastClass(text []byte) Class  { _, class, _ := decodeLastRune(text); return class }

// skipClass returns the end of the run of class characters that starts at i.
func skipClass(text []byte, i int, class Class) int {
	for i < len(text) {
		c, size := classes[text[i]], 1
		if text[i] >= utf8.RuneSelf {
			_, c, size = decodeFirstRune(text[i:])
		}
		if c&class == 0 {
			break
		}
		i += size
	}
	return i
}

// skipClassBackward returns the start of the run of class characters that ends at i.
func skipClassBackward(text []byte, i int, class Class) int {
	for i > 0 {
		c, size := classes[text[i-1]], 1
		if text[i-1] >= utf8.RuneSelf {
			_, c, size = decodeLastRune(text[:i])
		}
		if c&class == 0 {
			break
		}
		i -= size
	}
	return i
}

// trimSpace is text[start:end] without the white space around it.
func trimSpace(text []byte, start, end int) Span {
	start = skipClass(text[:end], start, Space)
	return makeSpan(start, start+skipClassBackward(text[start:], end-start, Space))
}

// findCharStart returns the first offset from i on that is not inside a character.
func findCharStart(text []byte, i int) int {
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i++
	}
	return min(i, len(text))
}
