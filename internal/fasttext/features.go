package fasttext

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	fnvOffset       = 2166136261
	fnvPrime        = 16777619
	wordNgramFactor = 116049371
)

// addByte is a step of 32-bit FNV-1a. fastText takes the byte as signed.
func addByte(hash uint32, b byte) uint32 { return (hash ^ uint32(int8(b))) * fnvPrime }

func hashWord(word []byte) uint32 {
	hash := uint32(fnvOffset)
	for _, b := range word {
		hash = addByte(hash, b)
	}
	return hash
}

// A featureHasher maps n-grams to rows of the input matrix.
type featureHasher struct {
	wordNgrams                 int
	minCharNgram, maxCharNgram int
	firstBucketRow             uint32
	buckets                    uint64
	reciprocal                 uint64       // 2^64 / buckets, rounded down
	pruned                     *prunedIndex // nil if every bucket has a row
}

func newFeatureHasher(header *fileHeader) featureHasher {
	return featureHasher{
		wordNgrams: int(header.WordNgrams), minCharNgram: int(header.MinCharNgram), maxCharNgram: int(header.MaxCharNgram),
		firstBucketRow: uint32(header.WordCount), buckets: uint64(header.Buckets), reciprocal: math.MaxUint64 / max(uint64(header.Buckets), 1),
	}
}

// getBucket returns hash % h.buckets by Barrett reduction: the estimated quotient is at most 1 too low.
func (h *featureHasher) getBucket(hash uint64) uint32 {
	quotient, _ := bits.Mul64(hash, h.reciprocal)
	remainder := hash - quotient*h.buckets
	return uint32(min(remainder, remainder-h.buckets))
}

// appendCharNgrams appends the rows of a word's character n-grams. marked is the
// word between "<" and ">", which alone are not n-grams.
func (h *featureHasher) appendCharNgrams(rows []uint32, marked []byte) []uint32 {
	first := len(rows)
	for start, b := range marked {
		if !utf8.RuneStart(b) {
			continue
		}
		hash := uint32(fnvOffset)
		for end, length := start, 1; end < len(marked) && length <= h.maxCharNgram; length++ {
			hash = addByte(hash, marked[end])
			for end++; end < len(marked) && !utf8.RuneStart(marked[end]); end++ {
				hash = addByte(hash, marked[end])
			}
			if length >= h.minCharNgram && (length > 1 || start > 0 && end < len(marked)) {
				rows = append(rows, h.getBucket(uint64(hash)))
			}
		}
	}
	return h.convertBuckets(rows, first)
}

// appendWordNgrams appends the rows of the n-grams that start at hashes[:startCount].
// fastText sign-extends the hashes of the words.
func (h *featureHasher) appendWordNgrams(rows, hashes []uint32, startCount int) []uint32 {
	first := len(rows)
	for start, wordHash := range hashes[:startCount] {
		hash := uint64(int32(wordHash))
		for _, next := range hashes[start+1 : min(start+max(h.wordNgrams, 1), len(hashes))] {
			hash = hash*wordNgramFactor + uint64(int32(next))
			rows = append(rows, h.getBucket(hash))
		}
	}
	return h.convertBuckets(rows, first)
}

// convertBuckets replaces the buckets in rows[first:] by their rows, and removes those that were pruned.
func (h *featureHasher) convertBuckets(rows []uint32, first int) []uint32 {
	if h.pruned != nil {
		return rows[:first+h.pruned.convert(rows[first:])]
	}
	for i := first; i < len(rows); i++ {
		rows[i] += h.firstBucketRow
	}
	return rows
}

// A prunedIndex maps the few buckets that pruning kept to their rows. It is a
// bit set with ranks, small enough to stay in the cache.
type prunedIndex struct {
	blocks []prunedBlock // for each 32 buckets; the last is empty, for all higher ones
	rows   []uint32      // in the order of the buckets, with a sentinel
}

type prunedBlock struct{ isKept, firstRank uint32 }

func newPrunedIndex(rowsByBucket map[uint32]uint32) *prunedIndex {
	p := &prunedIndex{}
	for _, bucket := range slices.Sorted(maps.Keys(rowsByBucket)) {
		for len(p.blocks) <= int(bucket/32) {
			p.blocks = append(p.blocks, prunedBlock{firstRank: uint32(len(p.rows))})
		}
		p.blocks[bucket/32].isKept |= 1 << (bucket % 32)
		p.rows = append(p.rows, rowsByBucket[bucket])
	}
	p.blocks, p.rows = append(p.blocks, prunedBlock{}), append(p.rows, 0)
	return p
}

// convert replaces buckets by the rows of the kept ones, without branching, and returns their number.
func (p *prunedIndex) convert(buckets []uint32) int {
	count := 0
	for _, bucket := range buckets {
		block := p.blocks[min(int(bucket/32), len(p.blocks)-1)]
		buckets[count] = block.firstRank + uint32(bits.OnesCount32(block.isKept&(1<<(bucket%32)-1)))
		count += int(block.isKept >> (bucket % 32) & 1)
	}
	for i, rank := range buckets[:count] {
		buckets[i] = p.rows[rank]
	}
	return count
}
