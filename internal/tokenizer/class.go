package tokenizer

import (
	"sync"
	"unicode"
	"unicode/utf8"
)

// class is the set of Unicode properties of a character that pre-tokenizers test.
type class uint16

const (
	upper    class = 1 << iota // Lu, Lt
	lower                      // Ll
	caseless                   // Lm, Lo
	mark                       // M
	number                     // N
	space                      // White_Space
	punct                      // P, and the ASCII symbols
	wordChar                   // \w
	symbol                     // S

	letter = upper | lower | caseless
)

// classes is filled on first use, and only its pages that hold such characters are ever touched.
var classes [unicode.MaxRune + 1]class

var buildClasses = sync.OnceFunc(func() {
	for c, tables := range map[class][]*unicode.RangeTable{
		upper: {unicode.Lu, unicode.Lt}, lower: {unicode.Ll}, caseless: {unicode.Lm, unicode.Lo},
		mark: {unicode.M}, number: {unicode.N}, space: {unicode.White_Space}, punct: {unicode.P}, symbol: {unicode.S},
		wordChar: {unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control},
	} {
		for _, table := range tables {
			for _, span := range table.R16 {
				addClass(c, uint32(span.Lo), uint32(span.Hi), uint32(span.Stride))
			}
			for _, span := range table.R32 {
				addClass(c, span.Lo, span.Hi, span.Stride)
			}
		}
	}
	for _, r := range "$+<=>^`|~" {
		classes[r] |= punct
	}
})

func addClass(c class, lo, hi, stride uint32) {
	for r := lo; r <= hi; r += stride {
		classes[r] |= c
	}
}

// classAt returns the class and size of the character at i.
func classAt(text []byte, i int) (class, int) {
	r, size := utf8.DecodeRune(text[i:])
	return classes[r], size
}

// skipClass returns the end of the characters from i on that have a property in of.
func skipClass(text []byte, i int, of class) int {
	for at, r := range asString(text[i:]) {
		if classes[r]&of == 0 {
			return i + at
		}
	}
	return len(text)
}

// skipUntilClass returns the end of the characters from i on that have no property in of.
func skipUntilClass(text []byte, i int, of class) int {
	for at, r := range asString(text[i:]) {
		if classes[r]&of != 0 {
			return i + at
		}
	}
	return len(text)
}
