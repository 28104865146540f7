package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/filter/license"
	"jsieve/internal/humanize"
	"jsieve/internal/stream"
	"jsieve/internal/text/glob"
)

const (
	registerTitle = "Source obligations"
	// maxRegisterSources bounds the table when, for example, each host name is a source.
	maxRegisterSources = 200
)

// A licenseRegister counts documents by source, then by license expression.
type licenseRegister map[string]map[string]int64

func (r licenseRegister) add(source, expression string, count int64) {
	if r[source] == nil {
		r[source] = map[string]int64{}
	}
	r[source][expression] += count
}

func (r Reader) readLicenseRegister(data shardSet) (licenseRegister, error) {
	type key struct{ source, expression string }
	var workerCounts []map[key]*int64
	job := stream.Each(func() func(*stream.Doc) error {
		counts := map[key]*int64{}
		workerCounts = append(workerCounts, counts)
		return func(doc *stream.Doc) error {
			source, expression := doc.SourceName(), doc.Field("license_expression").Text()
			count := counts[key{source: string(source), expression: string(expression)}]
			if count == nil {
				count = new(int64)
				counts[key{source: string(source), expression: string(expression)}] = count
			}
			*count++
			return nil
		}
	})
	// The id keeps the selection non-empty in a pool that has none of the other columns.
	if err := r.consume(r.listSources(data, data.Files, "id", "source", "dataset", "license_expression"), job); err != nil {
		return nil, err
	}
	register := licenseRegister{}
	for _, counts := range workerCounts {
		for k, count := range counts {
			register.add(k.source, k.expression, *count)
		}
	}
	return register, nil
}

// sortSources returns the sources by descending document count.
func (r licenseRegister) sortSources() []string {
	totals := map[string]int64{}
	for source, counts := range r {
		for _, count := range counts {
			totals[source] += count
		}
	}
	return humanize.RankCounts(totals)
}

// formatTable returns one row per source and expression. The sources after the
// first maxRegisterSources are merged, so every expression is still listed.
func (r licenseRegister) formatTable() string {
	var table markdown
	table.startTextTable(registerTitle, "Source", "Terms", "Documents", "Obligations", "Licence texts")
	writeRows := func(source string, counts map[string]int64) {
		for _, name := range humanize.RankCounts(counts) {
			expression := license.Parse(name)
			table.writeRow(source, expression.String(), humanize.Thousands(counts[name]),
				expression.DescribeObligations(), strings.Join(expression.URLs(), " "))
		}
	}
	sources := r.sortSources()
	otherCounts := map[string]int64{}
	for rank, source := range sources {
		if rank < maxRegisterSources {
			writeRows(cmp.Or(source, "none given"), r[source])
			continue
		}
		for expression, count := range r[source] {
			otherCounts[expression] += count
		}
	}
	writeRows(fmt.Sprintf("%d smaller sources", len(sources)-maxRegisterSources), otherCounts)
	return table.String()
}

// writeSourceTerms lists the entries of termsByPattern that match a source in the register.
func (m *markdown) writeSourceTerms(register licenseRegister, termsByPattern map[string]string) {
	m.WriteString("\nThe credit that a text requires is in its `author`, `attribution_json` and `citations`.\n")
	table := glob.NewTable(termsByPattern)
	sourcesByTerms := map[string][]string{}
	for _, source := range register.sortSources() {
		if terms := table.LookupOrDefault(source, ""); terms != "" {
			sourcesByTerms[terms] = append(sourcesByTerms[terms], source)
		}
	}
	if len(sourcesByTerms) > 0 {
		m.WriteString("These sources have further conditions:\n\n")
	}
	for _, terms := range slices.Sorted(maps.Keys(sourcesByTerms)) {
		m.writeListItem(strings.Join(sourcesByTerms[terms], ", ") + ": " + terms)
	}
}
