package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text"
)

const (
	// The length of a list in a script with spaces, and in one without.
	spacedListLength, unspacedListLength = 100, 40
	// A term of a script without spaces is one Han or kana character, or up to
	// maxTermUnits units that have at least minTermRunes characters.
	maxTermUnits, minTermRunes = 3, 3
	// The blocks of a text are divided into segmentCount consecutive segments.
	segmentCount = 16
)

// termCounts counts the occurrences of a term, and the blocks that have it in each segment.
type termCounts struct {
	occurrences, lastBlock int
	blocks                 [segmentCount]int
}

// measureRarity is the inverse of the harmonic mean of the block counts, which
// is large if any segment lacks the term, as it does the topic words of another source.
func (c *termCounts) measureRarity() (rarity float64) {
	for _, count := range c.blocks {
		rarity += 1 / (float64(count) + 0.5)
	}
	return rarity
}

// findStopWords returns the terms that are spread most evenly over the blocks. Function words
// occur everywhere, while a frequent content word is concentrated in few blocks.
// Capitalized occurrences do not count, which excludes names.
func findStopWords(blocks [][]byte) []string {
	terms := map[string]*termCounts{}
	var segmenter text.Segmenter
	for i, block := range blocks {
		var units []text.Span
		for batch := range segmenter.Units(block) {
			units = append(units, batch...)
		}
		for first := range units {
			for _, term := range listTerms(block, units[first:]) {
				counts := terms[term]
				if counts == nil {
					counts = &termCounts{lastBlock: -1}
					terms[term] = counts
				}
				counts.occurrences++
				if counts.lastBlock != i {
					counts.blocks[i*segmentCount/len(blocks)]++
					counts.lastBlock = i
				}
			}
		}
	}
	rarities := make(map[string]float64, len(terms))
	for term, counts := range terms {
		rarities[term] = counts.measureRarity()
	}
	ranked := slices.SortedFunc(maps.Keys(terms), func(a, b string) int {
		return cmp.Or(cmp.Compare(rarities[a], rarities[b]), terms[b].occurrences-terms[a].occurrences, strings.Compare(a, b))
	})
	if len(ranked) == 0 || !strings.ContainsFunc(ranked[0], text.IsUnspaced) {
		return ranked[:min(len(ranked), spacedListLength)]
	}
	// A term that mostly occurs within a longer one is a fragment of that.
	ranked = ranked[:min(len(ranked), 10*unspacedListLength)]
	complete := slices.DeleteFunc(slices.Clone(ranked), func(term string) bool {
		return !strings.ContainsFunc(term, text.IsUnspaced) || slices.ContainsFunc(ranked, func(longer string) bool {
			return longer != term && strings.Contains(longer, term) && 2*terms[longer].occurrences > terms[term].occurrences
		})
	})
	return complete[:min(len(complete), unspacedListLength)]
}

// listTerms returns the possible stop words that start with the first of units.
func listTerms(block []byte, units []text.Span) (terms []string) {
	unit := string(units[0].Of(block))
	initial, _ := utf8.DecodeRuneInString(unit)
	// Cherokee is written in what Unicode classes as capitals.
	hasCapital := unit != strings.ToLower(unit) && !unicode.Is(unicode.Cherokee, initial)
	if !unicode.IsLetter(initial) || hasCapital || strings.ContainsFunc(unit, unicode.IsDigit) {
		return nil
	}
	if !text.IsUnspaced(initial) || unicode.In(initial, unicode.Han, unicode.Hiragana) {
		return []string{unit}
	}
	if unicode.In(initial, unicode.Katakana, unicode.Common) {
		return nil
	}
	for i, last := range units[:min(len(units), maxTermUnits)] {
		if i > 0 && last.Start != units[i-1].End {
			break
		}
		term := string(block[units[0].Start:last.End])
		if utf8.RuneCountInString(term) >= minTermRunes || unicode.In(initial, unicode.Tibetan, unicode.Myanmar) {
			terms = append(terms, term)
		}
	}
	return terms
}
