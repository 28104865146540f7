package langid

import (
	"math/bits"
	"slices"
	"unsafe"

	"jsieve/internal/langid/model"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

const (
	// Tokens are processed in batches, one step at a time, so that their cache misses overlap.
	maxBatch = 96
	// They are found in scanBlocks blocks of 64 bytes at a time.
	scanBlocks = 8

	cacheBits  = 15
	cacheWords = 1 << cacheBits
	wordMask   = 1<<model.WordBits - 1

	// The indexes of the rows that follow the cached ones in a wordCache.
	firstMissedRow = cacheWords
	firstSplitRow  = firstMissedRow + maxBatch
)

// A wordCache holds the rows of recent tokens. Most tokens of a text are common
// words, which are scored by one lookup instead of four for each letter.
type wordCache struct {
	// rows holds the cached rows, then those of the batch's missed tokens, then
	// those of the words of one token that has several.
	rows [firstSplitRow + maxBatch]row
	// keys holds the bits of a token's hash that are not its index, above its model.Word.
	keys [cacheWords]uint64
}

// newWordCache uses huge pages: the cache is accessed at random from the first text
// on, and a page fault for each small page would cost as much as scoring a few megabytes.
func newWordCache() *wordCache {
	const size = int(unsafe.Sizeof(wordCache{}))
	return (*wordCache)(unsafe.Pointer(&memory.Make[byte](size, size)[0]))
}

func (c *wordCache) rowBytes() []byte {
	return (*[unsafe.Sizeof(c.rows)]byte)(unsafe.Pointer(&c.rows))[:]
}

// A batch is the state of the tokens that are being read.
type batch struct {
	// edges holds the starts and ends of tokens, after two elements for one that began in an earlier scan.
	edges   [2 + 64*scanBlocks + 8]uint32
	hashes  [maxBatch]uint64
	offsets [maxBatch]uint32 // of each token's row in the wordCache
	words   [maxBatch]model.Word

	missedTokens [maxBatch]uint8 // the indexes of the tokens that are not in the cache
	missedWords  [maxBatch]model.Word
}

// readSpan adds text[start:end] to the evidence. It works in tokens, runs of
// ASCII letters and non-ASCII bytes, which can be found without decoding.
func (d *Detector) readSpan(content []byte, start, end int) {
	var masks [scanBlocks]uint64
	edges := d.batch.edges[:0] // between scans, the start of a token that has not ended
	for offset := start; offset <= end; {
		scanStart, blockCount := uint32(offset), 0
		for ; blockCount < scanBlocks && offset <= end; blockCount, offset = blockCount+1, offset+64 {
			wordBytes, separators := classifyBlock(content, offset, end)
			d.counts.digits += bits.OnesCount64(separators)
			masks[blockCount] = wordBytes
		}
		edges = d.batch.listEdges(masks[:blockCount], scanStart, edges)
		tokens := unsafe.Slice((*text.Span)(unsafe.Pointer(unsafe.SliceData(edges))), len(edges)/2) // a Span is two edges
		for batch := range slices.Chunk(tokens, maxBatch) {
			d.readTokens(content, batch)
		}
		edges = edges[len(edges)&^1:]
	}
}

// listEdges returns the edges of the tokens in masks, which start at offset. open is
// empty, or holds the start of a token that reached offset.
func (b *batch) listEdges(masks []uint64, offset uint32, open []uint32) []uint32 {
	copy(b.edges[:], open)
	edges := b.edges[:2+text.ListEdges(b.edges[2:], masks, offset)]
	switch {
	case len(open) == 0:
		return edges[2:]
	case masks[0]&1 != 0: // the token continues
		edges[2] = edges[0]
		return edges[2:]
	}
	edges[1] = offset
	return edges
}

// readTokens adds at most maxBatch tokens to the evidence, in order.
func (d *Detector) readTokens(content []byte, tokens []text.Span) {
	b, cache, tokenCount := &d.batch, d.cache, len(tokens)
	missCount := 0
	for i, hash := range text.HashSpans(b.hashes[:0], content[:cap(content)], tokens) {
		// A key that matches leaves only its Word. A branch would be mispredicted at every miss.
		index := hash >> (64 - cacheBits)
		difference := cache.keys[index] ^ hash<<cacheBits
		b.words[i], b.offsets[i], b.missedTokens[missCount] = model.Word(difference), uint32(index)*model.WideRow, uint8(i)
		missCount += int(-(difference >> model.WordBits) >> 63)
	}
	prefetchRows(cache.rowBytes(), b.offsets[:tokenCount], d.lastWidth)

	missedRows := cache.rows[firstMissedRow:][:missCount]
	addedCount, scoredCount := 0, 0
	for j, i := range b.missedTokens[:missCount] {
		token := tokens[i].Of(content)
		w, isSingle := d.queue.pushASCII(token)
		if !isSingle {
			w, isSingle = d.pushToken(token)
		}
		b.words[i], b.missedWords[j], b.offsets[i] = w, w, uint32(firstMissedRow+j)*model.WideRow
		if !isSingle {
			// The words before this token must be counted before its own.
			d.scoreQueue(missedRows[scoredCount:j], b.missedWords[scoredCount:j])
			d.addWords(b.words[addedCount:i], b.offsets[addedCount:i])
			d.readWords(token)
			addedCount, scoredCount, b.missedWords[j] = int(i)+1, j+1, uncacheable
		}
	}
	d.scoreQueue(missedRows[scoredCount:], b.missedWords[scoredCount:missCount])
	d.addWords(b.words[addedCount:tokenCount], b.offsets[addedCount:tokenCount])

	// Only now may a cached row that the batch used be replaced.
	for j, w := range b.missedWords[:missCount] {
		if w == uncacheable {
			continue
		}
		hash := b.hashes[b.missedTokens[j]]
		index := hash >> (64 - cacheBits)
		cache.keys[index] = hash<<cacheBits | uint64(w)
		if w.Script() == model.Latin {
			cache.rows[index] = missedRows[j]
		} else {
			*(*[model.NarrowRow]byte)(cache.rows[index][:]) = [model.NarrowRow]byte(missedRows[j][:])
		}
	}
}

// uncacheable marks a token of several words.
const uncacheable model.Word = wordMask + 1
