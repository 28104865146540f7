package tokenizer

import (
	"unsafe"

	"jsieve/internal/platform/memory"
)

// newTable returns n zero values for random access. A large table lies on huge pages,
// which avoids most TLB misses.
func newTable[T any](n int) []T {
	const minHugePageBytes, hugePageBytes = 128 << 10, 2 << 20
	size := int(unsafe.Sizeof(*new(T)))
	if n*size < minHugePageBytes {
		return make([]T, n)
	}
	return memory.Make[T](n, max(n, hugePageBytes/size))[:n:n]
}

// asString returns the bytes as a string without copying them. Ranging over that is the quickest way
// through their characters.
func asString(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}

// setLength is memory.Resize that preserves the elements of s. The added ones are not zeroed.
func setLength[T any](s []T, n int) []T {
	if n > cap(s) {
		s = memory.Grow(s, n-len(s))
	}
	return s[:n]
}
