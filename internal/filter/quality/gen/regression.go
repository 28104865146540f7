package main

import (
	"math"
	"math/rand/v2"

	"jsieve/internal/filter/quality/model"
)

const (
	learningRate = 4.0
	biasRate     = 0.02
	initialBias  = -2.0
	epochCount   = 6
	// An n-gram that occurs far more than commonCount times in the training data is
	// updated more slowly, as with inverse document frequency.
	commonCount = 100.0
)

func sigmoid(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// trainRegression fits the n-gram weights by stochastic gradient descent on the
// logistic loss, and returns a model that has only those.
//
// Each collection has its own bias, which is then discarded. The
// collections' junk rates range from 0 to 50%, and without these biases the weights
// would learn to recognize the language instead of the junk.
func trainRegression(examples []*example) *model.Model {
	// The n-grams of generated examples are those of clean pages.
	examples = selectExamples(examples, func(e *example) bool { return e.group != syntheticSource })
	rateFactors := make([]float64, model.NGramCount)
	for _, e := range examples {
		for _, ngram := range e.ngrams {
			rateFactors[ngram]++
		}
	}
	for i, count := range rateFactors {
		rateFactors[i] = math.Sqrt(commonCount / (commonCount + count))
	}
	weights := make([]float64, model.NGramCount)
	biases := map[collection]float64{}
	random := rand.New(rand.NewPCG(1, 2))
	for epoch := range epochCount {
		rate := learningRate * (1 - float64(epoch)/epochCount)
		for _, index := range random.Perm(len(examples)) {
			e := examples[index]
			sum := 0.0
			for _, ngram := range e.ngrams {
				sum += weights[ngram]
			}
			gradient := sigmoid(initialBias+biases[e.collection]+sum*e.ngramFactor) - e.getTarget()
			biases[e.collection] -= biasRate * gradient
			for _, ngram := range e.ngrams {
				weights[ngram] -= rate * gradient * e.ngramFactor * rateFactors[ngram]
			}
		}
	}
	return quantizeWeights(weights)
}

func quantizeWeights(weights []float64) *model.Model {
	largest := 1e-6
	for _, weight := range weights {
		largest = max(largest, math.Abs(weight))
	}
	// The few largest weights are clipped, to keep the precision of the rest.
	scale := largest / 2 / math.MaxInt8
	m := &model.Model{NGramWeights: new([model.NGramCount]int8), NGramScale: float32(scale)}
	for i, weight := range weights {
		m.NGramWeights[i] = int8(max(min(math.Round(weight/scale), math.MaxInt8), -math.MaxInt8))
	}
	return m
}
