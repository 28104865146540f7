//go:build !amd64

package langid

import "jsieve/internal/langid/model"

func sumRows(out *sums, table []byte, offsets []uint32, width int) {
	sumRowsPortable(out, table, offsets, width)
}

func findRows(offsets []uint32, symbols []byte, t *model.Table) {
	findRowsPortable(offsets, symbols, t)
}

func subtractMinimum(out *row, in *sums, width int, limit uint16) uint16 {
	return subtractMinimumPortable(out, in, width, limit)
}

func markLanesAtMost(out *laneSet, in *sums, width int, limit uint16) {
	markLanesAtMostPortable(out, in, width, limit)
}

func matchFingerprint(bucket *[model.BucketSize]byte, fingerprint uint16) uint32 {
	return matchFingerprintPortable(bucket, fingerprint)
}

func classifyBytes(block *[64]byte) (wordBytes, separators uint64) {
	return classifyBytesPortable(block)
}

func prefetchRows([]byte, []uint32, int) {}
