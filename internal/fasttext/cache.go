package fasttext

const (
	initialCachedWords = 1 << 12
	maxCachedWords     = 1 << 19
)

// A wordCache holds, for each word that it has seen, the sum of the rows of the
// word and of its character n-grams. It grows up to a limit, and is then cleared.
// A sum does not depend on what else is cached, so neither does a prediction.
type wordCache struct {
	model         *Model
	maxWords      int
	dictionary    dictionary // row is an index into sums
	sums          matrix
	featureCounts []uint32 // the number of rows in each sum

	marked []byte
	rows   []uint32
}

func newWordCache(m *Model, cacheBytes int64) *wordCache {
	const entryBytes = 4*16 + 4 // up to four slots, and a count
	maxWords := int(min(max(cacheBytes/int64(4*m.input.width+entryBytes), initialCachedWords), maxCachedWords-1))
	return &wordCache{model: m, maxWords: maxWords, dictionary: makeDictionary(initialCachedWords), sums: newMatrix(maxWords, m.input.width)}
}

// reserve makes sure that wordCount more words fit, so that no row is reused within a batch.
func (c *wordCache) reserve(wordCount int) {
	switch needed := len(c.featureCounts) + wordCount; {
	case needed > c.maxWords:
		clear(c.dictionary)
		c.featureCounts = c.featureCounts[:0]
	case 2*needed > len(c.dictionary):
		c.dictionary = newDictionary(c.dictionary, len(c.dictionary)-1)
	}
}

func (c *wordCache) findOrAdd(key uint64, word []byte) wordEntry {
	slot := c.dictionary.findSlot(key)
	if slot.key != 0 {
		return *slot
	}
	entry := c.model.findWord(key, word)
	if entry.row == skippedWord {
		return entry
	}
	c.rows = c.rows[:0]
	if entry.row >= 0 {
		c.rows = append(c.rows, uint32(entry.row))
	}
	if string(word) != endOfText {
		c.marked = markWord(c.marked[:0], word)
		c.rows = c.model.hasher.appendCharNgrams(c.rows, c.marked)
	}
	entry.row = int32(len(c.featureCounts))
	sum := c.sums.row(int(entry.row))
	clear(sum)
	addRows(sum, c.model.input, c.rows)
	c.featureCounts = append(c.featureCounts, uint32(len(c.rows)))
	*slot = entry
	return entry
}

func markWord(dst, word []byte) []byte { return append(append(append(dst, '<'), word...), '>') }
