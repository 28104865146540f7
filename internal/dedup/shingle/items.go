package shingle

import (
	"math/bits"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
)

// The hash of a short item has three fields. Bit 0 is itemTag, which is clear in
// every other hash, so that the items can be picked out of an index. The next
// suffixKeyBits are its suffix key, a hash of its last MinItemWords units. The rest
// are from the hash of all its units.
//
// A search computes the suffix key at every position of a text, which takes a shift
// and an addition, and hashes the possible items only where a bitmap has that key.
const (
	itemTag       = 1
	suffixKeyBits = 24
	suffixKeyMask = 1<<suffixKeyBits - 1
	suffixShift   = suffixKeyBits / MinItemWords // shifts a unit out of the key after MinItemWords more
)

func computeSuffixKey(units []uint64) (key uint64) {
	for _, unit := range units {
		key = key<<suffixShift + unit
	}
	return key
}

func hashItem(sum, suffixKey uint64) uint64 {
	return sum&^(suffixKeyMask<<1) | suffixKey&suffixKeyMask<<1 | itemTag
}

// ItemSet holds the short items of indexes. The zero value is empty. After the
// last Add, any number of goroutines may search it.
type ItemSet struct {
	ordinals    map[uint64]dedup.Ordinal
	bitmap      []uint64 // of the suffix keys
	bitmapShift uint
}

// Add adds a hash of an index, if it is that of a short item that s lacks.
func (s *ItemSet) Add(hash uint64, ordinal dedup.Ordinal) {
	const bitsPerItem = 256 // so that under 0.4% of positions pass the bitmap by chance
	if hash&itemTag == 0 {
		return
	}
	if _, found := s.ordinals[hash]; found {
		return
	}
	if s.ordinals == nil {
		s.ordinals = map[uint64]dedup.Ordinal{}
	}
	s.ordinals[hash] = ordinal
	indexBits := min(bits.Len(uint(len(s.ordinals)*bitsPerItem)), suffixKeyBits)
	if 64*len(s.bitmap) == 1<<indexBits {
		s.setBit(hash)
		return
	}
	s.bitmap, s.bitmapShift = make([]uint64, 1<<indexBits/64), uint(64-indexBits)
	for hash := range s.ordinals {
		s.setBit(hash)
	}
}

func (s *ItemSet) getBitIndex(suffixKey uint64) uint64 {
	return suffixKey & suffixKeyMask * multiplier >> (s.bitmapShift % 64)
}

func (s *ItemSet) setBit(hash uint64) {
	index := s.getBitIndex(hash >> 1)
	s.bitmap[index/64] |= 1 << (index % 64)
}

// IsEmpty reports whether s has no items.
func (s *ItemSet) IsEmpty() bool { return len(s.ordinals) == 0 }

// ItemMatches describes the short items that a text quotes.
type ItemMatches struct {
	Count int
	// Units and First locate the first of them, in the text and in the indexes.
	Units UnitRange
	First dedup.Ordinal
}

// FindItems searches the loaded text for the items of s.
func (h *OverlapHasher) FindItems(s *ItemSet) (matches ItemMatches) {
	if s.IsEmpty() {
		return matches
	}
	var key uint64
	for i, unit := range h.units {
		key = key<<suffixShift + unit
		if index := s.getBitIndex(key); s.bitmap[index/64]>>(index%64)&1 != 0 {
			h.findItemsEndingAt(i+1, key, s, &matches)
		}
	}
	return matches
}

func (h *OverlapHasher) findItemsEndingAt(end int, suffixKey uint64, s *ItemSet, matches *ItemMatches) {
	var sum uint64
	weight := 0
	for start := end - 1; start >= 0; start-- {
		weight += int(h.weights[start])
		if weight >= h.rolling.wordCount*text.WordWeight {
			return
		}
		sum += h.units[start] * h.rolling.powers[end-1-start]
		if weight < MinItemWords*text.WordWeight {
			continue
		}
		if first, found := s.ordinals[hashItem(sum, suffixKey)]; found {
			if matches.Count == 0 {
				matches.Units, matches.First = UnitRange{Start: start, End: end}, first
			}
			matches.Count++
		}
	}
}
