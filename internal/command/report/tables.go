package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/humanize"
	"jsieve/internal/jsonl/printer"
	"jsieve/internal/stats"
	"jsieve/internal/text"
)

const (
	maxGroupRows       = 30
	maxCrosstabColumns = 12
	barWidth           = 40
)

// WriteTables writes an aggregate for a terminal.
func WriteTables(w io.Writer, a *stats.Aggregate, sizes stats.TableSizes) error {
	out := &bytes.Buffer{}
	fmt.Fprintf(out, "%s documents, %s words, %s", formatCount(a.TotalDocs), formatCount(a.TotalWords), formatBytes(a.TotalBytes))
	if a.TotalTokens > 0 {
		fmt.Fprintf(out, ", %s tokens", formatCount(a.TotalTokens))
	}
	out.WriteByte('\n')
	if a.Crosstab != nil {
		writeCrosstab(out, a.Crosstab)
	}
	for _, g := range listGroupings(a) {
		writeGrouping(out, g, a.TotalTokens > 0)
	}
	writeDistribution(out, "words per document", a.DocWords)
	for _, field := range slices.Sorted(maps.Keys(a.Histograms)) {
		writeDistribution(out, field, a.Histograms[field])
	}
	writeTerms(out, a, sizes)
	writeTermList(out, a, stats.HostTable, "documents", sizes.Hosts)
	writeTermList(out, a, stats.LineTable, "count", sizes.Lines)
	if a.Keywords != nil {
		writeKeywords(out, "dataset", a.ByDataset, a.Keywords.ByDataset, a.Keywords.Terms, sizes.Keywords)
		writeKeywords(out, "domain", a.ByDomain, a.Keywords.ByDomain, a.Keywords.Terms, sizes.Keywords)
	}
	_, err := w.Write(out.Bytes())
	return err
}

func writeGrouping(out *bytes.Buffer, g grouping, hasTokens bool) {
	table := [][]string{{g.Field, "documents", "words", "share", "words/doc", "text", ""}}
	for _, row := range g.Rows {
		cells := []string{row.Name, formatCount(row.Docs), formatCount(row.Words), formatPercent(row.WordFraction), formatNumber(row.AvgWords), formatBytes(row.Bytes)}
		if hasTokens {
			table[0][len(cells)] = "tokens"
			cells = append(cells, formatCount(row.Tokens))
		}
		table = append(table, cells)
	}
	writeColumns(out, "lrrrrrr", table)
}

func writeDistribution(out *bytes.Buffer, name string, d stats.Distribution) {
	if d.Count == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s: %s\n", printer.EscapeLine(name), formatQuantiles(d))
	maxCount := slices.MaxFunc(d.Bins, func(a, b stats.Bin) int { return cmp.Compare(a.Count, b.Count) }).Count
	table := [][]string{{"from", "documents", ""}}
	for _, bin := range d.Bins {
		bar := strings.Repeat("█", int(barWidth*bin.Count/maxCount))
		if bar == "" && bin.Count > 0 {
			bar = "▏"
		}
		table = append(table, []string{formatNumber(bin.From), formatCount(bin.Count), bar})
	}
	writeColumns(out, "rrl", table)
}

// writeTerms puts the word, bigram and trigram tables side by side.
func writeTerms(out *bytes.Buffer, a *stats.Aggregate, sizes stats.TableSizes) {
	var table [][]string
	columns := 0
	for n, t := range a.Tables[:stats.TrigramTable+1] {
		terms := t.Terms[:min(len(t.Terms), [...]int{sizes.Words, sizes.Ngrams, sizes.Ngrams}[n])]
		if len(terms) == 0 {
			continue
		}
		for len(table) <= len(terms) {
			table = append(table, make([]string, 2*(stats.TrigramTable+1)))
		}
		table[0][columns], table[0][columns+1] = "count", stats.TableNames[n]
		for i, term := range terms {
			table[i+1][columns], table[i+1][columns+1] = formatCount(term.Value), term.Text
		}
		columns += 2
	}
	if a.TableUnit == stats.UnitMixed {
		fmt.Fprintf(out, "\nThe tables count %s.\n", a.TableUnit)
	}
	writeColumns(out, "rlrlrl", table)
}

func writeTermList(out *bytes.Buffer, a *stats.Aggregate, tableIndex int, countHeading string, limit int) {
	table := [][]string{{countHeading, stats.TableNames[tableIndex]}}
	terms := a.Tables[tableIndex].Terms
	for _, term := range terms[:min(len(terms), limit)] {
		table = append(table, []string{formatCount(term.Value), term.Text})
	}
	writeColumns(out, "rl", table)
}

// writeCrosstab writes the rows and columns that have the most documents.
func writeCrosstab(out *bytes.Buffer, c *stats.Crosstab) {
	rowTotals, columnTotals := map[string]int64{}, map[string]int64{}
	for row, columns := range c.Docs {
		for column, count := range columns {
			rowTotals[row] += count
			columnTotals[column] += count
		}
	}
	columns := findLargest(columnTotals, maxCrosstabColumns)
	table := [][]string{slices.Concat([]string{c.Rows + " by " + c.Columns}, columns, []string{"total"})}
	for _, row := range findLargest(rowTotals, maxGroupRows) {
		cells := []string{row}
		for _, column := range columns {
			cells = append(cells, formatCount(c.Docs[row][column]))
		}
		table = append(table, append(cells, formatCount(rowTotals[row])))
	}
	writeColumns(out, "l"+strings.Repeat("r", len(columns)+1), table)
	if len(rowTotals) > maxGroupRows || len(columnTotals) > maxCrosstabColumns {
		fmt.Fprintf(out, "(the largest of %d rows and %d columns; --format json has all)\n", len(rowTotals), len(columnTotals))
	}
}

func findLargest(totals map[string]int64, limit int) []string {
	names := humanize.RankCounts(totals)
	return names[:min(len(names), limit)]
}

func writeKeywords(out *bytes.Buffer, field string, groups stats.Groups, keywords map[string][]stats.Term[float64], kind string, top int) {
	table := [][]string{{field, "keywords (" + kind + ")"}}
	for _, list := range listKeywords(groups, keywords, top) {
		table = append(table, []string{list.Name, strings.Join(list.Terms, ", ")})
	}
	writeColumns(out, "ll", table)
}

// writeColumns writes a table that has rows below its heading, each column
// aligned left or right.
func writeColumns(out *bytes.Buffer, align string, table [][]string) {
	if len(table) < 2 {
		return
	}
	widths := make([]int, len(align))
	for _, row := range table {
		for i := range row {
			row[i] = printer.EscapeLine(row[i])
			widths[i] = max(widths[i], text.CountChars([]byte(row[i])))
		}
	}
	out.WriteByte('\n')
	for _, row := range table {
		line := ""
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-text.CountChars([]byte(cell)))
			if align[i] == 'l' {
				line += cell + padding + "  "
			} else {
				line += padding + cell + "  "
			}
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
}
