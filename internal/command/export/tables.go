package export

import (
	"cmp"
	"fmt"
	"strings"

	"jsieve/internal/dataset/mix"
	"jsieve/internal/dataset/split"
	"jsieve/internal/filter/license"
	"jsieve/internal/humanize"
)

var formatCount, formatPercent = humanize.Thousands, humanize.Percent

// FormatTables returns the summary as Markdown tables, each under a second-level heading.
// Verify finds this text in stored cards, so it is part of the format of mix.Version.
func FormatTables(summary *mix.Summary) string {
	var m markdown
	for _, writeSection := range []func(*mix.Summary){m.writeCorpusSize, m.writeStageSizes, m.writeComposition, m.writeCoverage, m.writeLicenses} {
		writeSection(summary)
		m.WriteByte('\n')
	}
	return strings.TrimSuffix(m.String(), "\n")
}

func (m *markdown) writeCorpusSize(summary *mix.Summary) {
	m.startNumericTable("Corpus size", "Split", "Documents", "Stored tokens, with end markers", "Prediction targets")
	var total mix.SplitSize
	for part := range split.Count {
		size := summary.Splits[part.String()]
		m.writeRow(part.String(), formatCount(size.Documents), formatCount(size.StoredTokens), formatCount(size.Targets))
		total.Documents += size.Documents
		total.StoredTokens += size.StoredTokens
		total.Targets += size.Targets
	}
	m.writeRow("Total", formatCount(total.Documents), formatCount(total.StoredTokens), formatCount(total.Targets))
}

func (m *markdown) writeStageSizes(summary *mix.Summary) {
	m.startNumericTable("Curriculum stages", "Stage", "Context length", "Training-target exposures", "Training sequences",
		"Repeated within the stage", "Slot use", "Validation sequences", "Test sequences")
	var totals [split.Count]int64
	for _, stage := range summary.Stages {
		var sequences [split.Count]int64
		for part := range split.Count {
			sequences[part] = stage.Sequences[part.String()]
			totals[part] += sequences[part]
		}
		contextLength := int64(stage.ContextLength)
		m.writeRow(stage.Name, formatCount(contextLength), formatCount(stage.Exposures), formatCount(sequences[split.Train]),
			formatCount(stage.RepeatedTargets), formatPercent(stage.Exposures, sequences[split.Train]*contextLength),
			formatCount(sequences[split.Validation]), formatCount(sequences[split.Test]))
	}
	m.writeRow("Total", "", formatCount(summary.Coverage.Exposures), formatCount(totals[split.Train]),
		formatCount(countRepeatsWithinStages(summary)), "", formatCount(totals[split.Validation]), formatCount(totals[split.Test]))
}

func countRepeatsWithinStages(summary *mix.Summary) (count int64) {
	for _, stage := range summary.Stages {
		count += stage.RepeatedTargets
	}
	return count
}

func sortDomainsByExposures(summary *mix.Summary) []string {
	return humanize.RankKeys(summary.Domains, func(c *mix.Coverage) int64 { return c.Exposures })
}

func (m *markdown) writeComposition(summary *mix.Summary) {
	header := []string{"Domain"}
	for _, stage := range summary.Stages {
		header = append(header, stage.Name)
	}
	m.startNumericTable("Mixture composition", header...)
	for _, name := range sortDomainsByExposures(summary) {
		cells := []string{name}
		for _, stage := range summary.Stages {
			domain := cmp.Or(stage.Domains[name], &mix.DomainSummary{})
			cell := formatPercent(domain.Exposures, stage.Exposures)
			if domain.IsExhausted {
				cell += " (dry)"
			}
			cells = append(cells, cell)
		}
		m.writeRow(cells...)
	}
	m.WriteString("\nEach figure is a share of the stage's training-target exposures.\n")
	if len(summary.Notes) > 0 {
		m.WriteByte('\n')
	}
	for _, note := range summary.Notes {
		m.writeListItem(note)
	}
}

func (m *markdown) writeCoverage(summary *mix.Summary) {
	m.startNumericTable("Unique coverage and repetition", "Domain", "Available training targets", "Selected unique targets",
		"Unique coverage", "Share of all exposures")
	total := &summary.Coverage
	writeCoverageRow := func(name string, c *mix.Coverage) {
		m.writeRow(name, formatCount(c.AvailableTargets), formatCount(c.UniqueTargets),
			formatPercent(c.UniqueTargets, c.AvailableTargets), formatPercent(c.Exposures, total.Exposures))
	}
	for _, name := range sortDomainsByExposures(summary) {
		writeCoverageRow(name, summary.Domains[name])
	}
	writeCoverageRow("Total", total)
	repeatsWithin := countRepeatsWithinStages(summary)
	fmt.Fprintf(m, "\nThe %s exposures are %s unique targets, %s repeats within stages and %s repeats between stages.\n",
		formatCount(total.Exposures), formatCount(total.UniqueTargets), formatCount(repeatsWithin),
		formatCount(total.Exposures-total.UniqueTargets-repeatsWithin))
}

func (m *markdown) writeLicenses(summary *mix.Summary) {
	unversionedCounts := map[string]int64{}
	for expression, count := range summary.Licenses {
		unversionedCounts[license.Parse(expression).Unversioned().String()] += count
	}
	writeTable := func(title, column string, counts map[string]int64) {
		m.startNumericTable(title, column, "Documents")
		for _, name := range humanize.RankCounts(counts) {
			m.writeRow(cmp.Or(name, "none given"), formatCount(counts[name]))
		}
	}
	writeTable("Licences", "Declared terms or status, in any version", unversionedCounts)
	m.WriteByte('\n')
	writeTable("Licence expressions", "Expression", summary.Licenses)
}
