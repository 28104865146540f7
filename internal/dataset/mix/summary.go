package mix

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/dataset/split"
	"jsieve/internal/humanize"
	"jsieve/internal/platform/timing"
)

// A Summary holds the measurements of a plan, with the recipe that replays it.
// It holds counts only; percentages are computed where they are shown.
type Summary struct {
	Version  int                  `json:"version"`
	Splits   map[string]SplitSize `json:"splits"`
	Stages   []StageSummary       `json:"stages"`
	Coverage Coverage             `json:"coverage"`
	Domains  map[string]*Coverage `json:"domain_coverage"`
	Licenses map[string]int64     `json:"licenses"`
	Notes    []string             `json:"notes"`
	Recipe   *Recipe              `json:"recipe"`
}

// SplitSize measures the documents of one split.
type SplitSize struct {
	Documents    int64 `json:"documents"`
	StoredTokens int64 `json:"stored_tokens"`
	Targets      int64 `json:"targets"`
}

// StageSummary measures one stage. Its targets are those of training.
type StageSummary struct {
	Name             string                    `json:"name"`
	ContextLength    int                       `json:"context_length"`
	Sequences        map[string]int64          `json:"sequences"`
	RequestedTargets int64                     `json:"requested_targets"`
	Exposures        int64                     `json:"exposures"`
	RepeatedTargets  int64                     `json:"repeated_targets"`
	Domains          map[string]*DomainSummary `json:"domains"`
}

// DomainSummary compares the weight of a domain in a stage with its exposures.
type DomainSummary struct {
	Weight          float64 `json:"weight"`
	EligibleTargets int64   `json:"eligible_targets"`
	Exposures       int64   `json:"exposures"`
	IsExhausted     bool    `json:"dry"` // every eligible target was used as often as allowed
}

// Coverage measures how much of the training text the stages reach together.
type Coverage struct {
	AvailableTargets int64 `json:"available_targets"`
	UniqueTargets    int64 `json:"unique_targets"`
	Exposures        int64 `json:"exposures"`
}

// JSON returns the summary as it is stored.
func (s *Summary) JSON() []byte {
	data, _ := json.MarshalIndent(s, "", " ") // a checked recipe has no NaN, and the rest always encodes
	return append(data, '\n')
}

// ParseSummary reads what JSON returned.
func ParseSummary(data []byte) (*Summary, error) {
	s := new(Summary)
	if err := json.Unmarshal(data, s); err != nil {
		return nil, err
	}
	if s.Version != Version || s.Recipe == nil || len(s.Stages) != len(s.Recipe.Stages) {
		return nil, fmt.Errorf("not a summary of version %d", Version)
	}
	return s, s.Recipe.Validate()
}

// Documents returns the size of the pool.
func (s *Summary) Documents() (n int64) {
	for _, size := range s.Splits {
		n += size.Documents
	}
	return n
}

// StoredTokens returns the size of the pool in tokens, end markers included.
func (s *Summary) StoredTokens() (n int64) {
	for _, size := range s.Splits {
		n += size.StoredTokens
	}
	return n
}

// Summarize measures the plan.
func (p *Plan) Summarize() *Summary {
	c := p.catalog
	summary := &Summary{Version: Version, Recipe: p.Recipe, Notes: []string{},
		Splits: map[string]SplitSize{}, Licenses: map[string]int64{}}
	for license, n := range c.licenses {
		summary.Licenses[license] = *n
	}
	for s := range split.Count {
		n, targets := int64(len(c.documents[s])), c.countTargets(s)
		summary.Splits[s.String()] = SplitSize{Documents: n, StoredTokens: targets + n, Targets: targets}
		if n == 0 {
			summary.Notes = append(summary.Notes, fmt.Sprintf("The %s split has no documents.", s))
		}
	}
	summary.Stages = make([]StageSummary, len(p.stages))
	timing.RunEach("summarize", p.workerCount, 1+len(p.stages), func(_, task int) {
		if task == 0 { // the longest task
			summary.Domains, summary.Coverage = p.measureCoverage()
		} else {
			summary.Stages[task-1] = p.summarizeStage(task - 1)
		}
	})
	summary.Notes = append(summary.Notes, p.buildNotes(summary)...)
	return summary
}

// measureCoverage returns the coverage of all stages together, by domain and in total.
func (p *Plan) measureCoverage() (byDomain map[string]*Coverage, total Coverage) {
	c := p.catalog
	byDomain = map[string]*Coverage{}
	byPool := make([]*Coverage, len(c.poolKeys))
	for _, d := range c.documents[split.Train] {
		if byPool[d.poolIndex] == nil {
			name := c.poolKeys[d.poolIndex].domain
			byDomain[name] = cmp.Or(byDomain[name], &Coverage{})
			byPool[d.poolIndex] = byDomain[name]
		}
		byPool[d.poolIndex].AvailableTargets += d.targetCount()
	}
	var stageSequences [][]Sequence
	for i := range p.stages {
		stageSequences = append(stageSequences, p.stages[i].train)
	}
	visitInDocumentOrder(slices.Concat(stageSequences...), func(q Sequence, newTargets int64) {
		coverage := byPool[c.documents[split.Train][q.DocumentIndex].poolIndex]
		coverage.Exposures += q.Targets()
		coverage.UniqueTargets += newTargets
	})
	for _, coverage := range byDomain {
		total.AvailableTargets += coverage.AvailableTargets
		total.UniqueTargets += coverage.UniqueTargets
		total.Exposures += coverage.Exposures
	}
	return byDomain, total
}

func (p *Plan) summarizeStage(i int) StageSummary {
	c, stage, plan := p.catalog, &p.Recipe.Stages[i], &p.stages[i]
	summary := StageSummary{Name: stage.Name, ContextLength: stage.ContextLength, RequestedTargets: plan.requestedTargets,
		Sequences: map[string]int64{}, Domains: map[string]*DomainSummary{}}
	for s := range split.Count {
		var n int64
		for range p.Sequences(i, s, 0) {
			n++
		}
		summary.Sequences[s.String()] = n
	}
	for _, d := range plan.domains {
		summary.Domains[d.name] = &DomainSummary{Weight: d.weight, EligibleTargets: d.availableTargets, IsExhausted: d.isExhausted}
	}
	byPool := make([]*DomainSummary, len(c.poolKeys))
	for k := range c.poolKeys {
		byPool[k] = summary.Domains[c.poolKeys[k].domain]
	}
	visitInDocumentOrder(slices.Clone(plan.train), func(q Sequence, newTargets int64) {
		summary.Exposures += q.Targets()
		summary.RepeatedTargets += q.Targets() - newTargets
		byPool[c.documents[split.Train][q.DocumentIndex].poolIndex].Exposures += q.Targets()
	})
	return summary
}

// visitInDocumentOrder sorts the sequences and visits each with the number of its targets
// that no earlier one has: their sum is the size of the union.
func visitInDocumentOrder(sequences []Sequence, visit func(q Sequence, newTargets int64)) {
	slices.SortFunc(sequences, compareSequences)
	var doc uint32
	var covered int64 // the last target of doc seen so far
	for _, q := range sequences {
		if q.DocumentIndex != doc {
			doc, covered = q.DocumentIndex, 0
		}
		last := int64(q.Offset) + q.Targets()
		visit(q, max(0, last-max(covered, int64(q.Offset))))
		covered = max(covered, last)
	}
}

// buildNotes describes where the mix differs from the recipe. The notes are stored in the
// summary and compared by `jmix --verify`, so their wording is part of Version.
func (p *Plan) buildNotes(summary *Summary) (notes []string) {
	absent, unlisted := map[string]bool{}, map[string]bool{}
	for i, stage := range summary.Stages {
		var exhausted []string
		allExhausted := true
		for _, d := range p.stages[i].domains {
			allExhausted = allExhausted && (d.isExhausted || d.weight == 0)
			switch {
			case !d.hasWeight:
				unlisted[d.name] = true
			case d.isExhausted && summary.Domains[d.name] == nil:
				absent[d.name] = true
				continue
			}
			if d.isExhausted {
				exhausted = append(exhausted, fmt.Sprintf("%s (%s of the stage; weight %.2f%%)",
					d.name, humanize.Percent(stage.Domains[d.name].Exposures, stage.Exposures), 100*d.weight))
			}
		}
		if humanize.Fraction(stage.Exposures, stage.RequestedTargets) > 1.01 {
			notes = append(notes, fmt.Sprintf("%s: too small to follow its weights in whole sequences; %s targets were asked for.",
				stage.Name, humanize.Thousands(stage.RequestedTargets)))
		}
		switch {
		case allExhausted && stage.Exposures < stage.RequestedTargets:
			notes = append(notes, fmt.Sprintf("%s: every domain ran dry, at %s of the %s targets asked for.",
				stage.Name, humanize.Thousands(stage.Exposures), humanize.Thousands(stage.RequestedTargets)))
		case len(exhausted) > 0:
			notes = append(notes, fmt.Sprintf("%s: ran dry, and the rest of the share went to the other domains: %s.",
				stage.Name, strings.Join(exhausted, ", ")))
		}
	}
	if len(absent) > 0 {
		notes = append(notes, "No training text, so the share went to the other domains: "+joinSorted(absent)+".")
	}
	if len(unlisted) > 0 {
		notes = append(notes, "No weight in the recipe, so mixed in proportion to size: "+joinSorted(unlisted)+".")
	}
	return notes
}

func joinSorted(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), ", ") }

// FormatBrief returns one line: what was selected, the exhausted domains and the empty splits.
func (s *Summary) FormatBrief() string {
	brief := fmt.Sprintf("%d stages with %s training targets cover %s of the pool",
		len(s.Stages), humanize.Thousands(s.Coverage.Exposures), humanize.Percent(s.Coverage.UniqueTargets, s.Coverage.AvailableTargets))
	exhausted := map[string]bool{}
	for _, stage := range s.Stages {
		for name, d := range stage.Domains {
			if d.IsExhausted && s.Domains[name] != nil {
				exhausted[name] = true
			}
		}
	}
	if len(exhausted) > 0 {
		brief += "; exhausted domains: " + joinSorted(exhausted)
	}
	for part := range split.Count {
		if s.Splits[part.String()].Documents == 0 {
			brief += "; no " + part.String() + " documents"
		}
	}
	return brief
}
