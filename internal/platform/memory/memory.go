// Package memory allocates large buffers on huge pages, and finds the memory
// limit. In a virtual machine, a page fault for each 4 kB can cost more than
// processing that page.
package memory

import "unsafe"

// hugeSize is a huge page on amd64.
const hugeSize = 2 << 20

// Make is make([]T, length, capacity), but puts a large slice on huge pages.
// Fresh pages cost no memory until they are touched, so the capacity can be generous.
func Make[T any](length, capacity int) []T {
	element := int(unsafe.Sizeof(*new(T)))
	if capacity*element < hugeSize/2 {
		return make([]T, length, capacity)
	}
	// Only complete, aligned pages can be huge, so one extra is allocated at each end.
	s := make([]T, capacity+2*hugeSize/element)
	PreferHuge(s)
	start := (int(-uintptr(unsafe.Pointer(&s[0]))%hugeSize) + element - 1) / element
	return s[start : start+length : start+capacity]
}

// minHugeBuffer is the size in bytes from which MakeBuffer uses huge pages.
var minHugeBuffer = hugeSize / 2

// ReduceBufferPadding keeps buffers of a few megabytes off huge pages, which
// would round up several buffers of every worker. Call it before starting goroutines.
func ReduceBufferPadding() { minHugeBuffer = 4 * hugeSize }

// MakeBuffer is Make for an empty slice that is filled sequentially.
func MakeBuffer[T any](capacity int) []T {
	if capacity*int(unsafe.Sizeof(*new(T))) < minHugeBuffer {
		return make([]T, 0, capacity)
	}
	return Make[T](0, capacity)
}

// GetResidentSize returns the memory that a full buffer from MakeBuffer takes.
func GetResidentSize(buffer []byte) int64 {
	if cap(buffer) < minHugeBuffer {
		return int64(cap(buffer))
	}
	return int64(cap(buffer)+hugeSize-1) / hugeSize * hugeSize
}

// Grow returns s with capacity for n more elements. Unlike slices.Grow, it at
// least doubles a slice that it has to move, and leaves the new capacity untouched.
func Grow[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return append(MakeBuffer[T](max(2*cap(s), len(s)+n+n/4)), s...)
}

// Resize returns s with length n, and unspecified contents.
func Resize[T any](s []T, n int) []T { return Grow(s[:0], n)[:n] }

// PreferHuge asks the system to back s with huge pages.
func PreferHuge[T any](s []T) {
	start := unsafe.Pointer(unsafe.SliceData(s))
	size, skip := uintptr(len(s))*unsafe.Sizeof(s[0]), -uintptr(start)%hugeSize
	if size >= skip+hugeSize {
		adviseHuge(unsafe.Slice((*byte)(start), size)[skip:])
	}
}
