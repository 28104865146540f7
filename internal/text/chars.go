package text

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
)

// CountChars counts the characters (code points) of text.
func CountChars(text []byte) int { return countChars(text) }

// CharsEnd returns the size in bytes of the first n characters of text.
func CharsEnd(text []byte, n int) int {
	end := 0
	for n > 0 && end < len(text) {
		next := findCharStart(text, end+min(n, len(text)))
		n, end = n-countChars(text[end:next]), next
	}
	return end
}

// AppendLower appends text in lower case. A few letters change their size, so
// segment the result rather than reuse spans. One call for an entire text is
// much faster than one for each word.
func AppendLower(dst, text []byte) []byte {
	for len(text) > 0 {
		dst = memory.Grow(dst, len(text))
		n := lowerPrefix(dst[len(dst):len(dst)+len(text)], text)
		dst, text = dst[:len(dst)+n], text[n:]
		for len(text) > 0 && text[0] >= utf8.RuneSelf {
			r, class, size := decodeFirstRune(text)
			if class&(Upper|Symbol) != 0 && size > 1 { // Roman numerals have case too
				dst = utf8.AppendRune(dst, unicode.ToLower(r))
			} else {
				dst = append(dst, text[:size]...)
			}
			text = text[size:]
		}
	}
	return dst
}

// AppendUnaccented appends text without the accents that Unicode can decompose:
// č becomes c, while ł and ß stay.
func AppendUnaccented(dst, text []byte) []byte {
	for len(text) > 0 {
		for len(text) > 8 {
			w := binary.LittleEndian.Uint64(text)
			dst = binary.LittleEndian.AppendUint64(dst, w)
			if w&swar.HighBits != 0 {
				ascii := bits.TrailingZeros64(w&swar.HighBits) / 8
				dst, text = dst[:len(dst)-8+ascii], text[ascii:]
				break
			}
			text = text[8:]
		}
		r, size := utf8.DecodeRune(text)
		if r < rune(len(latinBases)) {
			dst = utf8.AppendRune(dst, latinBases[r])
		} else {
			dst = appendBase(dst, text[:size])
		}
		text = text[size:]
	}
	return dst
}

// latinBases caches the results of appendBase for Latin-1 and Latin Extended-A.
var latinBases = func() (bases [0x180]rune) {
	for r := range bases {
		bases[r], _ = utf8.DecodeRune(appendBase(nil, []byte(string(rune(r)))))
	}
	return bases
}()

func appendBase(dst, char []byte) []byte {
	parts := norm.NFD.Properties(char).Decomposition()
	if parts == nil {
		parts = char
	}
	for len(parts) > 0 {
		r, class, n := decodeFirstRune(parts)
		if class != Mark || !unicode.Is(unicode.Mn, r) {
			dst = append(dst, parts[:n]...)
		}
		parts = parts[n:]
	}
	return dst
}
