package text

import "bytes"

// maxAbbreviation bounds, in bytes, how far back from a full stop a word is read.
const maxAbbreviation = 24

// Language is what tokens and sentences depend on. It is read-only, so workers
// can share one.
type Language struct {
	abbreviations       map[string]struct{} // in lower case, without the last full stop
	shapeFilter         [4096]bool          // of the abbreviations, a filter that rejects most words before the map lookup
	maxAbbreviationSize int                 // in bytes, and at least that of an initial
	ordinals            bool
	dialect             dialect
	keptInfixes         keptInfixes
	isVersion1          bool // see Version1
}

// Version1 returns a copy of l whose sentences and tokens are those of word
// definition version 1, which stored indexes depend on. It allocates.
func (l *Language) Version1() *Language {
	copied := *l
	copied.isVersion1, copied.keptInfixes = true, keptInfixes{}
	return &copied
}

// NewLanguage takes a two-letter code ("" if unknown), the abbreviations in any
// case and with or without their last full stop, and whether the language writes
// ordinal numbers with a full stop ("3. člen").
func NewLanguage(code string, abbreviations []string, ordinals bool) *Language {
	l := &Language{abbreviations: make(map[string]struct{}, len(abbreviations)), maxAbbreviationSize: 1, ordinals: ordinals, dialect: dialects[code], keptInfixes: keptInfixesByLanguage[code]}
	for _, word := range abbreviations {
		if key := bytes.TrimSuffix(AppendLower(nil, []byte(word)), []byte(".")); len(key) > 0 {
			l.abbreviations[string(key)] = struct{}{}
			l.shapeFilter[hashAbbreviationShape(key)] = true
			l.maxAbbreviationSize = max(l.maxAbbreviationSize, len(key))
		}
	}
	return l
}

// EndsWithAbbreviation reports whether text ends with a listed abbreviation that
// has no full stop, such as "Nr".
func (l *Language) EndsWithAbbreviation(text []byte) bool {
	text = text[max(0, len(text)-l.maxAbbreviationSize-1):]
	word := text[skipClassBackward(text, len(text), Letter):]
	return len(word) > 0 && l.isAbbreviation(word)
}

// isAbbreviation takes a word without its last full stop.
func (l *Language) isAbbreviation(word []byte) bool {
	if len(word) > maxAbbreviation || !l.shapeFilter[hashAbbreviationShape(word)] {
		return false
	}
	var buffer [2 * maxAbbreviation]byte
	_, found := l.abbreviations[string(AppendLower(buffer[:0], word))]
	return found
}

// hashAbbreviationShape hashes a word's length and outer bytes, whatever their case.
func hashAbbreviationShape(word []byte) uint32 {
	head, tail := uint32(min(word[0]|0x20, 0x80)), uint32(min(word[len(word)-1]|0x20, 0x80))
	return (head | tail<<8 | uint32(len(word))<<16) * 0x9E3779B1 >> 20
}
