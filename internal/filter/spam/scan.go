package spam

import (
	"cmp"
	"math/bits"
	"slices"
	"unicode/utf8"

	"jsieve/internal/text"
)

// A Result holds the measurements of one text.
type Result struct {
	Evidence [CategoryCount]Evidence
	// StuffingRatio is the fraction of the words that are keywords; see keywordCounter.
	StuffingRatio float64
}

// A termMatch is a term with at least one hit in the text.
type termMatch struct {
	termIndex int32
	firstHit  text.Span
	isInTitle bool
}

// A Scanner measures texts. It is not safe for concurrent use.
type Scanner struct {
	lexicon    *Lexicon
	urlScanner *Scanner
	segmenter  text.Segmenter
	keywords   keywordCounter

	// Results for the current text.
	text        []byte
	host        []byte
	decodedURL  []byte
	wordCount   int     // estimated in unspaced scripts
	hitCounts   []int32 // by term index
	matches     []termMatch
	topicScores []topicScore

	// State of the current search.
	pass          searchPass
	totalWeight   int // of the earlier batches; see text.WordWeight
	lastHitTerm   int32
	lastHitStart  int                     // -1 before the first hit
	previousWords [maxTermUnits]text.Span // the last words of the earlier batches
	sketches      blockSketches
	candidates    []int  // indexes of the words of the batch that passed both prefilters
	lower         []byte // scratch
}

// EstimateScannerBytes returns the memory of one Scanner for l: two hit counters
// per term, and the buffers of a keywordCounter for a text of maxStuffedBytes.
func (l *Lexicon) EstimateScannerBytes() int64 { return 8*int64(len(l.terms)) + 16*maxStuffedBytes }

// NewScanner returns a Scanner for lexicon, which must not change afterwards.
func NewScanner(lexicon *Lexicon) *Scanner {
	return &Scanner{
		lexicon:     lexicon,
		urlScanner:  &Scanner{lexicon: lexicon, hitCounts: make([]int32, len(lexicon.terms))},
		hitCounts:   make([]int32, len(lexicon.terms)),
		topicScores: make([]topicScore, len(lexicon.topics)),
	}
}

// Scan measures content with the terms of the given lexicons, which match entire
// words in any case. url may be empty.
func (s *Scanner) Scan(content, url []byte, lexicons Set) Result {
	s.clearMatches()
	s.keywords.reset(len(content))
	s.search(content, lexicons, topicPass)
	result := Result{StuffingRatio: s.keywords.computeRatio(content, s.totalWeight)}
	s.score(&result, url, lexicons)
	return result
}

func (s *Scanner) clearMatches() {
	for _, match := range s.matches {
		s.hitCounts[match.termIndex] = 0
	}
	s.matches = s.matches[:0]
}

// search adds the terms of one pass to s.matches, and sets s.wordCount.
func (s *Scanner) search(content []byte, lexicons Set, pass searchPass) {
	s.text = content
	s.pass = pass
	s.totalWeight = 0
	s.lastHitStart = -1
	s.lower = s.lower[:0]
	s.previousWords = [maxTermUnits]text.Span{}
	s.sketches[0] = 0
	for batch := range s.segmenter.Units(content) {
		for start := 0; start < len(batch); start += blockWords {
			s.filterBlock(batch, start)
		}
		for _, last := range s.candidates {
			s.matchLongestTerm(batch, last, lexicons)
		}
		s.candidates = s.candidates[:0]
		s.totalWeight += s.segmenter.BatchWeight(len(batch))
		shift := min(len(batch), maxTermUnits)
		copy(s.previousWords[:], s.previousWords[shift:])
		copy(s.previousWords[maxTermUnits-shift:], batch[len(batch)-shift:])
	}
	s.wordCount = text.WeightToWords(s.totalWeight)
}

// filterBlock adds to s.candidates the words at which a term may end, among the blockWords words
// from batch[start]. Bit i of each mask is word i of the block.
func (s *Scanner) filterBlock(batch []text.Span, start int) {
	words := batch[start:min(start+blockWords, len(batch))]
	sketches, filter := &s.sketches, &s.lexicon.prefilters[s.pass]
	var fineMask uint64
	for coarseMask := sketches.filterBlock(s.text, words, &filter.coarse); coarseMask != 0; coarseMask &= coarseMask - 1 {
		i := bits.TrailingZeros64(coarseMask) % blockWords // the remainder removes a bounds check
		fineMask |= (filter.fine.contains(0, sketches[i+1]) | filter.fine.contains(sketches[i], sketches[i+1])) << i
	}
	for ; fineMask != 0; fineMask &= fineMask - 1 {
		last := start + bits.TrailingZeros64(fineMask)
		s.candidates = append(s.candidates, last)
		s.prefetchEntries(batch, last)
	}
	if s.pass == topicPass {
		weights := s.segmenter.Weights()
		if weights != nil {
			weights = weights[start:]
		}
		s.keywords.addBlock(words, sketches, weights)
	}
	sketches[0] = sketches[len(words)]
}

// prefetchEntries starts to load the entries of the short ASCII phrases that end with
// batch[last]. The table is larger than the L2 cache, and the rest of the batch hides the latency.
func (s *Scanner) prefetchEntries(batch []text.Span, last int) {
	const wordCount = 3
	key := uint64(0)
	for index := last; index > last-wordCount; index-- {
		hash, isASCII := hashASCII(s.text, s.getWord(batch, index))
		if !isASCII {
			return
		}
		key = prependWord(key, hash)
		s.lexicon.builtInEntries.prefetch(key)
	}
}

// A termSearch is the state of the search for the longest term that ends at one word.
type termSearch struct {
	batch    []text.Span
	last     int // index in batch
	lexicons Set

	// The longest term so far. termIndex is -1 if there is none.
	termIndex int32
	first     int
}

// getWord returns the word at index in batch. A negative index is in an earlier
// batch, and gives an empty span before the start of the text.
func (s *Scanner) getWord(batch []text.Span, index int) text.Span {
	if index >= 0 {
		return batch[index]
	}
	return s.previousWords[maxTermUnits+index]
}

// matchLongestTerm records the longest term that ends with batch[last], if any.
func (s *Scanner) matchLongestTerm(batch []text.Span, last int, lexicons Set) {
	search := termSearch{batch: batch, last: last, lexicons: lexicons, termIndex: -1, first: last + 1}
	s.matchWord(&search, last, 0)
	if search.termIndex >= 0 {
		hit := text.Span{Start: s.getWord(batch, search.first).Start, End: batch[last].End}
		s.recordHit(search.termIndex, hit, s.isInTitle(search.first))
	}
}

// matchWord prepends the word at index to the words of suffixKey: first the entire
// word, then each of its stems from the longest. It descends the trie of entries depth first.
func (s *Scanner) matchWord(search *termSearch, index int, suffixKey uint64) {
	word := s.getWord(search.batch, index)
	if word.Len() == 0 || word.Len() > maxWordBytes {
		return
	}
	hash, isASCII := hashASCII(s.text, word)
	if !isASCII && index < search.last && !canContinueTerm(s.text, word, s.getWord(search.batch, index+1)) {
		return
	}
	if weights := s.segmenter.Weights(); index >= 0 && weights != nil && weights[index] < text.WordWeight {
		// A unit of an unspaced script has no case, and is never a stem.
		s.matchKey(search, index, prependWord(suffixKey, hashLower(word.Of(s.text))))
		return
	}
	mayHaveStem := word.Len() >= minStemBytes && s.lexicon.prefilters[s.pass].fine.contains(stemMarker, computeSketch(s.text, word)) != 0
	if isASCII && !mayHaveStem {
		s.matchKey(search, index, prependWord(suffixKey, hash))
		return
	}
	// s.lower is a stack with one word per level of the recursion.
	start := len(s.lower)
	s.lower = text.AppendLower(s.lower, word.Of(s.text))
	lower := s.lower[start:]
	s.matchKey(search, index, prependWord(suffixKey, hashLower(lower)))
	for length := min(len(lower), maxStemBytes); mayHaveStem && length >= minStemBytes; length-- {
		if length == len(lower) || utf8.RuneStart(lower[length]) {
			s.matchKey(search, index, prependWord(suffixKey, hashStem(lower[:length])))
		}
	}
	s.lower = s.lower[:start]
}

// matchKey looks up the words from index to search.last, whose key is given.
func (s *Scanner) matchKey(search *termSearch, index int, key uint64) {
	entry := s.lexicon.findEntry(key, search.lexicons)
	if entry.lexicons != 0 && index < search.first && s.lexicon.terms[entry.termIndex].kind.getPass() == s.pass {
		search.termIndex, search.first = entry.termIndex, index
	}
	if entry.endsLongerTerm && search.last-index+1 < maxTermUnits {
		s.matchWord(search, index-1, key)
	}
}

// canContinueTerm reports whether two consecutive units can be in one term. Any
// separator may stand between words. Between units of an unspaced script,
// punctuation or a line break would make a term of the ends of two phrases.
func canContinueTerm(content []byte, unit, next text.Span) bool {
	return areAdjacent(content, unit, next) || string(content[unit.End:next.Start]) == " " ||
		text.UnitWeight(unit.Of(content)) == text.WordWeight || text.UnitWeight(next.Of(content)) == text.WordWeight
}

// areAdjacent reports whether two consecutive units are separated by nothing, or by a
// mark that can occur inside a phrase: a zero-width space or a tsheg.
func areAdjacent(content []byte, unit, next text.Span) bool {
	switch string(content[unit.End:next.Start]) {
	case "", "\u200b", "\u0f0b":
		return true
	}
	return false
}

// isInTitle reports whether the unit at index in the current batch is within the
// first titleWords words. A negative index is in an earlier batch.
func (s *Scanner) isInTitle(index int) bool {
	const titleWeight = titleWords * text.WordWeight
	weights := s.segmenter.Weights()
	if weights == nil || index < 0 {
		return s.totalWeight+index*text.WordWeight < titleWeight
	}
	weight := s.totalWeight
	for i := 0; i < index && weight < titleWeight; i++ {
		weight += int(weights[i])
	}
	return weight < titleWeight
}

func (s *Scanner) recordHit(termIndex int32, hit text.Span, isInTitle bool) {
	// Undo the previous hit if it is a weak term inside this one.
	if s.lastHitStart >= int(hit.Start) && s.lexicon.terms[s.lastHitTerm].kind == weakTerm {
		s.hitCounts[s.lastHitTerm]--
		if s.hitCounts[s.lastHitTerm] == 0 {
			s.matches = s.matches[:len(s.matches)-1]
		}
	}
	s.lastHitTerm, s.lastHitStart = termIndex, int(hit.Start)
	s.hitCounts[termIndex]++
	if s.hitCounts[termIndex] == 1 {
		s.matches = append(s.matches, termMatch{termIndex: termIndex, firstHit: hit, isInTitle: isInTitle})
	}
}

// ListTerms returns the first hit of up to limit terms of a category in the last text, most
// frequent first, followed by the strong terms that only its URL has.
func (s *Scanner) ListTerms(category Category, limit int) (terms [][]byte) {
	slices.SortStableFunc(s.matches, func(a, b termMatch) int {
		return cmp.Compare(s.hitCounts[b.termIndex], s.hitCounts[a.termIndex])
	})
	for _, match := range s.matches {
		term := s.lexicon.terms[match.termIndex]
		if term.kind != benignTerm && s.lexicon.topics[term.topic].category == category && len(terms) < limit {
			terms = append(terms, match.firstHit.Of(s.text))
		}
	}
	for _, match := range s.urlScanner.matches {
		term := s.lexicon.terms[match.termIndex]
		isInText := s.hitCounts[match.termIndex] > 0
		if term.kind == strongTerm && !isInText && s.lexicon.topics[term.topic].category == category && len(terms) < limit {
			terms = append(terms, match.firstHit.Of(s.decodedURL))
		}
	}
	return terms
}

// ListKeywords returns up to limit of the keywords in the last text's StuffingRatio.
func (s *Scanner) ListKeywords(limit int) (keywords [][]byte) {
	for _, span := range s.keywords.keywords[:min(limit, len(s.keywords.keywords))] {
		keywords = append(keywords, span.Of(s.text))
	}
	return keywords
}
