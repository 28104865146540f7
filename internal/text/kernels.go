package text

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"jsieve/internal/platform/swar"
)

// The inner loops, in portable form. kernels_amd64.s has the AVX2 implementations.

// classifyPortable sets the masks that individual bytes determine. text is longer than the blocks.
func classifyPortable(blocks []block, text []byte) {
	for i := range blocks {
		var b block
		for at := 0; at < blockSize; at += 8 {
			w := binary.LittleEndian.Uint64(text[i*blockSize+at:])
			ascii, low := ^w&swar.HighBits, w&^swar.HighBits
			b.letter |= swar.Pack(swar.MatchASCIIRange(low|0x20*swar.Ones, 'a', 'z')&ascii) << at
			b.upper |= swar.Pack(swar.MatchASCIIRange(low, 'A', 'Z')&ascii) << at
			b.digit |= swar.Pack(swar.MatchASCIIRange(low, '0', '9')&ascii) << at
			b.space |= swar.Pack((swar.MatchASCIIRange(low, '\t', '\r')|swar.MatchASCIIRange(low, ' ', ' '))&ascii) << at
			b.joiner |= swar.Pack((swar.MatchASCIIRange(low, '\'', '\'')|swar.MatchASCIIRange(low&^(2*swar.Ones), ',', ','))&ascii) << at
			if ascii != swar.HighBits {
				b.pending |= swar.Pack(w&(w<<1)&swar.HighBits) << at
				b.continuation |= swar.Pack(swar.MatchContinuations(w)) << at
			}
		}
		b.lower = b.letter &^ b.upper
		blocks[i] = b
	}
}

// listSlack is how many offsets listBits may write past those it counts.
const listSlack = 8

// listBitsPortable writes the position of each set bit of masks, counting from offset, and returns
// their number. If edgeMask is all ones instead of 0, it lists the bits that differ from the one before.
func listBitsPortable(positions []uint32, masks []uint64, offset uint32, edgeMask uint64) int {
	n := 0
	var carry uint64
	for _, mask := range masks {
		for rest := mask ^ (mask<<1|carry)&edgeMask; rest != 0; rest &= rest - 1 {
			positions[n] = offset + uint32(bits.TrailingZeros64(rest))
			n++
		}
		carry, offset = mask>>63, offset+blockSize
	}
	return n
}

// describePortable reads the length and class of spans from blocks, which start at offset.
func describePortable(words []Word, spans []Span, blocks []block, offset uint32) {
	for i, span := range spans {
		word := Word{Span: span, Chars: span.End - span.Start}
		for at, end := span.Start-offset, span.End-offset; at < end; at += blockSize - at%blockSize {
			b := &blocks[at/blockSize]
			all := (uint64(1)<<(end-at) - 1) << (at % blockSize)
			word.Chars -= uint32(bits.OnesCount64(b.continuation & all))
			word.Class |= classIfSet(b.letter&all, Letter) | classIfSet(b.digit&all, Digit) | classIfSet(b.upper&all, Upper) | classIfSet(b.lower&all, Lower)
		}
		words[i] = word
	}
}

func classIfSet(found uint64, class Class) Class { return Class(int64(found|-found)>>63) & class }

// lowerPrefixPortable copies the start of text to dst in lower case, up to the
// first non-ASCII byte, and returns the number of bytes copied. dst is as long as text.
func lowerPrefixPortable(dst, text []byte) int {
	n := 0
	for ; n+8 <= len(text); n += 8 {
		w := binary.LittleEndian.Uint64(text[n:])
		binary.LittleEndian.PutUint64(dst[n:], w|swar.MatchASCIIRange(w&^swar.HighBits, 'A', 'Z')>>2)
		if w&swar.HighBits != 0 {
			return n + bits.TrailingZeros64(w&swar.HighBits)/8
		}
	}
	for ; n < len(text) && text[n] < utf8.RuneSelf; n++ {
		dst[n] = text[n] | byte(classes[text[n]]&Upper)*(0x20/byte(Upper))
	}
	return n
}

func countCharsPortable(text []byte) int {
	chars := len(text)
	for ; len(text) >= 8; text = text[8:] {
		w := binary.LittleEndian.Uint64(text)
		chars -= bits.OnesCount64(swar.MatchContinuations(w))
	}
	for _, c := range text {
		if !utf8.RuneStart(c) {
			chars--
		}
	}
	return chars
}

// indexTerminatorPortable returns the offset of the first byte in terminatorLeadBytes, or len(text).
func indexTerminatorPortable(text []byte) int {
	for i, c := range text {
		if terminatorLeadBytes[c] {
			return i
		}
	}
	return len(text)
}
