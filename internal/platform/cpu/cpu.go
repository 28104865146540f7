// Package cpu holds what the assembly kernels of several packages share.
package cpu

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// HasAVX2 reports AVX2 together with the bit instructions of its generation.
var HasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

// SetBits lists the positions of the ones in each byte. As a shuffle, a row
// packs together the bytes that its mask selects.
var SetBits = func() (positions [256][8]byte) {
	for mask := range positions {
		for n, rest := 0, uint8(mask); rest != 0; n, rest = n+1, rest&(rest-1) {
			positions[mask][n] = byte(bits.TrailingZeros8(rest))
		}
	}
	return positions
}()
