// Package repetition measures how much of a text repeats itself, by the rules
// of the Gopher paper (Rae et al. 2021, table A1).
//
// A block is a line or a paragraph. A part is a piece of about partSize bytes
// into which a long text is divided. A loop is a long passage that occurs again
// at any distance.
package repetition

import (
	"bytes"
	"math"
	"slices"
	"unicode/utf8"

	"jsieve/internal/text"
)

// Signal is one measure of repetition, a fraction of the text.
type Signal struct {
	Name string // its rule is "max-" and the name
	// Limit is the Gopher paper's, which applies with datatrove's definitions.
	Limit float64
	// DefaultLimit applies with the default definitions. It is higher for the rules
	// whose published limits drop about two clean web pages for each one of junk.
	DefaultLimit float64
	Usage        string
}

// Indexes in Signals and Values.
const (
	dupParagraphs = iota
	dupParagraphChars
	dupLines
	dupLineChars
	firstNGram // of 2 words, and so on up to maxNGram
	looped     = firstNGram + maxNGram - 1

	maxTopNGram   = 4
	maxNGram      = 10
	firstDupNGram = firstNGram + maxTopNGram - 1
)

// Signals are in the order in which their rules are tried.
var Signals = [...]Signal{
	{Name: "dup-paragraph-fraction", Limit: 0.30, DefaultLimit: 0.30, Usage: "fraction of paragraphs that repeat an earlier one"},
	{Name: "dup-paragraph-char-fraction", Limit: 0.20, DefaultLimit: 0.35, Usage: "fraction of characters in such paragraphs"},
	{Name: "dup-line-fraction", Limit: 0.30, DefaultLimit: 0.30, Usage: "fraction of lines that repeat an earlier one"},
	{Name: "dup-line-char-fraction", Limit: 0.20, DefaultLimit: 0.35, Usage: "fraction of characters in such lines"},
	{Name: "top-2gram-fraction", Limit: 0.20, DefaultLimit: 0.20, Usage: "fraction of characters in the most frequent 2-gram"},
	{Name: "top-3gram-fraction", Limit: 0.18, DefaultLimit: 0.18, Usage: "fraction of characters in the most frequent 3-gram"},
	{Name: "top-4gram-fraction", Limit: 0.16, DefaultLimit: 0.16, Usage: "fraction of characters in the most frequent 4-gram"},
	{Name: "dup-5gram-fraction", Limit: 0.15, DefaultLimit: 0.30, Usage: "fraction of characters in repeats of 5 words"},
	{Name: "dup-6gram-fraction", Limit: 0.14, DefaultLimit: 0.28, Usage: "fraction of characters in repeats of 6 words"},
	{Name: "dup-7gram-fraction", Limit: 0.13, DefaultLimit: 0.26, Usage: "fraction of characters in repeats of 7 words"},
	{Name: "dup-8gram-fraction", Limit: 0.12, DefaultLimit: 0.24, Usage: "fraction of characters in repeats of 8 words"},
	{Name: "dup-9gram-fraction", Limit: 0.11, DefaultLimit: 0.22, Usage: "fraction of characters in repeats of 9 words"},
	{Name: "dup-10gram-fraction", Limit: 0.10, DefaultLimit: 0.20, Usage: "fraction of characters in repeats of 10 words"},
	{Name: "looped-fraction", Limit: 0.40, DefaultLimit: 0.40, Usage: "fraction of a long text in passages of 32 words or more that occurred earlier in it"},
}

// unmeasured represents a value that was skipped.
const unmeasured = math.MaxFloat64

// Values has a value for each of Signals.
type Values [len(Signals)]float64

// partSize is the length in bytes of the parts that a long text is evaluated in.
// The paper's limits suit web pages, and any text repeats more the longer it is.
const partSize = 2500

// minLabelFraction is the fraction of characters under which repeated lines are taken for
// labels, such as speakers' names and photo credits, and their number is ignored.
const minLabelFraction = 0.1

// Analyzer measures texts, reusing its memory. The zero value is ready.
type Analyzer struct {
	// Limits, if set, saves work. The first value over its limit
	// is still exact and still the first, but any other may come out too high.
	Limits *Values

	segmenter text.Segmenter
	ngrams    ngramCounter
	blocks    blockCounter
	loops     loopCounter
	refrains  refrainRemover
	parts     [looped][]float64
}

// Measure uses the default definitions: punctuation is not a word, an n-gram
// that occurs once is not a repeat, nor is a speaker's name, a restated headline
// or a song's refrain, and a long text gets the median of its parts, or for the n-grams of five
// words and more, their lower quartile.
func (m *Analyzer) Measure(doc []byte) (values Values) {
	doc = m.refrains.removeRepeats(doc)
	count := (len(doc) + partSize/2) / partSize
	if count < 2 {
		m.measurePart(&values, looped, doc, findHeadlineEnd(doc), m.Limits)
		return values
	}
	values = m.measureParts(doc, count, m.Limits)
	if m.Limits != nil {
		// A part that stopped early can only raise a quantile, which matters if it then fails.
		for i, part := range m.parts {
			if values[i] > m.Limits[i] {
				if part[count-1] == unmeasured {
					return m.measureParts(doc, count, nil)
				}
				break
			}
		}
	}
	return values
}

// getQuantileIndex returns the index of a signal's value among the sorted values of partCount parts.
func getQuantileIndex(signal, partCount int) int {
	if signal >= firstDupNGram { // statutes repeat their formulas through entire chapters
		return (partCount - 1) / 4
	}
	return (partCount - 1) / 2
}

// measureParts divides doc into count parts. With limits, it stops measuring a signal once
// enough parts are within its limit for the quantile to be within it too.
func (m *Analyzer) measureParts(doc []byte, count int, limits *Values) (values Values) {
	m.loops.reset(len(doc))
	for i := range m.parts {
		m.parts[i] = slices.Grow(m.parts[i][:0], count)
	}
	var passCounts [looped]int
	signalCount := looped // the signals from this index on are known to be within their limits
	for remaining := count; remaining > 0; remaining-- {
		end := findPartEnd(doc, len(doc)/remaining)
		m.measurePart(&values, signalCount, doc[:end], 0, limits)
		m.loops.add(m.ngrams.units, m.ngrams.countUnits(2) > 2)
		doc = doc[end:]
		for i, value := range values[:signalCount] {
			m.parts[i] = append(m.parts[i], value)
			if limits != nil && value <= limits[i] {
				passCounts[i]++
			}
		}
		for signalCount > 0 && passCounts[signalCount-1] > getQuantileIndex(signalCount-1, count) {
			signalCount--
		}
		// A part has at most one unit for every two bytes, rounded up.
		if signalCount == 0 && m.loops.boundFraction(len(doc)/2+remaining) <= limits[looped] {
			return *limits
		}
	}
	for i, part := range m.parts {
		slices.Sort(part)
		values[i] = part[getQuantileIndex(i, count)]
	}
	values[looped] = m.loops.computeFraction()
	return values
}

// findPartEnd returns the end of a line, or else of a word or character, soon after size.
func findPartEnd(doc []byte, size int) int {
	near := doc[size:min(size+partSize/5, len(doc))]
	for _, separator := range [...]byte{'\n', ' '} {
		if n := bytes.IndexByte(near, separator); n >= 0 {
			return size + n
		}
	}
	for size < len(doc) && !utf8.RuneStart(doc[size]) {
		size++
	}
	return size
}

// findHeadlineEnd returns the end of a first line that is short, and short beside
// the rest, or else 0. A lead often restates its headline, which is much of a short article.
func findHeadlineEnd(doc []byte) int {
	const maxBytes = 160
	return max(bytes.IndexByte(doc[:min(len(doc)/3, maxBytes)], '\n'), 0)
}

// measurePart looks for repeats from start on, and gives them as fractions of the entire part.
// It need not set the values from signalCount on.
func (m *Analyzer) measurePart(values *Values, signalCount int, part []byte, start int, limits *Values) {
	m.ngrams.reset(len(part) - start)
	m.ngrams.addUnits(&m.segmenter, part[start:], signalCount > firstNGram)
	if signalCount == 0 {
		return
	}
	chars := text.CountChars(part)
	m.measureBlocks(values, part[start:], chars)
	if signalCount > firstNGram {
		m.ngrams.measure(values, max(signalCount, firstDupNGram), chars, false, limits)
	}
}

// measureBlocks sets the values for paragraphs and lines, as fractions of chars.
func (m *Analyzer) measureBlocks(values *Values, part []byte, chars int) {
	if !m.blocks.mayRepeatLine(part) { // A repeated paragraph has repeated lines.
		clear(values[:firstNGram])
		return
	}
	m.blocks.reset(len(part))
	for paragraph := range text.Paragraphs(part) {
		m.blocks.addExemptingSpeaker(paragraph.Of(part))
	}
	values[dupParagraphs], values[dupParagraphChars] = m.blocks.computeFractions(chars)
	m.blocks.reset(len(part))
	for line := range text.Lines(part) {
		m.blocks.addExemptingSpeaker(line.Of(part))
	}
	values[dupLines], values[dupLineChars] = m.blocks.computeFractions(chars)
	if values[dupParagraphChars] < minLabelFraction {
		values[dupParagraphs] = 0
	}
	if values[dupLineChars] < minLabelFraction {
		values[dupLines] = 0
	}
}

// MeasureLikeDatatrove uses datatrove's definitions: spaCy's tokens, lines as
// they stand, and the entire text at once, so nothing counts as looped.
func (m *Analyzer) MeasureLikeDatatrove(doc []byte, language *text.Language) (values Values) {
	chars := text.CountChars(doc)
	m.blocks.split(bytes.TrimSpace(doc), "\n\n")
	values[dupParagraphs], values[dupParagraphChars] = m.blocks.computeFractions(chars)
	m.blocks.split(doc, "\n")
	values[dupLines], values[dupLineChars] = m.blocks.computeFractions(chars)
	m.ngrams.reset(len(doc))
	for tokens := range m.segmenter.Tokens(doc, language) {
		m.ngrams.addTokens(doc, tokens, m.segmenter.BatchWeight(len(tokens)))
	}
	m.ngrams.measure(&values, looped, chars, true, m.Limits)
	return values
}

func computeFraction(part, total int) float64 { return float64(part) / float64(max(total, 1)) }
