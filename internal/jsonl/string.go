package jsonl

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
)

// A byte is plain when it represents itself inside a JSON string.
func isPlain(c byte) bool { return c >= ' ' && c != '"' && c != '\\' }

// findPlainEnd returns where the run of plain bytes at pos ends. It takes eight at
// a time, and for the last few reads into src's unused capacity if there is some.
func findPlainEnd(src []byte, pos int) int {
	base := unsafe.Pointer(unsafe.SliceData(src))
	for last := min(len(src)-1, cap(src)-8); pos <= last; pos += 8 {
		w := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(base, pos))[:])
		// Flipping the 2 bit puts the quote just above the control characters.
		// A borrow can flag a plain byte, but only after one that is not.
		if special := (((w ^ swar.Ones*2) - swar.Ones*0x21) | ((w ^ swar.Ones*'\\') - swar.Ones)) &^ w & swar.HighBits; special != 0 {
			return min(pos+bits.TrailingZeros64(special)>>3, len(src))
		}
	}
	for pos < len(src) && isPlain(src[pos]) {
		pos++
	}
	return min(pos, len(src))
}

// copyPlain copies the plain bytes that src starts with and counts them.
func copyPlain(dst, src []byte) int { return copy(dst, src[:findPlainEnd(src, 0)]) }

var (
	unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}
	escapes   = [256]byte{'"': '"', '\\': '\\', '\b': 'b', '\f': 'f', '\n': 'n', '\r': 'r', '\t': 't'}
	hexValues = func() (values [256]int8) {
		for c := range values {
			values[c] = -1
		}
		for i := range 16 {
			values["0123456789abcdef"[i]] = int8(i)
			values["0123456789ABCDEF"[i]] = int8(i)
		}
		return values
	}()
)

// parseCodeUnit reads \uXXXX. The result is negative when src starts with anything else.
func parseCodeUnit(src []byte) rune {
	if len(src) < 6 || src[0] != '\\' || src[1] != 'u' {
		return -1
	}
	return rune(hexValues[src[2]])<<12 | rune(hexValues[src[3]])<<8 | rune(hexValues[src[4]])<<4 | rune(hexValues[src[5]])
}

// decodeEscape reads the escape that src starts with; size is 0 if there is
// none. A lone surrogate is U+FFFD and leaves the escape after it alone.
func decodeEscape(src []byte) (r rune, size int) {
	if len(src) >= 2 && src[0] == '\\' && unescaped[src[1]] != 0 {
		return rune(unescaped[src[1]]), 2
	}
	r = parseCodeUnit(src)
	switch {
	case r < 0:
		return 0, 0
	case !utf16.IsSurrogate(r):
		return r, 6
	}
	if r = utf16.DecodeRune(r, parseCodeUnit(src[6:])); r != utf8.RuneError {
		return r, 12
	}
	return r, 6
}

// decodeString appends the string whose content starts at line[pos]. It
// returns the position after the closing quote, or that of the error.
func decodeString(dst, line []byte, pos int) (_ []byte, end int, ok bool) {
	n := len(dst)
	dst = memory.Grow(dst, len(line)-pos) // no escape is shorter than its character
	dst = dst[:cap(dst)]
	for {
		written, read := decodeFastPath(dst[n:], line[pos:])
		n, pos = n+written, pos+read
		for pos < len(line) && line[pos] == '\\' {
			r, size := decodeEscape(line[pos:])
			if size == 0 {
				return dst[:n], pos, false
			}
			n, pos = n+utf8.EncodeRune(dst[n:], r), pos+size
		}
		switch {
		case pos == len(line) || line[pos] < ' ':
			return dst[:n], pos, false
		case line[pos] == '"':
			return dst[:n], pos + 1, true
		}
	}
}

// AppendString appends text, which must be valid UTF-8, as a JSON string with
// the fewest escapes.
func AppendString[S string | []byte](dst []byte, text S) []byte {
	// A slice's header starts with a string's; the bytes are only read.
	view := *(*string)(unsafe.Pointer(&text))
	return appendString(dst, unsafe.Slice(unsafe.StringData(view), len(view)))
}

func appendString(dst, src []byte) []byte {
	dst = append(dst, '"')
	if len(src) < 32 && findPlainEnd(src, 0) == len(src) { // keys and tags
		return append(append(dst, src...), '"')
	}
	// Capacity for an escape in every eighth byte; the kernel stops when it is used up.
	for dst = memory.Grow(dst, len(src)+len(src)/8+1); ; dst = memory.Grow(dst, len(src)+1) {
		written, read := encodeFastPath(dst[len(dst):cap(dst)], src)
		dst, src = dst[:len(dst)+written], src[read:]
		switch {
		case len(src) == 0:
			return append(dst, '"')
		case escapes[src[0]] != 0:
			dst = append(dst, '\\', escapes[src[0]])
		default:
			dst = append(dst, '\\', 'u', '0', '0', '0'+src[0]>>4, "0123456789abcdef"[src[0]&15])
		}
		src = src[1:]
	}
}
