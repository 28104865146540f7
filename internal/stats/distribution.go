package stats

import (
	"math"
	"strconv"
)

// A Distribution describes the values of a number. A quantile is exact: the
// smallest value that the given percentage of the documents do not exceed.
type Distribution struct {
	Count     int64     `json:"count"`
	Min       float64   `json:"min"`
	Max       float64   `json:"max"`
	Quantiles Quantiles `json:"quantiles"`
	Bins      []Bin     `json:"histogram"`
}

// Quantiles are named by their percent.
type Quantiles struct {
	P1  float64 `json:"p1"`
	P10 float64 `json:"p10"`
	P25 float64 `json:"p25"`
	P50 float64 `json:"p50"`
	P75 float64 `json:"p75"`
	P90 float64 `json:"p90"`
	P99 float64 `json:"p99"`
}

// A Bin counts the values from From up to, but not including, To.
type Bin struct {
	From  float64 `json:"from"`
	To    float64 `json:"to"`
	Count int64   `json:"count"`
}

// newDistribution takes a function that visits the values in ascending order.
func newDistribution(each func(visit func(x float64, n int64))) Distribution {
	d, isInteger, leastPositive := Distribution{Bins: []Bin{}}, true, 0.0
	each(func(x float64, n int64) {
		if d.Count == 0 {
			d.Min = x
		}
		if leastPositive <= 0 {
			leastPositive = x
		}
		d.Count, d.Max, isInteger = d.Count+n, x, isInteger && x == math.Trunc(x)
	})
	if d.Count == 0 {
		return d
	}

	q := &d.Quantiles
	percents, quantiles := []int64{1, 10, 25, 50, 75, 90, 99}, []*float64{&q.P1, &q.P10, &q.P25, &q.P50, &q.P75, &q.P90, &q.P99}
	var seen int64
	each(func(x float64, n int64) {
		seen += n
		for len(percents) > 0 && 100*seen >= percents[0]*d.Count {
			*quantiles[0] = x
			percents, quantiles = percents[1:], quantiles[1:]
		}
	})

	edges := findLinearEdges(d.Min, d.Max, isInteger)
	if d.Min >= 0 && q.P50 > 0 && d.Max > 20*q.P50 { // linear bins would put most values in the first
		edges = findLogEdges(d.Min, max(leastPositive, d.Max/1e9), d.Max, isInteger)
	}
	for i := range edges[1:] {
		d.Bins = append(d.Bins, Bin{From: edges[i], To: edges[i+1]})
	}
	index := 0
	each(func(x float64, n int64) {
		for index+1 < len(d.Bins) && x >= d.Bins[index].To {
			index++
		}
		d.Bins[index].Count += n
	})
	return d
}

// parseDecimal returns the float that prints as digits times a power of ten, clamped
// to the finite range.
func parseDecimal(digits int64, power int) float64 {
	x, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(power), 64)
	return max(min(x, math.MaxFloat64), -math.MaxFloat64)
}

// findLinearEdges divides a range into at most about 30 bins of a round width.
func findLinearEdges(low, high float64, isInteger bool) []float64 {
	width := max(high/30-low/30, math.Abs(high)/1e9, 1e-300)
	if isInteger {
		width = max(width, 1)
	}
	power, step := int(math.Floor(math.Log10(width))), int64(1)
	for _, larger := range []int64{2, 5, 10} {
		if parseDecimal(step, power) < width {
			step = larger
		}
	}
	index := int64(math.Floor(low/parseDecimal(step, power))) - 1
	for parseDecimal((index+1)*step, power) <= low && low < math.MaxFloat64 {
		index++
	}
	edges := []float64{parseDecimal(index*step, power)}
	for len(edges) < 2 || edges[len(edges)-1] <= high && edges[len(edges)-1] < math.MaxFloat64 {
		index++
		edges = append(edges, parseDecimal(index*step, power))
	}
	return edges
}

// findLogEdges divides a range into bins that widen from the value small on: 10, 15, 20, 30, 50, 70, 100.
func findLogEdges(low, small, high float64, isInteger bool) []float64 {
	edges := []float64{0}
	for power := int(math.Floor(math.Log10(small))) - 1; ; power++ {
		for _, digits := range []int64{10, 15, 20, 30, 50, 70} {
			switch edge := parseDecimal(digits, power); {
			case isInteger && edge != math.Trunc(edge):
			case edge <= low:
				edges[0] = edge
			case edge > high || edge == math.MaxFloat64:
				return append(edges, edge)
			default:
				edges = append(edges, edge)
			}
		}
	}
}
