package text

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// shortWord is the longest word that Hash takes in two loads.
const shortWord = 16

// shortWordMasks[n] masks the first n of sixteen bytes, and has a salt for that length.
var shortWordMasks = func() (masks [shortWord + 1][4]uint64) {
	for n := range masks {
		masks[n] = [4]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1, Mix(uint64(n), 0)}
	}
	return masks
}()

// Hash is a 64-bit hash for words, the same on every run and machine. It has no
// branch on the length of a short word, which makes it several times faster
// than xxhash on running text. For that it reads, and ignores, bytes between the length and the capacity.
func Hash(word []byte) uint64 {
	n := len(word)
	if n > shortWord {
		return xxhash.Sum64(word)
	}
	var padded [shortWord]byte
	if cap(word) < shortWord {
		copy(padded[:], word)
		word = padded[:]
	}
	return hashShort((*[shortWord]byte)(word[:shortWord]), uint32(n))
}

// Mix hashes an ordered pair, such as the hashes of an n-gram and the word after it.
func Mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9E3779B97F4A7C15, b^0xD6E8FEB86659FD93)
	return hi ^ lo
}

// HashWords appends the Hash of each word, about twice as fast as a call for each.
func HashWords(dst []uint64, text []byte, words []Word) []uint64 {
	dst = slices.Grow(dst, len(words))
	hashes := dst[len(dst):][:len(words)]
	for i := range words {
		start, n := int(words[i].Start), words[i].End-words[i].Start
		if n <= shortWord && start+shortWord <= len(text) {
			hashes[i] = hashShort((*[shortWord]byte)(text[start:]), n)
		} else {
			hashes[i] = Hash(words[i].Of(text))
		}
	}
	return dst[:len(dst)+len(words)]
}

// HashSpans is HashWords for spans.
func HashSpans(dst []uint64, text []byte, spans []Span) []uint64 {
	dst = slices.Grow(dst, len(spans))
	hashes := dst[len(dst):][:len(spans)]
	for i := 0; i < len(spans); i++ {
		i += hashShortSpans(hashes[i:], text, spans[i:])
		if i < len(spans) {
			hashes[i] = Hash(spans[i].Of(text))
		}
	}
	return dst[:len(dst)+len(spans)]
}

// hashShortSpansPortable hashes spans up to the first that is longer than shortWord
// or starts within shortWord of the end of text, and returns their number.
func hashShortSpansPortable(hashes []uint64, text []byte, spans []Span) int {
	hashes = hashes[:len(spans)]
	for i, span := range spans {
		start, size := int(span.Start), span.End-span.Start
		if size > shortWord || start+shortWord > len(text) {
			return i
		}
		hashes[i] = hashShort((*[shortWord]byte)(text[start:]), size)
	}
	return len(spans)
}

func hashShort(word *[shortWord]byte, n uint32) uint64 {
	return Mix(binary.LittleEndian.Uint64(word[:])&shortWordMasks[n][0], binary.LittleEndian.Uint64(word[8:])&shortWordMasks[n][1]^shortWordMasks[n][2])
}
