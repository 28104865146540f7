package model

import (
	"unicode"
	"unicode/utf8"
)

// MaxWordLetters keeps the cost of a word within 16 bits. A longer word is split into several.
const MaxWordLetters = 63

// A Word describes a run of letters of one script, in WordBits bits.
type Word uint16

// The fields of a Word. The first two are also those of a script byte in Model.Letters.
const (
	scriptMask = 0x3f
	// Capitalized marks an upper-case letter, or a word that starts with one.
	Capitalized = 0x40
	letterShift = 7
	WordBits    = 13

	// Ignored is the script byte of a character that neither ends a word nor
	// counts in it, such as a soft hyphen or an optional vowel mark.
	Ignored = scriptMask
)

// NewWord returns a Word of letterCount letters. scriptByte is a script, plus Capitalized if that applies.
func NewWord(scriptByte uint8, letterCount int) Word {
	return Word(scriptByte) | Word(letterCount)<<letterShift
}

// Script returns an index into Scripts; NoScript for the zero Word.
func (w Word) Script() int { return int(w & scriptMask) }

// Letters returns the number of letters.
func (w Word) Letters() int { return int(w >> letterShift) }

// IsCapitalized reports whether the first letter is in upper case.
func (w Word) IsCapitalized() bool { return w&Capitalized != 0 }

// HasTable reports whether the word's script has a Table.
func (w Word) HasTable() bool { return uint(w.Script()-Latin) < TableCount-Latin }

// lookUpLetter decodes the first character of text, which is not empty.
func (m *Model) lookUpLetter(text []byte) (scriptByte, symbol uint8, size int) {
	r, size := utf8.DecodeRune(text)
	if r <= 0xffff {
		return m.Letters[2*r+1], m.Letters[2*r], size
	}
	// Rare Han characters and mathematical letters are not evidence of an unknown script.
	if unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Common) {
		return OtherScript, RareLetter, size
	}
	return NoScript, 0, size
}

// skipToLetter returns text from its first letter on, and that letter's script byte.
func (m *Model) skipToLetter(text []byte) (rest []byte, scriptByte uint8) {
	for len(text) > 0 {
		scriptByte, _, size := m.lookUpLetter(text)
		if scriptByte != NoScript && scriptByte != Ignored {
			return text, scriptByte
		}
		text = text[size:]
	}
	return nil, NoScript
}

// ReadWord writes the symbols of the first word of text, followed by Boundary.
// rest starts at the next word, and is empty if there is none. A text without
// letters gives the zero Word.
func (m *Model) ReadWord(symbols *[MaxWordLetters + 1]byte, text []byte) (w Word, rest []byte) {
	text, first := m.skipToLetter(text)
	letters := (*[2 << 16]byte)(m.Letters)
	count, offset := 0, 0
	for offset < len(text) && count < MaxWordLetters {
		var scriptByte, symbol uint8
		size := 1
		// Characters of up to three bytes are decoded inline, for speed.
		switch lead := int(text[offset]); {
		case lead < utf8.RuneSelf:
			scriptByte, symbol = letters[2*lead+1], letters[2*lead]
		case lead < 0xe0 && offset+1 < len(text):
			r := lead&0x1f<<6 | int(text[offset+1]&0x3f)
			scriptByte, symbol, size = letters[2*r+1], letters[2*r], 2
		case lead < 0xf0 && offset+2 < len(text):
			r := lead&0x0f<<12 | int(text[offset+1]&0x3f)<<6 | int(text[offset+2]&0x3f)
			scriptByte, symbol, size = letters[2*r+1], letters[2*r], 3
		default:
			scriptByte, symbol, size = m.lookUpLetter(text[offset:])
		}
		if (scriptByte^first)&scriptMask == 0 {
			symbols[count] = symbol
			count++
		} else if scriptByte != Ignored {
			break
		}
		offset += size
	}
	symbols[count] = Boundary
	if offset < len(text) {
		rest, _ = m.skipToLetter(text[offset:])
	}
	return NewWord(first, count), rest
}
