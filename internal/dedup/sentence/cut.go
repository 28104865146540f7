package sentence

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"jsieve/internal/dedup"
	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

// repeat is a maximal run of segments that repeated windows cover.
type repeat struct {
	dedup.Cut
	first, last int // in Cutter.segments
}

// Cut removes from t the windows in result.Matches, which AppendHashes numbered.
// It computes the hashes again if it needs them and result has none.
func (c *Cutter) Cut(t []byte, language *text.Language, result dedup.Document) (dedup.Edit, error) {
	c.splitText(t, language)
	if n := len(result.Matches); n > 0 && result.Matches[n-1].Index+c.Window > len(c.segments) {
		return dedup.Edit{}, dedup.ErrHashCount
	}
	c.repeats = c.repeats[:0]
	for matches := result.Matches; len(matches) > 0; {
		count := 1
		for count < len(matches) && matches[count].Index <= matches[count-1].Index+c.Window {
			count++
		}
		r := repeat{Matches: matches[:count], first: matches[0].Index, last: matches[count-1].Index + c.Window - 1}
		r.Span = text.Span{Start: c.segments[r.first].Start, End: c.segments[r.last].End}
		r.WordCount = c.segmenter.EstimateWords(r.Of(t))
		if !c.isTooShort(t, r) {
			c.repeats = append(c.repeats, r)
		}
		matches = matches[count:]
	}
	c.exemptSelfRepeats(t, result)
	if len(c.repeats) == 0 {
		return dedup.Edit{}, nil
	}
	c.edit.Cuts = c.edit.Cuts[:0]
	for _, r := range c.repeats {
		c.edit.Cuts = append(c.edit.Cuts, r.Cut)
	}
	c.edit.Text = c.appendRemainder(memory.Grow(c.edit.Text[:0], len(t)), t)
	return c.edit, nil
}

// isTooShort reports whether a repeat is too short to cut at its position. Votes,
// greetings and legal phrases are part of running text, while banners and footers
// are separate from it, and so are cut at half the length.
func (c *Cutter) isTooShort(t []byte, r repeat) bool {
	words, isAtStart, isAtEnd := float64(r.WordCount), r.first == 0, r.last == len(c.segments)-1
	isUnderHalf := 2*words < c.MinCutWords
	switch {
	case isAtStart && isAtEnd:
		return false
	case words < c.MinCutWords && c.resemblesVote(t, r):
		return true
	case isAtStart:
		return isUnderHalf && 5*r.Len() < len(t) && countLineBreaks(c.getGapAfter(t, r.last)) == 0
	case isAtEnd:
		return isUnderHalf && 5*r.Len() < len(t) && countLineBreaks(c.getGapAfter(t, r.first-1)) == 0
	case words < 4*c.MinCutWords && 200*r.Len() < len(t):
		return true // a clause that recurs in a code of law, or a refrain in a book
	case countLineBreaks(c.getGapAfter(t, r.first-1)) > 1 && countLineBreaks(c.getGapAfter(t, r.last)) > 1:
		return isUnderHalf
	}
	return words < c.MinCutWords
}

// resemblesVote reports whether a repeat ends with punctuation, and two or more of
// its segments have a question or a number. Two votes with the same result are not
// duplicates, at any position in the text.
func (c *Cutter) resemblesVote(t []byte, r repeat) bool {
	count := 0
	for _, segment := range c.segments[r.first : r.last+1] {
		if bytes.ContainsAny(segment.Of(t), "?0123456789") {
			count++
		}
	}
	last, _ := utf8.DecodeLastRune(r.Of(t))
	return count >= 2 && text.ClassOf(last) == text.Punct
}

// exemptSelfRepeats removes from c.repeats those whose first occurrence is in t
// itself, if together they are under 1/selfRepeatDivisor of t. A statute gives two
// articles the same terms on purpose, and no other text would restore the second.
func (c *Cutter) exemptSelfRepeats(t []byte, result dedup.Document) {
	const selfRepeatDivisor = 10
	if c.MinCutWords <= 0 || !slices.ContainsFunc(c.repeats, func(r repeat) bool { return selfRepeatDivisor*r.Len() < len(t) }) {
		return
	}
	windows := result.Hashes
	if len(windows) == 0 {
		c.windows = c.appendWindows(c.windows[:0], t)
		windows = c.windows
	}
	c.collectNewWindows(windows, result.Matches)
	// A majority suffices, because a self-repeat may contain a phrase that is common elsewhere.
	isSelfRepeat := func(r repeat) bool {
		count := 0
		for _, match := range r.Matches {
			if _, found := slices.BinarySearch(c.newWindows, windows[match.Index]); found {
				count++
			}
		}
		return 2*count > len(r.Matches)
	}
	size := 0
	for _, r := range c.repeats {
		if isSelfRepeat(r) {
			size += r.Len()
		}
	}
	if selfRepeatDivisor*size < len(t) {
		c.repeats = slices.DeleteFunc(c.repeats, isSelfRepeat)
	}
}

// collectNewWindows sets c.newWindows to the sorted windows that are not matches.
// A bitmap of the matches leaves out most of those that no match equals.
func (c *Cutter) collectNewWindows(windows []uint64, matches []dedup.Match) {
	var bitmap [1 << 10]uint64
	for _, match := range matches {
		bitmap[windows[match.Index]>>54] |= 1 << (windows[match.Index] % 64)
	}
	c.newWindows = c.newWindows[:0]
	for i, hash := range windows {
		if len(matches) > 0 && matches[0].Index == i {
			matches = matches[1:]
		} else if bitmap[hash>>54]>>(hash%64)&1 != 0 {
			c.newWindows = append(c.newWindows, hash)
		}
	}
	slices.Sort(c.newWindows)
}

// getGapAfter returns the white space between segment index and the next.
func (c *Cutter) getGapAfter(t []byte, index int) []byte {
	return t[c.segments[index].End:c.segments[index+1].Start]
}

func countLineBreaks(gap []byte) int { return bytes.Count(gap, []byte{'\n'}) }

// appendRemainder appends t without c.repeats.
func (c *Cutter) appendRemainder(dst, t []byte) []byte {
	var start uint32
	for _, r := range c.repeats {
		if r.first > 0 {
			dst = append(dst, t[start:c.segments[r.first-1].End]...)
		}
		if r.last == len(c.segments)-1 {
			return dst
		}
		if r.first > 0 {
			dst = append(dst, c.selectSeparator(t, r)...)
		}
		start = c.segments[r.last+1].Start
	}
	return append(dst, t[start:]...)
}

// selectSeparator returns the white space that replaces a repeat: the gap in or
// around it with the most line breaks, so that two paragraphs are never joined.
func (c *Cutter) selectSeparator(t []byte, r repeat) []byte {
	separator := c.getGapAfter(t, r.last)
	if c.Datatrove {
		return separator
	}
	for i := r.first - 1; i < r.last; i++ {
		if gap := c.getGapAfter(t, i); len(separator) == 0 || countLineBreaks(gap) > countLineBreaks(separator) {
			separator = gap
		}
	}
	return separator
}

// CountWords counts the words of t, but may stop once the count reaches limit.
func (c *Cutter) CountWords(t []byte, language *text.Language, limit float64) float64 {
	weight := 0
	if c.Datatrove {
		for tokens := range c.segmenter.Tokens(t, language) {
			weight += c.segmenter.BatchWeight(len(tokens))
			if float64(weight) >= limit*text.WordWeight {
				break
			}
		}
	} else {
		for units := range c.segmenter.Units(t) {
			weight += c.segmenter.BatchWeight(len(units))
			if float64(weight) >= limit*text.WordWeight {
				break
			}
		}
	}
	return float64(text.WeightToWords(weight))
}

// CountSentences counts the sentences of t, whatever c.Segments is, but may stop
// once the count reaches limit.
func (c *Cutter) CountSentences(t []byte, language *text.Language, limit float64) (count float64) {
	for range c.listSegments(t, language, Sentences) {
		count++
		if count >= limit {
			break
		}
	}
	return count
}
