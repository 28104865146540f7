package quality

import (
	"bytes"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"jsieve/internal/text"
)

// measureC4 measures the signals by which C4 drops entire pages.
func (m *Analyzer) measureC4(doc []byte, language *text.Language) {
	sentences := 0
	if m.options.Datatrove {
		for line := range text.Lines(doc) {
			for range m.segmenter.TokenSentences(line.Of(doc), language) {
				sentences++
			}
		}
	} else {
		for range language.Sentences(doc) {
			sentences++
		}
	}
	m.lowered = text.AppendLower(m.lowered[:0], doc)
	s := &m.signals
	s.Sentences = float64(sentences)
	s.CurlyBrackets = float64(bytes.Count(doc, []byte("{")))
	s.LoremIpsum = float64(bytes.Count(m.lowered, []byte("lorem ipsum")))
}

// The names of the rules that cut lines, which are also their flags.
const (
	MinLineWords         = "min-line-words"
	MaxWordLength        = "max-word-length"
	CutUnpunctuatedLines = "cut-unpunctuated-lines"
	CutPolicyLines       = "cut-policy-lines"
)

// LineRules are the rules that cut lines out of a page. A word here is, as in C4, a
// run of characters other than white space, or by default its estimate in an unspaced script.
type LineRules struct {
	MinLineWords, MaxWordLength float64 // infinite when off
	CutUnpunctuated, CutPolicy  bool
	CutCitations                bool
	// Datatrove lets only ASCII punctuation end a sentence.
	Datatrove  bool
	RefinedWeb RefinedWebRules
}

// IsEnabled reports whether any rule is on.
func (r *LineRules) IsEnabled() bool { return r.hasC4Rules() || r.RefinedWeb.isEnabled() }

func (r *LineRules) hasC4Rules() bool {
	return !math.IsInf(r.MinLineWords, 0) || !math.IsInf(r.MaxWordLength, 0) || r.CutUnpunctuated || r.CutPolicy || r.CutCitations
}

// A Cut is a line that a rule removed. Value and Limit are NaN for a rule without numbers.
type Cut struct {
	Rule         string
	Line         text.Span
	Value, Limit float64
}

// Cutter applies LineRules to one text at a time, reusing its memory.
type Cutter struct {
	LineRules
	cuts          []Cut
	kept, lowered []byte
	uncited       []byte
	segmenter     text.Segmenter
}

var lineFeed = []byte("\n")

// Apply returns what is left of doc, and the lines that were cut, valid until the
// next call. If anything is cut, C4's rules join the rest by single line breaks.
// RefinedWeb's alone keep blank lines and indentation.
func (c *Cutter) Apply(doc []byte) (kept []byte, cuts []Cut) {
	c.kept, c.cuts = c.kept[:0], c.cuts[:0]
	hasC4Rules, edited := c.hasC4Rules(), false
	var separator []byte // the white space with the most line breaks since the last kept line
	previousEnd := 0
	for span := range text.Lines(doc) {
		line, gap := span.Of(doc), doc[previousEnd:span.Start]
		previousEnd = int(span.End)
		if hasC4Rules {
			separator = lineFeed
		} else if bytes.Count(gap, lineFeed) >= bytes.Count(separator, lineFeed) {
			separator = gap
		}
		remainder := line
		if c.CutCitations {
			c.uncited = appendUncited(c.uncited[:0], line)
			remainder = c.uncited
		}
		cut := c.RefinedWeb.evaluateLine(line)
		if cut.Rule == "" && hasC4Rules {
			cut = c.evaluateLine(line, remainder)
		}
		if cut.Rule == "" && c.RefinedWeb.CutPrompts && len(remainder) > 0 {
			remainder = removePrompts(remainder)
			if len(remainder) == 0 {
				cut = Cut{Rule: CutPrompts, Value: notMeasured, Limit: notMeasured}
			}
		}
		edited = edited || cut.Rule != "" || len(remainder) < len(line)
		if cut.Rule != "" {
			cut.Line = span
			c.cuts = append(c.cuts, cut)
			continue
		}
		c.kept, separator = append(append(c.kept, separator...), remainder...), nil
	}
	if !edited {
		return doc, nil
	}
	return bytes.TrimSpace(c.kept), c.cuts
}

// policyPhrases are those that C4 names, so they are English.
var policyPhrases = bytes.Split([]byte("javascript,terms of use,privacy policy,cookie policy,uses cookies,use of cookies,use cookies"), []byte(","))

func (c *Cutter) evaluateLine(line, uncited []byte) Cut {
	words, longest := 0, 0
	for word := range bytes.FieldsSeq(line) {
		words++
		if !c.Datatrove && word[len(word)/2] >= utf8.RuneSelf && bytes.ContainsFunc(word, text.IsUnspaced) {
			words += c.segmenter.EstimateWords(word) - 1
		} else if len(word) > longest {
			longest = max(longest, text.CountChars(word))
		}
	}
	switch {
	case float64(longest) > c.MaxWordLength:
		return Cut{Rule: MaxWordLength, Value: float64(longest), Limit: c.MaxWordLength}
	case c.CutUnpunctuated && !c.endsSentence(uncited):
		return Cut{Rule: CutUnpunctuatedLines, Value: notMeasured, Limit: notMeasured}
	case float64(words) < c.MinLineWords:
		return Cut{Rule: MinLineWords, Value: float64(words), Limit: c.MinLineWords}
	case c.CutPolicy:
		c.lowered = text.AppendLower(c.lowered[:0], uncited)
		for _, phrase := range policyPhrases {
			if bytes.Contains(c.lowered, phrase) {
				return Cut{Rule: CutPolicyLines, Value: notMeasured, Limit: notMeasured}
			}
		}
	}
	return Cut{}
}

func (c *Cutter) endsSentence(line []byte) bool {
	last, _ := utf8.DecodeLastRune(line)
	if last < utf8.RuneSelf || c.Datatrove {
		return strings.ContainsRune(`.?!"'`, last) && !bytes.HasSuffix(line, []byte("..."))
	}
	return unicode.In(last, unicode.Sentence_Terminal, unicode.Quotation_Mark)
}

// appendUncited appends line without Wikipedia's [12], [edit] and [citation needed].
func appendUncited(dst, line []byte) []byte {
	for {
		before, after, found := bytes.Cut(line, []byte("["))
		dst = append(dst, before...)
		if !found {
			return dst
		}
		line = bytes.TrimLeft(after, "0123456789")
		if len(line) == len(after) {
			line = bytes.TrimPrefix(after, []byte("edit"))
		}
		if len(line) == len(after) {
			line = bytes.TrimPrefix(after, []byte("citation needed"))
		}
		line, found = bytes.CutPrefix(line, []byte("]"))
		if !found {
			dst, line = append(dst, '['), after
		}
	}
}
