package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"jsieve/internal/extract/model"
)

const (
	epochCount         = 5
	linearLearningRate = 0.06
	// initialSquares is where AdaGrad's sums start. It slows the learning of rare terms.
	initialSquares = 0.02
	// minHostCount is the number of hosts that a term needs. A rarer one identifies a site.
	minHostCount = 4
	// dropoutRate is the fraction of a page's terms that each step ignores, so that
	// no single class name decides.
	dropoutRate = 0.25
)

// linearTrainer fits a logistic regression by AdaGrad, with one step for each page.
type linearTrainer struct {
	weights, squares, gradients [model.WeightCount]float32
	isFrequent                  [model.WeightCount]bool
	boxValues                   []float32
	dropoutSeed                 uint32
}

func trainWeights(examples []*example) *[model.WeightCount]int8 {
	examples = slices.DeleteFunc(slices.Clone(examples), func(e *example) bool { return e.isAugmented })
	t := new(linearTrainer)
	t.findFrequentTerms(examples)
	random := rand.New(rand.NewPCG(1, 1))
	for range epochCount {
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for _, e := range examples {
			t.dropoutSeed = random.Uint32()
			t.computeGradients(e)
			t.updateWeights(e.sample.Terms)
		}
	}
	quantized := new([model.WeightCount]int8)
	for i, weight := range t.weights {
		quantized[i] = roundToInt8(float64(weight) * model.ScoreScale / model.WeightScale)
	}
	return quantized
}

func (t *linearTrainer) findFrequentTerms(examples []*example) {
	hosts := make([][]uint32, model.WeightCount)
	for _, e := range examples {
		host := e.host.getWord(3)
		for _, term := range e.sample.Terms {
			if !t.isFrequent[term] && !slices.Contains(hosts[term], host) {
				hosts[term] = append(hosts[term], host)
				t.isFrequent[term] = len(hosts[term]) >= minHostCount
			}
		}
	}
}

func (t *linearTrainer) isActive(term uint32) bool {
	return t.isFrequent[term] && (term^t.dropoutSeed)*0x9e3779b1>>24 >= dropoutRate*256
}

func (t *linearTrainer) sumWeights(terms []uint32) (sum float32) {
	for _, term := range terms {
		if t.isActive(term) {
			sum += t.weights[term]
		}
	}
	return sum / (1 - dropoutRate)
}

func (t *linearTrainer) addGradient(terms []uint32, gradient float32) {
	for _, term := range terms {
		t.gradients[term] += gradient
	}
}

// computeGradients passes scores from the root down to the blocks, and gradients back up.
func (t *linearTrainer) computeGradients(e *example) {
	sample := &e.sample
	getTerms := func(owner model.TermOwner) []uint32 { return sample.Terms[owner.FirstTerm:owner.EndTerm] }
	t.boxValues = append(t.boxValues[:0], make([]float32, 2*len(sample.Boxes))...)
	scores, gradients := t.boxValues[:len(sample.Boxes)], t.boxValues[len(sample.Boxes):]
	for i, box := range sample.Boxes {
		scores[i] = scores[box.Parent] + t.sumWeights(getTerms(box))
	}
	for i, block := range sample.Blocks {
		probability := sigmoid(scores[block.Parent] + t.sumWeights(getTerms(block)))
		gradient := float32(e.weights[i] * (probability - e.targets[i]))
		t.addGradient(getTerms(block), gradient)
		gradients[block.Parent] += gradient
	}
	for i, box := range slices.Backward(sample.Boxes) {
		t.addGradient(getTerms(box), gradients[i])
		gradients[box.Parent] += gradients[i]
	}
}

func (t *linearTrainer) updateWeights(terms []uint32) {
	for _, term := range terms {
		gradient := t.gradients[term]
		t.gradients[term] = 0
		if gradient != 0 && t.isActive(term) {
			t.squares[term] += float32(gradient * gradient)
			t.weights[term] -= linearLearningRate * gradient / float32(math.Sqrt(float64(t.squares[term]+initialSquares)))
		}
	}
}
