package langid

import (
	"jsieve/internal/langid/model"
	"jsieve/internal/platform/cpu"
)

func sumRows(out *sums, table []byte, offsets []uint32, width int) {
	switch {
	case !cpu.HasAVX2:
		sumRowsPortable(out, table, offsets, width)
	case width == model.WideRow:
		sumWideRowsAVX2(out, table, offsets)
	default:
		sumNarrowRowsAVX2(out, table, offsets)
	}
}

// findRows may read and write up to 16 elements past the slices.
func findRows(offsets []uint32, symbols []byte, t *model.Table) {
	if !cpu.HasAVX2 {
		findRowsPortable(offsets, symbols, t)
		return
	}
	factors := [...]uint32{model.SlotFactor, model.FingerprintFactor, model.MaxRows, uint32(t.Width), uint32(t.SlotShift()), model.FifthFactor}
	findRowsAVX2(offsets, &symbols[0], &t.Slots[0], &factors)
}

func subtractMinimum(out *row, in *sums, width int, limit uint16) uint16 {
	switch {
	case !cpu.HasAVX2:
		return subtractMinimumPortable(out, in, width, limit)
	case width == model.WideRow:
		return subtractWideMinimumAVX2(out, in, limit)
	default:
		return subtractNarrowMinimumAVX2(out, in, limit)
	}
}

func markLanesAtMost(out *laneSet, in *sums, width int, limit uint16) {
	if cpu.HasAVX2 {
		markLanesAtMostAVX2(out, in, width, limit)
	} else {
		markLanesAtMostPortable(out, in, width, limit)
	}
}

func matchFingerprint(bucket *[model.BucketSize]byte, fingerprint uint16) uint32 {
	if cpu.HasAVX2 {
		return matchFingerprintAVX2(&bucket[0], fingerprint)
	}
	return matchFingerprintPortable(bucket, fingerprint)
}

func classifyBytes(block *[64]byte) (wordBytes, separators uint64) {
	if cpu.HasAVX2 {
		return classifyBytesAVX2(block)
	}
	return classifyBytesPortable(block)
}

//go:noescape
func sumWideRowsAVX2(out *sums, table []byte, offsets []uint32)

//go:noescape
func sumNarrowRowsAVX2(out *sums, table []byte, offsets []uint32)

//go:noescape
func findRowsAVX2(offsets []uint32, symbols, slots *byte, factors *[6]uint32)

//go:noescape
func subtractWideMinimumAVX2(out *row, in *sums, limit uint16) uint16

//go:noescape
func subtractNarrowMinimumAVX2(out *row, in *sums, limit uint16) uint16

//go:noescape
func markLanesAtMostAVX2(out *laneSet, in *sums, width int, limit uint16)

//go:noescape
func matchFingerprintAVX2(bucket *byte, fingerprint uint16) uint32

//go:noescape
func classifyBytesAVX2(block *[64]byte) (wordBytes, separators uint64)

// prefetchRows starts loading the rows of the given width at the offsets.
//
//go:noescape
func prefetchRows(table []byte, offsets []uint32, width int)
