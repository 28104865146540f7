package main

import (
	"log"
	"math"

	"jsieve/internal/extract/model"
)

// stackingFoldCount is the number of folds in which a stage is trained, to give
// the next stage scores for hosts that it has not seen.
const stackingFoldCount = 3

// trainModel trains the stages in order. If a stage learned from the scores of
// pages that the previous one was trained on, it would trust them too much.
func trainModel(examples []*example) *model.Model {
	var folds, complements [stackingFoldCount][]*example
	for _, e := range examples {
		for fold := range folds {
			if e.host.getStackingFold() == fold {
				folds[fold] = append(folds[fold], e)
			} else {
				complements[fold] = append(complements[fold], e)
			}
		}
	}
	trained := &model.Model{Weights: *trainWeights(examples)}
	for fold := range folds {
		weights := trainWeights(complements[fold])
		for _, e := range folds[fold] {
			e.sample.ApplyWeights(weights)
		}
	}
	for stage := range trained.Forests {
		log.Printf("cross-validated F1 of the blocks before forest %d: %.4f", stage+1, computeMeanF1(examples))
		for _, e := range examples {
			e.sample.SetContextFeatures()
		}
		trained.Forests[stage] = *trainForest(examples)
		if stage == len(trained.Forests)-1 {
			break
		}
		for fold := range folds {
			forest := trainForest(complements[fold])
			for _, e := range folds[fold] {
				e.sample.ApplyForest(forest)
			}
		}
	}
	return trained
}

func computeMeanF1(examples []*example) float64 {
	var sum, count float64
	for _, e := range examples {
		if e.isAugmented {
			continue
		}
		count++
		var matched, selected, expected float64
		for i, score := range e.sample.Scores {
			content := float64(e.weights[i] * e.targets[i])
			expected += content
			if score > 0 {
				matched += content
				selected += float64(e.weights[i])
			}
		}
		sum += 2 * matched / max(selected+expected, 1e-9)
	}
	return sum / count
}

// sigmoid avoids math.Exp, which differs between architectures. For the same reason,
// the trainer converts each product before adding it: that prevents a fused multiply-add.
func sigmoid(logit float32) float32 {
	const limit = 12
	x := min(max(logit, -limit), limit)
	power := 1 - float32(x/256) // exp(-x) is the limit of (1-x/n)^n
	for range 8 {
		power *= power
	}
	return 1 / (1 + float32(power))
}

func roundToInt8(value float64) int8 {
	return int8(min(max(math.Round(value), -math.MaxInt8), math.MaxInt8))
}
