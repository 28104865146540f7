package fasttext

import (
	"iter"

	"jsieve/internal/text"
)

const (
	windowSize     = 4096 // bytes of text for a batch of words, unless one word is longer
	maxBatchWords  = windowSize/2 + 1
	maskBlockBytes = 64
)

// isSeparator reports whether fastText ends a word at b. No other white space counts.
func isSeparator(b byte) bool { return b == ' ' || b == 0 || '\t' <= b && b <= '\r' }

// A wordSplitter holds the buffers for splitting text into words. The zero value is ready.
type wordSplitter struct {
	masks [windowSize / maskBlockBytes]uint64
	edges [windowSize + 2 + 8]uint32 // the starts and ends of words, alternating
	spans [maxBatchWords]text.Span
}

// split yields the words of document in batches, each valid until the next.
func (s *wordSplitter) split(document []byte) iter.Seq[[]text.Span] {
	return func(yield func([]text.Span) bool) {
		edgeCount := 0
		for offset := 0; offset < len(document); offset += windowSize {
			window := document[offset:min(offset+windowSize, len(document))]
			edgeCount = s.listEdges(window, uint32(offset), edgeCount%2 == 1)
			if offset+windowSize >= len(document) && edgeCount%2 == 1 {
				s.edges[edgeCount] = uint32(len(document))
				edgeCount++
			}
			spans := s.spans[:edgeCount/2]
			for i := range spans {
				spans[i] = text.Span{Start: s.edges[2*i], End: s.edges[2*i+1]}
			}
			s.edges[0] = s.edges[2*len(spans)] // a word that continues in the next window
			if !yield(spans) {
				return
			}
		}
	}
}

// listEdges lists the edges of the words in a window, and returns their number. If
// isWordOpen, s.edges[0] is the start of a word that reached the end of the previous window.
func (s *wordSplitter) listEdges(window []byte, offset uint32, isWordOpen bool) int {
	masks := findSeparators(s.masks[:], window)
	for i := range masks {
		masks[i] = ^masks[i]
	}
	switch {
	case !isWordOpen:
		return text.ListEdges(s.edges[:], masks, offset)
	case masks[0]&1 == 0:
		s.edges[1] = offset
		return 2 + text.ListEdges(s.edges[2:], masks, offset)
	}
	start := s.edges[0]
	edgeCount := text.ListEdges(s.edges[:], masks, offset)
	s.edges[0] = start
	return edgeCount
}

// findSeparators returns a bit for each byte of window. The bits past its end are set.
func findSeparators(masks []uint64, window []byte) []uint64 {
	blockCount := len(window) / maskBlockBytes
	maskSeparators(masks[:blockCount], window)
	if tail := window[blockCount*maskBlockBytes:]; len(tail) > 0 {
		var padded [maskBlockBytes]byte // NUL is a separator
		copy(padded[:], tail)
		maskSeparators(masks[blockCount:blockCount+1], padded[:])
		blockCount++
	}
	return masks[:blockCount]
}
