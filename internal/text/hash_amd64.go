package text

func hashShortSpans(hashes []uint64, text []byte, spans []Span) int {
	if !useAVX2 {
		return hashShortSpansPortable(hashes, text, spans)
	}
	return hashShortSpansBMI2(hashes[:len(spans)], text, spans, &shortWordMasks)
}

//go:noescape
func hashShortSpansBMI2(hashes []uint64, text []byte, spans []Span, masks *[shortWord + 1][4]uint64) int
