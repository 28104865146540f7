//go:build !amd64

package shingle

func updateMinima(minima, multipliers *[lanes]uint32, shingles []uint64) {
	updateMinimaPortable(minima, multipliers, shingles)
}
