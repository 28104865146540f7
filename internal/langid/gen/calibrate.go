package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"unicode/utf8"

	"jsieve/internal/langid"
	"jsieve/internal/langid/model"
	"jsieve/internal/text/locale"
)

const (
	// minDocumentChars is the length from which a sample is a document and not a sentence.
	minDocumentChars = 400
	// sampleChars is the default of jlang --max-chars.
	sampleChars = 1024
	// probeTemperature makes a Detector list every language within 48 nats of the likeliest.
	probeTemperature = 8
)

// A sample is one text of the development set.
type sample struct {
	Text string `json:"text"`
	// Language is a canonical code, or for a language that the model lacks, any other label.
	Language string `json:"lang"`

	isDocument, isKnown bool
}

func readSamples(path string) ([]sample, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var samples []sample
	for line := range bytes.Lines(content) {
		var s sample
		err := json.Unmarshal(line, &s)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(samples)+1, err)
		}
		code, isKnown := locale.Canonical(s.Language)
		if isKnown {
			s.Language = code
		}
		s.isKnown, s.isDocument = isKnown, utf8.RuneCountInString(s.Text) >= minDocumentChars
		samples = append(samples, s)
	}
	return samples, nil
}

// resetCalibration gives all languages the same prior and every text a Result.Known of 0.5, which is accepted.
func resetCalibration(m *model.Model) {
	m.Calibration = model.Calibration{Temperature: probeTemperature}
	for _, table := range &m.Tables {
		for i := range table.Languages {
			table.Languages[i].KnownBias = 0
			table.Rows[model.PriorRow*table.Width+model.FirstLane+i] = 0
		}
	}
}

// calibrateModel fits, in this order: the prior cost of each tier, the softmax
// temperature, and the regression that decides whether a language is known.
func calibrateModel(m *model.Model, samples []sample, lingua linguaSource) error {
	resetCalibration(m)
	tiers := map[string]tier{}
	for script, table := range &m.Tables {
		for _, l := range table.Languages {
			tiers[l.Code] = findTier(l.Code, script, lingua)
		}
	}
	rankings := rankSamples(m, samples, tiers)
	priorCosts := fitPriorCosts(rankings)
	for _, table := range &m.Tables {
		for i, l := range table.Languages {
			table.Rows[model.PriorRow*table.Width+model.FirstLane+i] = quantize(priorCosts[tiers[l.Code].rank])
		}
	}
	m.Calibration.Temperature, m.Calibration.WordTemperature = fitTemperature(rankings, &priorCosts)
	err := fitKnown(m, samples, tiers, lingua)
	log.Printf("prior costs %v, %+.3v", priorCosts, m.Calibration)
	return err
}

// A ranking lists the plausible languages of a sample, without priors.
type ranking struct {
	candidates []candidate
	wordCount  int
	// Both weights sum to 1 over the documents and to 1 over the sentences. Only weight depends on the tier.
	weight, kindWeight float64
}

type candidate struct {
	deficit   float64 // in nats
	tierRank  int
	isCorrect bool
}

// rankSamples returns the rankings of the samples in known languages that have
// several candidates; no parameter affects the others. Documents weigh the same in every
// language and sentences weigh by tier, and both kinds have the same total weight.
func rankSamples(m *model.Model, samples []sample, tiers map[string]tier) (rankings []ranking) {
	getWeight := func(s *sample) float64 {
		if s.isDocument {
			return 1
		}
		return tiers[s.Language].sentenceWeight
	}
	totalWeights, counts := map[bool]float64{}, map[bool]float64{}
	for i := range samples {
		totalWeights[samples[i].isDocument] += getWeight(&samples[i])
		counts[samples[i].isDocument]++
	}
	detector := langid.NewDetectorWithModel(m, nil, sampleChars)
	for _, s := range samples {
		result := detector.Detect([]byte(s.Text))
		r := ranking{wordCount: result.WordCount, weight: getWeight(&s) / totalWeights[s.isDocument], kindWeight: 1 / counts[s.isDocument]}
		for _, p := range result.Predictions {
			deficit := probeTemperature * math.Log(result.Predictions[0].Probability/p.Probability)
			r.candidates = append(r.candidates, candidate{deficit: deficit, tierRank: tiers[p.Language].rank, isCorrect: p.Language == s.Language})
		}
		if s.isKnown && len(r.candidates) > 1 {
			rankings = append(rankings, r)
		}
	}
	return rankings
}

// findBest returns the candidate of the lowest cost, and that cost.
func (r *ranking) findBest(priorCosts *[tierCount]float64) (best candidate, lowest float64) {
	lowest = math.Inf(1)
	for _, c := range r.candidates {
		if c.deficit >= lowest {
			break // the candidates are sorted, and no prior cost is negative
		}
		cost := c.deficit + priorCosts[c.tierRank]
		if cost < lowest {
			best, lowest = c, cost
		}
	}
	return best, lowest
}

// fitPriorCosts returns the prior costs, in nats, with the highest weighted
// accuracy. English has 0, and no tier has less than the one before it.
func fitPriorCosts(rankings []ranking) (best [tierCount]float64) {
	const maxCost, step = 20, 2
	bestAccuracy := -1.0
	for large := 0.0; large <= maxCost; large += step {
		for medium := large; medium <= maxCost; medium += step {
			for small := medium; small <= maxCost; small += step {
				costs, accuracy := [...]float64{0, large, medium, small}, 0.0
				for i := range rankings {
					c, _ := rankings[i].findBest(&costs)
					if c.isCorrect {
						accuracy += rankings[i].weight
					}
				}
				if accuracy > bestAccuracy {
					best, bestAccuracy = costs, accuracy
				}
			}
		}
	}
	return best
}

// fitTemperature minimizes the Brier score of the likeliest language's probability,
// with all languages weighted equally. Unlike the log loss, it is bounded for a mislabeled sample.
func fitTemperature(rankings []ranking, priorCosts *[tierCount]float64) (temperature, wordTemperature float64) {
	const maxLogOdds = 6 // as in package langid
	lowestLoss := math.Inf(1)
	for base := 1.0; base <= 4; base += 0.5 {
		for perWord := 0.0; perWord < 0.21; perWord += 0.02 {
			loss := 0.0
			for i := range rankings {
				r := &rankings[i]
				best, lowest := r.findBest(priorCosts)
				odds := 0.0
				for _, c := range r.candidates {
					logOdds := (lowest - c.deficit - priorCosts[c.tierRank]) / (base + perWord*float64(r.wordCount))
					if logOdds > -maxLogOdds {
						odds += math.Exp(logOdds)
					}
				}
				residual := 1 / odds
				if best.isCorrect {
					residual--
				}
				loss += r.kindWeight * residual * residual
			}
			if loss < lowestLoss {
				temperature, wordTemperature, lowestLoss = base, perWord, loss
			}
		}
	}
	return temperature, wordTemperature
}
