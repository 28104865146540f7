package model

import (
	"encoding/binary"

	"jsieve/internal/platform/swar"
)

const (
	// TreeDepth is the number of comparisons of a tree.
	TreeDepth = 6
	// laneCount is the number of blocks that the kernels evaluate together.
	laneCount = 32
)

// Tree is an oblivious decision tree: all nodes of one level make the same
// comparison, so it needs no branches. Bit i of a leaf's index is set if feature
// Features[i] is greater than Thresholds[i].
type Tree struct {
	Features   [TreeDepth]uint8
	Thresholds [TreeDepth]uint8
	Leaves     [1 << TreeDepth]int8
}

// Forest is the trees of one stage. A block's score is the sum of its leaves.
type Forest [TreeCount]Tree

// ApplyForest replaces the scores with those of a forest.
func (s *Sample) ApplyForest(forest *Forest) {
	var sums [laneCount]int16
	for first := 0; first < len(s.Scores); first += laneCount {
		sumLeaves(&sums, forest, s.features[first:], s.stride)
		for i := range min(laneCount, len(s.Scores)-first) {
			s.Scores[first+i] = int32(sums[i])
		}
	}
}

// sumLeavesPortable evaluates a forest for laneCount blocks, eight in each
// 64-bit word. features starts at the first block's entry in the first column.
func sumLeavesPortable(sums *[laneCount]int16, forest *Forest, features []uint8, stride int) {
	clear(sums[:])
	for i := range forest {
		tree := &forest[i]
		var indexes [laneCount / 8]uint64
		for level, feature := range tree.Features {
			column := features[int(feature)*stride:][:laneCount]
			// The sum reaches the high bit of a byte if its value exceeds the threshold.
			offset := uint64(127-tree.Thresholds[level]) * swar.Ones
			for word := range indexes {
				indexes[word] |= (binary.LittleEndian.Uint64(column[8*word:]) + offset) & swar.HighBits >> (7 - level)
			}
		}
		for word, index := range indexes {
			for lane := range 8 {
				sums[8*word+lane] += int16(tree.Leaves[index%(1<<TreeDepth)])
				index >>= 8
			}
		}
	}
}
