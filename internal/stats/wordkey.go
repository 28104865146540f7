package stats

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/text"
	"jsieve/internal/text/ascii"
)

const (
	// maxWordBytes keeps encoded blobs and the like out of the tables.
	maxWordBytes = 100
	keyWidth     = 16
)

// A wordKey is a word of up to keyWidth bytes, in little-endian order and padded
// with zeros. The key of a longer word is a 119-bit hash, with a zero first byte.
type wordKey struct{ lo, hi uint64 }

var keyMasks = func() (masks [2 * keyWidth]wordKey) {
	for n := range keyWidth + 1 {
		masks[n] = wordKey{lo: 1<<(8*n) - 1, hi: 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// makeShortKey takes the key of the n bytes at the start of padded. For n =
// keyWidth+1 the key is zero, which matches no word.
func makeShortKey(padded *[keyWidth]byte, n uint32) wordKey {
	mask := &keyMasks[n%(2*keyWidth)]
	return wordKey{lo: binary.LittleEndian.Uint64(padded[:8]) & mask.lo, hi: binary.LittleEndian.Uint64(padded[8:]) & mask.hi}
}

// makeKey returns the key of a word of any length.
func makeKey(word []byte) wordKey {
	if len(word) > keyWidth {
		return wordKey{lo: xxhash.Sum64(word) << 8, hi: text.Mix(text.Hash(word[1:]), uint64(word[0])) | 1}
	}
	var padded [keyWidth]byte
	return makeShortKey(&padded, uint32(copy(padded[:], word)))
}

func (k wordKey) hash() uint32 { return uint32(text.Mix(k.lo, k.hi)) }

func (k wordKey) isLong() bool { return byte(k.lo) == 0 }

// appendShort appends the word of a key that is not long.
func (k wordKey) appendShort(dst []byte) []byte {
	padding := bits.LeadingZeros64(k.hi) / 8
	if k.hi == 0 {
		padding += bits.LeadingZeros64(k.lo) / 8
	}
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, k.lo), k.hi)
	return dst[:len(dst)-padding]
}

// isWord reports whether wordBytes has a letter and two characters or more,
// or is a unit of an unspaced script.
func isWord(wordBytes []byte) bool {
	if len(wordBytes) > 1 && ascii.IsLower(wordBytes[0]) {
		return true
	}
	first, size := utf8.DecodeRune(wordBytes)
	return text.IsUnspaced(first) || size < len(wordBytes) && bytes.ContainsFunc(wordBytes, func(r rune) bool { return text.ClassOf(r)&text.Letter != 0 })
}
