package repetition

import (
	"math/bits"
	"slices"

	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// ngramCounter measures the n-grams of a sequence of units. An n-gram can repeat
// only where the two shorter ones in it do, so each length examines fewer
// occurrences than the one before.
//
// In an unspaced script a unit is less than a word, so an n-gram of n words has
// more than n units: see countUnits.
type ngramCounter struct {
	units       []uint64 // hashes
	charOffsets []uint32 // the characters in the units before each, and in all
	weight      int      // of all units

	prefilter   []uint8  // per bucket, a bit for each n-gram that hashed to it
	runs        []uint32 // the bucket of each n-gram, and then the starts of those that share one
	occurrences []occurrence
	slots       []uint32 // a hash table of indexes into occurrences, plus one
	counts      []uint32 // of each n-gram, at the index of its first occurrence
}

// occurrence is the position of an n-gram that may be a repeat.
type occurrence struct {
	hash  uint64
	unit  uint32
	first uint32 // the index of the first occurrence of the same n-gram
}

func (g *ngramCounter) reset(textSize int) {
	likely := textSize / 3
	g.weight = 0
	g.units, g.charOffsets = memory.Resize(g.units, likely)[:0], append(memory.Resize(g.charOffsets, likely)[:0], 0)
}

// addTokens appends a batch of tokens, whose total weight is given.
func (g *ngramCounter) addTokens(doc []byte, tokens []text.Word, weight int) {
	g.weight += weight
	g.units = text.HashWords(g.units, doc, tokens)
	totals, chars := g.growCharOffsets(len(tokens))
	for i := range tokens {
		chars += tokens[i].Chars
		totals[i] = chars
	}
}

// addUnits appends the units of part. Without withChars, only g.units and countUnits may be used.
func (g *ngramCounter) addUnits(segmenter *text.Segmenter, part []byte, withChars bool) {
	for units := range segmenter.Units(part) {
		g.weight += segmenter.BatchWeight(len(units))
		g.units = text.HashSpans(g.units, part, units)
		if withChars {
			totals, chars := g.growCharOffsets(len(units))
			segmenter.SumChars(totals, units, chars)
		}
	}
}

// growCharOffsets adds count elements to g.charOffsets, and returns them and the element before them.
func (g *ngramCounter) growCharOffsets(count int) (added []uint32, previous uint32) {
	length := len(g.charOffsets)
	g.charOffsets = memory.Grow(g.charOffsets, count)[:length+count]
	return g.charOffsets[length:], g.charOffsets[length-1]
}

// countUnits returns the number of units that wordCount words have on average in this text.
func (g *ngramCounter) countUnits(wordCount int) int {
	if g.weight == len(g.units)*text.WordWeight {
		return wordCount
	}
	return (wordCount*len(g.units)*text.WordWeight + g.weight/2) / g.weight
}

// measure sets the n-gram values, as fractions of chars. With countSingletons, the
// most frequent n-gram counts even if it occurs once. With limits, it stops after
// the first value that exceeds its limit. It does not set the values from signalCount on.
func (g *ngramCounter) measure(all *Values, signalCount, chars int, countSingletons bool, limits *Values) {
	values := all[firstNGram:signalCount]
	clear(values)
	shortest := 2
	// Most prose is so far under the limits on the top n-grams that an upper bound suffices.
	if limits != nil && len(g.units) > g.countUnits(maxTopNGram) {
		if bound := computeFraction(g.boundTopChars(), chars); bound <= slices.Min(limits[firstNGram:firstDupNGram]) {
			for ; shortest <= maxTopNGram; shortest++ {
				values[shortest-2] = bound
			}
		}
	}
	checked, size := 0, 0 // size is the length in units of the n-grams in g.occurrences
	for n := shortest; n-2 < len(values) && g.countUnits(n) <= len(g.units); n++ {
		for ; limits != nil && checked < firstNGram+n-2; checked++ {
			if all[checked] > limits[checked] {
				for i := n - 2; i < len(values); i++ {
					values[i] = unmeasured
				}
				return
			}
		}
		if n == shortest {
			size = g.countUnits(n)
			g.findCandidates(size)
		}
		for ; size < g.countUnits(n); size++ {
			g.extendNGrams(size)
		}
		g.keepRepeats()
		switch {
		case len(g.occurrences) > 0 && n > maxTopNGram:
			values[n-2] = computeFraction(g.countRepeatedChars(size), chars)
		case len(g.occurrences) > 0:
			values[n-2] = computeFraction(g.countTopChars(size, n-1, countSingletons), chars)
		case countSingletons && n <= maxTopNGram:
			values[n-2] = computeFraction(g.countChars(0, size)+n-1, chars)
		default:
			return
		}
	}
}

func (g *ngramCounter) countChars(unit uint32, n int) int {
	return int(g.charOffsets[int(unit)+n] - g.charOffsets[unit])
}

// boundTopChars returns an upper bound on the characters in the most frequent 2-,
// 3- and 4-gram. It sums the 4-grams by a hash of their first two words, in a table
// so small that collisions, which only raise the bound, are cheaper than avoiding them.
func (g *ngramCounter) boundTopChars() int {
	var storage [1024]uint32
	buckets := storage[:128]
	shortest, longest := g.countUnits(2), g.countUnits(maxTopNGram)
	if shortest > 2 {
		buckets = storage[:] // units are less diverse than words, and the 4-grams overlap more
	}
	mask := uint64(len(buckets) - 1)
	starts := g.charOffsets[:len(g.units)-longest+1]
	left, right, ends := g.units[:len(starts)], g.units[shortest-1:][:len(starts)], g.charOffsets[longest:][:len(starts)]
	for i, start := range starts {
		storage[(left[i]*3+right[i])&mask%uint64(len(storage))] += ends[i] - start + 3
	}
	// Shorter n-grams can also start in the last longest-1 units.
	return int(slices.Max(buckets)) + (longest-shortest)*(g.countChars(uint32(len(starts)), longest-1)+2)
}

// findCandidates lists the runs of n units that may repeat. Most do not, and a prefilter
// without branches rules those out faster than the hash table would.
func (g *ngramCounter) findCandidates(n int) {
	count := len(g.units) - n + 1
	g.prefilter = resizeZeroed(g.prefilter, 1<<bits.Len(uint(max(count*4, min(count*32, 1<<16)))))
	g.runs = memory.Resize(g.runs, count)
	runs, prefilter, mask := g.runs, g.prefilter, uint64(len(g.prefilter)-1)
	// A run's hash rotates each unit by its position, so it rolls on to the next run.
	var hash uint64
	for _, unit := range g.units[:n-1] {
		hash = bits.RotateLeft64(hash, 1) ^ unit
	}
	entering, leaving := g.units[n-1:][:len(runs)], g.units[:len(runs)]
	for i := range runs {
		hash = bits.RotateLeft64(hash, 1) ^ entering[i]
		runs[i] = uint32(hash & mask)
		bucket := &prefilter[hash&mask]
		*bucket = *bucket<<1 | 1
		hash ^= bits.RotateLeft64(leaving[i], n-1)
	}
	kept := 0
	for i, bucket := range runs {
		runs[kept] = uint32(i)
		kept += int(prefilter[bucket] >> 1 & 1)
	}
	g.occurrences = memory.Resize(g.occurrences, kept)
	for i, start := range runs[:kept] {
		hash = 0
		for _, unit := range g.units[start:][:n] {
			hash = hash*0x9e3779b97f4a7c15 + unit
		}
		g.occurrences[i] = occurrence{hash: hash, unit: start}
	}
}

// keepRepeats counts the n-grams, and drops the occurrences of those that occur once.
func (g *ngramCounter) keepRepeats() {
	occurrences := g.occurrences
	// A sparse table has few collisions, which pays for as long as it stays in the cache.
	size := 1 << bits.Len(uint(max(len(occurrences)*3/2, min(len(occurrences)*6, 1<<15))))
	g.slots, g.counts = resizeZeroed(g.slots, size), resizeZeroed(g.counts, len(occurrences))
	slots, counts, mask := g.slots, g.counts, uint64(size-1)
	for i := range occurrences {
		p := &occurrences[i]
		for at := p.hash; ; at++ {
			slot := &slots[at&mask]
			// Filling a free slot by arithmetic leaves one branch, which nearly always goes the same way.
			owner := *slot | uint32(int32(*slot-1)>>31)&uint32(i+1)
			*slot = owner
			if occurrences[owner-1].hash == p.hash {
				p.first = owner - 1
				counts[owner-1]++
				break
			}
		}
	}
	kept := 0
	for _, p := range occurrences {
		occurrences[kept] = p
		kept += int((1 - counts[p.first]) >> 31)
	}
	g.occurrences = occurrences[:kept]
}

// extendNGrams goes from the n-grams that repeat to the longer ones that may.
func (g *ngramCounter) extendNGrams(n int) {
	kept := 0
	for i := 0; i+1 < len(g.occurrences); i++ {
		p, next := g.occurrences[i], g.occurrences[i+1]
		g.occurrences[kept] = occurrence{hash: text.Mix(p.hash, g.units[int(p.unit)+n]), unit: p.unit}
		if next.unit == p.unit+1 {
			kept++
		}
	}
	g.occurrences = g.occurrences[:kept]
}

// countTopChars is the length, with spaces, of the most frequent n-gram times its count.
// Without countSingletons, an n-gram that occurs twice counts once.
func (g *ngramCounter) countTopChars(n, spaceCount int, countSingletons bool) int {
	var unit, count uint32
	for _, p := range g.occurrences {
		if g.counts[p.first] > count {
			unit, count = p.unit, g.counts[p.first]
		}
	}
	if count == 2 && !countSingletons {
		count = 1
	}
	return (g.countChars(unit, n) + spaceCount) * int(count)
}

// countRepeatedChars reads the text once, counting and skipping each n-gram that it
// has stopped at before. It overwrites the counts.
func (g *ngramCounter) countRepeatedChars(n int) int {
	const visited = 0
	chars, resume := 0, uint32(0)
	for _, p := range g.occurrences {
		switch {
		case p.unit < resume:
		case g.counts[p.first] == visited:
			chars, resume = chars+g.countChars(p.unit, n), p.unit+uint32(n)
		default:
			g.counts[p.first] = visited
		}
	}
	return chars
}
