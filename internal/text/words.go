package text

import (
	"iter"
	"math/bits"
	"slices"
	"unsafe"
)

// windowSize is how much text is segmented at a time: little enough for the
// masks and the batch to stay in the first-level cache.
const windowSize = 4096

// Word is a word, unit or token with its length in characters and its classes.
type Word struct {
	Span
	Chars uint32
	Class Class // Letter, Digit, Upper and Lower if it has any; Punct for a token of only that
}

// Segmenter holds the buffers that segmenting reuses, whose size does not
// depend on the text's. The zero value is ready. It serves one loop at a time,
// and a batch is valid until the next.
type Segmenter struct {
	windowStart uint32
	blockChars  []blockChars
	blocks      []block
	wordMasks   []uint64 // for each block, the bytes that belong to words
	edges       []uint32
	words       []Word
	splitter    splitter

	hasUnspaced bool // the current window has a letter of an unspaced script
	// hasOnlyIdeographs says that ideographs describes the window, and has all its unspaced letters.
	hasOnlyIdeographs bool
	ideographs        []ideographBlock
	boundMasks        []uint64 // the starts of the units in each block, and then their ends
	units             []Span
	weights           []uint8
	totalWeight       int
}

// Spans yields the words of text in batches. A word is a run of letters and
// digits with their combining marks, which goes on over an apostrophe between
// letters and a point or comma between digits. Other punctuation, hyphens too,
// only separates words.
func (s *Segmenter) Spans(text []byte) iter.Seq[[]Span] {
	return func(yield func([]Span) bool) {
		for at := 0; at < len(text); {
			end := s.findWords(text, at)
			if !yield(s.listRuns(at)) {
				return
			}
			at = end
		}
	}
}

// joinerSize returns the size of the character at i if it joins two parts of a word, else 0.
func joinerSize(text []byte, i int) int {
	r, _, size := decodeFirstRune(text[i:])
	var neighborClass Class
	switch r {
	case '\'', '’':
		neighborClass = Letter
	case '.', ',':
		neighborClass = Digit
	}
	if getLastClass(text[:i])&getFirstClass(text[i+size:])&neighborClass == 0 {
		return 0
	}
	return size
}

// findWindowEnd returns the end of the window that starts at start. It splits no word.
func findWindowEnd(text []byte, start int) int {
	for end := findCharStart(text, start+windowSize); end < len(text); {
		end = skipClass(text, end, Letter|Digit|Mark)
		size := joinerSize(text, end)
		if size == 0 {
			return end
		}
		end += size
	}
	return len(text)
}

// findWords fills s.blocks and s.wordMasks for the window at start, and returns its end.
func (s *Segmenter) findWords(text []byte, start int) int {
	end := findWindowEnd(text, start)
	text = text[start:end]
	s.windowStart = uint32(start)
	s.classify(text)
	s.wordMasks = slices.Grow(s.wordMasks[:0], len(s.blocks))[:len(s.blocks)]
	var before, overflow uint64 // carried over from the previous block
	for i := range s.blocks {
		b := &s.blocks[i]
		inside := b.letter | b.digit | overflow
		overflow = 0
		// Most joiners have a space after them.
		for maybe := b.joiner & (inside<<1 | before) &^ (b.space >> 1); maybe != 0; maybe &= maybe - 1 {
			bit := bits.TrailingZeros64(maybe)
			all := uint64(1)<<joinerSize(text, i*blockSize+bit) - 1
			inside |= all << bit
			overflow = all >> (blockSize - bit)
		}
		// The carry of this sum clears each run of marks that follows a word.
		inside |= b.mark &^ (b.mark + b.mark&(inside<<1|before))
		s.wordMasks[i], before = inside, inside>>63
	}
	return end
}

// ListEdges writes the offsets at which the runs of set bits in masks start and end, counting
// from offset, and returns their number. A run that reaches the last bit has no end. edges must
// have capacity for 8 more.
func ListEdges(edges []uint32, masks []uint64, offset uint32) int {
	return listBits(edges, masks, offset, ^uint64(0))
}

// listRuns returns the runs of set bits in s.wordMasks, whose window starts at offset.
func (s *Segmenter) listRuns(offset int) []Span {
	capacity := len(s.wordMasks)*blockSize + listSlack
	if capacity > 2*windowSize {
		capacity = s.countEdges() + listSlack // one long word, most likely
	}
	s.edges = slices.Grow(s.edges[:0], capacity)[:capacity]
	n := ListEdges(s.edges, s.wordMasks, uint32(offset))
	return unsafe.Slice((*Span)(unsafe.Pointer(&s.edges[0])), n/2) // a Span is two edges
}

func (s *Segmenter) countEdges() (edges int) {
	var carry uint64
	for _, inside := range s.wordMasks {
		edges += bits.OnesCount64(inside ^ (inside<<1 | carry))
		carry = inside >> 63
	}
	return edges
}

// describeWords reads the length and class of spans from the window's blocks.
func (s *Segmenter) describeWords(offset int, spans []Span) []Word {
	s.words = slices.Grow(s.words[:0], len(spans))[:len(spans)]
	describeSpans(s.words, spans, s.blocks, uint32(offset))
	return s.words
}
