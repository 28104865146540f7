package quality

import (
	"bytes"
	"math"
	"regexp"
	"unicode"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

// The names of RefinedWeb's rules for lines, which DCLM also uses. They are also their flags.
const (
	MaxLineUppercaseRatio = "max-line-uppercase-ratio"
	CutNumericLines       = "cut-numeric-lines"
	CutCounterLines       = "cut-counter-lines"
	CutPrompts            = "cut-prompts"
	MaxCutWordsRatio      = "max-cut-words-ratio"
)

// RefinedWebRules are RefinedWeb's rules that cut lines, or parts of them.
type RefinedWebRules struct {
	MaxUppercaseRatio                   float64 // infinite when off
	CutNumeric, CutCounters, CutPrompts bool
}

func (r *RefinedWebRules) isEnabled() bool {
	return !math.IsInf(r.MaxUppercaseRatio, 0) || r.CutNumeric || r.CutCounters || r.CutPrompts
}

var (
	counterPattern = regexp.MustCompile(`(?i)^[^\pL\pN_]*\d[\d,.]*[kmb]?\s+` +
		`(likes|shares|comments|retweets|reposts|quotes|bookmarks|upvotes|downvotes|downloads|views|followers)[^\pL\pN_]*$`)
	promptPattern = regexp.MustCompile(`(?i)^sign-in|items in cart|read more\.\.\.$`)
)

// evaluateLine returns the rule that cuts line, if any.
func (r *RefinedWebRules) evaluateLine(line []byte) Cut {
	if !math.IsInf(r.MaxUppercaseRatio, 0) {
		upperCount := 0
		for _, char := range string(line) {
			upperCount += branchless.BoolToInt(text.ClassOf(char)&text.Upper != 0)
		}
		if value := computeRatio(upperCount, text.CountChars(line)); value > r.MaxUppercaseRatio {
			return Cut{Rule: MaxLineUppercaseRatio, Value: value, Limit: r.MaxUppercaseRatio}
		}
	}
	const maxCounterSize = 80
	switch {
	case r.CutNumeric && len(bytes.TrimLeftFunc(line, unicode.IsDigit)) == 0:
		return Cut{Rule: CutNumericLines, Value: notMeasured, Limit: notMeasured}
	case r.CutCounters && len(line) <= maxCounterSize && bytes.ContainsAny(line, "0123456789") && counterPattern.Match(line):
		return Cut{Rule: CutCounterLines, Value: notMeasured, Limit: notMeasured}
	}
	return Cut{}
}

// removePrompts returns a line of at most 10 words without the phrases of a site's interface.
func removePrompts(line []byte) []byte {
	const maxWords = 10
	// Every phrase has a hyphen, an ellipsis or "cart", which saves most calls of the pattern.
	mayMatch := bytes.IndexByte(line, '-') >= 0 || bytes.HasSuffix(line, []byte("...")) || bytes.Contains(line, []byte("art")) || bytes.Contains(line, []byte("ART"))
	if !mayMatch {
		return line
	}
	wordCount := 0
	for range bytes.FieldsSeq(line) {
		wordCount++
		if wordCount > maxWords {
			return line
		}
	}
	return bytes.TrimSpace(promptPattern.ReplaceAll(line, nil))
}

// MeasureCutWords returns the fraction of the words of doc that kept lacks.
func (c *Cutter) MeasureCutWords(doc, kept []byte) float64 {
	if len(kept) == len(doc) {
		return 0
	}
	total := c.segmenter.EstimateWords(doc)
	return computeRatio(total-c.segmenter.EstimateWords(kept), max(total, 1))
}
