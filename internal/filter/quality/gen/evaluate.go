package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"
)

// crossValidate returns the prose score of each example, by a model that was trained
// without the example's fold.
func crossValidate(examples []*example, getFold func(*example) int) []float64 {
	scores := make([]float64, len(examples))
	for fold := range foldCount {
		m := trainModel(selectExamples(examples, func(e *example) bool { return getFold(e) != fold }))
		for i, e := range examples {
			if getFold(e) == fold {
				scores[i] = m.Score(&e.input)
			}
		}
	}
	return scores
}

// groupCounts are the results of the default filters on one group of documents.
type groupCounts struct {
	clean, cleanKept, junk, junkDropped int
	cleanDroppedByModel                 int // that no other rule drops
	junkDroppedWithTarget               int // if jlang also drops other languages
	cleanScores                         []float64
}

// printAccuracy prints a row for each group. Unlabeled documents count as clean.
func printAccuracy(output io.Writer, examples []*example, scores []float64) {
	groups := map[string]*groupCounts{}
	for i, e := range examples {
		if groups[e.group] == nil {
			groups[e.group] = &groupCounts{}
		}
		counts, isDroppedByModel := groups[e.group], scores[i] < e.minScore
		switch {
		case e.isJunk:
			counts.junk++
			if isDroppedByModel || e.isDroppedByRules {
				counts.junkDropped++
			}
			if isDroppedByModel || e.isDroppedByRules || e.isForeign {
				counts.junkDroppedWithTarget++
			}
			continue
		case e.isDroppedByRules:
		case isDroppedByModel:
			counts.cleanDroppedByModel++
		default:
			counts.cleanKept++
		}
		counts.clean++
		counts.cleanScores = append(counts.cleanScores, scores[i])
	}
	table := tabwriter.NewWriter(output, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "group\tclean kept\tjunk dropped\twith --targets\tclean dropped by the model alone\tmedian clean score")
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		counts := groups[name]
		slices.Sort(counts.cleanScores)
		median := math.NaN()
		if counts.clean > 0 {
			median = counts.cleanScores[counts.clean/2]
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%.2f\n", name, formatRate(counts.cleanKept, counts.clean), formatRate(counts.junkDropped, counts.junk),
			formatRate(counts.junkDroppedWithTarget, counts.junk), counts.cleanDroppedByModel, median)
	}
	table.Flush()
}

func formatRate(count, total int) string {
	if total == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*float64(count)/float64(total), count, total)
}
