//go:build amd64 || arm64

package cpu

import "unsafe"

// Prefetch starts to load the 128 bytes at p into the cache. It cannot fault.
//
//go:noescape
func Prefetch(p unsafe.Pointer)
