package stats

import (
	"cmp"
	"slices"
	"sort"
)

// A topK keeps the k terms with the highest values. Ties go to the term that is
// first in byte order, so terms must be offered in that order.
type topK[N int64 | float64] struct {
	k    int
	kept []Term[N]
	// floor is reached by k terms that were offered already, so a later one must exceed it.
	floor N
	// minimum is reached by k terms of any key range, so a term must equal it at least.
	minimum N
}

func (t *topK[N]) accepts(value N) bool { return value > t.floor && value >= t.minimum && t.k > 0 }

func (t *topK[N]) offer(term []byte, value N) {
	if !t.accepts(value) {
		return
	}
	t.kept = append(t.kept, Term[N]{Text: string(term), Value: value})
	if len(t.kept)/2 >= t.k {
		t.prune()
	}
}

// findKthValue requires at least k kept terms. tieCount of the top k have the value.
func (t *topK[N]) findKthValue() (value N, tieCount int) {
	values := make([]N, len(t.kept))
	for i, term := range t.kept {
		values[i] = term.Value
	}
	slices.Sort(values)
	values = values[len(values)-t.k:]
	return values[0], sort.Search(len(values), func(i int) bool { return values[i] > values[0] })
}

// prune keeps the top k terms, in the order in which they were offered.
func (t *topK[N]) prune() {
	var tieCount int
	t.floor, tieCount = t.findKthValue()
	t.kept = slices.DeleteFunc(t.kept, func(term Term[N]) bool {
		if term.Value == t.floor {
			tieCount--
			return tieCount < 0
		}
		return term.Value < t.floor
	})
}

// moveTo moves the kept terms into total, which collects those of all key ranges
// in any order, and takes over its lower bound.
func (t *topK[N]) moveTo(total *topK[N]) {
	total.kept = append(total.kept, t.kept...)
	t.kept = t.kept[:0]
	if total.k > 0 && len(total.kept)/2 >= total.k {
		total.minimum, _ = total.findKthValue()
		total.kept = slices.DeleteFunc(total.kept, func(term Term[N]) bool { return term.Value < total.minimum })
	}
	t.minimum = total.minimum
}

// sortTerms returns the top k terms, the highest first.
func (t *topK[N]) sortTerms() []Term[N] {
	slices.SortFunc(t.kept, func(a, b Term[N]) int {
		if a.Value != b.Value {
			return cmp.Compare(b.Value, a.Value)
		}
		return cmp.Compare(a.Text, b.Text)
	})
	if len(t.kept) == 0 {
		return nil
	}
	return t.kept[:min(len(t.kept), t.k)]
}
