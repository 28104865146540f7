package stats

import (
	"slices"
	"sync"
	"sync/atomic"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// A token is a word's id, shifted, with these flags.
const (
	counted = 1 << iota // it belongs in the word table
	joined              // only spaces separate it from the word before
	idShift = iota
)

const (
	// localCountLimit is how many ids a worker counts in an array of its own. The
	// rest are rare enough to be counted atomically without contention.
	localCountLimit = 1 << 18
	minChunkTokens  = 1 << 16
	maxRangeTokens  = 1 << 15
)

// A wordScanner turns one worker's texts into word counts and tokens. N-grams
// and words by group are too many to count in a hash table, so a spill counts
// them by sorting the tokens.
type wordScanner struct {
	vocabulary  *vocabulary
	keepsTokens bool
	block       idBlock
	localCounts []uint32 // by id; the last element is a sink for all higher ids

	// groups holds the tokens by group key, in slices of chunks. Two null tokens
	// follow each document, so that looking ahead needs no bounds check.
	groups    map[string]*[][]uint32
	lastGroup *[][]uint32 // its last slice ends where chunk does
	chunk     []uint32
	chunks    [][]uint32 // all that are in use
	pool      *chunkPool

	// What was added since the Counter last read these.
	newUnits, newBytes int64

	segmenter    text.Segmenter
	lower        []byte
	ids, indexes []uint32 // for one batch of units
	keys         []wordKey
	hashes       []uint64
	matches      []text.TermMatch
}

// add counts the words of a document and returns how many it has.
func (s *wordScanner) add(document, groupKey []byte, stop *StopWords) int {
	filter := s.vocabulary.getFilter(stop)
	s.lower = memory.Grow(text.AppendLower(memory.Grow(s.lower[:0], len(document)+keyWidth), document), keyWidth)
	s.reserveTokens(len(s.lower)/2 + 3)
	start, lastEnd, weight := len(s.chunk), 0, 0
	for units := range s.segmenter.Units(s.lower) {
		s.findIDs(units)
		if stop != nil && stop.unspaced != nil && s.segmenter.Weights() != nil {
			s.removeMatches(units, stop.unspaced)
		}
		s.count(filter)
		if s.keepsTokens {
			lastEnd = s.appendTokens(units, lastEnd)
		}
		weight += s.segmenter.BatchWeight(len(units))
		s.newUnits += int64(len(units))
	}
	if s.keepsTokens {
		s.endDocument(groupKey, start)
	}
	return text.WeightToWords(weight)
}

// findIDs looks the units up, into s.ids. The loops that see every unit do not
// branch, so their cache misses overlap; only the misses are probed one by one.
func (s *wordScanner) findIDs(units []text.Span) {
	s.ids, s.indexes, s.keys = memory.Resize(s.ids, len(units)), memory.Resize(s.indexes, len(units)), memory.Resize(s.keys, len(units))
	v := s.vocabulary
	probeFirstSlots(s.ids, s.keys, units, s.lower, v.slots)
	for _, i := range listMismatches(s.indexes, s.ids, s.keys, v.words) {
		switch wordBytes := units[i].Of(s.lower); {
		case len(wordBytes) <= keyWidth:
			s.ids[i] = v.intern(s.keys[i], wordBytes, &s.block)
		case len(wordBytes) <= maxWordBytes:
			s.ids[i] = v.intern(makeKey(wordBytes), wordBytes, &s.block)
		default:
			s.ids[i] = 0
		}
	}
}

// probeFirstSlots computes the key of each span, and the id in the first slot of its probe sequence.
//
//go:noinline
func probeFirstSlots(ids []uint32, keys []wordKey, spans []text.Span, padded []byte, slots []uint32) {
	ids, keys = ids[:len(spans)], keys[:len(spans)]
	for i, s := range spans {
		offset := int(s.Start)
		key := makeShortKey((*[keyWidth]byte)(padded[offset:offset+keyWidth]), min(s.End-s.Start, keyWidth+1))
		keys[i], ids[i] = key, key.hash()&uint32(len(slots)-1)
	}
	for i, offset := range ids {
		ids[i] = atomic.LoadUint32(&slots[offset])
	}
}

// listMismatches lists the indexes at which the word does not have the key.
//
//go:noinline
func listMismatches(indexes, ids []uint32, keys []wordKey, words []word) []uint32 {
	indexes, keys = indexes[:len(ids)], keys[:len(ids)]
	for i, id := range ids {
		key := &words[id].key
		indexes[i] = uint32(branchless.BoolToInt((key.lo^keys[i].lo)|(key.hi^keys[i].hi) != 0))
	}
	// This is a loop of its own, since a store whose address depends on a cache
	// miss delays the loads after it.
	n := uint32(0)
	for i, isMismatch := range indexes {
		indexes[n] = uint32(i)
		n += isMismatch
	}
	return indexes[:n]
}

// removeMatches replaces the units that are part of a stop word by the null word.
func (s *wordScanner) removeMatches(units []text.Span, stopWords *text.TermSet) {
	s.hashes = text.HashSpans(s.hashes[:0], s.lower, units)
	s.matches = stopWords.AppendMatches(s.matches[:0], s.lower, units, s.hashes)
	for _, match := range s.matches {
		clear(s.ids[match.FirstUnit:][:match.UnitCount])
	}
}

// count counts the words in s.ids that pass the filter, and turns the ids into tokens.
func (s *wordScanner) count(filter classFilter) {
	words, ids, highIDs := s.vocabulary.words, s.ids, s.indexes
	localCounts := s.localCounts[:localCountLimit+1]
	for i, id := range ids {
		ids[i] = id<<idShift | filter.getFlag(words[id].class)
	}
	highCount := 0
	for _, token := range ids {
		id, flag := token>>idShift, token&counted
		localCounts[min(id, localCountLimit)] += flag
		highIDs[highCount] = id
		highCount += int(flag) & branchless.BoolToInt(id >= localCountLimit)
	}
	for _, id := range highIDs[:highCount] {
		atomic.AddInt64(&words[id].count, 1)
	}
}

// reserveTokens makes sure that the chunk has capacity for a document's tokens.
func (s *wordScanner) reserveTokens(count int) {
	if !s.keepsTokens || cap(s.chunk)-len(s.chunk) >= count {
		return
	}
	// Later chunks are large enough for huge pages, and a small input needs none.
	s.chunk = s.pool.get(count, minChunkTokens<<min(len(s.chunks), 3))
	s.chunks = append(s.chunks, s.chunk)
	s.lastGroup = nil
}

// A chunkPool holds the chunks that a spill has freed, for any worker to reuse.
type chunkPool struct {
	mutex sync.Mutex
	free  [][]uint32
}

// get returns an empty chunk of at least minCapacity, and allocates newCapacity if it has none.
func (p *chunkPool) get(minCapacity, newCapacity int) []uint32 {
	p.mutex.Lock()
	index := slices.IndexFunc(p.free, func(chunk []uint32) bool { return cap(chunk) >= minCapacity })
	if index < 0 {
		p.mutex.Unlock()
		return memory.Make[uint32](0, max(minCapacity, newCapacity))
	}
	defer p.mutex.Unlock()
	chunk := p.free[index]
	p.free = slices.Delete(p.free, index, index+1)
	return chunk
}

// appendTokens appends s.ids to the chunk, and returns where the last token ends in the text.
func (s *wordScanner) appendTokens(units []text.Span, lastEnd int) int {
	tokens, lower := s.chunk[len(s.chunk):cap(s.chunk)], s.lower
	count := 0
	for i, token := range s.ids[:len(units)] {
		if token == 0 {
			continue
		}
		// A gap of one space is found without a branch. Only an empty gap, or
		// another that may start with a space, is read in full.
		start := int(units[i].Start)
		isJoined := branchless.BoolToInt(start == lastEnd+1) & branchless.BoolToInt(lower[lastEnd] == ' ')
		if isJoined < branchless.BoolToInt(start == lastEnd)|int(startsSpace[lower[lastEnd]]) {
			isJoined = branchless.BoolToInt(isOnlySpaces(lower[lastEnd:start]))
		}
		tokens[count], lastEnd = token|uint32(isJoined)*joined, int(units[i].End)
		count++
	}
	s.chunk = s.chunk[:len(s.chunk)+count]
	return lastEnd
}

// startsSpace is 1 for the first byte of a space and of a no-break space.
var startsSpace = [256]uint8{' ': 1, 0xc2: 1}

func isOnlySpaces(gap []byte) bool {
	for _, r := range string(gap) {
		if r != ' ' && r != '\u00a0' {
			return false
		}
	}
	return true
}

// endDocument assigns the tokens from start on to a group.
func (s *wordScanner) endDocument(groupKey []byte, start int) {
	s.chunk = append(s.chunk, 0, 0)
	s.newUnits += 2
	group := s.groups[string(groupKey)]
	if group == nil {
		group = new([][]uint32)
		s.groups[string(groupKey)] = group
		s.newBytes += int64(2*len(groupKey) + 128)
	}
	if last := len(*group) - 1; group == s.lastGroup && len((*group)[last]) < maxRangeTokens {
		(*group)[last] = s.chunk[start-len((*group)[last]):]
		return
	}
	*group = append(*group, s.chunk[start:])
	s.lastGroup = group
	s.newBytes += 96
}

// reset requires that no worker is in a batch.
func (s *wordScanner) reset() {
	clear(s.groups)
	s.pool.free = append(s.pool.free, s.chunks...)
	s.block, s.lastGroup, s.chunk, s.chunks = idBlock{}, nil, nil, nil
}
