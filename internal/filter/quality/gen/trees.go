package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"jsieve/internal/filter/quality/model"
)

const (
	binCount        = 64
	shrinkage       = 0.12
	leafPenalty     = 30.0 // L2 regularization of the outputs
	minLeafHessian  = 5.0
	rowFraction     = 0.7 // sampled for each tree
	featureFraction = 0.4 // sampled for each split
)

// row is an example in the training of the trees.
type row struct {
	features                [model.FeatureCount]float32
	bins                    [model.FeatureCount]uint8
	target, weight, logOdds float64
	gradient, hessian       float64
}

// booster fits trees to the logistic loss by Newton boosting (Chen and Guestrin
// 2016), with splits chosen among quantiles of each feature.
type booster struct {
	thresholds [model.FeatureCount][]float32
	random     *rand.Rand
}

func trainTrees(rows []*row) (trees [model.TreeCount]model.Tree) {
	b := booster{random: rand.New(rand.NewPCG(3, 4))}
	b.assignBins(rows)
	var junkWeight, totalWeight float64
	for _, r := range rows {
		junkWeight, totalWeight = junkWeight+r.target*r.weight, totalWeight+r.weight
	}
	prior := math.Log(junkWeight / (totalWeight - junkWeight))
	for _, r := range rows {
		r.logOdds = prior
	}
	for i := range trees {
		var sample []*row
		for _, r := range rows {
			if b.random.Float64() < rowFraction {
				probability := sigmoid(r.logOdds)
				r.gradient, r.hessian = r.weight*(probability-r.target), r.weight*probability*(1-probability)
				sample = append(sample, r)
			}
		}
		b.growNode(&trees[i], 0, sample, math.Inf(-1), math.Inf(1))
		for _, r := range rows {
			r.logOdds += float64(trees[i].Predict(&r.features))
		}
	}
	for node := range trees[0].Values {
		trees[0].Values[node] += float32(prior)
	}
	return trees
}

// assignBins sets the thresholds, and each row's bin: the number of thresholds that its value exceeds.
func (b *booster) assignBins(rows []*row) {
	values := make([]float32, len(rows))
	for feature := range model.FeatureCount {
		for i, r := range rows {
			values[i] = r.features[feature]
		}
		slices.Sort(values)
		var thresholds []float32
		for bin := 1; bin < binCount; bin++ {
			// The quantiles are denser in the tails, where junk is.
			quantile := (1 - math.Cos(math.Pi*float64(bin)/binCount)) / 2
			thresholds = append(thresholds, values[int(quantile*float64(len(values)))])
		}
		b.thresholds[feature] = slices.Compact(thresholds)
		for _, r := range rows {
			bin, _ := slices.BinarySearch(b.thresholds[feature], r.features[feature])
			r.bins[feature] = uint8(bin)
		}
	}
}

// derivatives are the sums of the gradients and hessians of some rows.
type derivatives struct{ gradient, hessian float64 }

// getValue returns the output within the bounds that minimizes the loss.
func (d derivatives) getValue(lower, upper float64) float64 {
	return min(max(-d.gradient/(d.hessian+leafPenalty), lower), upper)
}

// getGain returns by how much an output lowers the loss.
func (d derivatives) getGain(value float64) float64 {
	return -value * (d.gradient + value*(d.hessian+leafPenalty)/2)
}

type split struct {
	feature, bin int
	gain         float64
	middle       float64 // between the outputs of the two sides
}

// growNode fills a node and its descendants. Their outputs stay within the bounds,
// which enforce the directions of the features that the ancestors tested.
func (b *booster) growNode(tree *model.Tree, node int, rows []*row, lower, upper float64) {
	var total derivatives
	for _, r := range rows {
		total.gradient, total.hessian = total.gradient+r.gradient, total.hessian+r.hessian
	}
	tree.Values[node] = float32(shrinkage * total.getValue(lower, upper))
	if node >= len(tree.Features) {
		return
	}
	best := b.findSplit(rows, total, lower, upper)
	if best.gain <= 0 {
		tree.Thresholds[node] = math.MaxFloat32 // every row goes to the first child
		b.growNode(tree, 2*node+1, rows, lower, upper)
		return
	}
	tree.Features[node], tree.Thresholds[node] = uint8(best.feature), b.thresholds[best.feature][best.bin]
	var sides [2][]*row
	for _, r := range rows {
		if int(r.bins[best.feature]) > best.bin {
			sides[1] = append(sides[1], r)
		} else {
			sides[0] = append(sides[0], r)
		}
	}
	bounds := [2][2]float64{{lower, upper}, {lower, upper}}
	switch model.Features[best.feature].Direction {
	case 1:
		bounds[0][1], bounds[1][0] = best.middle, best.middle
	case -1:
		bounds[0][0], bounds[1][1] = best.middle, best.middle
	}
	for side := range sides {
		b.growNode(tree, 2*node+1+side, sides[side], bounds[side][0], bounds[side][1])
	}
}

func (b *booster) findSplit(rows []*row, total derivatives, lower, upper float64) (best split) {
	var histograms [model.FeatureCount][binCount]derivatives
	for _, r := range rows {
		for feature, bin := range &r.bins {
			sums := &histograms[feature][bin]
			sums.gradient, sums.hessian = sums.gradient+r.gradient, sums.hessian+r.hessian
		}
	}
	unsplitGain := total.getGain(total.getValue(lower, upper))
	for feature := range histograms {
		if b.random.Float64() >= featureFraction {
			continue
		}
		var left derivatives
		for bin := range b.thresholds[feature] {
			left.gradient, left.hessian = left.gradient+histograms[feature][bin].gradient, left.hessian+histograms[feature][bin].hessian
			right := derivatives{gradient: total.gradient - left.gradient, hessian: total.hessian - left.hessian}
			leftValue, rightValue := left.getValue(lower, upper), right.getValue(lower, upper)
			if min(left.hessian, right.hessian) < minLeafHessian || float64(model.Features[feature].Direction)*(rightValue-leftValue) < 0 {
				continue
			}
			if gain := left.getGain(leftValue) + right.getGain(rightValue) - unsplitGain; gain > best.gain {
				best = split{feature: feature, bin: bin, gain: gain, middle: (leftValue + rightValue) / 2}
			}
		}
	}
	return best
}
