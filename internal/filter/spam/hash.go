package spam

import (
	"encoding/binary"

	"jsieve/internal/platform/swar"
	"jsieve/internal/text"
)

// hashLower hashes an entire word that is already in lower case.
func hashLower(word []byte) uint64 {
	if len(word) > 16 {
		return text.Hash(word)
	}
	var padded [16]byte
	copy(padded[:], word)
	return text.Mix(binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:]))
}

// hashStem hashes a lower-case stem, differently from the word with the same letters.
func hashStem(stem []byte) uint64 { return text.Mix(hashLower(stem), '*') }

// hashASCII is hashLower for an ASCII word of up to 16 bytes in any case. It returns false for any other word.
func hashASCII(content []byte, word text.Span) (hash uint64, ok bool) {
	if word.Len() > 16 || int(word.Start)+16 > cap(content) {
		return 0, false
	}
	// Digits and the punctuation inside a word already have the case bit set.
	window, mask := (*[16]byte)(content[word.Start:word.Start+16]), &swar.PrefixMasks[word.Len()]
	low := (binary.LittleEndian.Uint64(window[:]) | swar.LowercaseBits) & mask[0]
	high := (binary.LittleEndian.Uint64(window[8:]) | swar.LowercaseBits) & mask[1]
	return text.Mix(low, high), (low|high)&swar.HighBits == 0
}
