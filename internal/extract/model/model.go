// Package model estimates the probability that each block of a page is main content.
//
// The model is a sequence of stages, and each gives every block a score: a logit
// in units of 1/ScoreScale.
//
//   - The linear stage sums the weights of hashed terms: the tags and class words
//     of the block's ancestors, and the block's first and last words.
//   - Each later stage is a forest of boosted trees. It reads the block's features,
//     which are measurements from 0 to MaxFeatureValue. Context features aggregate
//     the previous stage's scores over the block's neighbors and containers.
//
// Prediction uses integers only, so it is the same on every architecture.
package model

import (
	"encoding/binary"
	"math"
)

const (
	// ScoreScale is the score of one logit.
	ScoreScale = 128
	// WeightScale is the score of one unit of Model.Weights.
	WeightScale = 2
	// WeightCount is the size of the hash space of terms.
	WeightCount = 1 << weightBits
	weightBits  = 18
	// StageCount is the number of forests.
	StageCount = 2
	// TreeCount is the size of a forest. The sum of its leaves fits in 16 bits.
	TreeCount = 256
	// ProbabilityScale is the integer that represents a probability of 1.
	ProbabilityScale = 1024
)

// Model is the learned parameters. Its file is its bytes in memory.
type Model struct {
	Forests [StageCount]Forest
	Weights [WeightCount]int8
}

// Encode returns the content of a model file.
func (m *Model) Encode() ([]byte, error) { return binary.Append(nil, binary.LittleEndian, m) }

// Predict returns the score of each block of the sample. The result is valid until the sample's next use.
func (m *Model) Predict(sample *Sample) []int32 {
	sample.ApplyWeights(&m.Weights)
	for i := range m.Forests {
		sample.SetContextFeatures()
		sample.ApplyForest(&m.Forests[i])
	}
	return sample.Scores
}

const (
	maxScore  = 8 * ScoreScale
	scoreStep = 4
)

var probabilities = func() (table [2*maxScore/scoreStep + 1]uint16) {
	for i := range table {
		logit := float64(i*scoreStep-maxScore) / ScoreScale
		table[i] = uint16(math.Round(ProbabilityScale / (1 + math.Exp(-logit))))
	}
	return table
}()

// ToProbability converts a score to a probability from 0 to ProbabilityScale.
func ToProbability(score int32) int32 {
	return int32(probabilities[uint32(min(max(score, -maxScore), maxScore)+maxScore)/scoreStep])
}
