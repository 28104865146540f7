package tokenizer

import (
	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

// Encoder encodes texts for one goroutine.
type Encoder struct {
	t        *Tokenizer
	cache    cache
	scratch  scratch
	batch    batch
	isDryRun bool // The pipeline only tests whether a cut is safe, and adds no pieces.

	keepIDs bool     // the ids, and not just their count
	ids     []uint32 // the output
	count   int      // its length, once the window is done

	chunks chunks
	keys   []key // of chunks.missed
	misses []miss
	// recent finds, by a hash, the miss that the same chunk has already had in this window.
	recent [1024]uint16
}

// miss is a chunk that went through the pipeline, or several if the cuts between them were unsafe.
type miss struct {
	key              key
	cacheable        bool
	chunk, nextChunk int
	piece, nextPiece int // in the batch
}

// NewEncoder returns an encoder with the largest cache.
func (t *Tokenizer) NewEncoder() *Encoder { return t.NewEncoderWithCache(MaxCacheBytes) }

// CacheBytes returns the size of each cache when workerCount encoders divide memoryBudget bytes.
func CacheBytes(memoryBudget int64, workerCount int) int64 {
	return min(MinCacheBytes+memoryBudget/int64(workerCount), MaxCacheBytes)
}

// NewEncoderWithCache returns an encoder whose cache grows to at most cacheBytes, or to
// MinCacheBytes if that is more. The size affects only the speed.
func (t *Tokenizer) NewEncoderWithCache(cacheBytes int64) *Encoder {
	e := &Encoder{t: t, scratch: scratch{rewritten: make([][]byte, len(t.stages))}}
	if t.model != nil {
		e.cache = newCache(e, cacheBytes)
	}
	return e
}

// Append appends the ids of text, which is valid UTF-8, without the post-processor's tokens.
func (e *Encoder) Append(ids []uint32, text []byte) []uint32 {
	if e.t.model == nil {
		ids = memory.Grow(ids, len(text))
		for _, b := range text {
			ids = append(ids, uint32(b))
		}
		return ids
	}
	e.keepIDs = true
	e.ids = ids
	e.count = len(ids)
	e.encode(text)
	ids = e.ids
	e.ids = nil
	return ids
}

// Count returns the number of ids that Append would append.
func (e *Encoder) Count(text []byte) int {
	if e.t.model == nil {
		return len(text)
	}
	e.keepIDs = false
	e.count = 0
	e.encode(text)
	return e.count
}

func (e *Encoder) encode(text []byte) {
	cuts := &e.t.plan.table
	for at := 0; at < len(text); {
		e.batch.reset()
		e.misses = e.misses[:0]
		n := e.chunks.cut(text[at:], cuts)
		if n > 0 {
			at = e.encodeWindow(text, at, n)
		} else {
			var m miss
			at, _ = e.addChunk(&m, text, at, cuts.next(text, at+windowBytes))
			e.misses = append(e.misses, m)
		}
		e.emit(n)
	}
}

// encodeWindow looks up the n chunks from base on and adds the new ones to the batch. It returns
// where it stopped, which an unsafe cut can put past the last chunk.
func (e *Encoder) encodeWindow(text []byte, base, n int) (stop int) {
	c := &e.chunks
	e.cache.resetIfFull()
	c.entries[0], c.missed[0] = 0, 0 // The chunk that starts a text has a key of another kind.
	missed, count := lookUp(c, branchless.BoolToInt(base == 0), n, e.cache.buckets)
	e.count += count
	e.keys = setLength(e.keys, missed)
	for j, i := range c.missed[:missed] {
		e.keys[j] = c.computeKey(int(i), base == 0 && i == 0)
		e.cache.prefetchBuckets(e.keys[j])
	}
	stop, next := base+int(c.bounds[n]), 0
	for j, k := range e.keys {
		i := int(c.missed[j])
		if i < next {
			continue
		}
		c.entries[i] = e.cache.find(k)
		if c.entries[i] != 0 {
			e.count += c.entries[i].count()
			continue
		}
		e.misses = append(e.misses, miss{})
		m, recent := &e.misses[len(e.misses)-1], &e.recent[int(k.hash())%len(e.recent)]
		m.key, m.chunk, m.nextChunk = k, i, i+1
		if int(*recent) < len(e.misses) {
			if same := &e.misses[*recent]; same.key == k && same.cacheable {
				m.piece, m.nextPiece = same.piece, same.nextPiece
				continue
			}
		}
		*recent = uint16(len(e.misses) - 1)
		if e.t.plan.keepsPlainWords && k.isPlainWord() {
			m.piece = e.batch.countPieces()
			e.batch.add(e.t.model, c.text[c.bounds[i]:c.bounds[i+1]])
			m.nextPiece, m.cacheable = m.piece+1, true
			continue
		}
		start := base + int(c.bounds[i])
		end, safe := e.addChunk(m, text, start, base+int(c.bounds[i+1]))
		m.cacheable = safe && end-start <= maxCached
		for ; m.nextChunk < n && base+int(c.bounds[m.nextChunk]) < end; m.nextChunk++ {
			e.count -= c.entries[m.nextChunk].count()
		}
		stop = max(stop, end)
		next = m.nextChunk
	}
	return stop
}

// addChunk adds the pieces of text[start:end] to the batch, and records them in m. If the cut at end
// proves unsafe, it takes in more chunks. It returns where it stopped.
func (e *Encoder) addChunk(m *miss, text []byte, start, end int) (stop int, safe bool) {
	m.piece = e.batch.countPieces()
	safe = e.runPipeline(text[start:end], start == 0)
	if !safe && end < len(text) {
		e.isDryRun = true
		for ends := false; !ends && end < len(text); {
			next := e.t.plan.table.next(text, end)
			ends = e.runPipeline(text[end:next], false)
			end = next
		}
		m.piece = e.batch.countPieces()
		e.isDryRun = false
		e.runPipeline(text[start:end], start == 0)
	}
	m.nextPiece = e.batch.countPieces()
	return end, safe
}

// emit finishes the batch, caches its ids, and puts them between those of the n chunks' entries.
func (e *Encoder) emit(n int) {
	b := &e.batch
	b.finish(e.t.model)
	for i := range e.misses {
		m := &e.misses[i]
		ids := b.getPieceIDs(m.piece, m.nextPiece)
		e.count += len(ids)
		if m.cacheable {
			e.cache.add(m.key, ids)
		}
	}
	if e.keepIDs {
		out, next := setLength(e.ids, e.count+copyStep), 0
		size := len(e.ids)
		for i := range e.misses {
			m := &e.misses[i]
			size += copyIDs(out[size:], e.chunks.entries[next:m.chunk], e.cache.ids)
			size += copy(out[size:], b.getPieceIDs(m.piece, m.nextPiece))
			next = m.nextChunk
		}
		e.ids = out[:size+copyIDs(out[size:], e.chunks.entries[next:n], e.cache.ids)]
	}
}
