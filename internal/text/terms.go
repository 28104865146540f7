package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// maxTermUnits is the length of the longest term that a TermSet matches.
const maxTermUnits = 32

// TermSet finds terms, such as stop words, in a sequence of units. A term can
// span several units, so it matches inside running text of an unspaced script.
// Terms match byte for byte: fold the case of both sides first. A TermSet is
// read-only, so workers can share one.
type TermSet struct {
	// slots is a hash table with linear probing. It has a slot for each term,
	// and for the first unit of each term.
	slots []termSlot
	// The prefilters have the key of each term of one unit, and that of the first
	// two units of each longer term.
	singles, pairs keySet
}

// keySet is a set of hashed keys. It has a byte for each, which is faster to read than a bit.
type keySet [1 << keyBits]uint8

const keyBits = 14

func (s *keySet) add(key uint64) { s[key>>(64-keyBits)] = 1 }

func (s *keySet) getBit(key uint64) uint64 { return uint64(s[key>>(64-keyBits)]) }

func getPairKey(first, second uint64) uint64 { return 3*first + second }

type termSlot struct {
	hash uint64
	// lengths has bit n-1 set if a term of n units starts with this unit. It is
	// zero in the slot of a term of several units.
	lengths uint32
	// number is the term's index plus 1, or 0 if this is only a first unit.
	number int32
}

// NewTermSet indexes terms. A term that has no unit, or more than 32, never matches.
func NewTermSet(terms []string) *TermSet {
	// At most 1/8 of the slots are used, so most lookups end at the first probe.
	set := &TermSet{slots: make([]termSlot, 16<<bits.Len(uint(len(terms))))}
	var segmenter Segmenter
	var units []Span
	for index, term := range terms {
		encoded := []byte(term)
		units = units[:0]
		for batch := range segmenter.Units(encoded) {
			units = append(units, batch...)
		}
		if len(units) == 0 || len(units) > maxTermUnits {
			continue
		}
		set.insertSlot(Hash(units[0].Of(encoded))).lengths |= 1 << (len(units) - 1)
		if key := getPrefixKey(encoded, units[0]); len(units) == 1 {
			set.singles.add(key)
		} else {
			set.pairs.add(getPairKey(key, getPrefixKey(encoded, units[1])))
		}
		slot := set.insertSlot(Hash(encoded[units[0].Start:units[len(units)-1].End]))
		if slot.number == 0 {
			slot.number = int32(index + 1)
		}
	}
	return set
}

// findSlot returns the slot that has hash, or the empty slot where it belongs.
func (set *TermSet) findSlot(hash uint64) *termSlot {
	for index := hash; ; index++ {
		slot := &set.slots[index&uint64(len(set.slots)-1)]
		if slot.hash == 0 || slot.hash == hash {
			return slot
		}
	}
}

func (set *TermSet) insertSlot(hash uint64) *termSlot {
	slot := set.findSlot(hash)
	slot.hash = hash
	return slot
}

// getPrefixKey hashes the first 8 bytes of a unit.
func getPrefixKey(text []byte, unit Span) uint64 {
	var padded [8]byte
	copy(padded[:], text[unit.Start:])
	return hashPrefix(binary.LittleEndian.Uint64(padded[:]), unit)
}

// hashPrefix takes the 8 bytes at the start of unit.
func hashPrefix(prefix uint64, unit Span) uint64 {
	return prefix & shortWordMasks[min(unit.End-unit.Start, 8)][0] * 0x9E3779B97F4A7C15
}

// TermMatch is one occurrence of a term.
type TermMatch struct {
	Term      int // index in the list given to NewTermSet
	FirstUnit int // index in the batch of units
	UnitCount int
}

// AppendMatches appends the leftmost longest matches in a batch of units of
// text, which do not overlap. A batch never ends inside a run of letters. hashes
// are the units' hashes from HashSpans, or nil if the caller does not have them.
func (set *TermSet) AppendMatches(matches []TermMatch, text []byte, units []Span, hashes []uint64) []TermMatch {
	next := 0 // the first unit after the last match
	for base := 0; base < len(units); base += 64 {
		singles, pairs := set.findCandidates(text, units[base:])
		for candidates := singles | pairs; candidates != 0; candidates &= candidates - 1 {
			bit := bits.TrailingZeros64(candidates)
			first := base + bit
			if first < next {
				continue
			}
			allowedLengths := 1 | -uint32(pairs>>bit&1)
			var hash uint64
			if hashes != nil {
				hash = hashes[first]
			} else {
				hash = Hash(units[first].Of(text))
			}
			if term, unitCount := set.matchLongest(text, units[first:], hash, allowedLengths); unitCount > 0 {
				matches = append(matches, TermMatch{Term: term, FirstUnit: first, UnitCount: unitCount})
				next = first + unitCount
			}
		}
	}
	return matches
}

// findCandidates sets bit i if a term of one unit, or a longer term, may start at
// units[i]. It examines the first 64 units.
func (set *TermSet) findCandidates(text []byte, units []Span) (singles, pairs uint64) {
	var nextKey uint64
	add := func(key uint64) {
		singles = singles<<1 + set.singles.getBit(key)
		pairs = pairs<<1 + set.pairs.getBit(getPairKey(key, nextKey))
		nextKey = key
	}
	i := min(len(units)-1, 64) // the bits of units[64] are shifted out
	for ; i >= 0 && int(units[i].Start)+8 > len(text); i-- {
		add(getPrefixKey(text, units[i]))
	}
	for _, unit := range slices.Backward(units[:i+1]) {
		start := int(unit.Start)
		add(hashPrefix(binary.LittleEndian.Uint64(text[start:start+8]), unit))
	}
	return singles, pairs
}

// matchLongest returns the longest term that starts at units[0], whose hash is
// given, and its number of units, which is 0 if there is none. allowedLengths
// masks termSlot.lengths.
func (set *TermSet) matchLongest(text []byte, units []Span, hash uint64, allowedLengths uint32) (term, unitCount int) {
	firstSlot := set.findSlot(hash)
	for lengths := firstSlot.lengths & allowedLengths; lengths != 0; {
		unitCount = bits.Len32(lengths)
		lengths &^= 1 << (unitCount - 1)
		if unitCount > len(units) {
			continue
		}
		slot := firstSlot
		if unitCount > 1 {
			slot = set.findSlot(Hash(text[units[0].Start:units[unitCount-1].End]))
		}
		if slot.number != 0 {
			return int(slot.number - 1), unitCount
		}
	}
	return 0, 0
}
