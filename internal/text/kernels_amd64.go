package text

import (
	"unicode/utf8"

	"jsieve/internal/platform/cpu"
)

const vectorSize = 32

var useAVX2 = cpu.HasAVX2

// lowerLetters has a bit for each lower-case letter of Latin-1, Latin Extended-A
// and basic Cyrillic, so that the vector code classifies nearly all
// European text. Each row covers two lead bytes.
var lowerLetters = func() (rows [3][16]byte) {
	for row, base := range [...]int{0x80, 0x100, 0x400} {
		for i, class := range classes[base : base+128] {
			if class&Lower != 0 {
				rows[row][i/8] |= 1 << (i % 8)
			}
		}
	}
	return rows
}()

func classifyBytes(blocks []block, text []byte) {
	if !useAVX2 {
		classifyPortable(blocks, text)
		return
	}
	classifyAVX2(blocks, text[:len(blocks)*blockSize+1], &lowerLetters)
}

// highByteVectors has a vector of equal bytes for each value from 0x80.
var highByteVectors = func() (vectors [128][vectorSize]byte) {
	for i := range vectors {
		for j := range vectors[i] {
			vectors[i][j] = byte(0x80 + i)
		}
	}
	return vectors
}()

func canMarkIdeographs() bool { return useAVX2 }

func markIdeographs(blocks []ideographBlock, text []byte) {
	if len(blocks) > 0 {
		markIdeographsAVX2(blocks, text[:len(blocks)*blockSize+2], &highByteVectors)
	}
}

//go:noescape
func markIdeographsAVX2(blocks []ideographBlock, text []byte, vectors *[128][vectorSize]byte)

func listBits(positions []uint32, masks []uint64, offset uint32, edgeMask uint64) int {
	if !useAVX2 {
		return listBitsPortable(positions, masks, offset, edgeMask)
	}
	return listBitsAVX2(positions, masks, offset, edgeMask, &cpu.SetBits)
}

func describeSpans(words []Word, spans []Span, blocks []block, offset uint32) {
	if !useAVX2 {
		describePortable(words, spans, blocks, offset)
		return
	}
	for done := 0; done < len(spans); done++ {
		done += describeAVX2(words[done:], spans[done:], blocks[:len(blocks)+1], offset)
		if done < len(spans) {
			describePortable(words[done:], spans[done:done+1], blocks, offset)
		}
	}
}

// foldedLetters is lowerLetters without those that the comparison form changes.
var foldedLetters = func() [3][16]byte {
	rows := lowerLetters
	for _, r := range "ªµºß" {
		rows[0][(r-0x80)/8] &^= 1 << (r % 8)
	}
	for _, r := range "ıĳŀŉſ" {
		rows[1][(r-0x100)/8] &^= 1 << (r % 8)
	}
	return rows
}()

func lowerPrefix(dst, text []byte) int { return copyLowerPrefix(dst, text, &lowerLetters) }
func foldPrefix(dst, text []byte) int  { return copyLowerPrefix(dst, text, &foldedLetters) }

// copyLowerPrefix is lowerPrefixPortable that also copies the given letters.
func copyLowerPrefix(dst, text []byte, letters *[3][16]byte) int {
	n := 0
	if useAVX2 && len(text) > vectorSize {
		n = lowerPrefixAVX2(dst[:len(text)], text, letters)
		for ; n < len(text) && !utf8.RuneStart(text[n]); n++ { // the last vector ended inside a letter
			dst[n] = text[n]
		}
	}
	return n + lowerPrefixPortable(dst[n:], text[n:])
}

func countChars(text []byte) int {
	if !useAVX2 || len(text) < vectorSize {
		return countCharsPortable(text)
	}
	return countCharsAVX2(text)
}

func indexTerminator(text []byte) int {
	if !useAVX2 || len(text) < vectorSize {
		return indexTerminatorPortable(text)
	}
	return indexTerminatorAVX2(text)
}

// classifyAVX2 reads one byte past the last block.
//
//go:noescape
func classifyAVX2(blocks []block, text []byte, lower *[3][16]byte)

// listBitsAVX2 writes up to listSlack numbers past those it counts.
//
//go:noescape
func listBitsAVX2(positions []uint32, masks []uint64, offset uint32, edgeMask uint64, setBits *[256][8]byte) int

// describeAVX2 stops at a span of a block or more, and returns how many it did.
// It reads one block past the one in which a span starts.
//
//go:noescape
func describeAVX2(words []Word, spans []Span, blocks []block, offset uint32) int

//go:noescape
func lowerPrefixAVX2(dst, text []byte, lower *[3][16]byte) int

//go:noescape
func countCharsAVX2(text []byte) int

//go:noescape
func indexTerminatorAVX2(text []byte) int
