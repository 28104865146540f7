package stats

import (
	"cmp"
	"maps"
	"slices"

	"jsieve/internal/extsort/counter"
)

// mixedDomain is the domain of a dataset that has several.
const mixedDomain = "_mixed"

// A totalsReader fills an Aggregate from the keys before firstTermKey.
type totalsReader struct {
	*Aggregate
	plan    Plan
	lengths map[string]map[float64]int64 // documents, by dataset and number of words
	values  []*counter.Store             // one for each histogram, since it is read three times
}

// readTotals returns an Aggregate with everything but its tables and keywords.
func readTotals(counts Counts, plan Plan) (*Aggregate, error) {
	a := &Aggregate{
		ByDataset: Groups{}, ByDomain: Groups{}, ByField: map[string]Groups{},
		Datasets: map[string]*DatasetAggregate{}, Histograms: map[string]Distribution{},
	}
	r := totalsReader{Aggregate: a, plan: plan, lengths: map[string]map[float64]int64{}}
	for _, field := range plan.GroupBy {
		a.ByField[field] = Groups{}
	}
	if len(plan.Crosstab) > 0 {
		a.Crosstab = &Crosstab{Rows: plan.Crosstab[0], Columns: plan.Crosstab[1], Docs: map[string]map[string]int64{}}
	}
	for i := range plan.Histograms {
		r.values = append(r.values, counter.NewStore(counts.Budget))
		defer r.values[i].Close()
	}
	if err := counter.MergeRange(counts.Runs, nil, []byte{firstTermKey}, counts.Budget, r.visit); err != nil {
		return nil, err
	}
	for _, groups := range append(slices.Collect(maps.Values(a.ByField)), a.ByDataset, a.ByDomain) {
		groups.setRatios(a.TotalWords)
	}
	r.describeLengths()
	return a, r.describeValues(counts.Budget)
}

func (r *totalsReader) visit(key []byte, count int64) {
	kind, key := key[0], key[1:]
	switch kind {
	case keyValue:
		r.values[key[0]].Add(key[1:], count)
	case keyGroup:
		value, measure := cutName(key[1:])
		g := r.ByField[r.plan.GroupBy[key[0]]].getOrCreate(value)
		measures := [...]*int64{measureDocs: &g.Docs, measureWords: &g.Words, measureBytes: &g.Bytes, measureTokens: &g.Tokens}
		*measures[measure[0]] = count
	case keyCrosstab:
		row, column := cutName(key)
		if r.Crosstab.Docs[row] == nil {
			r.Crosstab.Docs[row] = map[string]int64{}
		}
		r.Crosstab.Docs[row][string(column)] = count
	default:
		r.visitGroupKey(kind, key, count)
	}
}

func (r *totalsReader) visitGroupKey(kind byte, key []byte, count int64) {
	dataset, key := cutName(key)
	domain, key := cutName(key)
	if r.Datasets[dataset] == nil {
		r.Datasets[dataset] = &DatasetAggregate{Dataset: dataset, Domain: domain, Group: r.ByDataset.getOrCreate(dataset)}
		r.lengths[dataset] = map[float64]int64{}
	} else if r.Datasets[dataset].Domain != domain {
		r.Datasets[dataset].Domain = mixedDomain
	}
	var increment Group
	switch kind {
	case keyBytes:
		increment.Bytes = count
	case keyTokens:
		increment.Tokens = count
	case keyLength:
		wordCount := decodeNumber(key)
		increment.Docs, increment.Words = count, count*int64(wordCount)
		r.lengths[dataset][wordCount] += count
	}
	r.ByDataset.getOrCreate(dataset).Add(&increment)
	r.ByDomain.getOrCreate(domain).Add(&increment)
	r.TotalDocs += increment.Docs
	r.TotalWords += increment.Words
	r.TotalBytes += increment.Bytes
	r.TotalTokens += increment.Tokens
}

func (r *totalsReader) describeLengths() {
	describeMap := func(counts map[float64]int64) Distribution {
		values := slices.Sorted(maps.Keys(counts))
		return newDistribution(func(visit func(float64, int64)) {
			for _, x := range values {
				visit(x, counts[x])
			}
		})
	}
	all := map[float64]int64{}
	for dataset, lengths := range r.lengths {
		r.Datasets[dataset].DocWords = describeMap(lengths)
		for length, n := range lengths {
			all[length] += n
		}
	}
	r.DocWords = describeMap(all)
}

func (r *totalsReader) describeValues(budget counter.MemoryBudget) error {
	for i, field := range r.plan.Histograms {
		runs, err := r.values[i].Runs()
		r.Histograms[field] = newDistribution(func(visit func(float64, int64)) {
			err = cmp.Or(err, counter.Merge(runs, budget, func(key []byte, n int64) { visit(decodeNumber(key), n) }))
		})
		if err != nil {
			return err
		}
	}
	return nil
}
