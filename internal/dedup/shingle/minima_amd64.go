package shingle

import "jsieve/internal/platform/cpu"

func updateMinima(minima, multipliers *[lanes]uint32, shingles []uint64) {
	if cpu.HasAVX2 {
		updateMinimaAVX2(minima, multipliers, shingles)
	} else {
		updateMinimaPortable(minima, multipliers, shingles)
	}
}

//go:noescape
func updateMinimaAVX2(minima, multipliers *[lanes]uint32, shingles []uint64)
