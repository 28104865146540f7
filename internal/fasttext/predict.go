package fasttext

import (
	"bytes"
	"slices"

	"jsieve/internal/text"
)

// A Predictor classifies texts with a Model. It is not safe for concurrent use.
type Predictor struct {
	model    *Model
	splitter wordSplitter
	cache    *wordCache // nil without character n-grams

	// For one batch of words.
	keys         []uint64
	entries      [maxBatchWords]wordEntry
	misses       [maxBatchWords]uint32
	rows, hashes []uint32 // hashes starts with the words whose n-grams the last batch could not complete

	// For one text.
	hidden       []float32
	featureCount int
	distribution
}

// NewPredictor returns a Predictor that caches words in about cacheBytes, if the model has character n-grams.
func (m *Model) NewPredictor(cacheBytes int64) *Predictor {
	p := &Predictor{model: m, hidden: make([]float32, m.input.width)}
	p.distribution = distribution{loss: m.loss, tree: &m.tree, logits: make([]float32, len(m.labels))}
	if m.hasher.maxCharNgram > 0 {
		p.cache = newWordCache(m, cacheBytes)
	}
	return p
}

// Predict classifies a text, for Probability and FindBest. Line breaks count as
// spaces, and a literal "</s>" does not end the text.
func (p *Predictor) Predict(document []byte) {
	clear(p.hidden)
	p.featureCount, p.hashes = 0, p.hashes[:0]
	for words := range p.splitter.split(document) {
		p.addWords(document, words)
		p.addWordNgrams(max(len(p.hashes)-max(p.model.hasher.wordNgrams-1, 0), 0))
	}
	p.addWords(endOfTextBytes, endOfTextSpans)
	p.addWordNgrams(len(p.hashes))
	for i := range p.hidden {
		p.hidden[i] /= float32(max(p.featureCount, 1))
	}
	multiplyRows(p.logits, p.model.output.values, p.hidden)
	p.normalize()
}

var (
	endOfTextBytes = []byte(endOfText)
	endOfTextSpans = []text.Span{{End: uint32(len(endOfText))}}
)

// addWords adds the features of the words themselves, and appends their hashes.
func (p *Predictor) addWords(document []byte, words []text.Span) {
	p.keys = text.HashSpans(p.keys[:0], document, words)
	entries, source := p.entries[:len(words)], p.model.input
	if p.cache != nil {
		p.cache.reserve(len(words))
		for _, i := range p.cache.dictionary.probeFirstSlots(entries, p.keys, p.misses[:]) {
			entries[i] = p.cache.findOrAdd(p.keys[i], words[i].Of(document))
		}
		source = p.cache.sums
	} else {
		for _, i := range p.model.dictionary.probeFirstSlots(entries, p.keys, p.misses[:]) {
			entries[i] = p.model.findWord(p.keys[i], words[i].Of(document))
		}
	}
	rows := slices.Grow(p.rows[:0], len(entries))[:len(entries)]
	hashCount, rowCount := len(p.hashes), 0
	hashes := slices.Grow(p.hashes, len(entries))[:hashCount+len(entries)]
	for _, entry := range entries {
		rows[rowCount], hashes[hashCount] = uint32(entry.row), entry.hash
		if entry.row >= 0 {
			rowCount++
		}
		if entry.row != skippedWord {
			hashCount++
		}
	}
	p.rows, p.hashes = rows[:rowCount], hashes[:hashCount]
	addRows(p.hidden, source, p.rows)
	if p.cache == nil {
		p.featureCount += rowCount
		return
	}
	for _, row := range p.rows {
		p.featureCount += int(p.cache.featureCounts[row])
	}
}

// addWordNgrams adds the n-grams that start at the first startCount hashes, and removes those hashes.
func (p *Predictor) addWordNgrams(startCount int) {
	if p.model.hasher.wordNgrams > 1 {
		p.rows = p.model.hasher.appendWordNgrams(p.rows[:0], p.hashes, startCount)
		addRows(p.hidden, p.model.input, p.rows)
		p.featureCount += len(p.rows)
	}
	p.hashes = slices.Delete(p.hashes, 0, startCount)
}

func addRows(sum []float32, source matrix, rows []uint32) {
	if source.width == 1 {
		sum[0] += sumColumn(source.values, rows)
	} else {
		sumRows(sum, source.values, rows)
	}
}

// findWord returns the entry of any word, known or not.
func (m *Model) findWord(key uint64, word []byte) wordEntry {
	if entry := m.dictionary.findSlot(key); entry.key != 0 {
		return *entry
	}
	if isLabel(word) {
		return wordEntry{key: key, row: skippedWord}
	}
	return wordEntry{key: key, hash: hashWord(word), row: unknownWord}
}

func isLabel(word []byte) bool { return bytes.HasPrefix(word, []byte(labelPrefix)) }
