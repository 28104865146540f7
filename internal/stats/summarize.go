package stats

import (
	"bytes"
	"sync"

	"jsieve/internal/extsort/counter"
	"jsieve/internal/platform/timing"
)

// TableSizes are the maximum lengths of the tables.
type TableSizes struct {
	Words, Ngrams, Keywords, Hosts, Lines int
}

// A termRanker finds the top terms among ascending keys.
type termRanker struct {
	tables   [tableCount]topK[int64]
	keywords *keywordRanker // nil without Plan.Keywords
	// forms receives the counts by group instead, if they are lemmatized first.
	forms *counter.Store
}

func newTermRanker(a *Aggregate, plan Plan, sizes TableSizes) *termRanker {
	r := &termRanker{}
	r.tables[HostTable].k = sizes.Hosts
	if plan.Words {
		r.tables[WordTable].k = sizes.Words
	}
	if plan.Ngrams {
		r.tables[BigramTable].k, r.tables[TrigramTable].k = sizes.Ngrams, sizes.Ngrams
	}
	if plan.Lines {
		r.tables[LineTable].k = sizes.Lines
	}
	if plan.Keywords {
		r.keywords = newKeywordRanker(a, sizes.Keywords)
	}
	return r
}

func (r *termRanker) visit(key []byte, count int64) {
	hasGroup := r.keywords != nil && bytes.IndexByte(key, groupSeparator) >= 0
	switch {
	case key[0] == keyHost:
		r.tables[HostTable].offer(key[1:], count)
	case key[0] == keyLine:
		r.tables[LineTable].offer(key[1:], count)
	case hasGroup && r.forms != nil:
		r.forms.Add(key, count)
	case hasGroup:
		r.keywords.visit(key, count)
	case r.tables[WordTable].accepts(count) || r.tables[BigramTable].accepts(count) || r.tables[TrigramTable].accepts(count):
		r.tables[WordTable+bytes.Count(key, []byte{wordSeparator})].offer(key, count)
	}
}

func (r *termRanker) moveTo(total *termRanker) {
	for i := range r.tables {
		r.tables[i].moveTo(&total.tables[i])
	}
	if r.keywords != nil {
		r.keywords.moveTo(total.keywords)
	}
}

// Summarize describes the counted documents. The lemmatizer may be nil.
//
// The totals are merged first, since keyword scores depend on them. The terms,
// which are nearly all of the keys, are then merged by key range in parallel.
func Summarize(counts Counts, plan Plan, sizes TableSizes, lemmatizer Lemmatizer) (*Aggregate, error) {
	a, err := readTotals(counts, plan)
	if err != nil {
		return nil, err
	}
	total := newTermRanker(a, plan, sizes)
	var totalMutex sync.Mutex
	totalSection := timing.Section{Name: "top-k"}
	ranges := counts.splitRanges([]byte{firstTermKey})
	rankers := make([]*termRanker, min(counts.Cores, len(ranges)))
	formStores := make([]*counter.Store, len(rankers))
	for i := range formStores {
		formStores[i] = counter.NewStore(counts.Budget)
		defer formStores[i].Close()
	}
	err = timing.RunTasks("merge", len(rankers), len(ranges), func(worker, index int) error {
		if rankers[worker] == nil { // a worker's ranges ascend, so one ranker serves them all
			rankers[worker] = newTermRanker(a, plan, sizes)
			if lemmatizer != nil {
				rankers[worker].forms = formStores[worker]
			}
		}
		err := counts.mergeRange(ranges[index], rankers[worker].visit)
		totalMutex.Lock()
		defer totalMutex.Unlock()
		timer := timing.Start()
		rankers[worker].moveTo(total)
		totalSection.Add(timer.Stop())
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range total.tables {
		a.Tables[i] = Table{Top: total.tables[i].k, Terms: total.tables[i].sortTerms()}
	}
	a.labelUnits()
	if len(a.Tables[HostTable].Terms) == 0 {
		a.Tables[HostTable] = Table{}
	}
	if !plan.Keywords {
		return a, nil
	}
	var lemmatized float64
	if lemmatizer != nil {
		lemmatized, err = lemmatize(formStores, lemmatizer, counts.Budget.Divide(3), total.keywords.visit)
	}
	total.keywords.store(a, lemmatized)
	return a, err
}
