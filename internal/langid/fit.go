package langid

import (
	"math"

	"jsieve/internal/langid/model"
)

// minKnown is the value of Result.Known below which the language is Unknown.
const minKnown = 0.5

// A Fit measures how well a text matches the model of one language. Text in a
// language that the model lacks matches badly throughout, and has a high Deficit
// because each of its words resembles a different language. Text with names,
// citations or quotations still has passages that match well.
type Fit struct {
	// CrossEntropy, in nats a symbol, and Deficit, in nats a word, are those of
	// the better half of the native passages: those that are not foreign.
	CrossEntropy, Deficit float64
	// WordCount is the number of words in the native passages.
	WordCount int
	// NameRatio and NativeRatio are the fractions of the letters that are in
	// capitalized words, and in native passages.
	NameRatio, NativeRatio float64
	// DigitRatio is the fraction of digits among letters and digits. Tables and citations have abbreviations, not words.
	DigitRatio float64
}

func (e *evidence) measureFit(lane int, all, native passageTotals, nameLetters, digits int) Fit {
	nativeRatio := float64(native.letterCount) / float64(all.letterCount)
	if native.wordCount == 0 {
		native = all
	}
	better := e.sumBetterThan(native, lane)
	return Fit{
		CrossEntropy: better.crossEntropy(),
		Deficit:      better.meanDeficit(),
		WordCount:    native.wordCount,
		NameRatio:    float64(nameLetters) / float64(all.letterCount),
		NativeRatio:  nativeRatio,
		DigitRatio:   float64(digits) / float64(digits+all.letterCount),
	}
}

// ComputeFeatures returns the inputs of the logistic regression behind
// Result.Known, for a text whose likeliest language is l. All but the first, a
// constant, are scaled by the second: the reliability of a text of that length,
// from 0 to 1. The reliability also scales the language's KnownBias.
func (f *Fit) ComputeFeatures(l *model.Language) (features [model.FeatureCount]float64, reliability float64) {
	const (
		maxDigitRatio = 0.3
		// A text of halfEvidenceWords words gives half the evidence of a long one.
		halfEvidenceWords = 40
	)
	reliability = float64(f.WordCount) / float64(f.WordCount+halfEvidenceWords)
	return [...]float64{
		1,
		reliability,
		reliability * (f.Deficit - l.Deficit),
		reliability * (f.CrossEntropy - l.CrossEntropy),
		reliability * f.NameRatio,
		reliability * f.NativeRatio,
		reliability * min(f.DigitRatio, maxDigitRatio),
	}, reliability
}

// estimateKnown returns the probability that the text is in a known language, given its fit to the likeliest one.
func (f *Fit) estimateKnown(l *model.Language, weights *[model.FeatureCount]float64) float64 {
	// Above certainLogOdds the probability rounds to 1, and the exponential is skipped.
	const certainLogOdds = 8
	features, reliability := f.ComputeFeatures(l)
	logOdds := reliability * l.KnownBias
	for i, weight := range weights {
		logOdds += weight * features[i]
	}
	if logOdds > certainLogOdds {
		return 1
	}
	return 1 / (1 + math.Exp(-logOdds))
}

// isGibberish reports whether a text is unlike any language, which is evident even if it has too few words for estimateKnown.
func (t *passageTotals) isGibberish(script int) bool {
	const (
		// maxCrossEntropy lies above real text (a statute full of citations has 2.9) and below random
		// letters. A short text may exceed it by crossEntropySlack nats in all, for a name or two.
		maxCrossEntropy, crossEntropySlack = 3.4, 40.0
		// No language that is written with spaces has words this long on average.
		maxMeanLetters = 32
	)
	if script == model.Ethiopic || script == model.Myanmar { // the first has a letter for each syllable, the second few spaces
		return false
	}
	return t.letterCount > maxMeanLetters*t.wordCount || t.crossEntropy() > maxCrossEntropy+crossEntropySlack/float64(t.letterCount+t.wordCount)
}
