package spam

import (
	"math/bits"
	"slices"
	"unicode/utf8"

	"jsieve/internal/text"
)

const (
	// A keyword occurs minKeywordCount times, and at least once per wordsPerKeywordHit words.
	minKeywordCount    = 8
	wordsPerKeywordHit = 25
	// minKeywordLength, in characters, excludes most stop words of scripts with spaces.
	minKeywordLength = 4
	// maxStuffedBytes excludes books and generated loops, which jrepeat handles.
	maxStuffedBytes = 64 << 10
	maxCounterBits  = 12
)

// A keywordCounter finds the words that a text repeats far more often than prose does.
//
// Its candidates are the words of scripts with spaces and, in unspaced scripts,
// the overlapping n-grams of units that weigh one word. During the term search
// it only counts their sketches, in a small array. Equal candidates have equal
// sketches, so that is an upper bound, and it shows that most texts have no
// keyword. For the others, computeRatio counts the entire candidates exactly.
type keywordCounter struct {
	// The upper half of sketchCounts takes the short words and is never read: a
	// branch to skip them would be mispredicted every few words.
	sketchCounts  [2 * shortWordBit]uint16
	counterBits   uint     // the bits of a sketch that select its counter; 0 if the text is too long
	frequentSlots []uint16 // the counters that have reached minKeywordCount

	// The units of the text, with the sketch of the candidate that ends at each.
	// weights ends at the last block that has an unspaced script.
	units    []text.Span
	sketches []sketch
	weights  []uint8

	// State of the exact count.
	occurrences []occurrence
	exactCounts table[int32]
	keywords    []text.Span // the first occurrence of each
	lower       []byte
}

// An occurrence is a candidate whose sketch is frequent.
type occurrence struct {
	hash                uint64
	firstUnit, lastUnit int32
}

// reset prepares for a text of the given length. A short text uses fewer counters, and clears fewer.
func (k *keywordCounter) reset(length int) {
	k.counterBits = min(uint(bits.Len(uint(length))+1), maxCounterBits)
	if length > maxStuffedBytes {
		k.counterBits = 0
	}
	clear(k.sketchCounts[:1<<k.counterBits])
	k.frequentSlots = k.frequentSlots[:0]
	k.units, k.sketches, k.weights = k.units[:0], k.sketches[:0], k.weights[:0]
	k.keywords = k.keywords[:0]
}

func (k *keywordCounter) getSlotMask() sketch {
	return (sketch(1)<<k.counterBits - 1 | shortWordBit) % (2 * shortWordBit) // the remainder removes bounds checks
}

// addBlock counts the candidates that end in a block of units. weights are
// those of the units, or nil if all are words.
func (k *keywordCounter) addBlock(units []text.Span, sketches *blockSketches, weights []uint8) {
	if k.counterBits == 0 {
		return
	}
	start := len(k.units)
	k.units = append(k.units, units...)
	k.sketches = append(k.sketches, sketches[1:][:len(units)]...)
	candidates := k.sketches[start:]
	if weights != nil {
		for len(k.weights) < start {
			k.weights = append(k.weights, text.WordWeight)
		}
		k.weights = append(k.weights, weights[:len(units)]...)
		for i, weight := range k.weights[start:] {
			// The sketch of an n-gram covers its last two units, which every n-gram has.
			if weight < text.WordWeight {
				candidates[i] = sketch(hashPair(sketches[i], sketches[i+1]) >> (64 - maxCounterBits))
			}
		}
	}
	mask, counts := k.getSlotMask(), &k.sketchCounts
	for _, candidate := range candidates {
		slot := candidate & mask
		counts[slot]++
		if counts[slot] == minKeywordCount && slot < shortWordBit {
			k.frequentSlots = append(k.frequentSlots, uint16(slot))
		}
	}
}

func isKeywordCount(count, wordCount int) bool {
	return count >= minKeywordCount && count*wordsPerKeywordHit >= wordCount
}

// computeRatio returns the fraction of the words of content that are keywords, and sets k.keywords.
func (k *keywordCounter) computeRatio(content []byte, totalWeight int) float64 {
	wordCount := text.WeightToWords(totalWeight)
	if !slices.ContainsFunc(k.frequentSlots, func(slot uint16) bool { return isKeywordCount(int(k.sketchCounts[slot]), wordCount) }) {
		return 0
	}
	k.collectOccurrences(content, wordCount)
	k.exactCounts.reset(len(k.occurrences))
	for _, o := range k.occurrences {
		*k.exactCounts.insert(o.hash)++
	}
	coveredWeight, nextUnit := 0, int32(0)
	for _, o := range k.occurrences {
		// A count is negated once its keyword is listed.
		count := &k.exactCounts.find(o.hash).value
		if *count > 0 && !isKeywordCount(int(*count), wordCount) {
			continue
		}
		if *count > 0 {
			*count = -*count
			k.keywords = append(k.keywords, text.Span{Start: k.units[o.firstUnit].Start, End: k.units[o.lastUnit].End})
		}
		// N-grams overlap, and each unit counts once.
		for nextUnit = max(nextUnit, o.firstUnit); nextUnit <= o.lastUnit; nextUnit++ {
			coveredWeight += k.getWeight(int(nextUnit))
		}
	}
	return float64(coveredWeight) / float64(totalWeight)
}

// getWeight returns the weight of the unit at index.
func (k *keywordCounter) getWeight(index int) int {
	if index < len(k.weights) {
		return int(k.weights[index])
	}
	return text.WordWeight
}

// collectOccurrences fills k.occurrences, in text order.
func (k *keywordCounter) collectOccurrences(content []byte, wordCount int) {
	k.occurrences = k.occurrences[:0]
	mask := k.getSlotMask()
	minCount := uint16(max(minKeywordCount, (wordCount+wordsPerKeywordHit-1)/wordsPerKeywordHit))
	for i, candidate := range k.sketches {
		// The first condition is true for few words, and so is predicted well.
		slot := candidate & mask
		if k.sketchCounts[slot%shortWordBit] >= minCount && slot < shortWordBit {
			k.addOccurrence(content, i)
		}
	}
}

// addOccurrence adds the candidate that ends with the unit at index last, if there is one.
func (k *keywordCounter) addOccurrence(content []byte, last int) {
	first := last
	for weight := k.getWeight(last); weight < text.WordWeight; weight += k.getWeight(first) {
		first--
		if first < 0 || k.getWeight(first) == text.WordWeight || !areAdjacent(content, k.units[first], k.units[first+1]) {
			return
		}
	}
	span := text.Span{Start: k.units[first].Start, End: k.units[last].End}
	candidate := span.Of(content)
	if first == last && (candidate[0] <= '9' || utf8.RuneCount(candidate) < minKeywordLength) {
		return
	}
	hash, isASCII := hashASCII(content, span)
	if !isASCII {
		k.lower = text.AppendLower(k.lower[:0], candidate)
		hash = hashLower(k.lower)
	}
	k.occurrences = append(k.occurrences, occurrence{hash: hash, firstUnit: int32(first), lastUnit: int32(last)})
}
