package report

import (
	"bytes"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/filter/pii"
	"jsieve/internal/humanize"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/printer"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

const (
	examplesPerRule = 3
	exampleChars    = 500
	// maxBytesPerStage ends the search for examples of a rare rule in large rejects.
	maxBytesPerStage = 1 << 30
	minBytesPerFile  = 4 << 20
)

// An Example is the start of a document or a cut span, masked.
type Example struct {
	ID, Origin, Text string
	Size             int64
	Reason           []Detail
}

// A Detail is a member of metadata.rejected.
type Detail struct{ Name, Value string }

type exampleKey struct{ rule, dataset string }

// An exampleSearch reads rejects until each rule has its examples from the
// datasets from which it removed most.
type exampleSearch struct {
	*Stage
	textField      string
	missing        map[exampleKey]int   // how many examples are still to be found
	fallbacks      map[string][]Example // by rule, from other datasets, in case those are not found
	remainingBytes int64
}

// HasPersonalData reports whether the stage's rejects hold personal data. They are never opened.
func (s *Stage) HasPersonalData() bool { return s.Tool == metrics.ToolPII }

func (s *Stage) findExamples(paths []string, textField string) error {
	if s.HasPersonalData() {
		return nil
	}
	search := exampleSearch{Stage: s, textField: textField, missing: map[exampleKey]int{}, fallbacks: map[string][]Example{}, remainingBytes: maxBytesPerStage}
	for _, rule := range rankRules(&s.Totals) {
		datasets := s.rankDatasets(rule)
		for round, n := int64(0), 0; round < examplesPerRule; round++ {
			for _, name := range datasets {
				if n < examplesPerRule && round < sumRemoved(s.Datasets[name], rule).Documents {
					search.missing[exampleKey{rule: rule, dataset: name}]++
					n++
				}
			}
		}
	}
	if s.Bad.Documents > 0 {
		search.missing[exampleKey{rule: metrics.BadLineRule}] = int(min(s.Bad.Documents, examplesPerRule))
	}
	for i, path := range paths {
		if search.remainingBytes > 0 && search.mayHoldExample(path) {
			if err := search.read(path, max(search.remainingBytes/int64(len(paths)-i), minBytesPerFile)); err != nil {
				return err
			}
		}
	}
	for rule, fallbacks := range search.fallbacks {
		s.Examples[rule] = append(s.Examples[rule], fallbacks[:min(len(fallbacks), examplesPerRule-len(s.Examples[rule]))]...)
	}
	return nil
}

// rankDatasets lists the datasets from which a rule removed text, by the bytes removed.
func (s *Stage) rankDatasets(rule string) []string {
	names := humanize.RankKeys(s.Datasets, func(t *metrics.Totals) int64 { return sumRemoved(t, rule).Bytes })
	return slices.DeleteFunc(names, func(name string) bool { return sumRemoved(s.Datasets[name], rule).Documents == 0 })
}

// mayHoldExample assumes that a directory named after a dataset holds only that dataset.
func (e *exampleSearch) mayHoldExample(path string) bool {
	dir := filepath.Base(filepath.Dir(path))
	for key := range e.missing {
		if key.dataset == dir || key.dataset == "" || e.Datasets[dir] == nil {
			return true
		}
	}
	return false
}

func (e *exampleSearch) read(path string, limit int64) error {
	return scanFile(path, e.textField, func(d *jsonl.Doc) bool {
		e.addIfNeeded(d)
		e.remainingBytes -= int64(len(d.Line()))
		limit -= int64(len(d.Line()))
		return limit > 0 && e.mayHoldExample(path)
	})
}

// scanFile visits the documents of a file in order, until visit returns false.
func scanFile(path, textField string, visit func(*jsonl.Doc) bool) error {
	worker := stream.Worker{Decide: func(docs []*stream.Doc) error {
		for _, d := range docs {
			if !visit(&d.Doc) {
				d.Stop()
				break
			}
		}
		return nil
	}}
	job := stream.Job{NewWorker: func() stream.Worker { return worker }, TextOptional: true}
	options := stream.Options{Cores: 1, TextField: textField, MaxLineBytes: math.MaxInt32}
	return stream.Scan(stream.NewFileSources(path), job, options)
}

func (e *exampleSearch) addIfNeeded(d *jsonl.Doc) {
	reason := d.Metadata(metrics.RejectedKey)
	if string(reason.Get("tool").Text()) != e.Tool {
		return
	}
	rule := string(reason.Get("rule").Text())
	key := exampleKey{rule: rule, dataset: string(d.Field("dataset").Text())}
	if e.missing[key] > 0 {
		e.Examples[rule] = append(e.Examples[rule], newRejectExample(d, rule, reason))
		e.missing[key]--
		if e.missing[key] == 0 {
			delete(e.missing, key)
		}
	} else if len(e.fallbacks[rule]) < examplesPerRule {
		e.fallbacks[rule] = append(e.fallbacks[rule], newRejectExample(d, rule, reason))
	}
}

func newExample(d *jsonl.Doc) Example {
	return Example{
		ID: maskLabel(string(d.ID().Text())), Origin: formatOrigin(d), Size: int64(len(d.Text())),
		Text: printer.EscapeParagraphs(truncate(bytes.TrimSpace(pii.Mask(d.Text())), exampleChars)),
	}
}

func newRejectExample(d *jsonl.Doc, rule string, reason jsonl.Value) Example {
	e := newExample(d)
	if rule == metrics.BadLineRule { // its text is not decoded, so masking could miss
		e.Text = ""
		e.ID = maskLabel(filepath.Base(string(d.ID().Text()))) // a path, whose directories are private
		e.Reason = []Detail{{Name: "error", Value: maskLabel(flattenValue(reason.Get("value")))}}
		return e
	}
	for key, value := range reason.Members() {
		switch name := string(key); {
		case name == "tool" || name == "rule" || !value.Exists():
		case name == "cut":
			e.Reason = append(e.Reason, Detail{Name: "cut from", Value: "a kept document"})
		case (name == "value" || name == "limit") && !value.IsString():
			x, _ := query.Number(value)
			e.Reason = append(e.Reason, Detail{Name: name, Value: formatNumber(x)})
		default:
			e.Reason = append(e.Reason, Detail{Name: maskLabel(strings.ReplaceAll(name, "_", " ")), Value: maskLabel(flattenValue(value))})
		}
	}
	return e
}

// formatOrigin is the dataset, and the record's own source and id where jtier has replaced the id by a hash.
func formatOrigin(d *jsonl.Doc) string {
	if id := d.Field("source_id"); id.Exists() {
		return maskLabel(string(d.Field("source").Text())) + " " + maskLabel(string(id.Text()))
	}
	return maskLabel(string(d.Field("dataset").Text()))
}

// flattenValue decodes every string in a value, since escapes would defeat masking.
func flattenValue(v jsonl.Value) string {
	var parts []string
	for element := range v.Elements() {
		parts = append(parts, flattenValue(element))
	}
	for key, member := range v.Members() {
		parts = append(parts, string(key)+": "+flattenValue(member))
	}
	if parts == nil {
		return string(v.Text())
	}
	return strings.Join(parts, ", ")
}
