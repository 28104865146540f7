//go:build !amd64

package text

func classifyBytes(blocks []block, text []byte) { classifyPortable(blocks, text) }
func lowerPrefix(dst, text []byte) int          { return lowerPrefixPortable(dst, text) }
func foldPrefix(dst, text []byte) int           { return lowerPrefixPortable(dst, text) }
func countChars(text []byte) int                { return countCharsPortable(text) }
func indexTerminator(text []byte) int           { return indexTerminatorPortable(text) }

// Without vector code, decoding each character is faster than marking ideographs first.
func canMarkIdeographs() bool                          { return false }
func markIdeographs(blocks []ideographBlock, _ []byte) { clear(blocks) }

func listBits(positions []uint32, masks []uint64, offset uint32, edgeMask uint64) int {
	return listBitsPortable(positions, masks, offset, edgeMask)
}

func describeSpans(words []Word, spans []Span, blocks []block, offset uint32) {
	describePortable(words, spans, blocks, offset)
}
