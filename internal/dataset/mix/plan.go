package mix

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/dataset/split"
	"jsieve/internal/platform/timing"
)

// A Sequence is Tokens consecutive tokens of one document. All but the first are targets.
type Sequence struct {
	DocumentIndex uint32 // index of the document in its split
	Offset        uint32
	Tokens        uint32
}

// Targets returns the number of tokens that the sequence predicts.
func (q Sequence) Targets() int64 { return int64(q.Tokens) - 1 }

// A Plan is a recipe applied to a catalog. The same two always give the same plan.
type Plan struct {
	Recipe  *Recipe
	catalog *Catalog
	stages  []stagePlan

	workerCount int
}

type stagePlan struct {
	requestedTargets int64
	domains          []*domain
	train            []Sequence
}

// NewPlan selects and orders the training sequences of every stage. It and
// Summarize use up to workerCount goroutines, one per stage.
func NewPlan(catalog *Catalog, recipe *Recipe, workerCount int) *Plan {
	p := &Plan{Recipe: recipe, catalog: catalog, stages: make([]stagePlan, len(recipe.Stages)), workerCount: workerCount}
	availableTargets := catalog.countTargets(split.Train)
	timing.RunEach("plan", workerCount, len(recipe.Stages), func(_, i int) {
		stage, plan := &recipe.Stages[i], &p.stages[i]
		plan.requestedTargets = stage.Targets
		if stage.Targets == 0 {
			plan.requestedTargets = int64(math.Ceil(stage.ShareOfPool * float64(availableTargets)))
		}
		plan.domains = catalog.buildDomains(stage)
		allocateQuotas(plan.domains, float64(plan.requestedTargets))
		plan.train = catalog.selectSequences(plan.domains, stage, recipe.Seed)
	})
	return p
}

// Sequences yields a stage's sequences with their sequence_index, starting at from.
// A held-out split is covered completely, in document order.
func (p *Plan) Sequences(stage int, s split.Split, from int64) iter.Seq2[int64, Sequence] {
	return func(yield func(int64, Sequence) bool) {
		if s == split.Train {
			train := p.stages[stage].train
			for i := from; i < int64(len(train)); i++ {
				if !yield(i, train[i]) {
					return
				}
			}
			return
		}
		length, index := int64(p.Recipe.Stages[stage].ContextLength), int64(0)
		for i, d := range p.catalog.documents[s] {
			for offset := int64(0); offset < d.targetCount(); offset += length {
				if index >= from && !yield(index, d.makeSequence(uint32(i), offset, length)) {
					return
				}
				index++
			}
		}
	}
}

func (d document) makeSequence(index uint32, offset, length int64) Sequence {
	return Sequence{DocumentIndex: index, Offset: uint32(offset), Tokens: uint32(min(length, d.targetCount()-offset) + 1)}
}

// A positionedSequence has its position in the stage, as a fraction of 2^64.
type positionedSequence struct {
	position uint64
	Sequence
}

// selectSequences fills the quotas and interleaves the pools. Each pool is spread evenly
// over the stage in its own order, so any range of the stage has the stage's
// composition, and a pool's second pass begins after its first has ended.
func (c *Catalog) selectSequences(domains []*domain, s *Stage, seed uint64) []Sequence {
	var positioned []positionedSequence
	var shuffled []Sequence
	for _, d := range domains {
		// Quotas are met in entire sequences. Carrying the remainder to the next pool keeps
		// a domain of many small pools as close to its quota as one of a single pool.
		var remainder float64
		for _, p := range d.pools {
			if p.quota == 0 {
				continue
			}
			rng := rand.NewPCG(seed, xxhash.Sum64String(s.Name+"\x00"+p.domain+"\x00"+p.source+"\x00"+p.tier))
			shuffled = c.appendSequences(shuffled[:0], p, int64(s.ContextLength))
			start := len(positioned)
			remainder += p.quota
			for pass := 0; pass < p.maxExposures && remainder > 0; pass++ {
				// A partial Fisher-Yates shuffle: only the selected prefix is shuffled.
				for i := 0; i < len(shuffled) && remainder > 0; i++ {
					j, _ := bits.Mul64(rng.Uint64(), uint64(len(shuffled)-i))
					shuffled[i], shuffled[i+int(j)] = shuffled[i+int(j)], shuffled[i]
					positioned = append(positioned, positionedSequence{Sequence: shuffled[i]})
					remainder -= float64(shuffled[i].Targets())
				}
			}
			// The i-th of n selected sequences gets a random position in [i/n, (i+1)/n).
			selected := positioned[start:]
			for i := range selected {
				selected[i].position, _ = bits.Div64(uint64(i), rng.Uint64(), uint64(len(selected)))
			}
		}
	}
	slices.SortFunc(positioned, func(a, b positionedSequence) int {
		if a.position != b.position {
			return cmp.Compare(a.position, b.position)
		}
		return compareSequences(a.Sequence, b.Sequence)
	})
	train := make([]Sequence, len(positioned))
	for i, q := range positioned {
		train[i] = q.Sequence
	}
	return train
}

func compareSequences(a, b Sequence) int {
	return cmp.Compare(uint64(a.DocumentIndex)<<32|uint64(a.Offset), uint64(b.DocumentIndex)<<32|uint64(b.Offset))
}

func (c *Catalog) appendSequences(dst []Sequence, p *pool, length int64) []Sequence {
	dst = slices.Grow(dst, int(p.availableTargets/length)+len(p.documentIndexes))
	for _, i := range p.documentIndexes {
		d := c.documents[split.Train][i]
		for offset := int64(0); offset < d.targetCount(); offset += length {
			dst = append(dst, d.makeSequence(i, offset, length))
		}
	}
	return dst
}
