//go:build !amd64 && !arm64

package cpu

import "unsafe"

// Prefetch does nothing on this architecture.
func Prefetch(unsafe.Pointer) {}
