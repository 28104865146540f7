package spam

import "slices"

// A table maps hashes to values by linear probing. It fills several times
// faster than a map, which shortens the command's start-up. The zero value is empty.
type table[V any] struct {
	slots []slot[V]
	count int
}

type slot[V any] struct {
	value V
	hash  uint64 // 0 in an empty slot
}

// find returns the slot of hash, or the empty slot where it belongs.
func (t *table[V]) find(hash uint64) *slot[V] {
	hash = max(hash, 1)
	for i := hash; ; i++ {
		s := &t.slots[i&uint64(len(t.slots)-1)]
		if s.hash == hash || s.hash == 0 {
			return s
		}
	}
}

// insert returns the value of hash, adding it if it is absent.
func (t *table[V]) insert(hash uint64) *V {
	t.reserve(t.count + 1)
	s := t.find(hash)
	if s.hash == 0 {
		s.hash = max(hash, 1)
		t.count++
	}
	return &s.value
}

// reset empties the table, and sizes it for n hashes.
func (t *table[V]) reset(n int) {
	size := getSlotCount(n)
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	t.count = 0
}

// getSlotCount returns the smallest table size that holds n hashes.
func getSlotCount(n int) int {
	size := 16
	for 4*n > 3*size {
		size *= 2
	}
	return size
}

// reserve grows the table so that n hashes fill at most three quarters of it.
func (t *table[V]) reserve(n int) {
	if 4*n <= 3*len(t.slots) {
		return
	}
	old := t.slots
	t.slots = make([]slot[V], getSlotCount(n))
	for _, s := range old {
		if s.hash != 0 {
			*t.find(s.hash) = s
		}
	}
}
