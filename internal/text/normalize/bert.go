package normalize

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// writePadding is the number of bytes that foldPrefix may write past its output.
const writePadding = 32

// appendBERT keeps lower-case ASCII letters and digits, with one space for
// whatever separated them.
func appendBERT(dst, src []byte) []byte {
	start := len(dst)
	for len(src) > 0 {
		inWord := len(dst) > start && dst[len(dst)-1] != ' '
		dst = memory.Grow(dst, len(src)+writePadding)
		written, read := foldPrefix(dst[len(dst):cap(dst)], src, inWord)
		dst, src = dst[:len(dst)+written], src[read:]
		for len(src) > 0 && src[0] >= utf8.RuneSelf {
			size, kept := 2, false
			if src[0] < 0xC6 {
				l := &latinToASCII[int(src[0]&7)<<6|int(src[1]&0x3F)]
				dst, kept = append(dst, l.ascii[0], l.ascii[1])[:len(dst)+int(l.size)], l.kept
			} else {
				_, size = utf8.DecodeRune(src)
				dst, kept = appendASCII(dst, src[:size])
			}
			if !kept && len(dst) > start && dst[len(dst)-1] != ' ' {
				dst = append(dst, ' ')
			}
			src = src[size:]
		}
	}
	if len(dst) > start && dst[len(dst)-1] == ' ' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

// latinToASCII caches the results of appendASCII for Latin-1 and Latin Extended-A.
var latinToASCII = func() (table [0x180]struct {
	ascii [2]byte
	size  uint8
	kept  bool
}) {
	for r := utf8.RuneSelf; r < len(table); r++ {
		ascii, kept := appendASCII(nil, []byte(string(rune(r))))
		table[r].size, table[r].kept = uint8(copy(table[r].ascii[:], ascii)), kept
	}
	return table
}()

// appendASCII appends the letters or digits that represent one character, and
// reports whether it is part of a word. An accent is, but leaves nothing.
// Symbols are not decomposed, or "Acme™" would become one word.
func appendASCII(dst, char []byte) (_ []byte, kept bool) {
	const softHyphen = 0xAD
	r, _ := utf8.DecodeRune(char)
	switch class := text.ClassOf(r); {
	case class == text.Mark:
		return dst, r == softHyphen || unicode.Is(unicode.Mn, r)
	case class&(text.Letter|text.Digit) == 0, 0x370 <= r && r < 0x1D00, 0x3000 <= r && r < 0xA700: // other scripts, quickly
		return dst, false
	}
	parts := norm.NFKD.Properties(char).Decomposition()
	if parts == nil {
		parts = char
	}
	start := len(dst)
	for _, part := range string(parts) {
		if part < utf8.RuneSelf && asciiFolding[part] != ' ' {
			dst = append(dst, asciiFolding[part])
		} else {
			dst = append(dst, transliterate(unicode.ToLower(part))...)
		}
	}
	return dst, len(dst) > start
}

// transliterate covers the Latin letters that Unicode does not decompose.
func transliterate(r rune) string {
	switch r {
	case 'ß':
		return "ss"
	case 'æ':
		return "ae"
	case 'œ':
		return "oe"
	case 'þ':
		return "th"
	case 'ł':
		return "l"
	case 'ø', 'ɔ':
		return "o"
	case 'đ', 'ð', 'ɗ', 'ɖ':
		return "d"
	case 'ħ':
		return "h"
	case 'ı', 'ɨ':
		return "i"
	case 'ĸ', 'ƙ':
		return "k"
	case 'ŋ':
		return "n"
	case 'ŧ':
		return "t"
	case 'ə', 'ǝ', 'ɛ':
		return "e"
	case 'ɓ':
		return "b"
	}
	return ""
}

// asciiFolding maps ASCII to its lower-case letter or digit, else to a space.
var asciiFolding = func() (table [utf8.RuneSelf]byte) {
	for c := range table {
		table[c] = ' '
		if text.ClassOf(rune(c))&(text.Letter|text.Digit) != 0 {
			table[c] = byte(unicode.ToLower(rune(c)))
		}
	}
	return table
}()

// foldPrefixPortable converts the ASCII prefix of src. A space is written only after a word.
func foldPrefixPortable(dst, src []byte, inWord bool) (written, read int) {
	before := 0
	if inWord {
		before = 1
	}
	for ; read < len(src) && src[read] < utf8.RuneSelf; read++ {
		c := asciiFolding[src[read]]
		now := int(c+(0x80-'0')) >> 7
		dst[written] = c
		written, before = written+(now|before), now
	}
	return written, read
}
