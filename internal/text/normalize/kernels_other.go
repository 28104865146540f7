//go:build !amd64

package normalize

func foldPrefix(dst, src []byte, inWord bool) (written, read int) {
	return foldPrefixPortable(dst, src, inWord)
}

func normalizedPrefixLen(src []byte) int { return normalizedPrefixLenPortable(src) }
