// Package swar classifies the eight bytes of a word at once ("SIMD within a
// register"). A mask has the high bit of each matching byte set. In short runs
// of text, this replaces a loop whose length the CPU cannot predict.
package swar

import (
	"encoding/binary"
	"math/bits"
)

// Size is the number of bytes in a word.
const Size = 8

const (
	// Ones has 1 in each byte, so that c*Ones repeats the byte c.
	Ones = 0x0101010101010101
	// HighBits is the mask of all bytes.
	HighBits = 0x8080808080808080
	// LowercaseBits lowercases the ASCII letters of a word, and changes neither digits nor "-".
	LowercaseBits = 0x2020202020202020
)

// Load returns the word at an offset, padded with zero bytes beyond the end of text.
func Load(text []byte, offset int) uint64 {
	if offset+Size <= len(text) {
		return binary.LittleEndian.Uint64(text[offset:])
	}
	var word uint64
	for i, c := range text[offset:] {
		word |= uint64(c) << (8 * i & 63)
	}
	return word
}

// MatchRange returns the mask of the bytes from low to high, which are ASCII.
func MatchRange(word uint64, low, high byte) uint64 {
	return MatchASCIIRange(word&^HighBits, low, high) &^ word
}

// MatchASCIIRange is MatchRange for a word whose bytes are all ASCII. Adding 128-n
// to such a byte sets its high bit if the byte is at least n, and never carries.
func MatchASCIIRange(ascii uint64, low, high byte) uint64 {
	return (ascii + uint64(128-low)*Ones) &^ (ascii + uint64(127-high)*Ones) & HighBits
}

// MatchOthers sets the high bit of each byte that is not c. All bytes must be ASCII.
// The other bits of the result are unspecified.
func MatchOthers(ascii uint64, c byte) uint64 { return (ascii ^ uint64(c)*Ones) + 0x7F*Ones }

// MatchContinuations returns the mask of the UTF-8 continuation bytes.
func MatchContinuations(word uint64) uint64 { return word &^ (word << 1) & HighBits }

// Pack returns a mask as one bit for each byte.
func Pack(mask uint64) uint64 { return mask * 0x0002040810204081 >> 56 }

// FindFirst returns the index of the first byte of a mask, or Size.
func FindFirst(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

// CountLeading returns the number of bytes at the start of a word that are in a mask.
func CountLeading(mask uint64) int { return FindFirst(mask ^ HighBits) }

// Truncate keeps the first count bytes of a word, from 1 to Size.
func Truncate(word uint64, count int) uint64 { return word & (^uint64(0) >> ((64 - 8*count) & 63)) }

// PrefixMasks[n] selects the first n bytes of two consecutive words.
var PrefixMasks = func() (masks [17][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return masks
}()
