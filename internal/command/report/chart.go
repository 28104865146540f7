package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"jsieve/internal/metrics"
	"jsieve/internal/stats"
)

// A chart is a histogram. Positions and heights run from 0 to 1.
type chart struct {
	Name, Caption string
	Columns       []column
	Ticks, Limits []mark
	Below, Above  float64 // the widths at either end that a rule drops
	dropped       int64
}

type column struct {
	Height float64
	Title  string
}

type mark struct {
	At    float64
	Label string
}

func newDistributionChart(name string, d stats.Distribution) chart {
	c := chart{Name: name, Caption: formatQuantiles(d)}
	var maxCount int64
	for _, bin := range d.Bins {
		maxCount = max(maxCount, bin.Count)
	}
	for i, bin := range d.Bins {
		title := fmt.Sprintf("%s to under %s: %s", formatNumber(bin.From), formatNumber(bin.To), formatDocuments(bin.Count))
		c.Columns = append(c.Columns, column{Height: computeFraction(bin.Count, maxCount), Title: title})
		if i%(len(d.Bins)/6+1) == 0 {
			c.Ticks = append(c.Ticks, mark{At: computeFraction(int64(i), int64(len(d.Bins))), Label: formatCompact(bin.From)})
		}
	}
	return c
}

// An axis maps values from low to high to positions, linearly or logarithmically.
type axis struct {
	low, high float64
	step      float64 // between ticks; 0 if the axis is logarithmic
}

func (a axis) toPosition(x float64) float64 {
	x = min(max(x, a.low), a.high)
	if a.step == 0 {
		return math.Log(x/a.low) / math.Log(a.high/a.low)
	}
	return (x - a.low) / (a.high - a.low)
}

func (a axis) toValue(at float64) float64 {
	if a.step == 0 {
		return a.low * math.Pow(a.high/a.low, at)
	}
	return a.low + at*(a.high-a.low)
}

// newSignalAxis spans the limits and all but the outermost values.
func newSignalAxis(h *metrics.Histogram, total int64) axis {
	quantile := func(q float64) float64 {
		var seen int64
		return h.Bins[slices.IndexFunc(h.Bins, func(b metrics.Bin) bool {
			seen += b.Documents
			return float64(seen) >= q*float64(total)
		})].From
	}
	low, median, high := min(quantile(0.002), 0), quantile(0.5), quantile(0.998)
	for _, limit := range h.Limits {
		low, high = min(low, 1.2*limit), max(high, 1.2*limit)
		if limit <= 1 && h.Bins[len(h.Bins)-1].From <= 1 {
			high = min(high, 1)
		}
	}
	if low == 0 && median >= 1 && high > 20*median {
		least := slices.Min(append([]float64{quantile(0.002)}, h.Limits...))
		return axis{low: math.Pow(10, math.Floor(math.Log10(max(least/1.2, 1)))), high: math.Pow(10, math.Ceil(math.Log10(high)))}
	}
	if high <= low {
		high = low + 1
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/5)))
	for _, factor := range []float64{2, 2.5, 2} {
		if 5.001*step < high-low {
			step *= factor
		}
	}
	return axis{low: math.Floor(low/step) * step, high: math.Ceil(high/step-1e-9) * step, step: step}
}

func newSignalChart(name string, h *metrics.Histogram, t *metrics.Totals) chart {
	const columns = 40
	var total int64
	for _, bin := range h.Bins {
		total += bin.Documents
	}
	a, c := newSignalAxis(h, total), chart{Name: name}

	// The report's bins widen with the value, so each is spread over the columns that it covers.
	var heights [columns]float64
	for _, bin := range h.Bins {
		from, to := columns*a.toPosition(bin.From), columns*a.toPosition(bin.To)
		if to == from {
			heights[min(int(from), columns-1)] += float64(bin.Documents)
		}
		for i := math.Floor(from); i < to && from < to; i++ {
			heights[int(i)] += float64(bin.Documents) * (min(to, i+1) - max(from, i)) / (to - from)
		}
	}
	for i, n := range heights {
		title := fmt.Sprintf("%s to %s: about %s", formatCompact(a.toValue(float64(i)/columns)), formatCompact(a.toValue(float64(i+1)/columns)), formatDocuments(int64(math.Round(n))))
		c.Columns = append(c.Columns, column{Height: math.Sqrt(n / slices.Max(heights[:])), Title: title})
	}

	for i := 0.0; i < 12; i++ {
		x := a.low + i*a.step
		if a.step == 0 {
			x = a.low * math.Pow(10, i)
		}
		if x <= a.high+(a.high-a.low)*1e-9 {
			c.Ticks = append(c.Ticks, mark{At: a.toPosition(x), Label: formatCompact(x)})
		}
	}
	for _, limit := range h.Limits {
		c.Limits = append(c.Limits, mark{At: a.toPosition(limit), Label: formatCompact(limit)})
	}
	below, above := t.Rules["min-"+name].Documents, t.Rules["max-"+name].Documents
	if below > 0 && c.Limits != nil {
		c.Below = c.Limits[0].At
	}
	if above > 0 && c.Limits != nil {
		c.Above = 1 - c.Limits[len(c.Limits)-1].At
	}
	c.dropped = below + above
	if c.dropped > 0 {
		c.Caption = formatCount(c.dropped) + " dropped"
	}
	return c
}

// formatCompact formats a number short enough for an axis.
func formatCompact(x float64) string {
	scale, unit := 1.0, ""
	for _, larger := range []string{"k", "M", "G"} {
		if math.Abs(x)/scale >= 1000 && math.Abs(x) >= 1e4 { // 2020 may be a year
			scale, unit = scale*1000, larger
		}
	}
	return strconv.FormatFloat(x/scale, 'g', 4, 64) + unit
}
