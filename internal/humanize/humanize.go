// Package humanize formats and orders counts and sizes for display.
package humanize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Thousands formats a count with commas.
func Thousands(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Bytes formats a size in decimal units.
func Bytes(n int64) string {
	value, unit := float64(n), 0
	for ; value >= 999.95 && unit < 4; unit++ {
		value /= 1000
	}
	return fmt.Sprintf("%.*f %s", min(unit, 1), value, [...]string{"B", "kB", "MB", "GB", "TB"}[unit])
}

// Fraction returns part/total, or 0 if total is 0.
func Fraction(part, total int64) float64 {
	if total == 0 {
		return 0
	}
	return float64(part) / float64(total)
}

// Percent formats a Fraction with two decimals.
func Percent(part, total int64) string { return fmt.Sprintf("%.2f%%", 100*Fraction(part, total)) }

// RankKeys returns the keys of m in the order of a table: by descending weight, then by name.
func RankKeys[V any](m map[string]V, getWeight func(V) int64) []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(getWeight(m[b]), getWeight(m[a])), cmp.Compare(a, b))
	})
}

// RankCounts is RankKeys for a map whose values are the weights.
func RankCounts(counts map[string]int64) []string {
	return RankKeys(counts, func(count int64) int64 { return count })
}
