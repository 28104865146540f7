package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type bar struct {
	name string
	rate float64
}

// barGroup is one job: jsieve's bar, then the peers'.
type barGroup struct {
	job  string
	bars []bar
}

// drawChart draws the filters and dedups, each beside its peers, on a logarithmic scale.
func drawChart(groups []barGroup) string {
	const left, decade, rowHeight, lowest = 330, 100.0, 17, 0.1
	x := func(rate float64) float64 { return left + decade*math.Log10(max(rate, lowest)/lowest) }
	var rows strings.Builder
	y := 44
	for _, group := range groups {
		if !slices.ContainsFunc(group.bars, func(b bar) bool { return b.name == "datatrove" || b.name == "langdetect" || b.name == "trafilatura" }) {
			continue
		}
		fmt.Fprintf(&rows, `<text x="12" y="%d" font-weight="bold">%s</text>`+"\n", y+11, group.job)
		for i, b := range group.bars {
			color := "#aab2bd"
			if i == 0 {
				color = "#1f6feb"
			}
			fmt.Fprintf(&rows, `<text x="%d" y="%d" text-anchor="end">%s</text><rect x="%d" y="%d" width="%.0f" height="13" fill="%s"/><text x="%.0f" y="%[2]d">%[9]s</text>`+"\n",
				left-6, y+11, b.name, left, y, x(b.rate)-left, color, x(b.rate)+5, formatNumber(b.rate))
			y += rowHeight
		}
		y += 10
	}
	var grid strings.Builder
	for _, rate := range []float64{0.1, 1, 10, 100, 1000} {
		fmt.Fprintf(&grid, `<path d="M%.0f 38V%d" stroke="#e1e4e8"/><text x="%[1]v" y="%[3]d" text-anchor="middle" fill="#666">%g</text>`+"\n", x(rate), y-6, y+8, rate)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="820" height="%d" font-family="sans-serif" font-size="12">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="12" y="22" font-size="14" font-weight="bold">Megabytes of text per CPU second (logarithmic)</text>
%s%s</svg>
`, y+18, grid.String(), rows.String())
}
