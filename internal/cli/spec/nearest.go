package spec

import (
	"cmp"
	"slices"
)

// Nearest returns the candidate that the fewest edits turn typed into, or ""
// if there is none.
func Nearest(typed string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return slices.MinFunc(candidates, func(a, b string) int {
		return cmp.Or(computeEditDistance(typed, a)-computeEditDistance(typed, b), cmp.Compare(a, b))
	})
}

// computeEditDistance counts insertions and deletions only, which favors a name that
// contains what was typed over a short, unrelated one.
func computeEditDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			distance := min(row[j], row[j+1]) + 1
			if a[i] == b[j] {
				distance = diagonal
			}
			diagonal, row[j+1] = row[j+1], distance
		}
	}
	return row[len(b)]
}
