package text

import "math/bits"

// WordCounts sums up a batch of words.
type WordCounts struct {
	Bytes, Chars int
	WithUpper    int    // words that hold an upper-case letter
	Numbers      []Span // words that hold no letter
}

// CountWordClasses describes the batch that Spans has just yielded, several times
// faster than describing each word. It reuses the memory of t.
func (s *Segmenter) CountWordClasses(t *WordCounts, batch []Span) {
	var size, continuationBytes, withUpper, words int
	var before, letterCarry, upperCarry uint64
	numbers := t.Numbers[:0]
	for i, inside := range s.wordMasks {
		b := &s.blocks[i]
		size += bits.OnesCount64(inside)
		continuationBytes += bits.OnesCount64(inside & b.continuation)
		// Adding any part of a run to the run carries into the bit after it.
		var letterEnds, upperEnds uint64
		letterEnds, letterCarry = bits.Add64(inside, b.letter, letterCarry)
		upperEnds, upperCarry = bits.Add64(inside, b.upper, upperCarry)
		ends := (inside<<1 | before) &^ inside
		withUpper += bits.OnesCount64(ends & upperEnds)
		for rest := ends &^ letterEnds; rest != 0; rest &= rest - 1 {
			numbers = append(numbers, batch[words+bits.OnesCount64(ends&(rest&-rest-1))])
		}
		words += bits.OnesCount64(ends)
		before = inside >> 63
	}
	*t = WordCounts{Bytes: size, Chars: size - continuationBytes, WithUpper: withUpper, Numbers: numbers}
}
