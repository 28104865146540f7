package langid

import (
	"jsieve/internal/langid/model"
	"jsieve/internal/platform/swar"
)

// This file has the portable implementations of the vector kernels.

// A row holds a byte for each lane. A narrow table uses only its first model.NarrowRow bytes.
type row [model.WideRow]byte

// sums holds the sum of some rows.
type sums [model.WideRow]uint16

// A laneSet has a bit for each lane.
type laneSet [model.WideRow / 32]uint32

// markLanesAtMostPortable sets the first width bits of out to whether that lane of in is at most limit.
func markLanesAtMostPortable(out *laneSet, in *sums, width int, limit uint16) {
	clear(out[:width/32])
	for lane, sum := range in[:width] {
		if sum <= limit {
			out[lane/32] |= 1 << (lane % 32)
		}
	}
}

// sumRowsPortable adds to out the rows of the given width that start at the given offsets of table.
func sumRowsPortable(out *sums, table []byte, offsets []uint32, width int) {
	// Eight bytes are added as two groups of four 16-bit lanes.
	const evenBytes = 0x00ff00ff00ff00ff
	for lane := 0; lane < width; lane += 8 {
		var even, odd uint64
		for _, offset := range offsets {
			x := le.Uint64(table[int(offset)+lane:])
			even += x & evenBytes
			odd += x >> 8 & evenBytes
		}
		for i := range 4 {
			out[lane+2*i] += uint16(even >> (16 * i))
			out[lane+2*i+1] += uint16(odd >> (16 * i))
		}
	}
}

// findRowsPortable gives, for each symbol after the first lookBack, the offset of the row
// of the longest n-gram that ends there and reaches no further back than the start of its word.
func findRowsPortable(offsets []uint32, symbols []byte, t *model.Table) {
	g := model.Gram(model.Boundary)
	for i, symbol := range symbols[lookBack:][:len(offsets)] {
		g = g<<8 | model.Gram(symbol)
		rowIndex := uint32(symbol)
		for n := 2; n <= model.Order && g>>(8*(n-1)) != 0; n++ {
			rowIndex = t.Row(g.Last(n).Key(), rowIndex)
		}
		offsets[i] = rowIndex * uint32(t.Width)
		if symbol == model.Boundary {
			g = model.Boundary
		}
	}
}

// subtractMinimumPortable returns the minimum of the language lanes of in, and writes
// how far each exceeds it, up to limit. The lanes before model.FirstLane are unspecified.
func subtractMinimumPortable(out *row, in *sums, width int, limit uint16) (minimum uint16) {
	minimum = in[model.FirstLane]
	for _, cost := range in[model.FirstLane:width] {
		minimum = min(minimum, cost)
	}
	for lane, cost := range in[:width] {
		out[lane] = byte(min(cost-minimum, limit))
	}
	return minimum
}

// matchFingerprintPortable sets bit 2*i for each entry i of a dictionary bucket that has the fingerprint.
func matchFingerprintPortable(bucket *[model.BucketSize]byte, fingerprint uint16) (matches uint32) {
	for i := range model.BucketEntries {
		if le.Uint16(bucket[2*i:]) == fingerprint {
			matches |= 1 << (2 * i)
		}
	}
	return matches
}

// classifyBytesPortable returns a bit for each byte of block that may be part of a
// word (ASCII letters and all bytes beyond ASCII), and for each that may
// separate the parts of an address or of encoded data (the digits and ./:;<=>?@).
func classifyBytesPortable(block *[64]byte) (wordBytes, separators uint64) {
	for i := 0; i < len(block); i += swar.Size {
		word := le.Uint64(block[i:])
		letters := swar.MatchRange(word|swar.LowercaseBits, 'a', 'z')
		wordBytes |= swar.Pack(letters|word&swar.HighBits) << i
		separators |= swar.Pack(swar.MatchRange(word, '.', '@')) << i
	}
	return wordBytes, separators
}
