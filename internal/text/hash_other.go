//go:build !amd64

package text

func hashShortSpans(hashes []uint64, text []byte, spans []Span) int {
	return hashShortSpansPortable(hashes, text, spans)
}
