package stats

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"jsieve/internal/platform/timing"
)

// sortWords returns the words in byte order, the null word first. The id of
// each is in the low 32 bits. One counting pass divides them by their first two
// bytes, and those buckets are sorted in parallel.
func (v *vocabulary) sortWords(cores int) []uint64 {
	words := v.getUsedWords()
	unsorted := make([]uint64, 0, len(words))
	ends := make([]uint32, 1<<16)
	for id := range words {
		if words[id].key != (wordKey{}) {
			key := v.getSortKey(uint32(id), 0)
			unsorted = append(unsorted, key)
			ends[key>>48]++
		}
	}
	boundaries := []uint32{0}
	var total uint32
	for prefix, size := range ends {
		ends[prefix] = total
		total += size
		if size > 0 {
			boundaries = append(boundaries, total)
		}
	}
	keys := make([]uint64, len(unsorted))
	for _, key := range unsorted {
		keys[ends[key>>48]] = key
		ends[key>>48]++
	}
	timing.RunEach("sort words", cores, len(boundaries)-1, func(_, i int) {
		start, end := boundaries[i], boundaries[i+1]
		v.sortFrom(0, keys[start:end], unsorted[start:end])
	})
	return keys
}

// sortFrom sorts words that are equal before offset, given their sort keys at
// offset. It is an MSD radix sort on four bytes at a time.
func (v *vocabulary) sortFrom(offset int, keys, scratch []uint64) {
	sortKeys(keys, scratch, 32)
	for len(keys) > 0 {
		equal := keys[:countEqualPrefix(keys, 32)]
		keys = keys[len(equal):]
		if len(equal) > 1 {
			for i, key := range equal {
				equal[i] = v.getSortKey(uint32(key), offset+4)
			}
			v.sortFrom(offset+4, equal, scratch)
		}
	}
}

// getSortKey returns the four bytes of a word at offset, a multiple of four, in
// big-endian order, followed by its id.
func (v *vocabulary) getSortKey(id uint32, offset int) uint64 {
	var prefix uint32
	switch w := &v.words[id]; {
	case w.key.isLong():
		var padded [4]byte
		long := v.longWords[w.longIndex]
		copy(padded[:], long[min(offset, len(long)):])
		prefix = binary.BigEndian.Uint32(padded[:])
	case offset < 8:
		prefix = bits.ReverseBytes32(uint32(w.key.lo >> (8 * offset)))
	default:
		prefix = bits.ReverseBytes32(uint32(w.key.hi >> (8 * (offset - 8))))
	}
	return uint64(prefix)<<32 | uint64(id)
}

// sortKeys is an LSD radix sort by the bits from lowest on, skipping those that are
// equal in all keys. scratch must be as long as keys.
func sortKeys(keys, scratch []uint64, lowest int) {
	if len(keys) < 64 {
		slices.Sort(keys)
		return
	}
	var difference uint64
	for _, k := range keys {
		difference |= k ^ keys[0]
	}
	from, to := keys, scratch[:len(keys)]
	for shift := lowest; shift < 64 && difference>>shift != 0; shift += 8 {
		shift += bits.TrailingZeros64(difference >> shift)
		var ends [256]uint32
		for _, k := range from {
			ends[byte(k>>(shift&63))]++
		}
		var sum uint32
		for i, n := range ends {
			ends[i], sum = sum, sum+n
		}
		for _, k := range from {
			end := &ends[byte(k>>(shift&63))]
			to[*end] = k
			*end++
		}
		from, to = to, from
	}
	copy(keys, from)
}

// countEqualPrefix returns how many items equal the first, ignoring their lowest bits.
func countEqualPrefix(items []uint64, lowest uint) int {
	n := 1
	for n < len(items) && (items[n]^items[0])>>lowest == 0 {
		n++
	}
	return n
}
