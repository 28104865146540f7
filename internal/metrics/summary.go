package metrics

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/humanize"
)

// FormatSummary formats a report in one line: its counts, if asked, then its notes.
func FormatSummary(r *Report, withCounts bool) string {
	var parts []string
	if withCounts {
		counts := fmt.Sprintf("%s in, %s out", humanize.Thousands(r.In.Documents), humanize.Thousands(r.Out.Documents))
		if r.In.Bytes > 0 { // some commands read records without text
			counts = fmt.Sprintf("%s in (%s), %s out (%s)",
				humanize.Thousands(r.In.Documents), humanize.Bytes(r.In.Bytes), humanize.Thousands(r.Out.Documents), humanize.Bytes(r.Out.Bytes))
		}
		if r.Dropped.Documents > 0 {
			counts += fmt.Sprintf(", %s dropped (%s)", humanize.Thousands(r.Dropped.Documents), formatRuleCounts(r.Rules))
		}
		if len(r.Cuts) > 0 {
			counts += fmt.Sprintf(", spans cut (%s)", formatRuleCounts(r.Cuts))
		}
		if r.Bad.Documents > 0 {
			counts += fmt.Sprintf(", %s bad", humanize.Thousands(r.Bad.Documents))
		}
		parts = append(parts, counts)
	}
	for _, note := range slices.Sorted(maps.Keys(r.Notes)) {
		switch documents := r.Notes[note]; {
		case documents == 1:
			note += " (1 document)"
		case documents > 1:
			note += fmt.Sprintf(" (%s documents)", humanize.Thousands(documents))
		}
		parts = append(parts, note)
	}
	return strings.Join(parts, "; ")
}

func formatRuleCounts(counts map[string]Count) string {
	rules := humanize.RankKeys(counts, func(c Count) int64 { return c.Documents })
	for i, rule := range rules {
		rules[i] += " " + humanize.Thousands(counts[rule].Documents)
	}
	return strings.Join(rules, ", ")
}
