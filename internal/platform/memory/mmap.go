package memory

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Map returns n zero values outside the Go heap. Pages cost nothing until they
// are touched and go back to the system at Unmap, which makes a memory limit
// enforceable: the garbage collector frees old tables at an unknown time. T must
// hold no pointers.
func Map[T any](n int) ([]T, error) {
	size := uintptr(n) * unsafe.Sizeof(*new(T))
	p, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d MiB: %w (a lower --memory spills instead)", size>>20, err)
	}
	s := unsafe.Slice((*T)(p), n)
	PreferHuge(s)
	return s, nil
}

// Unmap frees a slice from Map, or a piece of one that starts on a page.
func Unmap[T any](s []T) {
	if len(s) > 0 {
		// It fails only on an address that Map did not return.
		_ = unix.MunmapPtr(unsafe.Pointer(&s[0]), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}
