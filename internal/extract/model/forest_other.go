//go:build !amd64

package model

func sumLeaves(sums *[laneCount]int16, forest *Forest, features []uint8, stride int) {
	sumLeavesPortable(sums, forest, features, stride)
}
