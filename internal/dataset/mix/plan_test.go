package mix

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jsieve/internal/dataset/split"
)

func addDocument(c *Catalog, s split.Split, domain, source, tier string, tokens int64, score float64) {
	c.Add(&Record{ID: fmt.Appendf(nil, "%s-%d", s, len(c.documents[s])), Domain: []byte(domain), Source: []byte(source),
		Tier: []byte(tier), Split: s, Tokens: uint32(tokens), Score: score})
}

func collectSequences(p *Plan, stage int, s split.Split, from int64) (all []Sequence) {
	for _, q := range p.Sequences(stage, s, from) {
		all = append(all, q)
	}
	return all
}

func generatePlan(t *rapid.T) *Plan {
	c := &Catalog{}
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "name") }
	for range rapid.IntRange(0, 40).Draw(t, "documents") {
		s := split.Split(max(0, rapid.IntRange(-4, 2).Draw(t, "split")))
		addDocument(c, s, pick("a", "b", "c"), pick("x", "once"), pick("high", "low"),
			rapid.Int64Range(1, 60).Draw(t, "tokens"), rapid.Float64Range(0, 1).Draw(t, "score"))
	}
	r := &Recipe{Version: Version, Seed: rapid.Uint64().Draw(t, "seed")}
	for i := range 3 {
		r.Stages = append(r.Stages, Stage{Name: fmt.Sprint("s", i), ContextLength: rapid.IntRange(1, 16).Draw(t, "context"),
			ShareOfPool: rapid.Float64Range(0.05, 3).Draw(t, "fraction"), MinDocTokens: 4, MaxDocTokens: 55, MinQualityScore: 0.1,
			MaxExposures: i + 1, SourceMaxExposures: map[string]int{"on*": 1}, TierWeights: map[string]float64{"low": 0.25},
			DomainWeights: map[string]float64{"a": 3, "b": 1, "absent": 1}})
	}
	return NewPlan(c, r, 2)
}

// The reference implementation counts every target individually.
func TestPlanAgainstCountingTargets(t *testing.T) {
	type target struct{ doc, position uint32 }
	rapid.Check(t, func(t *rapid.T) {
		p := generatePlan(t)
		if err := p.Audit(); err != nil {
			t.Fatal(err)
		}
		c, sum, allTargets := p.catalog, p.Summarize(), map[target]bool{}
		for i, stage := range p.Recipe.Stages {
			uses, poolPass := map[target]int{}, map[uint32]int{}
			var exposures int64
			for _, q := range collectSequences(p, i, split.Train, 0) {
				d := c.documents[split.Train][q.DocumentIndex]
				for position := q.Offset + 1; position < q.Offset+q.Tokens; position++ {
					at := target{q.DocumentIndex, position}
					exposures++
					uses[at]++
					allTargets[at] = true
					if position >= d.tokenCount || uses[at] > stage.MaxExposures || uses[at] > 1 && c.poolKeys[d.poolIndex].source == "once" {
						t.Fatalf("%v used %d times in %+v", at, uses[at], d)
					}
					if uses[at] < poolPass[d.poolIndex] {
						t.Fatalf("%v comes after its pool began pass %d", at, poolPass[d.poolIndex])
					}
					poolPass[d.poolIndex] = uses[at]
				}
			}
			for j, d := range c.documents[split.Train] {
				if stage.isEligible(d) && uses[target{uint32(j), d.tokenCount - 1}] < poolPass[d.poolIndex]-1 {
					t.Fatalf("a pool repeats before document %d is used", j)
				}
			}
			if actual := sum.Stages[i]; actual.Exposures != exposures || actual.RepeatedTargets != exposures-int64(len(uses)) {
				t.Fatalf("actual %+v, expected %d exposures of %d targets", actual, exposures, len(uses))
			}
		}
		if sum.Coverage.UniqueTargets != int64(len(allTargets)) {
			t.Fatalf("actual %d unique targets, expected %d", sum.Coverage.UniqueTargets, len(allTargets))
		}
	})
}

func TestHeldOutCoverageAndReplay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := generatePlan(t)
		again := NewPlan(p.catalog, p.Recipe, 1)
		for s := range split.Count {
			all := collectSequences(p, 1, s, 0)
			from := rapid.IntRange(0, len(all)).Draw(t, "from")
			if !slices.Equal(collectSequences(again, 1, s, int64(from)), all[from:]) {
				t.Fatalf("%s differs when replayed from %d", s, from)
			}
			if s == split.Train {
				continue
			}
			reached := make([]uint32, len(p.catalog.documents[s]))
			for _, q := range all {
				if q.Offset != reached[q.DocumentIndex] {
					t.Fatalf("%+v does not share a token with its neighbour", q)
				}
				reached[q.DocumentIndex] += q.Tokens - 1
			}
			for i, d := range p.catalog.documents[s] {
				if reached[i] != d.tokenCount-1 {
					t.Fatalf("document %d is covered to %d of %d", i, reached[i], d.tokenCount)
				}
			}
		}
	})
}

func TestWeightsHoldInEveryRange(t *testing.T) {
	c := &Catalog{}
	for i := range 4000 {
		addDocument(c, split.Train, "big", "x", []string{"high", "low"}[i%2], 101, 1)
		addDocument(c, split.Train, "also", []string{"plain", "favoured"}[i%2], "high", 101, 1)
		if i < 100 {
			addDocument(c, split.Train, "small", "x", "high", 101, 1)
		}
		if i < 900 {
			addDocument(c, split.Train, "mine", "x", "high", 101, 1)
		}
	}
	p := NewPlan(c, &Recipe{Stages: []Stage{{Name: "s", ContextLength: 10, Targets: 210000, MaxExposures: 1,
		DomainWeights: map[string]float64{"big": 1, "also": 2, "small": 6, "absent": 1},
		TierWeights:   map[string]float64{"low": 0.25}, SourceWeights: map[string]float64{"fav*": 3}}}}, 1)
	// mine has a tenth of the text, so the weights are big 9, also 18, mine 10; small is exhausted.
	unit := 200000.0 / 37
	expected := map[poolKey]float64{{"small", "x", "high"}: 10000, {"mine", "x", "high"}: 10 * unit,
		{"big", "x", "high"}: 9 * unit * 0.8, {"big", "x", "low"}: 9 * unit * 0.2,
		{"also", "plain", "high"}: 18 * unit * 0.25, {"also", "favoured", "high"}: 18 * unit * 0.75}
	all := collectSequences(p, 0, split.Train, 0)
	for _, sequences := range [][]Sequence{all, all[:2000], all[9000:11000]} {
		actual := map[poolKey]float64{}
		for _, q := range sequences {
			actual[c.poolKeys[c.documents[split.Train][q.DocumentIndex].poolIndex]]++
		}
		for k := range expected {
			if fraction := actual[k] / float64(len(sequences)); math.Abs(fraction-expected[k]/210000) > 0.002 {
				t.Errorf("%v has %.4f of %d sequences, expected %.4f", k, fraction, len(sequences), expected[k]/210000)
			}
		}
	}
	report := string(p.Summarize().JSON())
	for _, note := range []string{"went to the other domains: small (4.76%", "other domains: absent.", "to size: mine."} {
		if !strings.Contains(report, note) {
			t.Errorf("the report lacks %q:\n%s", note, report)
		}
	}
}

func TestAuditRejectsInvalidSequences(t *testing.T) {
	c := &Catalog{}
	addDocument(c, split.Train, "a", "x", "high", 21, 1)
	for _, extra := range []Sequence{{0, 0, 11}, {0, 5, 11}, {0, 20, 2}} {
		p := NewPlan(c, &Recipe{Stages: []Stage{{ContextLength: 10, ShareOfPool: 1, MaxExposures: 1}}}, 1)
		p.stages[0].train = append(p.stages[0].train, extra)
		if p.Audit() == nil {
			t.Errorf("%+v passed", extra)
		}
	}
}

// BenchmarkPlan plans 3 million documents of 7 billion tokens with the default recipe.
func BenchmarkPlan(b *testing.B) {
	recipe, err := ParseRecipe(DefaultRecipe)
	if err != nil {
		b.Fatal(err)
	}
	c, rng := &Catalog{}, rand.New(rand.NewPCG(1, 2))
	domains := []string{"encyclopedic", "encyclopedic", "literature", "parliamentary", "legal", "discussion", "news"}
	for i := range 3_000_000 {
		domain := domains[i%len(domains)]
		addDocument(c, split.Split(max(0, i%50-47)), domain, domain, "high_general", 2+int64(math.Exp(6.3+1.7*rng.NormFloat64())), 0.9)
	}
	for b.Loop() {
		b.ReportMetric(float64(NewPlan(c, recipe, runtime.GOMAXPROCS(0)).Summarize().Coverage.Exposures), "targets")
	}
}
