package build

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"jsieve/internal/humanize"
	"jsieve/internal/metrics"
)

// printFunnel prints what went into and came out of each call: in total, then by dataset.
func printFunnel(w io.Writer, records []*record, out string) {
	var rows []*callCounts
	byStageAndName := map[[2]string]*callCounts{}
	for _, r := range records {
		for _, counts := range r.Counts {
			if counts.Tool == "" || counts.Tool == metrics.ToolShard {
				continue
			}
			key := [2]string{r.Stage, counts.Name}
			if byStageAndName[key] == nil {
				byStageAndName[key] = &callCounts{Name: counts.Name}
				rows = append(rows, byStageAndName[key])
			}
			byStageAndName[key].Merge(&counts.Aggregate)
		}
	}
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "stage\tdocuments in\tout\ttext in\tout\tlargest loss")
	for _, row := range rows {
		r := &row.Report
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", row.Name, humanize.Thousands(r.In.Documents), humanize.Thousands(r.Out.Documents),
			humanize.Bytes(r.In.Bytes), humanize.Bytes(r.Out.Bytes), formatLargestLoss(r))
	}
	table.Flush()
	printDatasets(w, rows)
	fmt.Fprintln(w)
	for _, row := range rows {
		if bad := row.Bad.Documents; bad > 0 {
			fmt.Fprintf(w, "%s: bad lines: %s, saved with the rejects\n", row.Name, humanize.Thousands(bad))
		}
		if notes := metrics.FormatSummary(&row.Report, false); notes != "" {
			fmt.Fprintf(w, "%s: %s\n", row.Name, notes)
		}
		for _, note := range slices.Sorted(maps.Keys(row.RunNotes)) {
			if datasets := row.RunNotes[note]; len(datasets) > 0 && len(datasets) < len(row.Datasets) {
				note = fmt.Sprintf("in %s: %s", joinAbridged(datasets, ", "), note)
			}
			fmt.Fprintf(w, "%s: %s\n", row.Name, note)
		}
	}
	fmt.Fprintf(w, "Output: %s (what was dropped, and why: %s)\n", out, metrics.RejectsDir)
}

func formatLargestLoss(r *metrics.Report) string {
	name, largest := "-", int64(-1)
	for _, losses := range []map[string]metrics.Count{r.Rules, r.Cuts} {
		for _, rule := range slices.Sorted(maps.Keys(losses)) {
			if bytes := losses[rule].Bytes; bytes > largest {
				name, largest = fmt.Sprintf("%s (%s)", rule, humanize.Bytes(bytes)), bytes
			}
		}
	}
	return name
}

func printDatasets(w io.Writer, rows []*callCounts) {
	const maxShown = 50
	datasets := slices.Sorted(maps.Keys(rows[0].Datasets))
	if len(datasets) < 2 {
		return
	}
	for _, measure := range []struct {
		title  string
		format func(metrics.Count) string
	}{
		{title: "documents after", format: func(c metrics.Count) string { return humanize.Thousands(c.Documents) }},
		{title: "text after", format: func(c metrics.Count) string { return humanize.Bytes(c.Bytes) }},
	} {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprint(table, "\n", measure.title)
		for _, row := range rows {
			fmt.Fprint(table, "\t", row.Name)
		}
		for _, dataset := range datasets[:min(maxShown, len(datasets))] {
			fmt.Fprint(table, "\n", strings.Trim(fmt.Sprintf("%q", dataset), `"`))
			for _, row := range rows {
				fmt.Fprint(table, "\t", measure.format(cmp.Or(row.Datasets[dataset], new(metrics.Totals)).Out))
			}
		}
		fmt.Fprintln(table)
		table.Flush()
	}
	if len(datasets) > maxShown {
		fmt.Fprintf(w, "(%d more datasets are in %s)\n", len(datasets)-maxShown, metrics.LogsDir)
	}
}
