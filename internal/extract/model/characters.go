package model

import (
	"encoding/binary"
	"sync"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

// characterClass is the role of a character in the measurements of text.
type characterClass uint8

const (
	other characterClass = iota
	letter
	capital
	ideograph // also kana and Hangul: one character carries as much as several letters
	digit
	sentenceEnd
	comma // also other punctuation that ends a clause
	classCount
)

// ideographSize is the size of an ideograph, in letters.
const ideographSize = 3

type classTable struct {
	classes    [1 << 16]characterClass // of the Basic Multilingual Plane
	increments [256]uint64             // what an ASCII character adds to the packed counts
}

var getClassTable = sync.OnceValue(func() *classTable {
	table := new(classTable)
	fill := func(class characterClass, sets ...*unicode.RangeTable) {
		for _, set := range sets {
			for _, span := range set.R16 {
				for r := int(span.Lo); r <= int(span.Hi); r += int(span.Stride) {
					table.classes[r] = class
				}
			}
		}
	}
	fill(letter, unicode.L, unicode.M)
	fill(capital, unicode.Lu)
	fill(ideograph, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	fill(digit, unicode.Nd)
	fill(comma, unicode.Terminal_Punctuation)
	fill(sentenceEnd, unicode.Sentence_Terminal)
	for c := range utf8.RuneSelf {
		table.increments[c] = 1 << (8 * table.classes[c])
	}
	return table
})

func (t *classTable) getClass(r rune) characterClass {
	if int(r) >= len(t.classes) {
		return other
	}
	return t.classes[r]
}

// countClasses counts the characters of each class.
func (t *classTable) countClasses(text []byte) (counts [classCount]int32) {
	// Each class has one byte of a word, so a word counts up to 255 characters.
	for i := 0; i < len(text); {
		var packed uint64
		for end := min(i+255, len(text)); i < end; {
			if i+swar.Size <= end && binary.LittleEndian.Uint64(text[i:])&swar.HighBits == 0 {
				word := (*[swar.Size]byte)(text[i:])
				packed += t.increments[word[0]] + t.increments[word[1]] + t.increments[word[2]] + t.increments[word[3]] +
					t.increments[word[4]] + t.increments[word[5]] + t.increments[word[6]] + t.increments[word[7]]
				i += swar.Size
				continue
			}
			if c := text[i]; c < utf8.RuneSelf {
				packed += t.increments[c]
				i++
				continue
			}
			r, size := utf8.DecodeRune(text[i:])
			packed += 1 << (t.getClass(r) * 8 & 63)
			i += size
		}
		for class := range counts {
			counts[class] += int32(uint8(packed >> (8 * class)))
		}
	}
	return counts
}

// The ways in which a block can end, ordered by their resemblance to running text.
const (
	endsWithEllipsis = iota
	endsWithWord
	endsWithSymbol
	endsWithComma
	endsWithSentence
)

func (t *classTable) classifyEnding(text []byte) uint8 {
	last, size := utf8.DecodeLastRune(text)
	switch last {
	case '"', '\'', ')', ']', '”', '“', '’', '»', '«', '」', '）':
		text = text[:len(text)-size]
		last, _ = utf8.DecodeLastRune(text)
	}
	if last == '…' || len(text) > 2 && string(text[len(text)-2:]) == ".." {
		return endsWithEllipsis
	}
	switch t.getClass(last) {
	case sentenceEnd:
		return endsWithSentence
	case comma:
		return endsWithComma
	case other:
		return endsWithSymbol
	}
	return endsWithWord
}
