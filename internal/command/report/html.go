package report

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"jsieve/internal/humanize"
	"jsieve/internal/metrics"
	"jsieve/internal/stats"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSource string
)

const (
	maxTermRows    = 500
	maxDatasetRows = 200
	maxWarnings    = 8 // before the rest are collapsed
	shownKeywords  = 14
)

// A page is all that the template shows.
type page struct {
	Style    template.CSS
	Warnings [2][]string // those shown, and those collapsed
	In, Out  metrics.Count
	Max      metrics.Count // the scale of the funnel's bars
	// TextBytes is the input that the kept text is compared with: after extraction, if there is any.
	TextBytes int64
	Stages    []stageView
	Datasets  []datasetRow
	Omitted   int64 // datasets

	Corpus    *stats.Aggregate
	Kept      []Example
	Groupings []grouping
	Charts    []chart
	Terms     []termTable
	Keywords  []keywordSection
}

type stageView struct {
	*Stage
	Title  string
	Lost   metrics.Count
	Edited string // how the size changed otherwise, if by more than 0.1%
	Rows   []ruleRow
	Charts []chart
}

// RemovedFromDatasets ignores bad lines, which belong to no dataset.
func (s stageView) RemovedFromDatasets() bool { return len(s.Rules)+len(s.Cuts) > 0 }

type ruleRow struct {
	Name          string
	Dropped, Cuts metrics.Count
	Bytes         int64
	Fraction      float64 // of the bytes that reached the stage
	Datasets      []ruleRow
	Examples      []Example
}

type datasetRow struct {
	Name    string
	In, Out metrics.Count
	Stages  []datasetCell // one for each stage that lost anything
}

type datasetCell struct {
	Lost     metrics.Count
	Fraction float64
}

type termTable struct {
	Name  string
	Terms []stats.Term[int64]
}

type keywordSection struct {
	Field string
	Lists []keywordList
}

// Content is what the report presents. Each part may be nil.
type Content struct {
	Aggregate *stats.Aggregate
	Stages    []*Stage
	Kept      []Example
}

// WriteHTML writes the report. It runs no script and loads nothing, and its
// content security policy forbids both.
func WriteHTML(w io.Writer, content Content) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"count": formatCount, "size": formatBytes, "percent": formatPercent, "number": formatNumber, "fraction": computeFraction, "label": maskLabel, "documents": formatDocuments,
		"css":  func(x float64) string { return fmt.Sprintf("%.2f%%", 100*min(x, 1)) },
		"heat": func(x float64) string { return fmt.Sprintf("%.2f", 0.6*math.Sqrt(x)) },
		"head": func(terms []string) []string { return terms[:min(len(terms), shownKeywords)] },
		"tail": func(terms []string) []string { return terms[min(len(terms), shownKeywords):] },
	}).Parse(pageSource)
	if err != nil {
		return err
	}
	p := &page{Style: template.CSS(styleSource), Corpus: content.Aggregate, Kept: content.Kept}
	p.addStages(content.Stages)
	p.addDatasets()
	if content.Aggregate != nil {
		p.addCorpus(content.Aggregate)
	}
	buffered := bufio.NewWriter(w)
	return cmp.Or(t.Execute(buffered, p), buffered.Flush())
}

// sumLosses is the documents that a stage dropped or could not read, and the bytes
// of those and of the spans that it cut.
func sumLosses(t *metrics.Totals) metrics.Count {
	sum := t.Dropped.Plus(t.Bad)
	for _, cut := range t.Cuts {
		sum.Bytes += cut.Bytes
	}
	return sum
}

// formatEdits describes how a stage's edits changed the size of the kept text.
func formatEdits(t *metrics.Totals) string {
	switch change := t.Out.Bytes + sumLosses(t).Bytes - t.In.Bytes; {
	case 1000*change > t.In.Bytes:
		return "+" + formatBytes(change) + " by edits"
	case -1000*change > t.In.Bytes:
		return "−" + formatBytes(-change) + " by edits"
	}
	return ""
}

func newRuleRow(name string, t *metrics.Totals, rule string) ruleRow {
	bytes := sumRemoved(t, rule).Bytes
	return ruleRow{Name: name, Dropped: t.Rules[rule], Cuts: t.Cuts[rule], Bytes: bytes, Fraction: computeFraction(bytes, t.In.Bytes)}
}

// formatTitle is a stage's name without the number that orders it.
func formatTitle(s *Stage) string {
	return cmp.Or(strings.ReplaceAll(strings.TrimLeft(s.Name, "0123456789_-"), "_", " "), s.Name)
}

// toolTitles name the rows of a stage that runs several commands.
var toolTitles = map[string]string{
	"jchunk": "chunking", "jclassify": "classifier", "jconvert": "conversion", "jdedup": "document dedup", "jextract": "extraction",
	"jgrep": "selection", "jlang": "language", "jmix": "mixing", "jnorm": "normalization", "jpii": "personal data", "jquality": "quality",
	"jrepeat": "repetition", "jsentdedup": "passage dedup", "jshuf": "shuffle", "jspam": "spam", "jsplit": "splits", "jtier": "tiers", "jtokens": "tokens",
}

// formatUniqueTitle returns a title that no other of the stages has.
func formatUniqueTitle(s *Stage, stages []*Stage) string {
	title := formatTitle(s)
	for _, other := range stages {
		if other == s || formatTitle(other) != formatTitle(s) {
			continue
		}
		if other.Tool == s.Tool {
			return s.Name + ": " + s.Tool
		}
		title = formatTitle(s) + ": " + cmp.Or(toolTitles[s.Tool], s.Tool)
	}
	return title
}

func formatDataset(name string) string { return cmp.Or(name, stats.Unknown) }

func (p *page) addStages(stages []*Stage) {
	warnings := FindWarnings(stages)
	p.Warnings = [2][]string{warnings[:min(len(warnings), maxWarnings)], warnings[min(len(warnings), maxWarnings):]}
	for i, s := range stages {
		v := stageView{Stage: s, Title: formatUniqueTitle(s, stages), Lost: sumLosses(&s.Totals), Edited: formatEdits(&s.Totals)}
		for _, rule := range rankRules(&s.Totals) {
			row := newRuleRow(rule, &s.Totals, rule)
			row.Examples = s.Examples[rule]
			datasets := s.rankDatasets(rule)
			for _, name := range datasets[:min(len(datasets), maxDatasetRows)] {
				row.Datasets = append(row.Datasets, newRuleRow(formatDataset(name), s.Datasets[name], rule))
			}
			v.Rows = append(v.Rows, row)
		}
		if s.Bad.Documents > 0 {
			v.Rows = append(v.Rows, ruleRow{
				Name: metrics.BadLineRule, Dropped: s.Bad, Bytes: s.Bad.Bytes, Fraction: computeFraction(s.Bad.Bytes, s.In.Bytes), Examples: s.Examples[metrics.BadLineRule],
			})
		}
		for _, name := range slices.Sorted(maps.Keys(s.Signals)) {
			if len(s.Signals[name].Bins) > 0 {
				v.Charts = append(v.Charts, newSignalChart(name, s.Signals[name], &s.Totals))
			}
		}
		slices.SortStableFunc(v.Charts, func(a, b chart) int { // those that dropped most come first
			return cmp.Or(cmp.Compare(b.dropped, a.dropped), min(len(b.Limits), 1)-min(len(a.Limits), 1))
		})
		p.Out = s.Out
		if i == 0 {
			p.In, p.TextBytes = s.In, s.In.Bytes
		}
		p.Max.Documents = max(p.Max.Documents, s.In.Documents, s.Out.Documents+v.Lost.Documents)
		p.Max.Bytes = max(p.Max.Bytes, s.In.Bytes, s.Out.Bytes+v.Lost.Bytes)
		if s.Tool == metrics.ToolExtract {
			p.TextBytes, p.Max.Bytes = s.Out.Bytes, s.Out.Bytes
		}
		p.Stages = append(p.Stages, v)
	}
}

// addDatasets follows each dataset from the first stage that saw it to the last.
func (p *page) addDatasets() {
	rows := map[string]*datasetRow{}
	for _, s := range p.Stages {
		for name, t := range s.Datasets {
			if rows[name] == nil {
				rows[name] = &datasetRow{Name: formatDataset(name), In: t.In}
			}
			rows[name].Out = t.Out
			if s.Tool == metrics.ToolExtract {
				rows[name].In.Bytes = t.Out.Bytes
			}
		}
	}
	names := humanize.RankKeys(rows, func(row *datasetRow) int64 { return row.In.Bytes })
	for _, name := range names[:min(len(names), maxDatasetRows)] {
		for _, s := range p.Stages {
			if t := cmp.Or(s.Datasets[name], &metrics.Totals{}); s.RemovedFromDatasets() {
				inputBytes := rows[name].In.Bytes
				if s.Tool == metrics.ToolExtract {
					inputBytes = t.In.Bytes
				}
				rows[name].Stages = append(rows[name].Stages, datasetCell{Lost: sumLosses(t), Fraction: computeFraction(sumLosses(t).Bytes, inputBytes)})
			}
		}
		p.Datasets = append(p.Datasets, *rows[name])
	}
	p.Omitted = int64(len(names) - len(p.Datasets))
}

func (p *page) addCorpus(a *stats.Aggregate) {
	p.Groupings = listGroupings(a)
	if len(p.Groupings) > 1 { // one row only repeats the totals
		p.Groupings = slices.DeleteFunc(p.Groupings, func(g grouping) bool { return g.Field == "dataset" && len(g.Rows) == 1 })
	}
	if a.DocWords.Count > 0 {
		p.Charts = append(p.Charts, newDistributionChart("words per document", a.DocWords))
	}
	for _, field := range slices.Sorted(maps.Keys(a.Histograms)) {
		if a.Histograms[field].Count > 0 {
			p.Charts = append(p.Charts, newDistributionChart(field, a.Histograms[field]))
		}
	}
	for n, t := range a.Tables {
		if len(t.Terms) > 0 {
			p.Terms = append(p.Terms, termTable{Name: stats.TableNames[n], Terms: t.Terms[:min(len(t.Terms), maxTermRows)]})
		}
	}
	if k := a.Keywords; k != nil {
		p.Keywords = slices.DeleteFunc([]keywordSection{
			{Field: "dataset", Lists: listKeywords(a.ByDataset, k.ByDataset, maxTermRows)},
			{Field: "domain", Lists: listKeywords(a.ByDomain, k.ByDomain, maxTermRows)},
		}, func(s keywordSection) bool { return s.Lists == nil })
	}
}
