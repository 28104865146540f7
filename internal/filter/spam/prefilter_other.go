//go:build !amd64

package spam

import "jsieve/internal/text"

// filterBlock sketches words, and returns the mask of those that pass filter.
func (s *blockSketches) filterBlock(content []byte, words []text.Span, filter *coarseFilter) uint64 {
	return s.filterBlockPortable(content, words, 0, filter)
}
