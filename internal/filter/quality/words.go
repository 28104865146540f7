package quality

import (
	"bytes"
	"unicode/utf8"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
	"jsieve/internal/text/ascii"
)

type wordCounts struct {
	words, chars                         int
	tokens                               int // words, and under datatrove's definitions punctuation too
	alphabetic                           int
	numbering                            int // numbers that label a clause or cite one
	numberingChars                       int
	capitals                             int
	stopWords                            int
	distinctStopWords                    int
	boilerplate                          int
	english                              int
	unspacedChars                        int
	wideScript                           bool
	bytes                                int
	repeatedWordRatio, repeatedPairRatio float64
}

// isUnspaced reports whether the text is largely in a script without spaces.
func (c *wordCounts) isUnspaced() bool { return c.unspacedChars > c.chars/4 }

func (m *Analyzer) countWords(doc []byte, language *text.Language, lex *lexicon) (c wordCounts) {
	lex.startDocument()
	weight, numberCount := 0, 0
	for batch := range m.segmenter.Units(doc) {
		batchWeight := m.segmenter.BatchWeight(len(batch))
		weight += batchWeight
		spacedUnits := batch
		if weights := m.segmenter.Weights(); weights != nil {
			c.unspacedChars += m.countUnitClasses(doc, batch, weights)
			m.addUnspacedTerms(&c, doc, batch, lex)
			spacedUnits = m.spans
		} else {
			m.segmenter.CountWordClasses(&m.batchCounts, batch)
		}
		c.bytes += m.batchCounts.Bytes
		c.chars += m.batchCounts.Chars
		c.capitals += m.batchCounts.WithUpper
		numberCount += len(m.batchCounts.Numbers)
		for _, number := range m.batchCounts.Numbers {
			if isNumbering(doc, number, language) {
				c.numbering++
				c.numberingChars += text.CountChars(number.Of(doc))
			}
		}
		stride := (len(batch)*text.WordWeight + batchWeight/2) / max(batchWeight, 1)
		isFirstBatch := weight == batchWeight && len(batch) > 0
		if isFirstBatch && len(spacedUnits) < len(batch) {
			m.hashes = text.HashSpans(m.hashes[:0], doc, batch[:min(len(batch), maxRepeatSample*stride)])
			c.repeatedWordRatio, c.repeatedPairRatio = measureRepeats(m.hashes, stride)
		}
		m.hashes = text.HashSpans(m.hashes[:0], doc, spacedUnits)
		if isFirstBatch && len(spacedUnits) == len(batch) {
			c.repeatedWordRatio, c.repeatedPairRatio = measureRepeats(m.hashes, 1)
		}
		c.addKnown(lex, lex.findAll(m.hashes))
	}
	c.wideScript = c.bytes > 2*c.chars
	c.words = text.WeightToWords(weight)
	c.tokens, c.alphabetic = c.words, c.words-numberCount
	return c
}

// countUnitClasses sets m.batchCounts for a batch that has an unspaced script, and
// m.spans to its other units. It returns the number of characters in such scripts.
func (m *Analyzer) countUnitClasses(doc []byte, batch []text.Span, weights []uint8) (unspacedChars int) {
	counts := text.WordCounts{Numbers: m.batchCounts.Numbers[:0]}
	unspacedBytes := 0
	m.spans = m.spans[:0]
	for i, unit := range batch {
		if weights[i] != text.WordWeight {
			unspacedBytes += unit.Len()
			continue
		}
		m.spans = append(m.spans, unit)
		var class text.Class
		for _, r := range string(unit.Of(doc)) {
			class |= text.ClassOf(r)
			counts.Chars++
		}
		counts.Bytes += unit.Len()
		counts.WithUpper += branchless.BoolToInt(class&text.Upper != 0)
		if class&text.Letter == 0 {
			counts.Numbers = append(counts.Numbers, unit)
		}
	}
	unspacedChars = unspacedBytes / 3 // all but rare ideographs take 3 bytes
	counts.Bytes += unspacedBytes
	counts.Chars += unspacedChars
	m.batchCounts = counts
	return unspacedChars
}

// addUnspacedTerms counts the lexicon's words of unspaced scripts in a batch of units.
func (m *Analyzer) addUnspacedTerms(c *wordCounts, doc []byte, units []text.Span, lex *lexicon) {
	if lex.unspacedTerms == nil {
		return
	}
	m.matches = lex.unspacedTerms.AppendMatches(m.matches[:0], doc, units, nil)
	m.entries = m.entries[:0]
	for _, match := range m.matches {
		m.entries = append(m.entries, lex.unspacedEntries[match.Term])
	}
	c.addKnown(lex, m.entries)
}

func (c *wordCounts) addKnown(lex *lexicon, known []entry) {
	var stopWords, boilerplate, english entry
	distinct := 0
	for _, e := range known {
		stopWords += e & isStopWord
		boilerplate += e & isBoilerplate
		english += e & isEnglish
		distinct += lex.markSeen(e)
	}
	c.stopWords += int(stopWords / isStopWord)
	c.boilerplate += int(boilerplate / isBoilerplate)
	c.english += int(english / isEnglish)
	c.distinctStopWords += distinct
}

// isNumbering reports whether a number is like those of "3. člen", "12)",
// "art. 5", "Nr 54", "§ 7" and "of 1997", of which legal prose is full, rather than like data.
func isNumbering(doc []byte, number text.Span, language *text.Language) bool {
	const maxDigits = 4
	if number.Len() > maxDigits {
		return false
	}
	if after := doc[number.End:]; len(after) > 0 && (after[0] == '.' || after[0] == ')') {
		return true
	}
	if isInTimestamp(doc, number) {
		return true
	}
	// Unspaced scripts attach a number to its unit or counter, as in "3月".
	if next, _ := utf8.DecodeRune(bytes.TrimPrefix(doc[number.End:], []byte(" "))); next >= utf8.RuneSelf && text.IsUnspaced(next) {
		return true
	}
	before := doc[:number.Start]
	r, size := utf8.DecodeLastRune(before)
	if r == ' ' || r == '\u00a0' {
		before = before[:len(before)-size]
		r, _ = utf8.DecodeLastRune(before)
	}
	if r != '.' {
		isYear := number.Len() == maxDigits && (doc[number.Start] == '1' || doc[number.Start] == '2')
		return r == '§' || text.ClassOf(r)&text.Letter != 0 && (isYear || language.EndsWithAbbreviation(before))
	}
	r, _ = utf8.DecodeLastRune(before[:len(before)-1])
	return text.ClassOf(r)&text.Letter != 0
}

// isInTimestamp reports whether a number is a field of "2024-01-31", "31/01" or
// "23:59", which every post of a forum has.
func isInTimestamp(doc []byte, number text.Span) bool {
	isSeparator := func(c byte) bool { return c == ':' || c == '-' || c == '/' }
	before, after := doc[:number.Start], doc[number.End:]
	if number.Len() != 2 && number.Len() != 4 {
		return false
	}
	return len(after) > 2 && isSeparator(after[0]) && ascii.IsDigit(after[1]) && ascii.IsDigit(after[2]) ||
		len(before) > 1 && isSeparator(before[len(before)-1]) && ascii.IsDigit(before[len(before)-2])
}

// countTokens is countWords by datatrove's definitions.
func (m *Analyzer) countTokens(doc []byte, language *text.Language, lex *lexicon) (c wordCounts) {
	lex.startDocument()
	unspacedCount, unspacedWeight := 0, 0
	for batch := range m.segmenter.Tokens(doc, language) {
		c.tokens += len(batch)
		m.hashes = text.HashWords(m.hashes[:0], doc, batch)
		if weights := m.segmenter.Weights(); weights != nil {
			m.spans = m.spans[:0]
			for i, token := range batch {
				m.spans = append(m.spans, token.Span)
				if weights[i] != text.WordWeight {
					unspacedCount++
					unspacedWeight += int(weights[i])
					c.unspacedChars += int(token.Chars)
				}
			}
			m.addUnspacedTerms(&c, doc, m.spans, lex)
		}
		c.addKnown(lex, lex.findAll(m.hashes))
		for _, token := range batch {
			c.alphabetic += int(token.Class & text.Letter / text.Letter)
			isWord := int(^token.Class & text.Punct / text.Punct)
			c.words += isWord
			c.chars += isWord * int(token.Chars)
		}
	}
	// Each unspaced unit was counted as a word, and is only a fraction of one.
	excess := unspacedCount - text.WeightToWords(unspacedWeight)
	c.words, c.tokens, c.alphabetic = c.words-excess, c.tokens-excess, c.alphabetic-excess
	return c
}
