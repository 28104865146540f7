package fasttext

import (
	"math/bits"

	"jsieve/internal/platform/memory"
)

// The values of wordEntry.row that are not rows.
const (
	unknownWord = -1 // it has only n-gram features
	skippedWord = -2 // a label, which is not even part of an n-gram
)

// A wordEntry is a word of a dictionary or of a predictor's cache.
type wordEntry struct {
	key  uint64 // text.Hash of the word, which represents it; 0 in an empty slot
	hash uint32 // hashWord of the word
	row  int32
}

// A dictionary is a hash table with linear probing, at most half full.
type dictionary []wordEntry

func makeDictionary(capacity int) dictionary {
	slotCount := 2 << bits.Len(uint(capacity))
	return memory.Make[wordEntry](slotCount, slotCount)
}

// newDictionary returns a dictionary of the entries that have a key, with slots for capacity words.
func newDictionary(entries []wordEntry, capacity int) dictionary {
	d := makeDictionary(capacity)
	for _, entry := range entries {
		if entry.key != 0 {
			*d.findSlot(entry.key) = entry
		}
	}
	return d
}

// findSlot returns the slot that holds key, or else the empty one where it belongs.
func (d dictionary) findSlot(key uint64) *wordEntry {
	for index := key; ; index++ {
		slot := &d[index&uint64(len(d)-1)]
		if slot.key == key || slot.key == 0 {
			return slot
		}
	}
}

// probeFirstSlots copies the first slot of each key into entries, and returns the
// indexes at which that is not the key's. It does not branch, so its cache misses overlap.
func (d dictionary) probeFirstSlots(entries []wordEntry, keys []uint64, misses []uint32) []uint32 {
	entries = entries[:len(keys)]
	for i, key := range keys {
		entries[i] = d[key&uint64(len(d)-1)]
	}
	missCount := 0
	for i, key := range keys {
		misses[missCount] = uint32(i)
		if entries[i].key != key {
			missCount++
		}
	}
	return misses[:missCount]
}
