package main

import (
	"math/rand/v2"

	"jsieve/internal/extract/model"
)

const (
	treeLearningRate = 0.17
	// leafPenalty is the L2 regularization of a leaf, in units of one page's content.
	leafPenalty = 2
	// rowsPerTree is the expected number of blocks that are sampled for a tree.
	rowsPerTree = 12000
	// featuresPerLevel is the number of features that are sampled for each split.
	featuresPerLevel = 24
	binCount         = model.MaxFeatureValue + 1
	leafCount        = 1 << model.TreeDepth
)

// derivatives are the first and second derivatives of the weighted log loss.
type derivatives struct{ gradient, hessian float32 }

func (d *derivatives) add(other derivatives) {
	d.gradient += other.gradient
	d.hessian += other.hessian
}

func (d derivatives) computeGain() float32 {
	return d.gradient * d.gradient / (d.hessian + leafPenalty)
}

// forestTrainer does gradient boosting. A row is a block whose weight is not 0.
type forestTrainer struct {
	random           *rand.Rand
	columns          [model.FeatureCount][]uint8
	targets, weights []float32
	scores           []int32
	derivatives      []derivatives

	// The sample of the current tree.
	sampledRows        []int32
	sampledDerivatives []derivatives
	sampledLeaves      []uint8
	histogram          [leafCount / 2][binCount]derivatives
}

func trainForest(examples []*example) *model.Forest {
	t := &forestTrainer{random: rand.New(rand.NewPCG(2, 2))}
	for _, e := range examples {
		t.addRows(e)
	}
	t.scores = make([]int32, len(t.targets))
	t.derivatives = make([]derivatives, len(t.targets))
	leaves := make([]uint8, len(t.targets))
	forest := new(model.Forest)
	for i := range forest {
		tree := &forest[i]
		t.sampleRows()
		for level := range model.TreeDepth {
			t.chooseSplit(tree, level)
		}
		t.fitLeaves(tree, leaves)
	}
	return forest
}

func (t *forestTrainer) addRows(e *example) {
	for i, weight := range e.weights {
		if weight > 0 {
			t.targets = append(t.targets, e.targets[i])
			t.weights = append(t.weights, weight)
		}
	}
	for feature := range t.columns {
		for i, value := range e.sample.Column(feature) {
			if e.weights[i] > 0 {
				t.columns[feature] = append(t.columns[feature], value)
			}
		}
	}
}

// sampleRows computes the derivatives, and samples rows in proportion to their
// gradients. Most blocks are menu items that the first trees already classify.
func (t *forestTrainer) sampleRows() {
	var total float64
	for i, score := range t.scores {
		probability := (float32(model.ToProbability(score)) + 0.5) / (model.ProbabilityScale + 1)
		d := derivatives{gradient: t.weights[i] * (probability - t.targets[i]), hessian: t.weights[i] * probability * (1 - probability)}
		t.derivatives[i] = d
		total += float64(getImportance(d))
	}
	t.sampledRows = t.sampledRows[:0]
	t.sampledDerivatives = t.sampledDerivatives[:0]
	interval := float32(total / rowsPerTree)
	remaining := float32(interval * t.random.Float32())
	for i, d := range t.derivatives { // systematic sampling needs one random number
		importance := min(getImportance(d), interval)
		remaining -= importance
		if remaining < 0 {
			remaining += interval
			scale := interval / importance
			t.sampledRows = append(t.sampledRows, int32(i))
			t.sampledDerivatives = append(t.sampledDerivatives, derivatives{gradient: d.gradient * scale, hessian: d.hessian * scale})
		}
	}
	t.sampledLeaves = append(t.sampledLeaves[:0], make([]uint8, len(t.sampledRows))...)
}

func getImportance(d derivatives) float32 {
	if d.gradient < 0 {
		return d.hessian - d.gradient
	}
	return d.hessian + d.gradient
}

// chooseSplit sets the comparison of one level to that with the greatest gain over all its nodes.
func (t *forestTrainer) chooseSplit(tree *model.Tree, level int) {
	var bestGain float32
	for _, feature := range t.random.Perm(model.FeatureCount)[:featuresPerLevel] {
		for threshold, gain := range t.computeGains(t.columns[feature], 1<<level) {
			if gain > bestGain {
				bestGain = gain
				tree.Features[level] = uint8(feature)
				tree.Thresholds[level] = uint8(threshold)
			}
		}
	}
	column := t.columns[tree.Features[level]]
	for i, row := range t.sampledRows {
		if column[row] > tree.Thresholds[level] {
			t.sampledLeaves[i] |= 1 << level
		}
	}
}

// computeGains returns the gain of each threshold of a feature.
func (t *forestTrainer) computeGains(column []uint8, nodeCount int) (gains [binCount]float32) {
	histogram := t.histogram[:nodeCount]
	clear(histogram)
	for i, row := range t.sampledRows {
		histogram[t.sampledLeaves[i]][column[row]%binCount].add(t.sampledDerivatives[i])
	}
	for node := range histogram {
		var total, left derivatives
		for _, bin := range &histogram[node] {
			total.add(bin)
		}
		for threshold, bin := range &histogram[node] {
			left.add(bin)
			right := derivatives{gradient: total.gradient - left.gradient, hessian: total.hessian - left.hessian}
			gains[threshold] += left.computeGain() + right.computeGain()
		}
	}
	return gains
}

// fitLeaves sets each leaf to a Newton step over all rows, and updates the scores.
func (t *forestTrainer) fitLeaves(tree *model.Tree, leaves []uint8) {
	clear(leaves)
	for level, feature := range tree.Features {
		threshold := tree.Thresholds[level]
		for i, value := range t.columns[feature][:len(leaves)] {
			leaves[i] |= (threshold - value) >> 7 << (level & 7) // the sign of the difference
		}
	}
	var sums [leafCount]derivatives
	for i, leaf := range leaves {
		sums[leaf%leafCount].add(t.derivatives[i])
	}
	for leaf, sum := range sums {
		tree.Leaves[leaf] = roundToInt8(float64(-sum.gradient/(sum.hessian+leafPenalty)) * treeLearningRate * model.ScoreScale)
	}
	for i, leaf := range leaves {
		t.scores[i] += int32(tree.Leaves[leaf%leafCount])
	}
}
