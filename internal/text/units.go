package text

import (
	"iter"
	"math/bits"
	"slices"
	"sync"
	"unicode/utf8"
)

// WordWeight is the weight of one word. A unit of an unspaced script weighs
// less: the fraction of a word that it represents on average, in sixteenths.
const WordWeight = 16

// Unit weights by script. Each is the value at which a translation has about
// as many words as its English source.
const (
	hanWeight      = 10
	hiraganaWeight = 6
	katakanaWeight = 4
	thaiWeight     = 5
	laoWeight      = 5
	khmerWeight    = 5
	myanmarWeight  = 7
	tibetanWeight  = 9
	// Javanese, Balinese and Tai Tham clusters are about a syllable, as in Burmese.
	aksaraWeight = myanmarWeight
)

// Units yields the n-gram units of text in batches. In scripts that separate
// words with spaces, a unit is a word as Spans defines it. In unspaced scripts it is
//
//   - one character in Chinese and Japanese;
//   - a cluster in Thai, Lao, Khmer, Javanese, Balinese and Tai Tham: a consonant
//     with its vowels, tone marks and stacked consonants;
//   - a syllable in Burmese and Tibetan.
//
// A unit boundary depends only on the adjacent characters, so an excerpt has
// the same units as its source, and a word is a sequence of entire units.
func (s *Segmenter) Units(text []byte) iter.Seq[[]Span] {
	return func(yield func([]Span) bool) {
		for offset := 0; offset < len(text); {
			end := s.findWords(text, offset)
			if !yield(s.listUnits(text, offset)) {
				return
			}
			offset = end
		}
	}
}

// blockChars locates the characters of the words in a block.
type blockChars struct {
	starts uint64 // their first bytes
	before uint32 // the running total at the start of the block
}

// SumChars sets totals[i] to initial plus the number of characters in units[:i+1].
// units is the batch that Units yielded last.
func (s *Segmenter) SumChars(totals []uint32, units []Span, initial uint32) {
	totals = totals[:len(units)]
	if s.hasUnspaced {
		s.sumUnspacedChars(totals, units, initial)
		return
	}
	s.blockChars = slices.Grow(s.blockChars[:0], len(s.wordMasks))[:len(s.wordMasks)]
	blocks, windowStart := s.blockChars, s.windowStart
	for i, inside := range s.wordMasks {
		blocks[i] = blockChars{starts: inside &^ s.blocks[i].continuation, before: initial}
		initial += uint32(bits.OnesCount64(blocks[i].starts))
	}
	for i, unit := range units {
		last := unit.End - windowStart - 1
		b := &blocks[last/blockSize]
		totals[i] = b.before + uint32(bits.OnesCount64(b.starts<<(^last%blockSize)))
	}
}

// sumUnspacedChars relies on unspaced units having only letters and marks, nearly always of 3 bytes.
func (s *Segmenter) sumUnspacedChars(totals []uint32, units []Span, total uint32) {
	weights := s.weights[:len(units)]
	for i, unit := range units {
		chars := (unit.End - unit.Start) / 3
		if weights[i] == WordWeight || chars*3 != unit.End-unit.Start {
			var word [1]Word
			describePortable(word[:], units[i:i+1], s.blocks, s.windowStart)
			chars = word[0].Chars
		}
		total += chars
		totals[i] = total
	}
}

// Weights returns the weight of each unit in the batch that Units or
// Tokens yielded last. It returns nil if the batch has no unspaced script, in which
// case every unit weighs WordWeight. An n-gram of n words is the shortest
// sequence of units that weighs at least n*WordWeight.
func (s *Segmenter) Weights() []uint8 {
	if !s.hasUnspaced {
		return nil
	}
	return s.weights
}

// BatchWeight returns the total weight of the batch that Units or
// Tokens yielded last, which has unitCount units.
func (s *Segmenter) BatchWeight(unitCount int) int {
	if !s.hasUnspaced {
		return unitCount * WordWeight
	}
	return s.totalWeight
}

// WeightToWords converts a total weight to a word count, rounding up.
func WeightToWords(weight int) int { return (weight + WordWeight - 1) / WordWeight }

// EstimateWords returns the word count of text. It is exact in scripts with
// spaces, and an estimate from the unit weights in the others.
func (s *Segmenter) EstimateWords(text []byte) int {
	weight := 0
	for offset := 0; offset < len(text); {
		end := s.findWords(text, offset)
		if s.hasUnspaced {
			s.listUnits(text, offset)
			weight += s.totalWeight
		} else {
			weight += s.countEdges() / 2 * WordWeight
		}
		offset = end
	}
	return WeightToWords(weight)
}

// IsUnspaced reports whether r is a letter of a script that puts no spaces
// between words, such as Han, kana or Thai. See unspacedRanges.
func IsUnspaced(r rune) bool { return ClassOf(r)&Letter != 0 && getScriptWeight(r) != WordWeight }

// UnitWeight returns the weight of a unit, which its first character determines.
func UnitWeight(unit []byte) int {
	r, class, _ := decodeFirstRune(unit)
	if class&Letter == 0 {
		return WordWeight
	}
	return int(getScriptWeight(r))
}

// getScriptWeight returns the weight of a unit that starts with the letter r.
func getScriptWeight(r rune) uint8 {
	if r < 0x0E00 {
		return WordWeight
	}
	for i := range unspacedRanges {
		if script := &unspacedRanges[i]; script.first <= r && r <= script.last {
			return script.weight
		}
	}
	return WordWeight
}

// unspacedRanges lists the Unicode blocks of unspaced scripts, the most frequent first.
var unspacedRanges = [...]struct {
	first, last rune
	weight      uint8
}{
	{first: 0x3400, last: 0x9FFF, weight: hanWeight},
	{first: 0x3040, last: 0x309F, weight: hiraganaWeight},
	{first: 0x30A0, last: 0x30FF, weight: katakanaWeight},
	{first: 0x0E00, last: 0x0E7F, weight: thaiWeight},
	{first: 0x0E80, last: 0x0EFF, weight: laoWeight},
	{first: 0x0F00, last: 0x0FFF, weight: tibetanWeight},
	{first: 0x1000, last: 0x109F, weight: myanmarWeight},
	{first: 0x1780, last: 0x17FF, weight: khmerWeight},
	{first: 0x3005, last: 0x3006, weight: hanWeight},
	{first: 0x31F0, last: 0x31FF, weight: katakanaWeight},
	{first: 0xF900, last: 0xFAFF, weight: hanWeight},
	{first: 0xFF66, last: 0xFF9F, weight: katakanaWeight},
	{first: 0x1A20, last: 0x1AAF, weight: aksaraWeight}, // Tai Tham
	{first: 0x1B00, last: 0x1B7F, weight: aksaraWeight}, // Balinese
	{first: 0xA980, last: 0xA9DF, weight: aksaraWeight}, // Javanese
	{first: 0x20000, last: 0x3FFFF, weight: hanWeight},
}

// unitRole says how a character inside a word affects the unit boundaries. The
// bits of roleWeightMask hold the weight of an unspaced letter, and are zero
// for any other character.
type unitRole uint8

const (
	roleWeightMask unitRole = 0x0F
	roleAttached   unitRole = 0x10 // continues the current unit: a mark or a trailing vowel
	roleBindsNext  unitRole = 0x20 // the next letter continues the unit: a leading vowel or a stacking sign
	roleFinal      unitRole = 0x40 // makes the current consonant the end of the previous unit
	roleJoiner     unitRole = 0x80 // an apostrophe, which separates unspaced letters
)

// getUnitRoles returns the roles of the Basic Multilingual Plane. It is built
// on first use, so other text does not pay for it.
var getUnitRoles = sync.OnceValue(func() *[1 << 16]unitRole {
	roles := new([1 << 16]unitRole)
	for r, class := range &classes {
		if class == Mark {
			roles[r] = roleAttached
		}
	}
	for _, script := range unspacedRanges {
		for r := script.first; r <= min(script.last, 0xFFFF); r++ {
			if classes[r]&Letter == 0 {
				continue
			}
			roles[r] = unitRole(script.weight)
			if script.weight == tibetanWeight {
				roles[r] |= roleBindsNext // a syllable ends at its tsheg, which is punctuation
			}
		}
	}
	for _, r := range "ะาำๅະາຳຽﾞﾟ" {
		roles[r] |= roleAttached
	}
	for _, r := range "เแโใไເແໂໃໄ\u17D2\u1039\u1A60\u1B44\uA9C0" { // leading vowels, and signs that stack consonants
		roles[r] |= roleBindsNext
	}
	for _, r := range "\u103A\u1039" { // Myanmar asat and virama
		roles[r] |= roleFinal
	}
	for r := 0x0F71; r <= 0x0FBC; r++ { // Tibetan vowel signs and subjoined letters
		roles[r] |= roleBindsNext
	}
	roles['\''], roles['’'] = roleJoiner, roleJoiner
	return roles
})

// listUnits returns the units of the window that findWords processed last,
// which starts at offset.
func (s *Segmenter) listUnits(text []byte, offset int) []Span {
	if s.hasUnspaced && s.hasOnlyIdeographs && s.listIdeographUnits(offset) {
		return s.units
	}
	words := s.listRuns(offset)
	if !s.hasUnspaced || len(words) == 0 {
		s.hasUnspaced = false
		return words
	}
	// A word has at most one unit per two bytes: "a漢" has two in four. extendUnits writes one more.
	capacity := int(words[len(words)-1].End-words[0].Start)/2 + len(words) + 1
	s.units = slices.Grow(s.units[:0], capacity)[:capacity]
	s.weights = slices.Grow(s.weights[:0], capacity)[:capacity]
	roles, unitCount := getUnitRoles(), 0
	for _, word := range words {
		if !hasLongCharacter(word.Of(text)) { // most words of a spaced text that quotes an unspaced one
			s.units[unitCount], s.weights[unitCount] = word, WordWeight
			unitCount++
			continue
		}
		unitCount += splitWord(s.units[unitCount:], s.weights[unitCount:], text[:word.End], int(word.Start), roles)
	}
	s.units, s.weights = s.units[:unitCount], s.weights[:unitCount]
	total := 0
	for _, weight := range s.weights {
		total += int(weight)
	}
	s.totalWeight = total
	return s.units
}

// hasLongCharacter reports whether text has a character of 3 or 4 bytes, as all unspaced letters are.
func hasLongCharacter(text []byte) bool {
	return slices.ContainsFunc(text, func(c byte) bool { return c >= 0xE0 })
}

// splitWord writes the units of the word text[start:] and their weights, and
// returns their number.
func splitWord(units []Span, weights []uint8, text []byte, start int, roles *[1 << 16]unitRole) int {
	current := -1         // index of the unit that is being extended
	var previous unitRole // role of the previous character
	var weight uint8      // weight of the current unit
	for offset := start; offset < len(text); {
		if current >= 0 && weight != WordWeight {
			offset, current, previous = extendUnits(units, weights, text, offset, current, previous, roles)
			weight = weights[current]
			if offset == len(text) {
				break
			}
		}
		role, size := decodeUnitRole(text[offset:], roles)
		startsUnit := false
		switch {
		case role&(roleAttached|roleJoiner) == 0 && role != 0: // an unspaced letter
			startsUnit = previous&roleBindsNext == 0
		case role == 0:
			startsUnit = weight != WordWeight
		case role == roleJoiner:
			offset += size
			continue // it is part of a unit only if a spaced letter extends that unit over it
		case role&roleFinal != 0 && current > 0 && weights[current-1] == weight && offset-int(units[current].Start) <= 6 && isBareConsonant(text[units[current].Start:offset]):
			current--
		default:
			startsUnit = current < 0
		}
		if startsUnit {
			current++
			weight = uint8(role & roleWeightMask)
			if weight == 0 {
				weight = WordWeight
			}
			units[current].Start, weights[current] = uint32(offset), weight
		}
		offset += size
		units[current].End = uint32(offset)
		previous = role
	}
	return current + 1
}

// extendUnits is the fast path of splitWord, for a run of unspaced letters and marks
// of 3 bytes. It returns the new offset, current unit and previous role. Whether a
// character starts a unit is unpredictable, so it always writes the start of the
// next unit, and advances to that unit by arithmetic.
func extendUnits(units []Span, weights []uint8, text []byte, offset, current int, previous unitRole, roles *[1 << 16]unitRole) (int, int, unitRole) {
	weights = weights[:len(units)]
	for ; offset+2 < len(text) && text[offset]&0xF0 == 0xE0; offset += 3 { // a word is valid UTF-8
		role := roles[uint16(text[offset])<<12|uint16(text[offset+1]&0x3F)<<6|uint16(text[offset+2]&0x3F)]
		if role-1 >= roleFinal-1 { // 0, or a rare role
			break
		}
		units[current+1].Start, weights[current+1] = uint32(offset), uint8(role&roleWeightMask)
		current += int(^(role/roleAttached | previous/roleBindsNext) & 1)
		units[current].End = uint32(offset + 3)
		previous = role
	}
	return offset, current, previous
}

// decodeUnitRole returns the role and size of the first character of text.
func decodeUnitRole(text []byte, roles *[1 << 16]unitRole) (unitRole, int) {
	if r, isThreeBytes := decodeThreeBytes(text, 0); isThreeBytes {
		return roles[r], 3
	}
	r, size := utf8.DecodeRune(text)
	switch {
	case r <= 0xFFFF:
		return roles[r], size
	case ClassOf(r) == Mark:
		return roleAttached, size
	}
	return unitRole(getScriptWeight(r)) & roleWeightMask, size
}

// isBareConsonant reports whether a Myanmar unit has no vowel sign yet. The
// dot below, a tone mark, precedes the asat in canonical order.
func isBareConsonant(unit []byte) bool { return len(unit) == 3 || string(unit[3:]) == "\u1037" }
