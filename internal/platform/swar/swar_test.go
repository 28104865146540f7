package swar

import (
	"math/rand/v2"
	"testing"
)

func TestMatchRangeEqualsAByteLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		text := make([]byte, random.IntN(Size+3))
		for i := range text {
			text[i] = byte(random.Uint32())
		}
		low := byte(random.IntN(128))
		high := low + byte(random.IntN(128-int(low)))
		var expected uint64
		for i, c := range append(text, make([]byte, Size)...)[:Size] {
			if low <= c && c <= high {
				expected |= 0x80 << (8 * i)
			}
		}
		if actual := MatchRange(Load(text, 0), low, high); actual != expected {
			t.Fatalf("MatchRange(%x, %d, %d) = %x, expected %x", text, low, high, actual, expected)
		}
	}
}
