// Package substring finds byte strings of at least a minimum length that occurred
// before, and cuts them from a text.
//
// A window is the minimum length of bytes from some offset. Hashing every window
// would find every repeat, at one hash for each byte. Instead only the windows at
// anchors are hashed. Whether an offset is an anchor depends on its window, and not
// on its position, so two copies of a passage have the same anchors.
//
// Anchors are chosen by winnowing. Each 8-byte string has a hash, its key, and the
// minimizer of a window is the first offset in it with the least key. An offset is
// an anchor if its distance to its window's minimizer is a multiple of the stride.
// Hundreds of consecutive windows share a minimizer, so anchors are evenly spaced,
// which loses less than using the minimizers of short ranges as anchors.
//
// Equal hashes show that an entire window repeats, so nothing shorter is ever cut.
// What is missed is the ends of a repeat, beyond its outermost anchors. Many repeats
// consist of entire lines, so windows that start or end with a line are anchors too.
package substring

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// The range of the minimum length, in bytes.
const (
	MinWindowSize = 32
	MaxWindowSize = 1 << 16
)

const (
	keySize   = 8
	blockSize = 16
)

// Cutter holds the buffers for one goroutine.
type Cutter struct {
	windowSize, stride int
	// minLineSize keeps the anchors of a list of short lines from outnumbering the others.
	minLineSize          int
	salts                [][2]uint64 // one pair for each block of a window
	anchors, lineAnchors []uint32
	segmenter            text.Segmenter
	edit                 dedup.Edit
}

// NewCutter returns a Cutter of repeats of windowSize bytes or more.
func NewCutter(windowSize int) *Cutter {
	// For 500 bytes the stride is 38, at which the hash table takes under 0.4 of the text's size.
	stride := max(windowSize/13, 4)
	c := &Cutter{windowSize: windowSize, stride: stride, minLineSize: 2 * stride}
	for block := range uint64((windowSize + blockSize - 1) / blockSize) {
		c.salts = append(c.salts, [2]uint64{text.Mix(text.Mix(block, 1), 1), text.Mix(text.Mix(block, 2), 2)})
	}
	return c
}

// AppendHashes appends the hash of the window at each anchor of t.
func (c *Cutter) AppendHashes(hashes []uint64, t []byte) []uint64 {
	c.findAnchors(t)
	hashes = memory.Grow(hashes, len(c.anchors))
	for _, anchor := range c.anchors {
		hashes = append(hashes, c.hashWindow(t[anchor:][:c.windowSize]))
	}
	return hashes
}

// hashWindow sums a salted 128-bit product for each block, of which the last may
// overlap the one before it. Each byte of a text is in about 13 windows, and at
// this size independent products take a third of the time of xxhash.
func (c *Cutter) hashWindow(window []byte) uint64 {
	hashBlock := func(block *[blockSize]byte, salt *[2]uint64) uint64 {
		high, low := bits.Mul64(binary.LittleEndian.Uint64(block[:])^salt[0], binary.LittleEndian.Uint64(block[8:])^salt[1])
		return high ^ low
	}
	salts := c.salts[1:]
	sum := hashBlock((*[blockSize]byte)(window[len(window)-blockSize:]), &c.salts[0])
	for i := range salts {
		sum += hashBlock((*[blockSize]byte)(window[i*blockSize:i*blockSize+blockSize:i*blockSize+blockSize]), &salts[i])
	}
	return sum
}

// findAnchors sets c.anchors, in order. The first and the last window of t are
// always among them, so that a text that repeats entirely is cut entirely.
func (c *Cutter) findAnchors(t []byte) {
	c.anchors = c.anchors[:0]
	if len(t) < c.windowSize {
		return
	}
	c.addAnchor(0)
	c.addStrideAnchors(t)
	c.addAnchor(len(t) - c.windowSize)
	c.findLineAnchors(t)
	c.anchors = mergeSorted(c.anchors, c.lineAnchors)
	c.anchors = slices.Compact(c.anchors)
}

func (c *Cutter) addAnchor(offset int) { c.anchors = append(memory.Grow(c.anchors, 1), uint32(offset)) }

// addStrideAnchors processes each range of windows that share a minimizer. The range
// ends when the minimizer leaves the window, or a lesser key enters it.
func (c *Cutter) addStrideAnchors(t []byte) {
	keysPerWindow, windowCount := c.windowSize-keySize+1, len(t)-c.windowSize+1
	minimizer, previousAnchor := findMinimizer(t, 0, keysPerWindow, 0), -c.stride
	for start := 0; ; {
		minKey := computeKey(t, minimizer)
		end := min(minimizer+1, windowCount)
		entering := findLesserKey(t, start+keysPerWindow, min(end+1, windowCount)+keysPerWindow-1, minKey)
		end = min(end, entering-keysPerWindow+1)
		for anchor := start + (minimizer-start)%c.stride; anchor < end; anchor += c.stride {
			// In a run of one short string, every occurrence is the minimizer of its own
			// window, so those anchors are thinned to one for each stride.
			if anchor != minimizer || anchor-previousAnchor >= c.stride {
				c.addAnchor(anchor)
				previousAnchor = anchor
			}
		}
		switch {
		case end == windowCount:
			return
		case entering == end+keysPerWindow-1:
			minimizer = entering
		default:
			minimizer = findMinimizer(t, end, end+keysPerWindow, minKey)
		}
		start = end
	}
}

func computeKey(t []byte, offset int) uint64 {
	return binary.LittleEndian.Uint64(t[offset:offset+keySize:offset+keySize]) * 0x9e3779b97f4a7c15
}

// findLesserKey returns the first offset from start to end-1 whose key is below limit, or end.
func findLesserKey(t []byte, start, end int, limit uint64) int {
	offset := start
	for ; offset+4 <= end; offset += 4 {
		block := t[offset:][:keySize+3]
		if computeKey(block, 0) < limit || computeKey(block, 1) < limit || computeKey(block, 2) < limit || computeKey(block, 3) < limit {
			break
		}
	}
	for offset < end && computeKey(t, offset) >= limit {
		offset++
	}
	return offset
}

// findMinimizer returns the first offset from start to end-1 with the least key. It
// stops early at lowerBound, which keeps the search of periodic text linear.
func findMinimizer(t []byte, start, end int, lowerBound uint64) int {
	for minimizer := start; ; {
		minKey := computeKey(t, minimizer)
		if minKey <= lowerBound {
			return minimizer
		}
		next := findLesserKey(t, minimizer+1, end, minKey)
		if next == end {
			return minimizer
		}
		minimizer = next
	}
}

// findLineAnchors sets c.lineAnchors to the windows that start or end with a line of at least minLineSize.
func (c *Cutter) findLineAnchors(t []byte) {
	c.lineAnchors = c.lineAnchors[:0]
	start := 0
	for line := range bytes.Lines(t) {
		end := start + len(bytes.TrimRight(line, "\r\n"))
		if end-start >= c.minLineSize && start+c.windowSize <= len(t) {
			c.lineAnchors = append(c.lineAnchors, uint32(start))
		}
		if end-start >= c.minLineSize && end >= c.windowSize {
			c.lineAnchors = append(c.lineAnchors, uint32(end-c.windowSize))
		}
		start += len(line)
	}
	slices.Sort(c.lineAnchors)
}

// mergeSorted merges the sorted additions into the sorted dst, in place from the end.
func mergeSorted(dst, additions []uint32) []uint32 {
	remaining := len(dst)
	dst = append(dst, additions...)
	for i, addition := range slices.Backward(additions) {
		for ; remaining > 0 && dst[remaining-1] > addition; remaining-- {
			dst[remaining+i] = dst[remaining-1]
		}
		dst[remaining+i] = addition
	}
	return dst
}
