package main

import (
	"math"
	"slices"
	"strings"

	"jsieve/internal/langid/model"
)

// linguaWeight is the weight of Lingua's n-grams, against those of the text.
const linguaWeight = 0.6

// A tier groups languages by about how much text the web has in them.
type tier struct {
	// rank numbers the tiers from 0, in order of decreasing amount of text.
	rank int
	// wordCost is charged for each word, in nats. With the tier's prior cost it keeps
	// the names and loanwords in a large language from moving it to a small neighbor.
	wordCost float64
	// weight scales the languages' claim on rows and dictionary entries.
	weight float64
	// sentenceWeight is the weight of a development sentence. It is about the square root of the amount of text.
	sentenceWeight float64
}

const tierCount = 4

var (
	englishTier = tier{rank: 0, wordCost: 0, weight: 6, sentenceWeight: 200}
	largeTier   = tier{rank: 1, wordCost: 0, weight: 3, sentenceWeight: 40}
	mediumTier  = tier{rank: 2, wordCost: 0, weight: 1, sentenceWeight: 5}
	smallTier   = tier{rank: 3, wordCost: 0.125, weight: 1, sentenceWeight: 1}

	largeLanguages = strings.Fields(`ar bg bn ca cs da de es et fa fi fr he hi hr hu id it ja lt lv nb nl pl pt ro ru sk sl sv tr uk vi zh`)
	// mediumLanguages adds to those of Lingua.
	mediumLanguages = strings.Fields(`am gl ky mr my ne uz`)
)

func findTier(code string, script int, lingua linguaSource) tier {
	switch {
	case code == "en":
		return englishTier
	case slices.Contains(largeLanguages, code):
		return largeTier
	case lingua.hasModel(code, script) || slices.Contains(mediumLanguages, code):
		return mediumTier
	default:
		return smallTier
	}
}

// A language is the statistics of one language in one script.
type language struct {
	*corpus
	tier
	grams gramModel
	// words holds the count of each word, as a string of symbols, and wordTotal their sum.
	words     map[string]float64
	wordTotal float64
}

func newLanguage(m *model.Model, script int, c *corpus, lingua linguaSource) (*language, error) {
	l := &language{corpus: c, tier: findTier(c.code, script, lingua), words: c.countWords(m, script)}
	for _, count := range l.words {
		l.wordTotal += count
	}
	l.grams = newGramModel(countGrams(l.words))
	if lingua.hasModel(c.code, script) {
		grams, err := lingua.readModel(m, c.code, script)
		if err != nil {
			return nil, err
		}
		l.grams.interpolate(grams, linguaWeight)
	}
	return l, nil
}

// quantize converts a cost in nats to a byte.
func quantize(nats float64) byte { return byte(min(math.MaxUint8, max(0, math.Round(model.Nat*nats)))) }

// maxSymbolCost, in nats, limits the cost of a letter that a language has never had.
const maxSymbolCost = 12

// computeGramCost returns the cost of g's last symbol after the ones before it.
func (l *language) computeGramCost(g model.Gram) byte {
	cost := min(-math.Log(l.grams.probability(g)), maxSymbolCost)
	if g.Last(1) == model.Boundary {
		cost += l.wordCost
	}
	return quantize(cost)
}
