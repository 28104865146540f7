package dedup

import (
	"math/bits"
	"unsafe"

	"jsieve/internal/extsort"
	"jsieve/internal/platform/cpu"
	"jsieve/internal/platform/memory"
)

// The load factor of a large table stays between 62% and 85%, so a hash costs at
// most 13 bytes, or 19.3 with its ordinal.
const (
	maxLoad      = 0.85
	growthFactor = 1.35
	initialSlots = 1 << 12
	// Up to smallSlots in all partitions, tables grow by smallGrowthFactor, which saves page faults.
	smallSlots        = 1 << 17
	smallGrowthFactor = 4
	// releaseSlots of an old table are freed at a time while it is copied.
	releaseSlots = 1 << 19
)

// table is a set of hashes, optionally with the ordinal of each. It is an ordered
// hash table: it probes linearly from a home slot that is monotonic in the hash,
// and keeps colliding hashes sorted. So it is already a sorted run when it has to
// spill, and it grows in one forward pass that frees the old slots as it fills
// the new ones, which makes the peak memory that of the new table alone.
type table struct {
	hashes      []uint64 // 0 is an empty slot, and the last slot is always empty
	ordinals    []uint32
	hasOrdinals bool
	prefixBits  uint   // the top bits that all hashes of the partition share
	homeSlots   uint64 // the slots that hashes map to; the rest take the overflow
}

func (t *table) getHomeSlot(hash uint64) int {
	slot, _ := bits.Mul64(hash<<(t.prefixBits%64), t.homeSlots)
	return int(slot)
}

// getCapacity returns the number of hashes that the table may hold.
func (t *table) getCapacity() int { return int(float64(t.homeSlots) * maxLoad) }

// grow enlarges the table by growthFactor, and at least to a capacity of
// hashCount. It does nothing if memoryBudget does not allow that capacity.
func (t *table) grow(hashCount int, memoryBudget int64) error {
	const minOverflowSlots = 1 << 10
	slotSize := int64(8)
	if t.hasOrdinals {
		slotSize += 4
	}
	homeSlots := int64(max(float64(t.homeSlots)*growthFactor, float64(hashCount)/maxLoad+2, initialSlots))
	homeSlots = max(homeSlots, min(int64(t.homeSlots)*smallGrowthFactor, smallSlots>>t.prefixBits))
	homeSlots = min(homeSlots, memoryBudget/slotSize)
	if int(float64(homeSlots)*maxLoad) < hashCount || homeSlots <= int64(t.homeSlots) {
		return nil
	}
	return t.resize(int(homeSlots), max(len(t.hashes)-int(t.homeSlots), minOverflowSlots))
}

// resize requires that homeSlots does not shrink. A hash then ends no further past
// the last home slot than it was, so the overflow slots suffice.
func (t *table) resize(homeSlots, overflowSlots int) (err error) {
	resized := table{hasOrdinals: t.hasOrdinals, prefixBits: t.prefixBits, homeSlots: uint64(homeSlots)}
	resized.hashes, err = memory.Map[uint64](homeSlots + overflowSlots)
	if err != nil {
		return err
	}
	if t.hasOrdinals {
		resized.ordinals, err = memory.Map[uint32](homeSlots + overflowSlots)
		if err != nil {
			memory.Unmap(resized.hashes)
			return err
		}
	}
	nextSlot := 0
	t.drain(func(hashes []uint64, ordinals []uint32) { nextSlot = resized.copySlots(nextSlot, hashes, ordinals) })
	*t = resized
	return nil
}

// copySlots copies slots of a smaller table to nextSlot and beyond, and returns
// the slot after them. An empty slot writes a zero to nextSlot without advancing
// it, which avoids a branch.
func (t *table) copySlots(nextSlot int, hashes []uint64, ordinals []uint32) int {
	for i, hash := range hashes {
		nextSlot = max(nextSlot, t.getHomeSlot(hash))
		t.hashes[nextSlot] = hash
		if ordinals != nil {
			t.ordinals[nextSlot] = ordinals[i]
		}
		nextSlot += int((hash | -hash) >> 63) // 1 unless hash is 0
	}
	return nextSlot
}

// drain empties the table. It passes each range of slots to visit and then frees it.
func (t *table) drain(visit func(hashes []uint64, ordinals []uint32)) {
	for start := 0; start < len(t.hashes); start += releaseSlots {
		end := min(start+releaseSlots, len(t.hashes))
		var ordinals []uint32
		if t.hasOrdinals {
			ordinals = t.ordinals[start:end]
		}
		visit(t.hashes[start:end], ordinals)
		memory.Unmap(t.hashes[start:end])
		memory.Unmap(ordinals)
	}
	*t = table{hasOrdinals: t.hasOrdinals, prefixBits: t.prefixBits}
}

// writeRun drains the table into a run of the hashes whose ordinal is at least
// base, with base subtracted from the ordinals.
func (t *table) writeRun(w *extsort.Buffer, base Ordinal) {
	t.drain(func(hashes []uint64, ordinals []uint32) {
		for i, hash := range hashes {
			var ordinal Ordinal
			if ordinals != nil {
				ordinal = Ordinal(ordinals[i])
			}
			if hash != 0 && ordinal >= base {
				extsort.Write(w, extsort.Record{Key: hash, Value: uint64(ordinal - base)})
			}
		}
	})
}

func (t *table) prefetchSlot(hash uint64) {
	slot := t.getHomeSlot(hash)
	cpu.Prefetch(unsafe.Pointer(&t.hashes[slot]))
	if t.hasOrdinals {
		cpu.Prefetch(unsafe.Pointer(&t.ordinals[slot]))
	}
}

// findSlot returns the slot that holds hash, or where it belongs.
func (t *table) findSlot(hash uint64) (slot int, found bool) {
	slot = t.getHomeSlot(hash)
	for t.hashes[slot]-1 < hash-1 { // an empty slot wraps around to the maximum, and ends the loop
		slot++
	}
	return slot, t.hashes[slot] == hash
}

// getOrdinal returns the ordinal in a slot, or 0 if the table has no ordinals.
func (t *table) getOrdinal(slot int) Ordinal {
	if !t.hasOrdinals {
		return 0
	}
	return Ordinal(t.ordinals[slot])
}

// insert puts hash in the slot that findSlot returned, and shifts the following
// hashes up to the next empty slot. The table must have the capacity.
func (t *table) insert(slot int, hash uint64, ordinal Ordinal) error {
	hashes, end := t.hashes, slot
	for ; hash != 0; end++ {
		hash, hashes[end] = hashes[end], hash
	}
	if t.hasOrdinals {
		copy(t.ordinals[slot+1:end], t.ordinals[slot:])
		t.ordinals[slot] = uint32(ordinal)
	}
	if end == len(hashes) {
		return t.resize(int(t.homeSlots), 2*(len(hashes)-int(t.homeSlots)))
	}
	return nil
}
