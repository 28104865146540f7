package stats

import (
	"math"
	"math/bits"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

// A partitionWriter sorts partitions and writes them as pieces of a run.
type partitionWriter struct {
	*partitioning
	store     *counter.Store
	threshold *ngramThreshold

	minCounts       [2]int // of the bigrams and trigrams that are written
	histograms      countHistograms
	sorted, scratch []uint64
	pairCounts      []uint8
	key             []byte
	loadedKeys      uint64 // keeps the loads of preloadWords
}

func (w *partitionWriter) writePartition(partition int) (counter.Run, error) {
	w.key = w.key[:0]
	for i := w.wordStarts[partition] - 1; i > 0 && len(w.key) == 0; i-- {
		if w.words[i].count > 0 {
			// The last key before this partition starts with this word, and shares no more with the next key.
			w.key = w.vocabulary.appendWord(w.key, &w.words[i])
		}
	}
	w.store.BeginPiece(w.key)
	w.minCounts = w.threshold.update(&w.histograms)

	words := w.words[w.wordStarts[partition]:w.wordStarts[partition+1]]
	ends := w.sortByWord(w.removeRareNgrams(w.items[w.itemStarts[partition]:w.itemStarts[partition+1]]))
	start, preloaded := uint32(0), uint32(0)
	for index := range words {
		groupItems, ngramItems := w.sorted[start:ends[2*index]], w.sorted[ends[2*index]:ends[2*index+1]]
		start = ends[2*index+1]
		count := words[index].count
		if count == 0 {
			continue
		}
		w.key = w.vocabulary.appendWord(w.key[:0], &words[index])
		w.store.Add(w.key, count)
		if w.groups {
			w.writeGroupCounts(groupItems, count)
		}
		if len(ngramItems) >= min(w.minCounts[0], w.minCounts[1]) {
			if preloaded < start && w.threshold.limit == 0 { // otherwise few words are read
				const readAhead = 128
				end := min(start+readAhead, uint32(len(w.sorted)))
				w.preloadWords(w.sorted[preloaded:end])
				preloaded = end
			}
			w.scratch = memory.Resize(w.scratch, len(ngramItems))
			sortKeys(ngramItems, w.scratch, 0)
			w.writeNgrams(ngramItems)
		}
	}
	return w.store.EndPiece()
}

// removeRareNgrams removes, in place, most of the items whose first two words are
// too rare a pair to be written. It counts the pairs by hash, so a collision
// only keeps an item that could have been removed.
func (w *partitionWriter) removeRareNgrams(items []uint64) []uint64 {
	minCount := min(w.minCounts[0], w.minCounts[1])
	if minCount == 1 {
		return items
	}
	const maxHashBits, multiplier = 18, 0x9e3779b97f4a7c15
	hashBits := min(bits.Len(uint(len(items)))+1, maxHashBits)
	w.pairCounts = memory.Resize(w.pairCounts, 1<<hashBits)
	counts, shift := w.pairCounts, uint(64-hashBits)%64
	clear(counts)
	for _, item := range items {
		count := &counts[item>>secondShift*multiplier>>shift]
		*count += uint8(branchless.BoolToInt(*count < math.MaxUint8))
	}
	keptCount := 0
	for _, item := range items {
		items[keptCount] = item
		isFrequent := int(counts[item>>secondShift*multiplier>>shift]) >= minCount
		keptCount += branchless.BoolToInt(isFrequent) | branchless.BoolToInt(!isNgramItem(item))
	}
	return items[:keptCount]
}

func isNgramItem(item uint64) bool { return item>>secondShift&codeMask != 0 }

// preloadWords reads the words of the items in one loop, so that the cache misses overlap.
func (w *partitionWriter) preloadWords(items []uint64) {
	var keys uint64
	for _, item := range items {
		third := item >> thirdShift & codeMask * uint64(branchless.BoolToInt(isNgramItem(item)))
		keys |= w.getWord(item>>secondShift&codeMask).key.lo | w.getWord(third).key.lo
	}
	w.loadedKeys = keys
}

// sortByWord is a stable counting sort into w.sorted. The result holds the end
// of each word's group items, and then that of its n-gram items.
func (w *partitionWriter) sortByWord(items []uint64) (ends [2 << indexBits]uint32) {
	getBucket := func(item uint64) uint64 {
		return item>>firstShift<<1 | uint64(branchless.BoolToInt(isNgramItem(item)))
	}
	for _, item := range items {
		ends[getBucket(item)]++
	}
	var total uint32
	for i, size := range &ends {
		ends[i] = total
		total += size
	}
	w.sorted = memory.Resize(w.sorted, len(items))
	for _, item := range items {
		end := &ends[getBucket(item)]
		w.sorted[*end] = item
		*end++
	}
	return ends
}

// writeGroupCounts writes the count in each group of the word in w.key.
func (w *partitionWriter) writeGroupCounts(items []uint64, wordCount int64) {
	wordLen := len(w.key)
	write := func(groupRank uint64, count int64) {
		w.key = append(append(w.key, groupSeparator), w.groupKeys[groupRank]...)
		w.store.Add(w.key, count)
		w.key = w.key[:wordLen]
	}
	largestCount := wordCount - int64(len(items))
	for len(items) > 0 {
		groupRank, count := items[0]>>thirdShift&codeMask, countEqualPrefix(items, 0)
		if largestCount > 0 && groupRank > w.largestGroup {
			write(w.largestGroup, largestCount)
			largestCount = 0
		}
		write(groupRank, int64(count))
		items = items[count:]
	}
	if largestCount > 0 {
		write(w.largestGroup, largestCount)
	}
}

// writeNgrams writes the n-grams that start with the word in w.key.
func (w *partitionWriter) writeNgrams(items []uint64) {
	wordLen := len(w.key)
	for len(items) > 0 {
		pairItems := items[:countEqualPrefix(items, secondShift)]
		items = items[len(pairItems):]
		if len(pairItems) < min(w.minCounts[0], w.minCounts[1]) {
			continue
		}
		w.key = w.vocabulary.appendWord(append(w.key[:wordLen], wordSeparator), w.getWord(pairItems[0]>>secondShift&codeMask))
		bigramCount := 0
		for _, item := range pairItems {
			bigramCount += int(item & isBigram)
		}
		if bigramCount >= w.minCounts[0] {
			w.store.Add(w.key, int64(bigramCount))
			w.histograms.add(0, bigramCount)
		}
		for pairLen := len(w.key); len(pairItems) > 0; {
			count := countEqualPrefix(pairItems, thirdShift)
			if third := pairItems[0] >> thirdShift & codeMask; third != 0 && count >= w.minCounts[1] {
				w.key = w.vocabulary.appendWord(append(w.key[:pairLen], wordSeparator), w.getWord(third))
				w.store.Add(w.key, int64(count))
				w.histograms.add(1, count)
			}
			pairItems = pairItems[count:]
		}
	}
}
