package text

import (
	"bytes"
	"math/bits"
	"slices"
)

// ideographBlock marks the first bytes of the common Chinese, Japanese and Korean
// letters in a block. Vector code finds them, which saves decoding each one. It is
// only a fast path: a letter that it does not mark is decoded like any other.
type ideographBlock struct{ han, hiragana, katakana, hangul uint64 }

func (b *ideographBlock) getUnspacedLeads() uint64 { return b.han | b.hiragana | b.katakana }

// suggestsIdeographs samples text at three positions for a lead byte of these scripts.
func suggestsIdeographs(text []byte) bool {
	for offset := len(text) / 4; offset+3 <= len(text); offset += len(text)/4 + 1 {
		if lead := max(text[offset], text[offset+1], text[offset+2]); 0xE3 <= lead && lead <= 0xED {
			return true
		}
	}
	return false
}

// classifyIdeographs fills s.ideographs for the window text, and moves the letters
// that it finds from the pending masks to the letter masks.
func (s *Segmenter) classifyIdeographs(text []byte) {
	s.ideographs = slices.Grow(s.ideographs[:0], len(s.blocks))[:len(s.blocks)]
	direct := max(len(text)-2, 0) / blockSize // markIdeographs looks two bytes ahead
	markIdeographs(s.ideographs[:direct], text)
	var rest [2*blockSize + 2]byte
	copy(rest[:], text[direct*blockSize:])
	markIdeographs(s.ideographs[direct:], rest[:])
	var carried, unspaced uint64
	for i := range s.blocks {
		b, found := &s.blocks[i], &s.ideographs[i]
		leads := found.getUnspacedLeads() | found.hangul
		overflow, letters := bits.Mul64(leads, 0b111) // extends each lead to its 3 bytes
		letters |= carried
		b.letter, b.lower, b.pending = b.letter|letters, b.lower|letters, b.pending&^leads
		carried, unspaced = overflow, unspaced|found.getUnspacedLeads()
	}
	s.hasUnspaced = unspaced != 0
}

// listIdeographUnits is listUnits for a window whose unspaced letters are all in
// s.ideographs. It reports false if a mark or an apostrophe touches one of them,
// which only splitWord handles.
func (s *Segmenter) listIdeographUnits(offset int) bool {
	blockCount := len(s.blocks)
	s.boundMasks = slices.Grow(s.boundMasks[:0], 2*blockCount)[:2*blockCount]
	startMasks, endMasks := s.boundMasks[:blockCount], s.boundMasks[blockCount:]
	capacity := blockCount*(blockSize/2+1) + blockSize
	weights := slices.Grow(s.weights[:0], capacity)[:capacity]
	count, totalWeight := 0, 0
	var carried, previousLeads, wasIdeograph, wasSpaced uint64 // from the previous block
	for i, inside := range s.wordMasks {
		b, found := &s.blocks[i], &s.ideographs[i]
		leads := found.getUnspacedLeads()
		overflow, ideographs := bits.Mul64(leads, 0b111)
		ideographs |= carried
		spaced := inside &^ ideographs
		afterSpaced := spaced<<1 | wasSpaced
		if spaced&(b.mark|b.joiner)&(ideographs<<1|wasIdeograph) != 0 || leads&afterSpaced&^s.getAfterAlphanumeric(i) != 0 {
			return false
		}
		starts := leads | spaced&^afterSpaced
		startMasks[i], endMasks[i] = starts, leads<<3|previousLeads>>(blockSize-3)|afterSpaced&^spaced
		blockWeights := (*[blockSize]uint8)(weights[count:])
		*blockWeights = hanWeights
		totalWeight += hanWeight*bits.OnesCount64(found.han) +
			setWeights(blockWeights, starts, found.hiragana, hiraganaWeight) +
			setWeights(blockWeights, starts, found.katakana, katakanaWeight) +
			setWeights(blockWeights, starts, starts&^leads, WordWeight)
		count += bits.OnesCount64(starts)
		carried, previousLeads, wasIdeograph, wasSpaced = overflow, leads, ideographs>>63, spaced>>63
	}
	s.edges = slices.Grow(s.edges[:0], 2*count+listSlack)[:2*count+listSlack]
	listBits(s.edges, startMasks, uint32(offset), 0)
	listBits(s.edges[count:], endMasks, uint32(offset), 0)
	units, starts, ends := slices.Grow(s.units[:0], count)[:count], s.edges[:count], s.edges[count:][:count]
	for i := range units {
		units[i] = Span{Start: starts[i], End: ends[i]}
	}
	s.units, s.weights, s.totalWeight = units, weights[:count], totalWeight
	return true
}

var hanWeights = [blockSize]uint8(bytes.Repeat([]uint8{hanWeight}, blockSize))

// setWeights gives weight to the selected units of a block, and returns their total weight.
// starts has the first bytes of all the block's units, and selected a subset of them.
func setWeights(weights *[blockSize]uint8, starts, selected uint64, weight uint8) (total int) {
	for ; selected != 0; selected &= selected - 1 {
		weights[bits.OnesCount64(starts&^(selected|-selected))%blockSize] = weight
		total += int(weight)
	}
	return total
}

// getAfterAlphanumeric returns the bytes of block i that follow a letter or digit.
func (s *Segmenter) getAfterAlphanumeric(i int) uint64 {
	mask := (s.blocks[i].letter | s.blocks[i].digit) << 1
	if i > 0 {
		mask |= (s.blocks[i-1].letter | s.blocks[i-1].digit) >> 63
	}
	return mask
}
