package text

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const blockSize = 64

// block describes 64 bytes of text with one bit for each. All the bytes of a
// character have its class.
type block struct {
	letter, digit, upper, lower uint64 // first, and in the order of Class, for the assembly
	space, mark                 uint64
	joiner                      uint64 // may occur inside a word: see joinerSize
	continuation                uint64 // is not the first byte of its character
	pending                     uint64 // starts a character that classifyBytes left to be decoded
}

// classify describes text in s.blocks. The last block always reaches past the
// text, as if spaces followed it, so that every run ends in some block, and there
// is capacity for one more.
func (s *Segmenter) classify(text []byte) {
	count := len(text)/blockSize + 1
	blocks := slices.Grow(s.blocks[:0], count+1)[:count]
	direct := max(len(text)-1, 0) / blockSize // classifyBytes looks one byte ahead
	if direct > 0 {
		classifyBytes(blocks[:direct], text)
	}
	var rest [2*blockSize + 1]byte
	copy(rest[:], text[direct*blockSize:])
	classifyBytes(blocks[direct:], rest[:])
	blocks[count-1].space |= ^uint64(0) << (len(text) % blockSize)

	s.blocks, s.hasUnspaced, s.hasOnlyIdeographs = blocks, false, false
	if canMarkIdeographs() && suggestsIdeographs(text) {
		s.classifyIdeographs(text)
		s.hasOnlyIdeographs = true
	}
	hasOtherUnspaced := false
	for i := range blocks {
		if blocks[i].pending != 0 {
			hasOtherUnspaced = classifyPending(blocks[i:], text[i*blockSize:], hasOtherUnspaced)
		}
	}
	if hasOtherUnspaced {
		s.hasUnspaced, s.hasOnlyIdeographs = true, false
	}
}

// classifyPending decodes the pending characters of blocks[0], which starts text. It
// returns true if hasUnspaced is, or if one is a letter of an unspaced script.
func classifyPending(blocks []block, text []byte, hasUnspaced bool) bool {
	b := &blocks[0]
	// Asian text is nearly all letters without case and marks of 3 bytes, which
	// alternate unpredictably. They are collected without a branch, by their first byte.
	var letterLeads, markLeads uint64
	for pending := b.pending; pending != 0; pending &= pending - 1 {
		bit := uint(bits.TrailingZeros64(pending)) % blockSize
		if r, isThreeBytes := decodeThreeBytes(text, int(bit)); isThreeBytes && classes[r]&(Upper|Digit|Space) == 0 && r != '’' {
			class := uint64(classes[r])
			letterLeads |= class & uint64(Letter) << bit
			markLeads |= class / uint64(Mark) & 1 << bit
			if !hasUnspaced && r >= 0x0E00 && (r < 0x1B80 || r >= 0x3000) && r-0xAC00 >= 0xD800-0xAC00 { // not Hangul
				hasUnspaced = IsUnspaced(rune(r))
			}
			continue
		}
		r, class, size := decodeFirstRune(text[bit:])
		hasUnspaced = hasUnspaced || size > 2 && IsUnspaced(r)
		all := uint64(1)<<size - 1
		b.add(r, class, all<<bit)
		if int(bit)+size > blockSize {
			blocks[1].add(r, class, all>>(blockSize-bit))
		}
	}
	// Multiplying by 7 extends each lead to its 3 bytes, and overflows into the next block.
	letterOverflow, letters := bits.Mul64(letterLeads, 0b111)
	markOverflow, marks := bits.Mul64(markLeads, 0b111)
	b.letter, b.lower, b.mark = b.letter|letters, b.lower|letters, b.mark|marks
	if letterOverflow|markOverflow != 0 {
		next := &blocks[1]
		next.letter, next.lower, next.mark = next.letter|letterOverflow, next.lower|letterOverflow, next.mark|markOverflow
	}
	return hasUnspaced
}

// decodeThreeBytes decodes the character at text[offset] if it has 3 bytes and is
// not the last of text. It lets surrogates through, which are symbols like any invalid byte.
func decodeThreeBytes(text []byte, offset int) (r uint16, isThreeBytes bool) {
	if offset+4 > len(text) {
		return 0, false
	}
	w := binary.LittleEndian.Uint32(text[offset:])
	r = uint16(w<<12 | w>>2&0xFC0 | w>>16&0x3F)
	return r, w&0xC0C0F0 == 0x8080E0 && r >= 0x800
}

func (b *block) add(r rune, class Class, at uint64) {
	switch {
	case class == Letter|Lower:
		b.letter, b.lower = b.letter|at, b.lower|at
	case class == Letter|Upper:
		b.letter, b.upper = b.letter|at, b.upper|at
	case r == '’':
		b.joiner |= at & b.pending
	case class == Digit:
		b.digit |= at
	case class == Space:
		b.space |= at
	case class == Mark:
		b.mark |= at
	}
}
