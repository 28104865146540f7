package text

import (
	"iter"
	"slices"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// maxRun is where text without white space is cut, to bound the tokens held at once.
const maxRun = 1 << 16

// Tokens yields, in batches, the tokens that datatrove gets from spaCy:
// punctuation and hyphens are tokens, while abbreviations, decimals, URLs and
// Slovene ordinals are not split. It follows spaCy's rules for English, Polish and
// Slovene, and otherwise its generic ones with each language's infixes,
// but with l's abbreviations.
//
// In unspaced scripts, where datatrove uses a dictionary, each unit is a token
// with its weight: see Weights.
func (s *Segmenter) Tokens(text []byte, l *Language) iter.Seq[[]Word] {
	loadAffixes()
	return func(yield func([]Word) bool) {
		for at := 0; at < len(text); {
			end := findRunEnd(text, findCharStart(text, at+windowSize))
			if !yield(s.findTokens(text, at, end, l)) {
				return
			}
			at = end
		}
	}
}

// findRunEnd returns the first white space from i on.
func findRunEnd(text []byte, i int) int {
	end := skipClass(text[:min(i+maxRun, len(text))], i, ^Space)
	return findCharStart(text, end)
}

func (s *Segmenter) findTokens(text []byte, start, end int, l *Language) []Word {
	s.classify(text[start:end])
	s.wordMasks = slices.Grow(s.wordMasks[:0], len(s.blocks))[:len(s.blocks)]
	for i := range s.blocks {
		b := &s.blocks[i]
		s.wordMasks[i] = ^b.space
		// Nearly every run between spaces is letters, but for its last byte. Let
		// Digit report the others.
		b.digit = ^(b.letter | b.space | b.space>>1)
	}
	p := &s.splitter
	p.Language, p.tokens = l, p.tokens[:0]
	runs := s.describeWords(start, s.listRuns(start))
	s.hasUnspaced = s.hasUnspaced && !l.isVersion1
	plain, splitsUnspaced := 0, s.hasUnspaced
	for i := range runs {
		run := &runs[i]
		end := text[run.End-1]
		isUnspaced := splitsUnspaced && containsUnspaced(run.Of(text))
		if run.Class&(Letter|Digit) == Letter && letterEndBytes[end] && !isUnspaced {
			continue
		}
		p.tokens = append(p.tokens, runs[plain:i]...)
		plain = i + 1
		letters := run.Class&(Letter|Digit) == Letter && !isUnspaced
		if letters && (latinAffixes[end]&suffix != 0 || end == '.' && p.hasSeparatePeriod(run.Of(text), text[run.End:])) {
			word := Word{Span: Span{Start: run.Start, End: run.End - 1}, Chars: run.Chars - 1, Class: run.Class}
			punctuation := Word{Span: Span{Start: run.End - 1, End: run.End}, Chars: 1, Class: Punct}
			p.tokens = append(p.tokens, word, punctuation)
		} else {
			p.split(text, int(run.Start), int(run.End))
		}
	}
	p.tokens = append(p.tokens, runs[plain:]...)
	if splitsUnspaced {
		s.weights, s.totalWeight = s.weights[:0], 0
		for _, token := range p.tokens {
			weight := getTokenWeight(token.Of(text))
			s.weights = append(s.weights, uint8(weight))
			s.totalWeight += weight
		}
	}
	return p.tokens
}

func containsUnspaced(text []byte) bool {
	for offset, c := range text {
		if c >= 0xE0 {
			if r, _ := utf8.DecodeRune(text[offset:]); IsUnspaced(r) {
				return true
			}
		}
	}
	return false
}

// splitUnspaced cuts text[start:end], which has no white space, into its units
// and single other characters.
func (p *splitter) splitUnspaced(text []byte, start, end int) {
	text = text[:end]
	for start < end {
		wordEnd := start
		if getFirstClass(text[start:])&(Letter|Digit) != 0 {
			wordEnd = skipClass(text, start, Letter|Digit|Mark)
		}
		if wordEnd == start {
			_, _, size := decodeFirstRune(text[start:])
			p.appendToken(text, start, start+size)
			start += size
			continue
		}
		capacity := (wordEnd-start)/2 + 2
		p.units, p.weights = slices.Grow(p.units[:0], capacity), slices.Grow(p.weights[:0], capacity)
		unitCount := splitWord(p.units[:capacity], p.weights[:capacity], text[:wordEnd], start, getUnitRoles())
		for i, unit := range p.units[:unitCount] {
			if p.weights[:unitCount][i] == WordWeight {
				p.appendToken(text, int(unit.Start), int(unit.End))
			} else {
				p.tokens = append(p.tokens, Word{Span: unit, Chars: uint32(unit.Len() / 3), Class: Letter | Lower})
			}
		}
		start = wordEnd
	}
}

// hasSeparatePeriod is the fast path for a word of letters and a full stop.
func (p *splitter) hasSeparatePeriod(word, after []byte) bool {
	return ascii.IsLower(word[len(word)-2]) && !p.isException(word, after)
}

// letterEndBytes holds the bytes that a letter can end with.
var letterEndBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= utf8.RuneSelf || classes[c]&Letter != 0
	}
	return table
}()

// TokenSentences yields the sentences that datatrove gets from spaCy's
// sentencizer, without the white space around them. After a token that is one
// closing mark, the next sentence starts at the first that is not punctuation.
func (s *Segmenter) TokenSentences(text []byte, l *Language) iter.Seq[Span] {
	loadAffixes()
	return func(yield func(Span) bool) { s.splitter.yieldSentences(text, l, yield) }
}

func (p *splitter) yieldSentences(text []byte, l *Language, yield func(Span) bool) {
	p.Language = l
	start, closed := skipClass(text, 0, Space), false
	for at := start; at < len(text); {
		if !closed {
			at = findRunWithTerminator(text, at)
			if at == len(text) {
				break
			}
		}
		end := findRunEnd(text, at)
		p.tokens = p.tokens[:0]
		if stem := skipClass(text[:end], at, Letter); !closed && at < stem && stem == end-1 && text[stem] == '.' && p.hasSeparatePeriod(text[at:end], text[end:]) {
			closed = true
		} else {
			p.split(text, at, end)
		}
		for _, token := range p.tokens {
			if r, _, _ := decodeFirstRune(token.Of(text)); token.Chars == 1 && r != '…' && isTerminal(r) {
				closed = true
			} else if closed && skipClass(token.Of(text), 0, Punct) < token.Len() {
				if !yield(trimSpace(text, start, int(token.Start))) {
					return
				}
				start, closed = int(token.Start), false
			}
		}
		// To spaCy any white space but a single space is a token too.
		at = skipClass(text, end, Space)
		if closed && at > end && (at > end+1 || text[end] != ' ' || getFirstClass(text[at:])&(Letter|Digit) != 0) {
			if !yield(makeSpan(start, end)) {
				return
			}
			start, closed = at, false
		}
	}
	if rest := trimSpace(text, start, len(text)); rest.Len() > 0 {
		yield(rest)
	}
}

// findRunWithTerminator returns the start of the first run between spaces, from start
// on, that holds closing punctuation, or len(text).
func findRunWithTerminator(text []byte, start int) int {
	for at := start; ; {
		at += indexTerminator(text[at:])
		if at == len(text) {
			return at
		}
		r, _, size := decodeFirstRune(text[at:])
		if isTerminal(r) {
			return start + skipClassBackward(text[start:], at-start, ^Space)
		}
		at += size
	}
}

// getTokenWeight is UnitWeight for datatrove's words, which come from a dictionary:
// jieba finds fewer words than an English translation has, and PyThaiNLP more.
func getTokenWeight(token []byte) int {
	switch weight := UnitWeight(token); weight {
	case hanWeight:
		return hanWeight - 1
	case thaiWeight:
		return thaiWeight + 1
	default:
		return weight
	}
}
