package fasttext

import (
	"math"
	"slices"
)

// epsilon is added by fastText to a probability, or to each factor of a hierarchical one.
const epsilon = 1e-5

// A distribution turns the logits of one text into the probabilities that fastText reports.
type distribution struct {
	loss           loss
	tree           *labelTree
	logits         []float32
	maxLogit       float32 // for lossSoftmax
	sumExponential float64
}

func (d *distribution) normalize() {
	const negligible = -20 // a logit this far below the highest adds under 1e-8
	if d.loss != lossSoftmax {
		return
	}
	d.maxLogit, d.sumExponential = slices.Max(d.logits), 0
	for _, logit := range d.logits {
		if logit-d.maxLogit > negligible {
			d.sumExponential += math.Exp(float64(logit - d.maxLogit))
		}
	}
}

// Probability returns the probability of a label for the last text. It is NaN if the model's weights are.
func (d *distribution) Probability(label int) float64 {
	switch d.loss {
	case lossSoftmax:
		return min(math.Exp(float64(d.logits[label]-d.maxLogit))/d.sumExponential+epsilon, 1)
	case lossHierarchical:
		return min(d.tree.getProbability(label, d.logits), 1)
	}
	return min(lookUpSigmoid(d.logits[label])+epsilon, 1)
}

// FindBest returns the most probable label for the last text.
func (d *distribution) FindBest() int {
	if d.loss == lossHierarchical {
		return d.tree.findBest(d.logits)
	}
	best := 0
	for label, logit := range d.logits {
		if logit > d.logits[best] {
			best = label
		}
	}
	return best
}

func sigmoid(x float32) float64 { return 1 / (1 + math.Exp(-float64(x))) }

// lookUpSigmoid is the step function that fastText's table of 512 values from -8 to 8 gives.
func lookUpSigmoid(x float32) float64 {
	const limit, stepsPerUnit = 8, 32
	switch {
	case x < -limit:
		return 0
	case x > limit:
		return 1
	}
	return sigmoid(float32(math.Floor(float64(x+limit)*stepsPerUnit))/stepsPerUnit - limit)
}

// A labelTree is the Huffman tree of a hierarchical softmax. Its first nodes are
// the labels. Inner node i has the logit i - labelCount, of its second child.
type labelTree struct {
	labelCount int
	parents    []int
	children   [][2]int // by inner node; the last is the root
}

// buildLabelTree takes the counts of the labels in descending order. On a tie an
// inner node goes first, as in fastText.
func buildLabelTree(labelCounts []int64) labelTree {
	t := labelTree{labelCount: len(labelCounts), parents: make([]int, 2*len(labelCounts)-1)}
	counts := slices.Clone(labelCounts)
	nextLabel, nextInner := t.labelCount-1, t.labelCount
	for node := t.labelCount; node < len(t.parents); node++ {
		var children [2]int
		for i := range children {
			if nextLabel >= 0 && (nextInner == node || counts[nextLabel] < counts[nextInner]) {
				children[i] = nextLabel
				nextLabel--
			} else {
				children[i] = nextInner
				nextInner++
			}
			t.parents[children[i]] = node
		}
		t.children = append(t.children, children)
		counts = append(counts, counts[children[0]]+counts[children[1]])
	}
	return t
}

func (t *labelTree) getProbability(node int, logits []float32) float64 {
	probability := 1.0
	for ; node < len(t.parents)-1; node = t.parents[node] {
		inner := t.parents[node] - t.labelCount
		factor := sigmoid(logits[inner])
		if t.children[inner][0] == node {
			factor = 1 - factor
		}
		probability *= factor + epsilon
	}
	return probability
}

// findBest searches the likelier child first, and skips a subtree that cannot beat the best label so far.
func (t *labelTree) findBest(logits []float32) (best int) {
	bestProbability := 0.0
	var search func(node int, probability float64)
	search = func(node int, probability float64) {
		if probability <= bestProbability || math.IsNaN(probability) {
			return
		}
		if node < t.labelCount {
			best, bestProbability = node, probability
			return
		}
		children, factor := t.children[node-t.labelCount], sigmoid(logits[node-t.labelCount])
		if factor < 0.5 {
			children, factor = [2]int{children[1], children[0]}, 1-factor
		}
		search(children[1], probability*(factor+epsilon))
		search(children[0], probability*(1-factor+epsilon))
	}
	search(len(t.parents)-1, 1)
	return best
}
