package shingle

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// MinItemWords is the length of the shortest text that is found inside others.
// A text from this length to below the n-gram length is a short item: it has no
// n-gram, and matches where it is quoted in full.
const MinItemWords = 8

// ItemKind records how a text can be found once it is in an index.
type ItemKind uint8

// The kinds of indexed text.
const (
	// Searchable is found wherever it, or one of its n-grams, is quoted.
	Searchable ItemKind = iota
	// TooShort has under MinItemWords words, and matches only a text of the same words.
	TooShort
	// Predictable consists of sequences such as 1 2 3 or a b c, and matches nothing.
	Predictable
)

// UnitRange is the units from Start to End-1 of a text.
type UnitRange struct{ Start, End int }

// OverlapHasher hashes the n-grams of texts. It serves one goroutine. Load sets
// the text that the other methods work on.
type OverlapHasher struct {
	reader  unitReader
	rolling rollingHash
	// skipsPredictable is set for texts that go into an index.
	skipsPredictable bool

	text       []byte
	units      []uint64
	weights    []uint8
	isWeighted bool // some unit is not an entire word
	// informativeWeights holds the weight of each unit, or 0 if the unit is predictable
	// from the previous one. It is filled only if skipsPredictable.
	informativeWeights []uint8
}

// NewOverlapHasher returns a hasher of n-word n-grams. With isIndexing, it omits
// the n-grams that many unrelated texts share.
func NewOverlapHasher(n int, version dedup.WordVersion, isIndexing bool) *OverlapHasher {
	return &OverlapHasher{
		reader:           unitReader{version: version},
		rolling:          newRollingHash(n),
		skipsPredictable: isIndexing && version != dedup.WordVersion1,
	}
}

// Load segments t.
func (h *OverlapHasher) Load(t []byte) {
	h.text, h.isWeighted = t, false
	h.units, h.weights, h.informativeWeights = h.units[:0], h.weights[:0], h.informativeWeights[:0]
	var predictor unitPredictor
	for spans, weights := range h.reader.listUnits(t) {
		start := len(h.units)
		h.units = text.HashSpans(memory.Grow(h.units, len(spans)), h.reader.folded, spans)
		h.isWeighted = h.isWeighted || weights != nil
		h.weights = appendWeights(h.weights, weights, len(spans))
		if !h.skipsPredictable {
			continue
		}
		h.informativeWeights = append(h.informativeWeights, h.weights[start:]...)
		for i, span := range spans {
			if predictor.isPredictable(span.Of(h.reader.folded), h.units[start+i]) {
				h.informativeWeights[start+i] = 0
			}
		}
	}
}

// AppendNgrams appends the hash of each n-gram, or one hash for a shorter text.
func (h *OverlapHasher) AppendNgrams(hashes []uint64) ([]uint64, ItemKind) {
	var weights []uint8
	if h.isWeighted {
		weights = h.weights
	}
	start := len(hashes)
	h.rolling.reset()
	hashes = h.rolling.appendShingles(hashes, h.units, weights)
	kind := Searchable
	if !h.rolling.isComplete() {
		hashes = append(hashes, h.rolling.hashShortText(h.text))
		if h.rolling.weight < MinItemWords*text.WordWeight {
			kind = TooShort
		}
	}
	if h.reader.version == dedup.WordVersion1 {
		return hashes, kind
	}
	ngrams := hashes[start:]
	for i := range ngrams {
		ngrams[i] &^= itemTag
	}
	if kind == TooShort {
		return hashes, kind
	}
	if !h.rolling.isComplete() {
		ngrams[0] = hashItem(h.rolling.sum, computeSuffixKey(h.units))
	}
	if h.skipsPredictable && h.clearPredictable(ngrams) == len(ngrams) {
		kind = Predictable
	}
	return hashes, kind
}

// clearPredictable replaces with dedup.NoHash each n-gram in which under a third of
// the weight is informative, and returns their number. The first unit is excluded,
// because only what precedes the n-gram could predict it.
func (h *OverlapHasher) clearPredictable(ngrams []uint64) (clearedCount int) {
	minWeight, firstEnd := h.rolling.wordCount*text.WordWeight, len(h.units)-len(ngrams)
	start, weight, informative := 0, 0, 0 // the sums cover the units after start
	for end := range h.units {
		if end > 0 {
			weight += int(h.weights[end])
			informative += int(h.informativeWeights[end])
		}
		for weight >= minWeight {
			start++
			weight -= int(h.weights[start])
			informative -= int(h.informativeWeights[start])
		}
		if end >= firstEnd && 3*informative < weight {
			ngrams[end-firstEnd] = dedup.NoHash
			clearedCount++
		}
	}
	return clearedCount
}

// LocateNgram returns the units of hash number index of AppendNgrams.
func (h *OverlapHasher) LocateNgram(index int) UnitRange {
	minWeight := h.rolling.wordCount * text.WordWeight
	end := 0
	for weight := 0; weight < minWeight && end < len(h.weights); end++ {
		weight += int(h.weights[end])
	}
	end += index
	start := end
	for weight := 0; weight < minWeight && start > 0; weight += int(h.weights[start]) {
		start--
	}
	return UnitRange{Start: start, End: end}
}

// AppendUnits appends a range of the units of t as they are compared, with spaces
// except between units of a script that has none.
func (h *OverlapHasher) AppendUnits(dst, t []byte, units UnitRange) []byte {
	index, followsUnspaced := 0, false
	for spans, weights := range h.reader.listUnits(t) {
		for i := max(units.Start-index, 0); i < min(units.End-index, len(spans)); i++ {
			isUnspaced := weights != nil && weights[i] != text.WordWeight
			if index+i > units.Start && (!isUnspaced || !followsUnspaced) {
				dst = append(dst, ' ')
			}
			dst = append(dst, spans[i].Of(h.reader.folded)...)
			followsUnspaced = isUnspaced
		}
		index += len(spans)
		if index >= units.End {
			break
		}
	}
	return dst
}

// unitPredictor recognizes a unit that continues a sequence: one that equals one of
// the last three, with all numbers taken as equal, as in "1 2 3" or "page 1 page 2";
// a letter after a letter; or a character of an unspaced script after its neighbor
// in the alphabet.
type unitPredictor struct {
	recentHashes  [3]uint64
	previousFirst rune // the first character of the previous unit
	followsLetter bool
}

const hanNumerals = "〇零一二三四五六七八九十百千"

func (p *unitPredictor) isPredictable(unit []byte, hash uint64) bool {
	const numberHash = 1
	const maxAlphabetStep = 3 // kana are interleaved with their small and voiced forms
	first, size := utf8.DecodeRune(unit)
	isLetter, continuesAlphabet := false, false
	switch {
	case text.ClassOf(first)&text.Digit != 0, size == 3 && strings.ContainsRune(hanNumerals, first):
		hash = numberHash
	case text.IsUnspaced(first):
		continuesAlphabet = p.previousFirst < first && first <= p.previousFirst+maxAlphabetStep
	case size == len(unit), len(bytes.Trim(unit, "ivx")) == 0: // a Roman numeral is listed like a letter
		isLetter, continuesAlphabet = true, p.followsLetter
	}
	isRepeated := slices.Contains(p.recentHashes[:], hash)
	*p = unitPredictor{recentHashes: [3]uint64{hash, p.recentHashes[0], p.recentHashes[1]}, previousFirst: first, followsLetter: isLetter}
	return isRepeated || continuesAlphabet
}
