package jsonl

import (
	"unicode/utf8"

	"jsieve/internal/platform/cpu"
)

// block is how many bytes the kernels take at a time, and the fewest that they accept.
const block = 32

// encodeFastPath copies the plain bytes that src starts with, and continues through
// the short escapes while dst has capacity. dst must be as long as src.
func encodeFastPath(dst, src []byte) (written, read int) {
	if cpu.HasAVX2 && len(src) >= block {
		written, read = encodeAVX2(&dst[:len(src)][0], &src[0], len(src), len(dst)-len(src))
	}
	n := copyPlain(dst[written:], src[read:])
	return written + n, read + n
}

// decodeFastPath copies the plain bytes that src starts with, and continues through
// the common escapes. It never stops at a plain byte. dst must be as long as
// src, and may be overwritten that far.
func decodeFastPath(dst, src []byte) (written, read int) {
	if cpu.HasAVX2 && len(src) >= block {
		written, read = decodeAVX2(&dst[:len(src)][0], &src[0], len(src))
		if len(src)-read >= block {
			return written, read
		}
	}
	n := copyPlain(dst[written:], src[read:])
	return written + n, read + n
}

// isUTF8 exists because text with an accent every few words defeats the
// branches with which other validators skip ASCII. This one has none.
func isUTF8(data []byte) bool {
	const lookBack = 3
	if !cpu.HasAVX2 || len(data) < 2*block {
		return utf8.Valid(data)
	}
	// The kernel validates each byte by the three before it, so it cannot see
	// the first three, or that the last character is complete.
	head, tail := lookBack, len(data)-1
	for head < 2*lookBack && !utf8.RuneStart(data[head]) {
		head++
	}
	for tail > len(data)-utf8.UTFMax && !utf8.RuneStart(data[tail]) {
		tail--
	}
	return utf8.Valid(data[:head]) && utf8.Valid(data[tail:]) && validAVX2(&data[lookBack], len(data)-lookBack, &utf8ErrorTables)
}

// utf8ErrorTables are the tables of Keiser and Lemire's "Validating UTF-8 in less
// than one instruction per byte". They are indexed by the high and the low
// nibble of a byte and the high nibble of the next; a bit that all three have is an error.
var utf8ErrorTables = func() (tables [3][16]byte) {
	const every, continuation = 0xffff, 0x0f00 // sets of nibbles, a bit for each
	for bit, halves := range [8][3]uint16{
		{0xf000, every, every &^ continuation}, // a lead byte, then no continuation
		{0x00ff, every, continuation},          // ASCII, then a continuation
		{0x1000, 0x0003, continuation},         // C0, C1: overlong
		{0x4000, 0x0001, 0x0300},               // E0 80..9F: overlong
		{0x4000, 0x2000, 0x0c00},               // ED A0..BF: a surrogate
		{0x8000, 0xfff0, 0x0e00},               // F4..FF 90..BF: past U+10FFFF
		{0x8000, 0xffe1, 0x0100},               // F0 8x: overlong; F5..FF 8x: past U+10FFFF
		{continuation, every, continuation},    // two continuations: valid only after a long lead
	} {
		for table, set := range halves {
			for half := range 16 {
				tables[table][half] |= byte(set>>half&1) << bit
			}
		}
	}
	return tables
}()

// denseEscapes has the common escape letters, then the bytes that they represent,
// each indexed by the exclusive or of the letter's nibbles.
//
//nolint:unused // only the assembly reads it
var denseEscapes = func() (tables [2][16]byte) {
	for _, letter := range []byte(`"/nrt`) {
		index := (letter ^ letter>>4) & 0xf
		tables[0][index], tables[1][index] = letter, unescaped[letter]
	}
	return tables
}()

// escapeShuffles has a VPSHUFB operand for each set of eight bytes to escape. It
// applies to those bytes followed by backslashes.
//
//nolint:unused // only the assembly reads it
var escapeShuffles = func() (shuffles [256][16]byte) {
	const backslashIndex = 8
	for set := range shuffles {
		indexes := shuffles[set][:0]
		for index := range byte(8) {
			if set>>index&1 != 0 {
				indexes = append(indexes, backslashIndex)
			}
			indexes = append(indexes, index) //nolint:staticcheck // it fills the array
		}
	}
	return shuffles
}()

// encodeAVX2 stops at a byte that has no short escape, when it has written
// maxEscapes escapes, or when less than a block is left.
//
//go:noescape
func encodeAVX2(dst, src *byte, n, maxEscapes int) (written, read int)

// decodeAVX2 stops at a quote, a control character, a surrogate or an invalid
// escape, or when less than a block is left.
//
//go:noescape
func decodeAVX2(dst, src *byte, n int) (written, read int)

//go:noescape
func validAVX2(data *byte, n int, tables *[3][16]byte) bool
