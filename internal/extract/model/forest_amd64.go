package model

import "jsieve/internal/platform/cpu"

func sumLeaves(sums *[laneCount]int16, forest *Forest, features []uint8, stride int) {
	if !cpu.HasAVX2 {
		sumLeavesPortable(sums, forest, features, stride)
		return
	}
	sumLeavesAVX2(sums, forest, &features[0], stride)
}

//go:noescape
func sumLeavesAVX2(sums *[laneCount]int16, forest *Forest, features *uint8, stride int)
