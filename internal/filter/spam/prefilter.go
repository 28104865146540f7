package spam

import (
	"encoding/binary"

	"jsieve/internal/platform/swar"
	"jsieve/internal/text"
)

// A sketch is a hash of a word's first eight bytes that ignores ASCII case. It is
// much cheaper than lower-casing and hashing the word, and is all that the
// prefilters need. shortWordBit is set if the word is too short for a keyword.
type sketch uint32

const (
	lowMultiplier  = 0x1e3779b1
	highMultiplier = 0x45ebca6b
	shortWordBit   = 1 << maxCounterBits
)

func computeSketch(content []byte, word text.Span) sketch {
	var prefix [8]byte
	if int(word.Start)+8 <= len(content) {
		prefix = [8]byte(content[word.Start:])
	} else {
		copy(prefix[:], content[word.Start:])
	}
	length := min(word.End-word.Start, 8)
	folded := binary.LittleEndian.Uint64(prefix[:]) & swar.PrefixMasks[length][0] &^ swar.LowercaseBits
	hash := uint32(folded)*lowMultiplier + uint32(folded>>32)*highMultiplier
	// For a short word the subtraction wraps around, which sets every high bit.
	return sketch((hash^hash>>15)&^shortWordBit | (length-minKeywordLength)&shortWordBit)
}

// blockWords is the number of words that are filtered together, one per bit of a mask.
const blockWords = 64

// blockSketches holds the sketch of the word before a block, then those of its words.
type blockSketches [1 + blockWords]sketch

// filterBlockPortable sketches words[from:], and returns the mask of those that pass filter.
func (s *blockSketches) filterBlockPortable(content []byte, words []text.Span, from int, filter *coarseFilter) (mask uint64) {
	for i := from; i < len(words); i++ {
		s[i+1] = computeSketch(content, words[i])
		mask |= filter.contains(s[i], s[i+1]) << i
	}
	return mask
}

// A prefilter is two Bloom filters of the one-word terms and of the last two
// words of longer terms. Few other words pass both and reach the entry table.
type prefilter struct {
	coarse coarseFilter
	fine   fineFilter
}

// add inserts a pair of words, or a single word if previous is 0.
func (f *prefilter) add(previous, word sketch) {
	key := previous ^ word
	f.coarse[word>>coarseShift] |= 1<<(key%32) | 1<<(key>>secondBitShift%32)
	f.fine.add(previous, word)
}

// stemMarker, as the first of a pair in a fineFilter, marks the sketch of a stem.
const stemMarker = ^sketch(0)

// A coarseFilter has two bits per key. A word and the pairs that end with it have
// their bits in the same element, so that one load tests both.
type coarseFilter [1 << (32 - coarseShift)]uint32

const (
	coarseShift    = 17
	secondBitShift = 5 // the low 5 bits of a key select its first bit, and the next 5 its second
)

// contains returns 1 if word or the pair may be present, else 0, so that callers need no branch.
func (f *coarseFilter) contains(previous, word sketch) uint64 {
	bits := f[word>>coarseShift]
	pair := previous ^ word
	hasWord := bits >> (word % 32) & (bits >> (word >> secondBitShift % 32))
	hasPair := bits >> (pair % 32) & (bits >> (pair >> secondBitShift % 32))
	return uint64(hasWord|hasPair) & 1
}

// A fineFilter has two bits per key in one element: fewer false positives, at a higher cost.
type fineFilter [1 << 13]uint64

func (f *fineFilter) add(previous, word sketch) {
	hash := hashPair(previous, word)
	f[hash>>51] |= 1<<(hash>>44%64) | 1<<(hash>>38%64)
}

func (f *fineFilter) contains(previous, word sketch) uint64 {
	hash := hashPair(previous, word)
	bits := f[hash>>51]
	return bits >> (hash >> 44 % 64) & (bits >> (hash >> 38 % 64)) & 1
}

func hashPair(previous, word sketch) uint64 {
	return (uint64(previous)<<32 | uint64(word)) * 0x9e3779b97f4a7c15
}
