package spam

import (
	"jsieve/internal/platform/cpu"
	"jsieve/internal/text"
)

// filterBlock sketches words, and returns the mask of those that pass filter.
func (s *blockSketches) filterBlock(content []byte, words []text.Span, filter *coarseFilter) (mask uint64) {
	vectorCount := 0
	if cpu.HasAVX2 {
		// The kernel takes eight words at a time, and loads eight bytes of each.
		vectorCount = len(words) &^ 7
		for vectorCount > 0 && int(words[vectorCount-1].Start)+8 > cap(content) {
			vectorCount -= 8
		}
		if vectorCount > 0 {
			mask = filterBlockAVX2(s, content, words[:vectorCount], filter)
		}
	}
	return mask | s.filterBlockPortable(content, words, vectorCount, filter)
}

//go:noescape
func filterBlockAVX2(s *blockSketches, content []byte, words []text.Span, filter *coarseFilter) uint64
