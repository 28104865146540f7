package normalize

import (
	"unicode/utf8"

	"jsieve/internal/platform/cpu"
)

const vectorSize = 32

var useAVX2 = cpu.HasAVX2

func foldPrefix(dst, src []byte, inWord bool) (written, read int) {
	if !useAVX2 || len(src) < vectorSize {
		return foldPrefixPortable(dst, src, inWord)
	}
	return foldPrefixAVX2(dst[:len(src)+writePadding], src, inWord, &cpu.SetBits)
}

// foldPrefixAVX2 may stop short of the last vector.
//
//go:noescape
func foldPrefixAVX2(dst, src []byte, inWord bool, shuffles *[256][8]byte) (written, read int)

func normalizedPrefixLen(src []byte) int {
	if !useAVX2 || len(src) <= vectorSize {
		return normalizedPrefixLenPortable(src)
	}
	n := normalizedPrefixLenAVX2(src)
	if !utf8.RuneStart(src[n]) { // the last vector ended inside a letter
		n++
	}
	return n
}

// normalizedPrefixLenAVX2 may stop short of the last vector.
//
//go:noescape
func normalizedPrefixLenAVX2(src []byte) int
