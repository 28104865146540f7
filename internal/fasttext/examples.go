package fasttext

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// Examples holds labeled texts in memory, as word ids. It is not safe for concurrent use.
type Examples struct {
	heldOutFraction   float64
	training, heldOut []example
	wordIDs           []uint32 // of all examples

	dictionary dictionary // row is the word's id
	words      []exampleWord
	wordBytes  []byte
	labelIDs   map[string]int
	labels     []exampleLabel

	splitter wordSplitter
	keys     []uint64
	entries  [maxBatchWords]wordEntry
	misses   [maxBatchWords]uint32
}

type example struct{ start, end, label int }

type exampleWord struct {
	start, end int // in wordBytes
	hash       uint32
	count      int64 // in the training examples
}

type exampleLabel struct {
	name  string
	count int64 // in the training examples
}

// NewExamples returns an empty set, of which a fraction will be held out of training.
func NewExamples(heldOutFraction float64) *Examples {
	return &Examples{heldOutFraction: heldOutFraction, dictionary: makeDictionary(4 * maxBatchWords), labelIDs: map[string]int{}}
}

// Add adds a text. Its hash decides whether it is held out, so copies are never on both sides.
func (e *Examples) Add(document, label []byte) {
	label = bytes.TrimPrefix(label, []byte(labelPrefix))
	labelID, ok := e.labelIDs[string(label)]
	if !ok {
		labelID = len(e.labels)
		e.labelIDs[string(label)] = labelID
		e.labels = append(e.labels, exampleLabel{name: string(label)})
	}
	start := len(e.wordIDs)
	for words := range e.splitter.split(document) {
		e.addWords(document, words)
	}
	e.addWords(endOfTextBytes, endOfTextSpans)
	added := example{start: start, end: len(e.wordIDs), label: labelID}
	if float64(xxhash.Sum64(document)>>11)/(1<<53) < e.heldOutFraction {
		e.heldOut = append(e.heldOut, added)
		return
	}
	e.training = append(e.training, added)
	e.labels[labelID].count++
	for _, id := range e.wordIDs[start:] {
		e.words[id].count++
	}
}

func (e *Examples) addWords(document []byte, words []text.Span) {
	if 2*(len(e.words)+len(words)) > len(e.dictionary) {
		e.dictionary = newDictionary(e.dictionary, len(e.dictionary)-1)
	}
	e.keys = text.HashSpans(e.keys[:0], document, words)
	entries := e.entries[:len(words)]
	for _, i := range e.dictionary.probeFirstSlots(entries, e.keys, e.misses[:]) {
		entries[i] = e.internWord(e.keys[i], words[i].Of(document))
	}
	e.wordIDs = memory.Grow(e.wordIDs, len(entries))
	for _, entry := range entries {
		if entry.row != skippedWord {
			e.wordIDs = append(e.wordIDs, uint32(entry.row))
		}
	}
}

func (e *Examples) internWord(key uint64, word []byte) wordEntry {
	if isLabel(word) {
		return wordEntry{row: skippedWord}
	}
	slot := e.dictionary.findSlot(key)
	if slot.key == 0 {
		*slot = wordEntry{key: key, row: int32(len(e.words))}
		e.words = append(memory.Grow(e.words, 1), exampleWord{start: len(e.wordBytes), end: len(e.wordBytes) + len(word), hash: hashWord(word)})
		e.wordBytes = append(memory.Grow(e.wordBytes, len(word)), word...)
	}
	return *slot
}

func (e *Examples) getWord(id int) []byte { return e.wordBytes[e.words[id].start:e.words[id].end] }

// LabelCount returns the number of distinct labels.
func (e *Examples) LabelCount() int { return len(e.labels) }

// EstimateMemory returns the bytes that the examples and a model of them will take.
func (e *Examples) EstimateMemory(settings *TrainSettings) int64 {
	const bytesPerWord, bytesPerExample = 160, 48
	rowCount := int64(len(e.words) + settings.Buckets)
	return int64(8*len(e.wordIDs)+2*len(e.wordBytes)+bytesPerWord*len(e.words)+bytesPerExample*(len(e.training)+len(e.heldOut))) +
		4*rowCount*int64(settings.Dim)
}

// IsUnspaced reports whether a fifth or more of the text is in scripts without
// spaces, where a word is an entire phrase and seldom occurs twice.
func (e *Examples) IsUnspaced() bool {
	var unspacedBytes, totalBytes int64
	for id, w := range e.words {
		size := w.count * int64(w.end-w.start)
		totalBytes += size
		if bytes.ContainsFunc(e.getWord(id), text.IsUnspaced) {
			unspacedBytes += size
		}
	}
	return 5*unspacedBytes >= totalBytes
}
