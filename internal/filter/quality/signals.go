// Package quality measures how much a text looks like running prose, and compares
// the measurements with limits: Gopher's, FineWeb's, C4's and jsieve's own.
//
// A signal is one measurement, and a rule is a limit on a signal. An artifact is
// a remnant of markup or of a wrong encoding. The lexicon holds a language's stop
// words and boilerplate words.
package quality

import (
	"math"

	"jsieve/internal/filter/quality/model"
	"jsieve/internal/text"
	"jsieve/internal/text/locale"
	"jsieve/internal/text/mojibake"
)

// Signals are the measurements of one text. Ratios are per word unless their
// name says otherwise. NaN means "not measured": the text is empty, or the
// signal needs data that its language lacks.
type Signals struct {
	// Gopher's.
	DocWords           float64
	AvgWordLength      float64 // in characters
	SymbolWordRatio    float64 // # signs or ellipses, whichever are more
	BulletLinesRatio   float64
	EllipsisLinesRatio float64
	AlphaWordsRatio    float64
	StopWords          float64 // distinct ones

	// jsieve's own, which Options.Datatrove leaves unmeasured.
	MojibakeRatio         float64 // encoding errors
	MarkupRatio           float64 // tags, entities, braces and other code
	FragmentTextRatio     float64 // of the text, in lines like menu items or table rows
	SentenceTextRatio     float64 // of the text, in lines that end with punctuation
	StopWordsRatio        float64
	CapitalWordsRatio     float64 // words with a capital letter, and numbers
	BoilerplateWordsRatio float64
	EnglishWordsRatio     float64 // English stop words in a text of another language
	CommaWordRatio        float64
	ProseScore            float64 // about 1 for ordinary prose: see package model

	// FineWeb's and C4's, measured only with Options.LineRules.
	PunctLinesRatio  float64
	ShortLinesRatio  float64
	DupLineCharRatio float64
	NewlineWordRatio float64
	Sentences        float64
	CurlyBrackets    float64
	LoremIpsum       float64

	// ModelInput is what ProseScore was computed from.
	ModelInput model.Input

	tokens     int
	wideScript bool // mostly in an Asian or Ethiopic script, where a character is more than a letter
}

var notMeasured = math.NaN()

var unmeasuredSignals = func() (s Signals) {
	for _, rule := range Rules {
		*rule.field(&s) = notMeasured
	}
	return s
}()

// Options are the definitions that an Analyzer follows. The zero value selects the defaults.
type Options struct {
	// Datatrove selects datatrove's definitions: punctuation counts as words,
	// every dash is a bullet, and stop words are case-sensitive.
	Datatrove bool
	// StopWords, unless nil, replace those of every language in Signals.StopWords.
	StopWords []string
	// LineRules also measures FineWeb's and C4's signals, which takes longer.
	LineRules bool
	// ShortLineLength is the most characters in one of FineWeb's short lines.
	ShortLineLength int
	// SkipProseScore measures the model's input without running the model, as its trainer must.
	SkipProseScore bool
}

// Analyzer measures texts, one at a time, reusing its memory.
type Analyzer struct {
	options     Options
	mojibake    mojibake.Detector
	segmenter   text.Segmenter
	lexicons    map[*locale.Locale]*lexicon
	batchCounts text.WordCounts
	hashes      []uint64
	spans       []text.Span
	matches     []text.TermMatch
	entries     []entry
	prose       []byte
	lines       []hashedLine
	lowered     []byte
	signals     Signals
}

// NewAnalyzer returns an Analyzer for one goroutine.
func NewAnalyzer(options Options) *Analyzer {
	return &Analyzer{options: options, lexicons: map[*locale.Locale]*lexicon{}}
}

// Measure returns the signals of doc, valid until the next call. The locale is
// nil for a language without data.
func (m *Analyzer) Measure(doc []byte, l *locale.Locale) *Signals { return m.measure(doc, l, l) }

func (m *Analyzer) measure(doc []byte, l, closest *locale.Locale) *Signals {
	lex := m.getLexicon(l)
	s := &m.signals
	*s = unmeasuredSignals
	var words wordCounts
	var lines lineCounts
	prose, totalWords := doc, 0
	if m.options.Datatrove {
		words, lines = m.countTokens(doc, l.Language(), lex), countDatatroveLines(doc)
		totalWords = words.words
	} else {
		prose, totalWords = m.removeCodeAndMath(doc)
		words, lines = m.countWords(prose, l.Language(), lex), countLines(prose)
		totalWords = max(totalWords, words.words)
	}
	artifacts := countArtifacts(prose)
	if !m.options.Datatrove {
		artifacts.hashes -= artifacts.headingHashes
		artifacts.ellipses -= artifacts.isolatedEllipses * 2 / 3 // dialogue can have one every few words
	}

	s.tokens, s.wideScript = words.tokens, words.wideScript
	s.DocWords = float64(totalWords)
	if !words.isUnspaced() {
		s.AvgWordLength = computeRatio(words.chars-words.numberingChars, words.words-words.numbering)
	}
	s.SymbolWordRatio = computeRatio(max(artifacts.hashes, artifacts.ellipses), words.tokens)
	s.BulletLinesRatio = computeRatio(lines.bullets, lines.lines)
	s.EllipsisLinesRatio = computeRatio(lines.ellipses, lines.lines)
	s.AlphaWordsRatio = computeRatio(words.alphabetic, words.tokens-words.numbering)
	if lex.hasStopWords {
		s.StopWords = float64(words.distinctStopWords)
	}
	if !m.options.Datatrove {
		s.MojibakeRatio = computeRatio(m.countEncodingErrors(prose, l, &words, &artifacts), words.words)
		s.MarkupRatio = computeRatio(artifacts.markup, words.words)
		s.FragmentTextRatio = computeRatio(lines.fragmentBytes, lines.bytes)
		s.SentenceTextRatio = computeRatio(lines.sentenceBytes, lines.bytes)
		// Each punctuated line is expected to have one capital, however short it is.
		capitals := max(words.capitals-lines.punctuated, 0)
		s.CapitalWordsRatio = computeRatio(capitals+words.words-words.alphabetic-words.numbering, words.words-words.numbering)
		s.CommaWordRatio = computeRatio(lines.commas, words.words)
		s.BoilerplateWordsRatio = computeRatio(words.boilerplate, words.words)
		if l != nil && l.StopWords != nil {
			s.EnglishWordsRatio = computeRatio(words.english, words.words)
			s.StopWordsRatio = computeRatio(words.stopWords, words.words-words.numbering)
		}
		if words.words > 0 {
			setFeatures(s, prose, &words, &lines, l)
			s.ModelInput.Language = getCode(closest)
			if !m.options.SkipProseScore {
				s.ProseScore = model.GetDefault().Score(&s.ModelInput)
			}
		}
	}
	if m.options.LineRules {
		m.measureLineRules(doc, l)
	}
	return s
}

func (m *Analyzer) countEncodingErrors(doc []byte, l *locale.Locale, words *wordCounts, artifacts *artifactCounts) int {
	count := max(artifacts.encodingErrors, m.mojibake.Count(doc, getCode(l)))
	if !hasStopWordsOf(l, words) {
		// Wrong letters can make a language identifier fail, so the tag may be wrong too.
		for code := range mojibake.ListCandidateLanguages(doc) {
			inferred := locale.Lookup(code)
			inferredWords := m.countWords(doc, inferred.Language(), m.getLexicon(inferred))
			if hasStopWordsOf(inferred, &inferredWords) && inferredWords.distinctStopWords >= 4 && inferredWords.stopWords > words.stopWords {
				count = max(count, m.mojibake.Count(doc, code))
			}
		}
	}
	if count == 1 { // a stray character does not make a short text unreadable
		return 0
	}
	return count
}

// hasStopWordsOf reports whether words has at least 60% of l's baseline ratio of stop words.
func hasStopWordsOf(l *locale.Locale, words *wordCounts) bool {
	return l != nil && float64(words.stopWords) >= 0.6*l.BaselineStopWordRatio*float64(words.words)
}

func (m *Analyzer) getLexicon(l *locale.Locale) *lexicon {
	lex := m.lexicons[l]
	if lex == nil {
		lex = newLexicon(l, &m.options)
		m.lexicons[l] = lex
	}
	return lex
}

// getCode returns the canonical code of l, or "" if l is nil.
func getCode(l *locale.Locale) string {
	if l == nil {
		return ""
	}
	return l.Codes[0]
}

func (m *Analyzer) measureLineRules(doc []byte, l *locale.Locale) {
	m.measureFineWeb(doc)
	m.measureC4(doc, l.Language())
}

func computeRatio(part, total int) float64 {
	if total == 0 {
		return notMeasured
	}
	return float64(part) / float64(total)
}
