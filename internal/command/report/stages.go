package report

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"jsieve/internal/fileio"
	"jsieve/internal/filter/pii"
	"jsieve/internal/humanize"
	"jsieve/internal/jsonl/printer"
	"jsieve/internal/metrics"
)

// A Stage is what one command did in one stage of a build.
type Stage struct {
	*metrics.Stage
	Examples map[string][]Example // by rule
}

// FormatNotices formats the stage's notes. A note about an entire run says how many runs it applies to.
func (s *Stage) FormatNotices() (notices []string) {
	for _, note := range slices.Sorted(maps.Keys(s.Notes)) {
		notices = append(notices, fmt.Sprintf("%s (%s)", maskLabel(note), formatDocuments(s.Notes[note])))
	}
	for _, note := range slices.Sorted(maps.Keys(s.NoteRunCounts)) {
		notice := maskLabel(note)
		if s.NoteRunCounts[note] < s.RunCount {
			notice = fmt.Sprintf("in %d of the stage's %d parts: %s", s.NoteRunCounts[note], s.RunCount, notice)
		}
		notices = append(notices, notice)
	}
	return notices
}

// ReadStages reads the --report files in reportsDir, and examples from the
// --rejects files in rejectsDir. Either may be "". See metrics.WalkStages.
func ReadStages(reportsDir, rejectsDir, textField string) ([]*Stage, error) {
	aggregates, err := metrics.ReadStages(reportsDir)
	if err != nil {
		return nil, err
	}
	rejectPaths := map[string][]string{}
	err = metrics.WalkStages(rejectsDir, func(name, path string) error {
		if fileio.IsJSONL(path) {
			rejectPaths[name] = append(rejectPaths[name], path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var stages []*Stage
	for _, aggregate := range aggregates {
		if metrics.IsSink(aggregate.Tool) && aggregate.Bad.Documents == 0 {
			continue
		}
		aggregate.ExcludeAlreadyRejected()
		s := &Stage{Stage: aggregate, Examples: map[string][]Example{}}
		if err := s.findExamples(rejectPaths[s.Name], textField); err != nil {
			return nil, err
		}
		stages = append(stages, s)
	}
	return stages, nil
}

// FindWarnings names each rule that removed over half of a dataset's input to
// its stage, in bytes or documents, or else each stage whose rules together did.
func FindWarnings(stages []*Stage) (warnings []string) {
	for _, s := range stages {
		for _, dataset := range slices.Sorted(maps.Keys(s.Datasets)) {
			t, before := s.Datasets[dataset], len(warnings)
			warn := func(cause string, dropped, bytes int64) {
				if 2*bytes > t.In.Bytes || 2*dropped > t.In.Documents {
					warnings = append(warnings, fmt.Sprintf("%s removed most of %s: %s of its bytes and %s of %s",
						cause, cmp.Or(maskLabel(dataset), "the input"), formatPercent(computeFraction(bytes, t.In.Bytes)), formatCount(dropped), formatDocuments(t.In.Documents)))
				}
			}
			var cut int64
			for _, rule := range rankRules(t) {
				warn(fmt.Sprintf("%s (%s)", maskLabel(rule), s.Tool), t.Rules[rule].Documents, sumRemoved(t, rule).Bytes)
				cut += t.Cuts[rule].Bytes
			}
			if len(warnings) == before {
				warn(s.Tool, t.Dropped.Documents, t.Dropped.Bytes+cut)
			}
		}
	}
	return warnings
}

// sumRemoved adds the documents that a rule dropped and the spans that it cut.
func sumRemoved(t *metrics.Totals, rule string) metrics.Count {
	return t.Rules[rule].Plus(t.Cuts[rule])
}

// rankRules lists the rules that dropped or cut, the costliest first.
func rankRules(t *metrics.Totals) []string {
	removedBytes := map[string]int64{}
	for _, counts := range []map[string]metrics.Count{t.Rules, t.Cuts} {
		for rule, count := range counts {
			removedBytes[rule] += count.Bytes
		}
	}
	return humanize.RankCounts(removedBytes)
}

// maskLabel masks, truncates and escapes a name or value from the data.
func maskLabel(s string) string {
	const maxChars = 160
	if decoded, err := url.PathUnescape(s); err == nil && pii.Find(nil, []byte(decoded), pii.All) != nil {
		s = decoded // a URL's escapes would hide a number from the mask
	}
	return printer.EscapeLine(truncate(pii.Mask([]byte(s)), maxChars))
}

func truncate(s []byte, chars int) string {
	if end := printer.SkipChars(s, 0, chars); end < len(s) {
		return string(s[:end]) + "…"
	}
	return string(s)
}
