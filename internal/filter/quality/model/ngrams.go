package model

import (
	"encoding/binary"
	"math"
)

const (
	ngramBits = 16
	// NGramCount is the number of n-gram weights. N-grams are hashed, so several share each.
	NGramCount = 1 << ngramBits

	// The sample of a text is pieceCount evenly spaced pieces, which bounds the time for a long one.
	pieceCount = 3
	pieceSize  = 320
)

// ngramMasks selects the bytes of the n-gram that starts with a byte: 4 Latin, Greek
// or Cyrillic letters, about 3 Indic or Thai ones, or 2 ideographs. It is zero
// at a digit and inside a character, which yields index 0.
var ngramMasks = func() (masks [256]uint64) {
	for c := range masks {
		size := 0
		switch {
		case '0' <= c && c <= '9': // the Numbers feature tells clause numbers from data; n-grams cannot
		case c < 0x80:
			size = 4
		case c >= 0xE3:
			size = 6
		case c >= 0xCE:
			size = 8
		case c >= 0xC2:
			size = 5
		}
		masks[c] = 1<<(8*size) - 1
	}
	return masks
}()

func hashNGram(piece []byte) uint32 {
	prefix := binary.LittleEndian.Uint64(piece)
	return uint32(prefix & ngramMasks[byte(prefix)] * 0x9E3779B97F4A7C15 >> (64 - ngramBits))
}

// getPiece returns piece number index of the sample, with the 7 bytes after it.
func getPiece(text []byte, index int) []byte {
	start := index * len(text) / pieceCount
	end := min(start+pieceSize, (index+1)*len(text)/pieceCount)
	return text[start:min(end+7, len(text))]
}

// AppendNGrams appends the weight indexes of the n-grams in the sample of text, and
// returns the factor by which the sum of their weights is multiplied.
func AppendNGrams(dst []uint32, text []byte) (indexes []uint32, factor float64) {
	size := 0
	for index := range pieceCount {
		piece := getPiece(text, index)
		size += len(piece)
		for ; len(piece) >= 8; piece = piece[1:] {
			if weightIndex := hashNGram(piece); weightIndex != 0 {
				dst = append(dst, weightIndex)
			}
		}
	}
	return dst, getNGramFactor(size)
}

// getNGramFactor approximates the L2 normalization of the n-gram counts.
func getNGramFactor(sampleSize int) float64 { return 1 / math.Sqrt(float64(sampleSize+1)) }

// ScoreNGrams returns the log-odds of junk by the n-grams alone, without the bias.
func (m *Model) ScoreNGrams(text []byte) float32 {
	weights := m.NGramWeights
	sum, size := 0, 0
	for index := range pieceCount {
		piece := getPiece(text, index)
		size += len(piece)
		// In an unrolled loop the loads would overlap, and the compiler would split them into single bytes.
		for offset := 0; offset < len(piece)-7; offset++ {
			sum += int(weights[hashNGram(piece[offset:offset+8:offset+8])])
		}
	}
	return float32(float64(sum) * float64(m.NGramScale) * getNGramFactor(size))
}
