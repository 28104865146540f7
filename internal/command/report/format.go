// Package report presents a corpus to people: as tables on a terminal, and as
// one offline HTML page that also shows what each filter removed.
package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"jsieve/internal/humanize"
	"jsieve/internal/stats"
)

var formatCount, formatBytes, computeFraction = humanize.Thousands, humanize.Bytes, humanize.Fraction

// formatPercent never rounds a proper fraction to 0% or 100%.
func formatPercent(fraction float64) string {
	switch {
	case fraction > 0 && fraction < 0.001:
		return "<0.1%"
	case fraction < 1 && fraction > 0.999:
		return ">99.9%"
	case fraction == math.Trunc(fraction):
		return fmt.Sprintf("%.0f%%", 100*fraction)
	}
	return fmt.Sprintf("%.1f%%", 100*fraction)
}

func formatNumber(x float64) string {
	if magnitude := math.Abs(x); magnitude < 1e15 && (magnitude >= 1000 || x == math.Trunc(x)) {
		return formatCount(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

func formatQuantiles(d stats.Distribution) string {
	q := d.Quantiles
	return fmt.Sprintf("min %s · p10 %s · median %s · p90 %s · p99 %s · max %s",
		formatNumber(d.Min), formatNumber(q.P10), formatNumber(q.P50), formatNumber(q.P90), formatNumber(q.P99), formatNumber(d.Max))
}

// A grouping is the largest groups of a field, and a row for all the others.
type grouping struct {
	Field string
	Rows  []groupRow
}

type groupRow struct {
	Name string
	stats.Group
}

// listGroupings lists the fields that were asked for, then dataset and domain if
// any document has them.
func listGroupings(a *stats.Aggregate) (all []grouping) {
	add := func(field string, groups stats.Groups) {
		g, names := grouping{Field: field}, groups.SortBySize()
		rest := groupRow{Name: fmt.Sprintf("(%s more)", formatCount(int64(len(names)-maxGroupRows)))}
		for i, name := range names {
			if group := groups[name]; i < maxGroupRows {
				g.Rows = append(g.Rows, groupRow{Name: name, Group: *group})
			} else {
				rest.Add(group)
			}
		}
		sortIfNumeric(g.Rows)
		if rest.Docs > 0 {
			rest.AvgWords, rest.WordFraction = computeFraction(rest.Words, rest.Docs), computeFraction(rest.Words, a.TotalWords)
			g.Rows = append(g.Rows, rest)
		}
		all = append(all, g)
	}
	for _, field := range slices.Sorted(maps.Keys(a.ByField)) {
		add(field, a.ByField[field])
	}
	if isNamed(a.ByDataset) {
		add("dataset", a.ByDataset)
	}
	if isNamed(a.ByDomain) {
		add("domain", a.ByDomain)
	}
	return all
}

// sortIfNumeric puts years and the like in ascending order, with "unknown" last.
func sortIfNumeric(rows []groupRow) {
	values := map[string]float64{stats.Unknown: math.Inf(1)}
	for _, row := range rows {
		value, err := strconv.ParseFloat(row.Name, 64)
		if err == nil {
			values[row.Name] = value
		} else if row.Name != stats.Unknown {
			return
		}
	}
	slices.SortStableFunc(rows, func(a, b groupRow) int { return cmp.Compare(values[a.Name], values[b.Name]) })
}

func isNamed(groups stats.Groups) bool {
	return len(groups) > 1 || len(groups) == 1 && groups[stats.Unknown] == nil
}

type keywordList struct {
	Name  string
	Terms []string
}

func listKeywords(groups stats.Groups, keywords map[string][]stats.Term[float64], top int) (lists []keywordList) {
	if !isNamed(groups) { // they would only repeat the word table
		return nil
	}
	for _, name := range groups.SortBySize() {
		list := keywordList{Name: name}
		for _, term := range keywords[name][:min(top, len(keywords[name]))] {
			list.Terms = append(list.Terms, term.Text)
		}
		if list.Terms != nil && len(lists) < maxGroupRows {
			lists = append(lists, list)
		}
	}
	return lists
}

func formatDocuments(n int64) string {
	if n == 1 {
		return "1 document"
	}
	return formatCount(n) + " documents"
}
