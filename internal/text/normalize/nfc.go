package normalize

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
)

const byteOrderMark = 0xFEFF

// appendNFC composes the text and normalizes its white space. See appendGap.
func appendNFC(dst, src []byte) []byte {
	dst = memory.Grow(dst, len(src))
	start, checked, composed := len(dst), len(dst), true // composed is about dst[checked:]
	for len(src) > 0 {
		n := normalizedPrefixLen(src)
		if n > 0 && src[n-1] == ' ' {
			n-- // it may be the start of a longer gap
		}
		if len(dst) == start && src[0] == ' ' {
			n = 0
		}
		dst, src = append(dst, src[:n]...), src[n:]
		if len(src) == 0 {
			break
		}
		if src[0] == '\n' { // nothing composes across lines, so only lines that may need it are checked
			if !composed {
				dst = compose(dst, checked)
			}
			checked, composed = len(dst), true
		}
		if n > 0 && len(src) > 2 && src[0] == '\n' { // most line ends are already normal
			breaks := 1
			if src[1] == '\n' {
				breaks = 2
			}
			if '!' <= src[breaks] && src[breaks] < utf8.RuneSelf {
				dst, src = append(dst, src[:breaks+1]...), src[breaks+1:]
				continue
			}
		}
		if length := quickCheckPrefixLen(src); length > 0 {
			dst = append(dst, src[:length]...)
			src = src[length:]
			// The next check cannot tell whether its first mark is in order after this prefix.
			next, _ := utf8.DecodeRune(src)
			composed = composed && getQuickClass(next) <= classStarter
			continue
		}
		r, size := utf8.DecodeRune(src)
		if isGap(r) {
			size = len(src) - len(bytes.TrimLeftFunc(src, isGap))
			if len(dst) > start && size < len(src) {
				dst = appendGap(dst, src[:size])
			}
			composed = composed && r != byteOrderMark
		} else {
			dst = append(dst, src[:size]...)
			composed = composed && getQuickClass(r) == classStarter
		}
		src = src[size:]
	}
	if !composed {
		dst = compose(dst, checked)
	}
	return dst
}

// appendNFKC is appendNFC after compatibility characters are replaced. That can
// create white space ("¨" becomes a space and a mark), so it comes first.
func appendNFKC(dst, src []byte) []byte {
	if norm.NFKC.QuickSpan(src) == len(src) {
		return appendNFC(dst, src)
	}
	return appendNFC(dst, norm.NFKC.Bytes(src))
}

// compose puts text[start:] in NFC. It allocates only for text that it changes.
func compose(text []byte, start int) []byte {
	start += norm.NFC.QuickSpan(text[start:])
	return append(text[:start], norm.NFC.Bytes(text[start:])...)
}

func isGap(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

// appendGap writes a run of white space between two pieces of text. Within a
// line it becomes one space. Otherwise it becomes one line feed, or two for any
// blank lines, and the next line's indentation, which gives code and verse their shape.
func appendGap(dst, gap []byte) []byte {
	start, breaks := len(dst), 0
	for i, r := range string(gap) {
		switch r {
		case '\r', '\n', '\v', '\f', '\u0085', '\u2028', '\u2029':
			if r == '\u2029' { // the paragraph separator
				breaks++
			}
			if r != '\n' || i == 0 || gap[i-1] != '\r' {
				breaks++
			}
			dst = append(dst[:start], "\n\n"[:min(breaks, 2)]...)
		case byteOrderMark:
		case '\t':
			dst = append(dst, '\t')
		default:
			dst = append(dst, ' ')
		}
	}
	if breaks == 0 && len(dst) > start {
		return append(dst[:start], ' ')
	}
	return dst
}

// normalizedPrefixLenPortable counts the leading bytes that are certainly normalized: single spaces,
// printable ASCII, and the Latin and basic Cyrillic letters, which NFC leaves alone.
func normalizedPrefixLenPortable(src []byte) int {
	// atLeast sets the high bit of each byte whose low seven bits are c or more.
	atLeast := func(low, c uint64) uint64 { return low + (0x80-c)*swar.Ones }
	n := 0
	var afterSpace uint64
	for ; n+8 <= len(src); n += 8 {
		w := binary.LittleEndian.Uint64(src[n:])
		low := w &^ swar.HighBits
		blank := ^(atLeast(low, '!') | w) & swar.HighBits
		control := blank &^ atLeast(low, ' ')
		lead := w & (atLeast(low, 0x42) ^ atLeast(low, 0x43) ^ atLeast(low, 0x4C) ^ atLeast(low, 0x50) ^ atLeast(low, 0x52))
		if unnormalized := control | blank&(blank<<8|afterSpace) | lead&swar.HighBits; unnormalized != 0 {
			return n + bits.TrailingZeros64(unnormalized)/8
		}
		afterSpace = blank >> 56
	}
	for n < len(src) && (!utf8.RuneStart(src[n]) || ' ' < src[n] && src[n] < utf8.RuneSelf) {
		n++
	}
	return n
}
