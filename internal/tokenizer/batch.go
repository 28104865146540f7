package tokenizer

import (
	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

// batch holds pieces that are pending for the model. Encoding one word is a chain of dependent loads
// from large tables, so a model interleaves the words: it takes one step in each, and then the next.
type batch struct {
	symbols []uint32 // characters, or for BPE ids, with noID before and after each piece
	bounds  []uint32 // the indexes of those noIDs

	ids  []uint32 // of the finished pieces
	ends []int    // piece i has ids[ends[i]:ends[i+1]]

	// The models' working memory.
	sparseIDs    []uint32
	token        []byte
	mergeScratch mergeScratch
	search       search
	longest      longestMatches
	lattice      lattice
}

// batchSymbols keeps the working memory within the processor's cache.
const batchSymbols = 1024

func (b *batch) reset() {
	b.symbols = append(b.symbols[:0], noID)
	b.bounds = append(b.bounds[:0], 0)
	b.ids = b.ids[:0]
	b.ends = append(b.ends[:0], 0)
}

// countPieces returns how many pieces have been added, finished or not.
func (b *batch) countPieces() int { return len(b.ends) + len(b.bounds) - 2 }

// getSpan returns where the i-th pending piece lies in b.symbols.
func (b *batch) getSpan(i int) (start, end uint32) { return b.bounds[i] + 1, b.bounds[i+1] }

func (b *batch) add(m model, piece []byte) {
	if cap(b.symbols)-len(b.symbols) <= len(piece) {
		b.symbols = memory.Grow(b.symbols, len(piece)+1)
	}
	m.appendPiece(b, piece)
	b.bounds = append(b.bounds, uint32(len(b.symbols)))
	b.symbols = append(b.symbols, noID)
	if len(b.symbols) >= batchSymbols {
		b.finish(m)
	}
}

// addToken adds a piece whose id is known.
func (b *batch) addToken(m model, id uint32) {
	b.finish(m)
	b.ids = append(b.ids, id)
	b.ends = append(b.ends, len(b.ids))
}

func (b *batch) addChars(piece []byte) {
	symbols, n := b.symbols[:cap(b.symbols)], len(b.symbols)
	for _, r := range asString(piece) {
		symbols[n] = uint32(r)
		n++
	}
	b.symbols = symbols[:n]
}

// finish runs the model on the pending pieces.
func (b *batch) finish(m model) {
	if len(b.bounds) == 1 {
		return
	}
	sparseIDs := m.encode(b)
	first, width := len(b.ids), len(sparseIDs)/len(b.symbols)
	ids, n := setLength(b.ids, first+len(sparseIDs)), first
	for i, id := range sparseIDs {
		ids[n] = id
		n += branchless.BoolToInt(id != noID)
		sparseIDs[i] = uint32(n - first)
	}
	for _, end := range b.bounds[1:] {
		b.ends = append(b.ends, first+int(sparseIDs[int(end)*width]))
	}
	b.ids = ids[:n]
	b.symbols = b.symbols[:1]
	b.bounds = b.bounds[:1]
	b.symbols[0] = noID
}

// newSparseIDs returns width noIDs for each symbol.
func (b *batch) newSparseIDs(width int) []uint32 {
	b.sparseIDs = setLength(b.sparseIDs, width*len(b.symbols))
	fill(b.sparseIDs, noID)
	return b.sparseIDs
}

// getPieceIDs returns the ids of the finished pieces from first to next.
func (b *batch) getPieceIDs(first, next int) []uint32 { return b.ids[b.ends[first]:b.ends[next]] }
