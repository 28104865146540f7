package tokenizer

import "jsieve/internal/platform/branchless"

const (
	// windowBytes is how many bytes are cut up at a time. At most two bytes in three follow a cut.
	windowBytes = 8192
	maxChunks   = windowBytes*2/3 + 2
	// copyStep is how many ids copyIDs may move at once, and so read and write past the end.
	copyStep = 8
)

// paddedWindow has padding to read an entire key at its last byte.
type paddedWindow [windowBytes + maxInline]byte

// chunks is a window of text, cut up and looked up in the cache. Its arrays are padded for
// the vector code to overrun.
type chunks struct {
	bounds  [1 + maxChunks + 16]uint16 // chunk i is from bounds[i] to bounds[i+1]
	entries [maxChunks + 64]entry
	missed  [maxChunks + 8]uint16 // the chunks whose entry is 0
	text    *paddedWindow
	last    paddedWindow // a copy of the end of the text
}

// cut cuts up the start of text and returns the number of complete chunks there.
func (c *chunks) cut(text []byte, cuts *cutTable) int {
	size := min(len(text), windowBytes)
	c.text = &c.last
	if len(text) >= len(c.last) {
		c.text = (*paddedWindow)(text)
	} else {
		clear(c.last[copy(c.last[:], text):min(size+1+64, len(c.last))])
	}
	n := findCuts(c, size, cuts)
	if size == len(text) {
		n++
		c.bounds[n] = uint16(size)
	}
	return n
}

func (c *chunks) inlineKey(i int) key {
	return inlineKey((*[maxInline]byte)(c.text[c.bounds[i]:]), int(c.bounds[i+1]-c.bounds[i]))
}

func (c *chunks) computeKey(i int, startsText bool) key {
	switch chunk := c.text[c.bounds[i]:c.bounds[i+1]]; {
	case startsText:
		return newHashedKey(chunk, startMark)
	case len(chunk) > maxInline:
		return newHashedKey(chunk, longMark)
	}
	return c.inlineKey(i)
}

// findCutsPortable writes the cuts that follow the first size bytes to c.bounds[1:], and returns
// their number. If size is not a full window, zeros follow.
func findCutsPortable(c *chunks, size int, cuts *cutTable) (n int) {
	before := cuts.before[c.text[0]]
	for i, b := range c.text[1 : size+1] {
		c.bounds[n+1] = uint16(i + 1)
		n += branchless.BoolToInt(before&cuts.after[b] != 0)
		before = cuts.before[b]
	}
	return n
}

// lookUpPortable sets the entries of the chunks from first to n, looking only for inline keys in
// their own buckets. It lists the others in c.missed[first:], and returns where that list ends and
// how many ids it found.
func lookUpPortable(c *chunks, first, n int, table []bucket) (missed, count int) {
	var keys [64]key
	mask := uint32(len(table) - 1)
	for missed = first; first < n; first += len(keys) {
		group := keys[:min(len(keys), n-first)]
		for i := range group {
			group[i] = c.inlineKey(first + i)
		}
		for i, k := range group { // A loop this short has many loads in flight at once.
			c.entries[first+i] = table[k.hash()&mask].entries[0]
		}
		for i, k := range group {
			found := table[k.hash()&mask].find(k)
			c.entries[first+i] = found
			c.missed[missed] = uint16(first + i)
			missed += branchless.BoolToInt(found == 0)
			count += found.count()
		}
	}
	return missed, count
}

// copyIDsPortable copies the ids of entries to out, which has capacity for copyStep more, and returns
// their number.
func copyIDsPortable(out []uint32, entries []entry, ids []uint32) (n int) {
	for _, e := range entries {
		for i := 0; i < e.count(); i += copyStep {
			*(*[copyStep]uint32)(out[n+i:]) = [copyStep]uint32(ids[int(e>>8)+i:])
		}
		n += e.count()
	}
	return n
}
