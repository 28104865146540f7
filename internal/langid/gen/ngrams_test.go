package main

import (
	"maps"
	"math"
	"strings"
	"testing"

	"jsieve/internal/langid/model"
)

// countLikeLingua counts the n-grams of each word, without boundaries.
func countLikeLingua(text string) map[string]float64 {
	counts := map[string]float64{}
	for word := range strings.FieldsSeq(text) {
		letters := []rune(word)
		for start := range letters {
			for end := start + 1; end <= min(start+model.Order, len(letters)); end++ {
				counts[string(letters[start:end])]++
			}
		}
	}
	return counts
}

func TestRecoveredBoundariesEqualCountedOnes(t *testing.T) {
	const text = "a an ban banana bandana and nab a banal anna"
	words := map[string]float64{}
	for word := range strings.FieldsSeq(text) {
		words[word]++
	}
	actual, expected := addBoundaries(countLikeLingua(text), func(r rune) uint8 { return uint8(r) }), countGrams(words)
	if !maps.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestProbabilitiesSumToOne(t *testing.T) {
	m := newGramModel(countGrams(map[string]float64{"banana": 3, "band": 1, "an": 7}))
	m.interpolate(newGramModel(countGrams(map[string]float64{"nab": 2, "bandana": 1})), linguaWeight)
	for _, context := range []model.Gram{0, model.Boundary, 'a'<<8 | 'n', 'b'<<16 | 'a'<<8 | 'n', 'z'} {
		total := 0.0
		for symbol := model.Gram(1); symbol < model.Symbols; symbol++ {
			total += m.probability(context<<8 | symbol)
		}
		if math.Abs(total-1) > 0.002 { // the unused symbol 0 has the rest
			t.Errorf("context %x: the probabilities sum to %v", context, total)
		}
	}
}

func TestLatinizeEqualsCountingTheTransliteration(t *testing.T) {
	const text = "љубав његош џеп пољопривреда учитељ шећер"
	if actual, expected := latinize(countLikeLingua(text)), countLikeLingua(serbianLatin.Replace(text)); !maps.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
