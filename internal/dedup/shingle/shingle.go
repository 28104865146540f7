// Package shingle hashes the word n-grams of a text: as MinHash bands for near
// deduplication, and one by one for overlap with an evaluation set.
//
// A unit is a word, or in a script without spaces a character or cluster, whose
// weight is a fraction of a word (see text.Segmenter.Units). The shingle that ends
// at a unit is the shortest sequence of units that weighs at least n words. Units
// are compared in text.AppendComparisonForm, so case, punctuation and spacing do
// not count; numbers and accents do.
package shingle

import (
	"bytes"
	"iter"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// MaxWords bounds the length of a shingle.
const MaxWords = 1000

// multiplier is the base of the polynomial hash of a shingle's unit hashes.
const multiplier = 0x9e3779b97f4a7c15

// rollingHash computes the hash of each shingle from that of the previous one, at
// a cost that does not depend on their length.
type rollingHash struct {
	wordCount int      // the n of the n-grams
	powers    []uint64 // of multiplier

	// The units of the current shingle, with their hash and their total weight.
	units   []uint64
	weights []uint8
	sum     uint64
	weight  int
}

func newRollingHash(wordCount int) rollingHash {
	powers := make([]uint64, wordCount*text.WordWeight+1) // a unit weighs at least 1
	power := uint64(1)
	for i := range powers {
		powers[i] = power
		power *= multiplier
	}
	return rollingHash{wordCount: wordCount, powers: powers}
}

func (r *rollingHash) reset() {
	r.units, r.weights = r.units[:0], r.weights[:0]
	r.sum, r.weight = 0, 0
}

// isComplete reports whether the units so far weigh enough for a shingle. Until
// they do, r.sum is the hash of all of them.
func (r *rollingHash) isComplete() bool { return r.weight >= r.wordCount*text.WordWeight }

// appendShingles consumes units, and appends the hash of the shingle that ends at
// each. If weights is nil, all units are entire words.
func (r *rollingHash) appendShingles(dst, units []uint64, weights []uint8) []uint64 {
	n := r.wordCount
	dst = memory.Grow(dst, len(units))
	if weights != nil || len(units) <= n {
		return r.appendWeighted(dst, units, weights)
	}
	// After n entire words, each word that enters pushes out the one n before it.
	dst = r.appendWeighted(dst, units[:n], nil)
	output := dst[len(dst):][:len(units)-n]
	r.slideOverWords(output, units)
	copy(r.units, units[len(output):])
	return dst[:len(dst)+len(output)]
}

// slideOverWords sets output[i] to the shingle that ends at units[n+i]. r.sum is the hash of units[:n].
// Each hash waits for a multiplication of the one before, so the two halves are computed side by side.
func (r *rollingHash) slideOverWords(output, units []uint64) {
	n, half := r.wordCount, len(output)/2
	firstSum, secondSum, power := r.sum, uint64(0), r.powers[n]
	for _, unit := range units[half:][:n] {
		secondSum = secondSum*multiplier + unit
	}
	firstOutput, firstLeaving, firstEntering := output[:half], units[:half], units[n:][:half]
	secondOutput, secondLeaving, secondEntering := output[half:][:half], units[half:][:half], units[half+n:][:half]
	for i := range firstOutput {
		firstSum = firstSum*multiplier + (firstEntering[i] - firstLeaving[i]*power)
		secondSum = secondSum*multiplier + (secondEntering[i] - secondLeaving[i]*power)
		firstOutput[i], secondOutput[i] = firstSum, secondSum
	}
	if last := len(output) - 1; last == 2*half {
		secondSum = secondSum*multiplier + (units[n+last] - units[last]*power)
		output[last] = secondSum
	}
	r.sum = secondSum
}

// appendWeighted is appendShingles for units of any weight.
func (r *rollingHash) appendWeighted(dst, entering []uint64, enteringWeights []uint8) []uint64 {
	units, weights := append(r.units, entering...), appendWeights(r.weights, enteringWeights, len(entering))
	minWeight, end := r.wordCount*text.WordWeight, len(r.units)
	for ; end < len(units) && r.weight+int(weights[end]) < minWeight; end++ {
		r.sum = r.sum*multiplier + units[end]
		r.weight += int(weights[end])
	}
	dst = dst[:len(dst)+len(units)-end]
	start := r.slideWindow(dst[len(dst)-(len(units)-end):], units, weights)
	r.units, r.weights = append(units[:0], units[start:]...), append(weights[:0], weights[start:]...)
	return dst
}

// slideWindow sets output to the shingles that end at the last len(output) units,
// and returns the index of the first unit of the last shingle.
func (r *rollingHash) slideWindow(output, units []uint64, weights []uint8) (start int) {
	weights = weights[:len(units)]
	minWeight, firstEnd := r.wordCount*text.WordWeight, len(units)-len(output)
	sum, excessWeight, powers := r.sum, r.weight-minWeight, r.powers
	for i := range output {
		end := firstEnd + i
		sum = sum*multiplier + units[end]
		for excessWeight += int(weights[end]); excessWeight >= int(weights[start]); start++ {
			sum -= units[start] * powers[end-start]
			excessWeight -= int(weights[start])
		}
		output[i] = sum
	}
	r.sum, r.weight = sum, excessWeight+minWeight
	return start
}

// appendWeights appends weights, or if it is nil, the weights of count entire words.
func appendWeights(dst, weights []uint8, count int) []uint8 {
	if weights != nil {
		return append(dst, weights...)
	}
	for ; count > len(wordWeights); count -= len(wordWeights) {
		dst = append(dst, wordWeights...)
	}
	return append(dst, wordWeights[:count]...)
}

var wordWeights = bytes.Repeat([]byte{text.WordWeight}, 1024)

// hashShortText returns the one shingle of a text of under n words, all of whose
// units were consumed. A text without words is hashed by its bytes.
func (r *rollingHash) hashShortText(t []byte) uint64 {
	if r.weight == 0 {
		return xxhash.Sum64(t)
	}
	return r.sum
}

// shingler hashes the shingles of a text in memory that does not depend on its size.
type shingler struct {
	reader          unitReader
	rolling         rollingHash
	units, shingles []uint64
}

func newShingler(wordCount int, version dedup.WordVersion) *shingler {
	return &shingler{reader: unitReader{version: version}, rolling: newRollingHash(wordCount)}
}

// listShingles yields the hashes of t's shingles in batches.
func (s *shingler) listShingles(t []byte) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		s.rolling.reset()
		for spans, weights := range s.reader.listUnits(t) {
			s.units = text.HashSpans(s.units[:0], s.reader.folded, spans)
			s.shingles = s.rolling.appendShingles(s.shingles[:0], s.units, weights)
			if !yield(s.shingles) {
				return
			}
		}
		if !s.rolling.isComplete() {
			s.shingles = append(s.shingles[:0], s.rolling.hashShortText(t))
			yield(s.shingles)
		}
	}
}
