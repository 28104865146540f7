// Package model is the junk classifier behind the prose score: gradient-boosted trees
// whose sum is the log-odds that a text is junk. quality/gen trains it.
//
// There are two ensembles of trees. The generic one reads only the features that
// package quality measures, and serves any language. The specific one also reads the
// score of a logistic regression over hashed character n-grams. It serves only the
// languages of the training data, because in others that score has an arbitrary offset.
package model

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"
)

// Tree sizes. Every tree is complete: node i has the children 2i+1 and 2i+2.
const (
	TreeCount  = 64
	TreeDepth  = 4
	splitCount = 1<<TreeDepth - 1
)

// Tree is a regression tree.
type Tree struct {
	// A text goes to the second child of node i if its feature Features[i] exceeds Thresholds[i].
	Features   [splitCount]uint8
	Thresholds [splitCount]float32
	// Values has the output of each leaf, and for each other node the mean output below it.
	Values [2*splitCount + 1]float32
}

// Ensemble is a sum of trees.
type Ensemble struct {
	Trees [TreeCount]Tree
	// JunkProbability is the probability at which the prose score is DefaultLimit.
	JunkProbability float32
}

// Model is the classifier. Its file has these fields in little-endian byte order,
// and ends with the languages, separated by spaces.
type Model struct {
	// NGramWeights are quantized: a weight is its value times NGramScale. The first is 0.
	NGramWeights      *[NGramCount]int8
	NGramScale        float32
	Specific, Generic Ensemble
	// Languages are the canonical codes of the languages that Specific serves, sorted.
	Languages []string
}

// DefaultLimit is the default of --min-prose-score.
const DefaultLimit = 0.3

//go:embed model.bin
var embedded []byte

// GetDefault returns the embedded model.
var GetDefault = sync.OnceValue(func() *Model {
	m := &Model{NGramWeights: new([NGramCount]int8)}
	reader := bytes.NewReader(embedded)
	for _, field := range m.listFields() {
		if err := binary.Read(reader, binary.LittleEndian, field); err != nil {
			panic("model.bin does not match the Model type; run quality/gen: " + err.Error())
		}
	}
	m.Languages = strings.Fields(string(embedded[len(embedded)-reader.Len():]))
	return m
})

func (m *Model) listFields() []any {
	return []any{m.NGramWeights[:], &m.NGramScale, &m.Specific, &m.Generic}
}

// AppendBinary appends the model's file.
func (m *Model) AppendBinary(dst []byte) (extended []byte, err error) {
	for _, field := range m.listFields() {
		dst, err = binary.Append(dst, binary.LittleEndian, field)
		if err != nil {
			return nil, err
		}
	}
	return append(dst, strings.Join(m.Languages, " ")...), nil
}

// getChild returns the node that features lead to from node.
func (t *Tree) getChild(node uint, features *[FeatureCount]float32) uint {
	child := 2*node + 1
	if features[t.Features[node]] > t.Thresholds[node] {
		child++
	}
	return child
}

// Predict returns the tree's output.
func (t *Tree) Predict(features *[FeatureCount]float32) float32 {
	node := t.getChild(0, features)
	node = t.getChild(node, features)
	node = t.getChild(node, features)
	return t.Values[t.getChild(node, features)] // TreeDepth steps
}

func (m *Model) getEnsemble(input *Input) *Ensemble {
	if _, found := slices.BinarySearch(m.Languages, input.Language); found {
		return &m.Specific
	}
	return &m.Generic
}

// Score sets the NGramScore of input, and returns its prose score. That is 1 at a junk
// probability of 0, and falls linearly through DefaultLimit at JunkProbability.
func (m *Model) Score(input *Input) float64 {
	ensemble := m.getEnsemble(input)
	input.Features[NGramScore] = 0
	if ensemble == &m.Specific {
		input.Features[NGramScore] = m.ScoreNGrams(input.Text)
	}
	var logOdds float32
	for i := range ensemble.Trees {
		logOdds += ensemble.Trees[i].Predict(&input.Features)
	}
	probability := 1 / (1 + math.Exp(-float64(logOdds)))
	const precision = 1e4 // hides the differences between the processors' math.Exp
	return math.Round((1-(1-DefaultLimit)*probability/float64(ensemble.JunkProbability))*precision) / precision
}

// Contribution is how much a feature raised the log-odds of junk.
type Contribution struct {
	Feature int
	LogOdds float32
}

// Explain returns the contribution of each feature, the largest first, for an input
// that has been scored. Each step down a tree changes the expected output, and that
// change is attributed to the feature that the step tested.
func (m *Model) Explain(input *Input) (contributions [FeatureCount]Contribution) {
	for feature := range contributions {
		contributions[feature].Feature = feature
	}
	ensemble := m.getEnsemble(input)
	for i := range ensemble.Trees {
		tree := &ensemble.Trees[i]
		for node := uint(0); node < splitCount; {
			child := tree.getChild(node, &input.Features)
			contributions[tree.Features[node]].LogOdds += tree.Values[child] - tree.Values[node]
			node = child
		}
	}
	slices.SortStableFunc(contributions[:], func(a, b Contribution) int { return cmp.Compare(b.LogOdds, a.LogOdds) })
	return contributions
}
