package main

import (
	"errors"
	"log"
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/langid"
	"jsieve/internal/langid/model"
)

const (
	// maxFalseAcceptRate is the fraction of the documents in languages outside the model that may get one of Lingua's codes.
	maxFalseAcceptRate = 0.03
	// foldCount is the number of groups into which those languages are split for cross-validation.
	foldCount = 5
	// unknownSentenceWeight is low because most sentences that users tag are in known languages.
	unknownSentenceWeight = 0.15
)

// The parameters of the regression are the weights of the features, a bias for each tier, and a bias for each language.
const (
	firstTierBias     = model.FeatureCount
	firstLanguageBias = firstTierBias + tierCount
)

// A knownExample is a sample that is named correctly, or is in a language outside the model.
type knownExample struct {
	example
	fold        int
	reliability float64
	// isShifted reports whether the shift applies to the likeliest language.
	isShifted bool
	// isFalseAccept marks a document in a language outside the model whose likeliest language is one of Lingua's.
	isFalseAccept bool
}

// fitKnown sets the KnownWeights and each KnownBias by logistic regression. It
// then shifts the biases of Lingua's languages to the highest value at which
// maxFalseAcceptRate holds. It logs that rate, and an estimate of it for
// languages that the regression has not seen, by cross-validation.
func fitKnown(m *model.Model, samples []sample, tiers map[string]tier, lingua linguaSource) error {
	var languages []*model.Language
	indexes, isLingua := map[[2]string]int{}, map[string]bool{}
	for _, table := range &m.Tables {
		for i, l := range table.Languages {
			indexes[[2]string{l.Code, l.Script}] = len(languages)
			isLingua[l.Code] = lingua.hasLanguage(l.Code)
			languages = append(languages, &table.Languages[i])
		}
	}
	// English is exempt because it has the most documents to lose: lists of names, spam and dialect fit it poorly.
	isShifted := func(code string) bool { return isLingua[code] && code != "en" }
	var examples []knownExample
	unknownDocumentCount := 0
	detector := langid.NewDetectorWithModel(m, nil, sampleChars)
	for _, s := range samples {
		if !s.isKnown && s.isDocument {
			unknownDocumentCount++
		}
		r := detector.Detect([]byte(s.Text))
		code := r.Language()
		index, hasTable := indexes[[2]string{code, r.Script}]
		if !hasTable || r.Fit.WordCount == 0 || s.isKnown && code != s.Language {
			continue
		}
		features, reliability := r.Fit.ComputeFeatures(languages[index])
		e := knownExample{isPositive: s.isKnown, weight: 1, fold: -1, reliability: reliability, isShifted: isShifted(code)}
		for i, value := range features {
			e.terms = append(e.terms, term{index: i, value: value})
		}
		e.terms = append(e.terms, term{index: firstTierBias + tiers[code].rank, value: reliability}, term{index: firstLanguageBias + index, value: reliability})
		if !s.isKnown {
			e.fold, e.isFalseAccept = int(xxhash.Sum64String(s.Language)%foldCount), s.isDocument && isLingua[code]
			if !s.isDocument {
				e.weight = unknownSentenceWeight
			}
		}
		examples = append(examples, e)
	}
	if unknownDocumentCount == 0 {
		return errors.New("no document is in a language that the model lacks")
	}

	parameters := fitWithoutFold(examples, foldCount, make([]float64, firstLanguageBias+len(languages)))
	shift := findShift(examples, parameters, int(maxFalseAcceptRate*float64(unknownDocumentCount)))
	log.Printf("tier biases %.2f, shift %.2f, cross-validated false accepts %d of %d",
		parameters[firstTierBias:firstLanguageBias], shift, countHeldOutFalseAccepts(examples, parameters, shift), unknownDocumentCount)
	copy(m.Calibration.KnownWeights[:], parameters)
	for i, l := range languages {
		l.KnownBias = parameters[firstTierBias+tiers[l.Code].rank] + parameters[firstLanguageBias+i]
		if isShifted(l.Code) {
			l.KnownBias += shift
		}
	}
	return nil
}

// fitWithoutFold fits the regression on the examples of all other folds, starting from initial.
func fitWithoutFold(examples []knownExample, fold int, initial []float64) []float64 {
	// A language's bias rests on its few relatives in the development set, so it is pulled toward that of its tier.
	const weightPenalty, languagePenalty = 0.001, 1
	penalties := slices.Repeat([]float64{languagePenalty}, len(initial))
	for i := range firstLanguageBias {
		penalties[i] = weightPenalty
	}
	var training []example
	for _, e := range examples {
		if e.fold != fold {
			training = append(training, e.example)
		}
	}
	return fitLogistic(training, penalties, initial)
}

// findShift returns the highest addition to the biases that accepts at most maxCount of the isFalseAccept examples.
func findShift(examples []knownExample, parameters []float64, maxCount int) float64 {
	var thresholds []float64 // the shift from which each example is accepted
	for _, e := range examples {
		switch {
		case !e.isFalseAccept:
		case e.isShifted:
			thresholds = append(thresholds, -e.computeLogOdds(parameters)/e.reliability)
		case e.computeLogOdds(parameters) >= 0:
			maxCount = max(0, maxCount-1)
		}
	}
	if len(thresholds) <= maxCount {
		return 0
	}
	slices.Sort(thresholds)
	const margin = 0.001 // the precision of a stored bias
	return thresholds[maxCount] - margin
}

// countHeldOutFalseAccepts counts the isFalseAccept examples that a regression without their fold accepts.
func countHeldOutFalseAccepts(examples []knownExample, parameters []float64, shift float64) (count int) {
	for fold := range foldCount {
		fitted := fitWithoutFold(examples, fold, parameters)
		for _, e := range examples {
			logOdds := e.computeLogOdds(fitted)
			if e.isShifted {
				logOdds += shift * e.reliability
			}
			if e.fold == fold && e.isFalseAccept && logOdds >= 0 {
				count++
			}
		}
	}
	return count
}
