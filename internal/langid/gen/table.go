package main

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"jsieve/internal/langid/model"
)

// tableSizes spends the model's size where the most languages must be distinguished.
// The total is limited by jtier, which links the model and must stay under 15 MB.
var tableSizes = func() (sizes [model.TableCount]struct{ rows, buckets int }) {
	for script := range sizes {
		sizes[script].rows, sizes[script].buckets = 600, 150
	}
	sizes[model.Latin].rows, sizes[model.Latin].buckets = 13_000, 32_000
	sizes[model.Cyrillic].rows, sizes[model.Cyrillic].buckets = 9_000, 4_500
	sizes[model.Arabic].rows, sizes[model.Arabic].buckets = 4_000, 1_500
	sizes[model.Devanagari].rows, sizes[model.Devanagari].buckets = 5_000, 1_500
	sizes[model.CJK].buckets = 1
	return sizes
}()

const (
	// minWordCount is the count from which a word competes for the dictionary, and wordDiscount is subtracted from it.
	minWordCount, wordDiscount = 2, 1
	// unseenWords is added to the length of a text, so that a short one does not overstate its words.
	unseenWords = 50_000
	// minWordGain is by how much a dictionary cost must undercut the n-gram cost.
	minWordGain = model.Nat / 2
	// maxEntryDeficit is the deficit above which a language gets no entry for a word.
	maxEntryDeficit = 7 * model.Nat
	// maxWordEntries leaves part of a bucket to other words.
	maxWordEntries = 14
)

func newTable(script int, languages []*language) model.Table {
	size := tableSizes[script]
	t := model.Table{
		Width: model.RowWidth(script),
		Slots: make([]byte, 4<<bits.Len(uint(3*size.rows))),
		Words: make(model.Dictionary, size.buckets*model.BucketSize),
	}
	for _, l := range languages {
		t.Languages = append(t.Languages, model.Language{Code: l.code, Script: l.script})
	}
	fillRows(&t, languages, size.rows)
	if script != model.CJK { // whose words are phrases
		fillDictionary(&t, languages)
	}
	return t
}

// fillRows stores the single symbols and the most useful longer n-grams.
func fillRows(t *model.Table, languages []*language, rowCount int) {
	usefulness := map[model.Gram]float64{}
	for _, l := range languages {
		l.grams.addUsefulness(usefulness, l.weight)
	}
	var grams []model.Gram
	for symbol := range model.Gram(model.Symbols) {
		grams = append(grams, symbol)
	}
	for _, g := range sortByValue(usefulness) {
		if len(grams) < min(rowCount, model.MaxRows) && t.Insert(g, len(grams)) {
			grams = append(grams, g)
		}
	}
	t.Rows = bytes.Repeat([]byte{math.MaxUint8}, len(grams)*t.Width)
	for i, l := range languages {
		lane := model.FirstLane + i
		for row, g := range grams {
			t.Rows[row*t.Width+lane] = l.computeGramCost(g)
		}
	}
}

// sumGramCosts returns the cost of a word in the language of a lane, by its n-grams alone.
func sumGramCosts(t *model.Table, word string, lane int) (cost int) {
	g := model.Gram(model.Boundary)
	for _, symbol := range append([]byte(word), model.Boundary) {
		g = g<<8 | model.Gram(symbol)
		row := uint32(symbol)
		for n := 2; n <= min(model.Order, countSymbols(g)); n++ {
			row = t.Row(g.Last(n).Key(), row)
		}
		cost += int(t.Rows[int(row)*t.Width+lane])
	}
	return cost
}

// A candidateEntry is a dictionary entry with what its language would lose without it.
type candidateEntry struct {
	model.Entry
	usefulness float64
}

// listCandidateEntries returns, for each word, the languages in which it is more frequent than its n-grams predict.
func listCandidateEntries(t *model.Table, languages []*language) map[string][]candidateEntry {
	candidates := map[string][]candidateEntry{}
	for i, l := range languages {
		lane := model.FirstLane + i
		for word, count := range l.words {
			if count < minWordCount || len(word) > model.MaxDictionaryLetters {
				continue
			}
			frequency := (count - wordDiscount) / (l.wordTotal + unseenWords)
			cost := quantize(l.wordCost - math.Log(frequency))
			gain := sumGramCosts(t, word, lane) - int(cost)
			if gain >= minWordGain {
				usefulness := l.weight * frequency * float64(min(gain, 6*model.Nat))
				candidates[word] = append(candidates[word], candidateEntry{Entry: model.Entry{Lane: uint8(lane), Cost: cost}, usefulness: usefulness})
			}
		}
	}
	return candidates
}

// fillDictionary stores the words whose entries are most useful on average. All entries of a
// word are stored or none, so that no language has an advantage over a neighbor that shares the word.
func fillDictionary(t *model.Table, languages []*language) {
	candidates := listCandidateEntries(t, languages)
	usefulness := make(map[string]float64, len(candidates))
	for word, entries := range candidates {
		slices.SortStableFunc(entries, func(a, b candidateEntry) int { return int(a.Cost) - int(b.Cost) })
		maxCost := int(entries[0].Cost) + maxEntryDeficit
		entries = slices.DeleteFunc(entries, func(e candidateEntry) bool { return int(e.Cost) > maxCost })
		entries = entries[:min(len(entries), maxWordEntries)]
		for _, e := range entries {
			usefulness[word] += e.usefulness / float64(len(entries))
		}
		candidates[word] = entries
	}
	var entries []model.Entry
	for _, word := range sortByValue(usefulness) {
		entries = entries[:0]
		for _, e := range candidates[word] {
			entries = append(entries, e.Entry)
		}
		var symbols [model.MaxDictionaryLetters]byte
		t.Words.Insert(model.HashPrefix(&symbols, copy(symbols[:], word)), entries)
	}
}
