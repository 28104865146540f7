package counter

import (
	"bytes"
	"slices"
)

const (
	minFenceInterval = 16 << 10 // bytes
	maxFences        = 2048     // per run
	// minRangeBytes is the least that a key range reads of an average run, so
	// that seeking from a fence stays a small fraction of its work.
	minRangeBytes = 4 * minFenceInterval
)

// A fence is the key of a record, and the offset at which the next record starts.
type fence struct {
	key    []byte
	offset int64
}

// A fenceIndex collects evenly spaced fences, doubling the interval to stay within maxFences.
type fenceIndex struct {
	fences     []fence
	doublings  int
	nextOffset int64
}

func (x *fenceIndex) observe(key []byte, endOffset int64) {
	if endOffset >= x.nextOffset {
		x.add(key, endOffset)
	}
}

func (x *fenceIndex) add(key []byte, endOffset int64) {
	if len(x.fences) == maxFences {
		for i := range maxFences / 2 {
			x.fences[i] = x.fences[2*i]
		}
		x.fences = x.fences[:maxFences/2]
		x.doublings++
	}
	x.fences = append(x.fences, fence{key: slices.Clone(key), offset: endOffset})
	x.nextOffset = endOffset + minFenceInterval<<x.doublings
}

// FindSplitKeys returns ascending keys that divide the runs into at most
// maxRanges key ranges of about equal size in bytes.
func FindSplitKeys(runs []Run, maxRanges int) [][]byte {
	type block struct {
		lastKey []byte
		size    int64
	}
	var blocks []block
	var totalSize int64
	for _, run := range runs {
		var offset int64
		for _, f := range run.fences {
			blocks = append(blocks, block{lastKey: f.key, size: f.offset - offset})
			offset = f.offset
		}
		totalSize += offset
	}
	slices.SortFunc(blocks, func(a, b block) int { return bytes.Compare(a.lastKey, b.lastKey) })

	rangeSize := max(totalSize/int64(maxRanges)+1, int64(len(runs))*minRangeBytes)
	var keys [][]byte
	var size int64
	for _, b := range blocks {
		size += b.size
		if size >= rangeSize {
			keys = append(keys, b.lastKey)
			size = 0
		}
	}
	return keys
}
