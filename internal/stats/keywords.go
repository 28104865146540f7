package stats

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

const (
	// maxKeywordGroups is how many of the largest datasets, and domains, get keywords.
	maxKeywordGroups = 100
	// maxRateRatio defines document frequency. In a large corpus nearly every term
	// occurs in every group, so a group counts only if the rate of the term in the
	// group being ranked is at most this many times its own.
	maxRateRatio = 10
)

// A fieldRanker finds the keywords of the groups of one field by TF-IDF, taking
// each group as a document.
type fieldRanker struct {
	groups       map[string]*rankedGroup
	idf          []float64      // by document frequency, less one
	activeGroups []*rankedGroup // the groups that contain the current term
}

type rankedGroup struct {
	words    int64
	count    int64 // of the current term
	keywords topK[float64]
}

func (g *rankedGroup) rate() float64 { return float64(g.count) / float64(g.words) }

func newFieldRanker(groups Groups, keywordCount int) *fieldRanker {
	r := &fieldRanker{groups: map[string]*rankedGroup{}}
	for i, name := range groups.SortBySize() {
		r.groups[name] = &rankedGroup{words: groups[name].Words}
		r.idf = append(r.idf, math.Log(float64(1+len(groups))/float64(1+i)))
		if i < maxKeywordGroups {
			r.groups[name].keywords.k = keywordCount
		}
	}
	return r
}

func (r *fieldRanker) add(g *rankedGroup, count int64) {
	if g.count == 0 {
		r.activeGroups = append(r.activeGroups, g)
	}
	g.count += count
}

// scoreTerm ranks the term whose counts were added, and resets them.
func (r *fieldRanker) scoreTerm(term []byte) {
	defer r.resetCounts()
	if !slices.ContainsFunc(r.activeGroups, func(g *rankedGroup) bool { return g.keywords.accepts(g.rate() * r.idf[0]) }) {
		return // not even the highest IDF would rank it
	}
	slices.SortFunc(r.activeGroups, func(a, b *rankedGroup) int { return cmp.Compare(b.rate(), a.rate()) })
	frequency := 0
	for _, g := range r.activeGroups {
		for frequency < len(r.activeGroups) && maxRateRatio*r.activeGroups[frequency].rate() >= g.rate() {
			frequency++
		}
		g.keywords.offer(term, g.rate()*r.idf[frequency-1])
	}
}

func (r *fieldRanker) resetCounts() {
	for _, g := range r.activeGroups {
		g.count = 0
	}
	r.activeGroups = r.activeGroups[:0]
}

func (r *fieldRanker) moveTo(total *fieldRanker) {
	for name, g := range r.groups {
		if g.keywords.k > 0 {
			g.keywords.moveTo(&total.groups[name].keywords)
		}
	}
}

func (r *fieldRanker) listKeywords() map[string][]Term[float64] {
	all := map[string][]Term[float64]{}
	for name, g := range r.groups {
		for _, t := range g.keywords.sortTerms() {
			all[name] = append(all[name], Term[float64]{Text: t.Text, Value: math.Round(t.Value*1e9) / 1e9})
		}
	}
	return all
}

// A keywordRanker ranks by dataset and by domain at once, from the counts of
// terms by group key, in key order.
type keywordRanker struct {
	datasets, domains *fieldRanker
	groupsByKey       map[string][2]*rankedGroup
	term              []byte
}

func newKeywordRanker(a *Aggregate, keywordCount int) *keywordRanker {
	return &keywordRanker{
		datasets:    newFieldRanker(a.ByDataset, keywordCount),
		domains:     newFieldRanker(a.ByDomain, keywordCount),
		groupsByKey: map[string][2]*rankedGroup{},
	}
}

func (r *keywordRanker) visit(key []byte, count int64) {
	term, groupKey, _ := bytes.Cut(key, []byte{groupSeparator})
	if !bytes.Equal(term, r.term) {
		r.scoreTerm()
		r.term = append(r.term[:0], term...)
	}
	groups, ok := r.groupsByKey[string(groupKey)]
	if !ok {
		dataset, rest := cutName(groupKey)
		domain, _ := cutName(rest)
		groups = [2]*rankedGroup{r.datasets.groups[dataset], r.domains.groups[domain]}
		r.groupsByKey[string(groupKey)] = groups
	}
	r.datasets.add(groups[0], count)
	r.domains.add(groups[1], count)
}

func (r *keywordRanker) scoreTerm() {
	r.datasets.scoreTerm(r.term)
	r.domains.scoreTerm(r.term)
}

func (r *keywordRanker) moveTo(total *keywordRanker) {
	r.scoreTerm()
	r.datasets.moveTo(total.datasets)
	r.domains.moveTo(total.domains)
}

// store writes the keywords into a. lemmatized is the fraction of the words that had a lemma.
func (r *keywordRanker) store(a *Aggregate, lemmatized float64) {
	r.scoreTerm()
	a.Keywords = &Keywords{Terms: "word forms", Lemmatized: lemmatized, ByDataset: r.datasets.listKeywords(), ByDomain: r.domains.listKeywords()}
	if lemmatized > 0 {
		a.Keywords.Terms = "lemmas"
	}
	for name, keywords := range a.Keywords.ByDataset {
		a.Datasets[name].Keywords = keywords
	}
}
