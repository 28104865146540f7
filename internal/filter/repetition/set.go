package repetition

import (
	"math/bits"

	"jsieve/internal/platform/memory"
)

// hashSet holds hashes. Unlike a map, it is as cheap to empty after a huge document
// as after a small one.
type hashSet struct {
	slots, scratch []uint64 // 0 is free
	count          int
}

// reset empties the set and allocates capacity for the expected number of hashes.
func (s *hashSet) reset(expected int) {
	s.slots, s.count = resizeZeroed(s.slots, 4<<bits.Len(uint(expected))), 0
}

// add reports whether hash was there already.
func (s *hashSet) add(hash uint64) bool {
	if s.count*2 >= len(s.slots) {
		s.slots, s.scratch, s.count = resizeZeroed(s.scratch, len(s.slots)*2), s.slots, 0
		for _, old := range s.scratch {
			if old != 0 {
				s.add(old)
			}
		}
	}
	hash |= 1 << 63
	for i, mask := hash, uint64(len(s.slots)-1); ; i++ {
		switch s.slots[i&mask] {
		case 0:
			s.slots[i&mask] = hash
			s.count++
			return false
		case hash:
			return true
		}
	}
}

func resizeZeroed[T any](buffer []T, n int) []T {
	if n <= cap(buffer) { // new memory is zero already
		clear(buffer[:n])
	}
	return memory.Resize(buffer, n)
}
