package tier

import (
	"math"
	"slices"
	"unicode/utf8"

	"jsieve/internal/filter/quality"
	"jsieve/internal/filter/repetition"
	"jsieve/internal/langid"
)

// Settings configure a Grader.
type Settings struct {
	Language      string // the expected language's canonical code, or "" for any
	SampleChars   int    // characters read from each end of a text
	LanguageChars int    // characters of that sample used to identify the language
}

// EstimateGraderBytes returns the memory of one Grader. It does not depend on
// the input, because only a sample of each text is measured.
func (s Settings) EstimateGraderBytes() int64 {
	const detectorCacheBytes, bytesPerSampleChar = 9 << 20, 8
	return detectorCacheBytes + 2*int64(min(s.SampleChars, 1<<22))*bytesPerSampleChar
}

// A Grade is a text's score, with the signals that have their own quarantine limits.
type Grade struct {
	Score    float64 // from 0 to 1, to three decimals
	Language string
	// ForeignScore is the confidence, from 0 to 1, that the text is not in the expected language.
	ForeignScore float64
	// MojibakeRatio is the number of encoding errors per word.
	MojibakeRatio float64
	// RepeatedFraction is the fraction of the text in repeated lines or passages.
	RepeatedFraction float64
	// LargestPenalty names the penalty that lowered Score most. It is empty for a score of 1.
	LargestPenalty string
}

// A Grader scores texts. It is not safe for concurrent use.
type Grader struct {
	Settings
	detector   *langid.Detector
	quality    *quality.Filter
	repetition repetition.Analyzer
	sample     []byte
}

// NewGrader returns a Grader for one goroutine.
func NewGrader(settings Settings) *Grader {
	return &Grader{
		Settings: settings,
		detector: langid.NewDetector(nil, settings.LanguageChars),
		quality:  quality.NewFilter(quality.DefaultSettings()),
	}
}

// A penalty is 0 when value is at good, and rises linearly to weight at bad.
type penalty struct {
	name              string
	value             float64
	good, bad, weight float64
}

// Grade scores the two ends of a text. The score is the product of (1 - penalty),
// so one small penalty leaves a text in the mix and several together do not.
func (g *Grader) Grade(text []byte) Grade {
	text = g.sampleEnds(text)
	detected := g.detector.Detect(text)
	grade := Grade{Score: 1, Language: detected.Language()}
	language, languageScore := grade.Language, detected.Score()
	if g.Language != "" && g.Language != grade.Language {
		language, languageScore = g.Language, 0
		grade.ForeignScore = computeForeignScore(&detected, g.Language)
	}
	signals := g.quality.Evaluate(text, language).Signals
	if !(signals.DocWords > 0) {
		return Grade{Language: grade.Language, LargestPenalty: "length"}
	}
	if !math.IsNaN(signals.MojibakeRatio) {
		grade.MojibakeRatio = signals.MojibakeRatio
	}
	var repetitionRatio float64 // the highest repetition signal, divided by jrepeat's limit for it
	for i, value := range g.repetition.Measure(text) {
		repetitionRatio = max(repetitionRatio, value/repetition.Signals[i].Limit)
		if isPassageSignal[i] {
			grade.RepeatedFraction = max(grade.RepeatedFraction, value)
		}
	}
	largestCost := 0.0
	for _, p := range [...]penalty{
		{name: "length", value: math.Sqrt(signals.DocWords), good: 10, bad: 2, weight: 0.25},
		{name: "language", value: languageScore, good: 0.9, bad: 0.3, weight: 0.45},
		{name: "prose", value: signals.ProseScore, good: 0.9, bad: 0.2, weight: 0.35},
		{name: "fragments", value: signals.FragmentTextRatio, good: 0.25, bad: 0.9, weight: 0.35},
		{name: "non-words", value: signals.AlphaWordsRatio, good: 0.8, bad: 0.4, weight: 0.5},
		{name: "ellipses", value: signals.EllipsisLinesRatio, good: 0.3, bad: 0.9, weight: 0.15},
		{name: "markup", value: signals.MarkupRatio, good: 0.005, bad: 0.15, weight: 0.7},
		{name: "encoding", value: grade.MojibakeRatio, good: 0.001, bad: 0.02, weight: 0.4},
		{name: "repetition", value: repetitionRatio, good: 1, bad: 5, weight: 0.45},
	} {
		cost := p.weight * min(1, (p.value-p.good)/(p.bad-p.good))
		if !(cost > 0) { // NaN for a signal that was not measured
			continue
		}
		grade.Score *= 1 - cost
		if cost > largestCost {
			largestCost, grade.LargestPenalty = cost, p.name
		}
	}
	grade.Score = math.Round(grade.Score*1000) / 1000
	return grade
}

// isPassageSignal marks the repetition signals of entire lines or long passages,
// which a statute's formulas or a song's refrain do not inflate.
var isPassageSignal = func() (isMarked [len(repetition.Signals)]bool) {
	for i, signal := range repetition.Signals {
		isMarked[i] = slices.Contains([]string{"dup-line-char-fraction", "dup-10gram-fraction", "looped-fraction"}, signal.Name)
	}
	return isMarked
}()

// computeForeignScore is (1 - the probability of the expected language) times the
// fraction of the text in the detected one, scaled down for texts with few letters.
func computeForeignScore(detected *langid.Result, expected string) float64 {
	const fullConfidenceLetters = 100
	confidence := (1 - detected.Foreign) * min(1, float64(detected.Letters)/fullConfidenceLetters)
	for _, prediction := range detected.Predictions {
		if prediction.Language == expected {
			return confidence * (1 - prediction.Probability)
		}
	}
	return confidence
}

// sampleEnds returns the first and last SampleChars characters of text, as two paragraphs.
func (g *Grader) sampleEnds(text []byte) []byte {
	if len(text) <= 2*g.SampleChars {
		return text
	}
	headEnd, tailStart := 0, len(text)
	for n := 0; n < g.SampleChars && headEnd < tailStart; n++ {
		headEnd++
		for headEnd < tailStart && !utf8.RuneStart(text[headEnd]) {
			headEnd++
		}
		tailStart--
		for headEnd < tailStart && !utf8.RuneStart(text[tailStart]) {
			tailStart--
		}
	}
	if headEnd >= tailStart {
		return text
	}
	g.sample = append(g.sample[:0], text[:headEnd]...)
	g.sample = append(g.sample, "\n\n"...)
	g.sample = append(g.sample, text[tailStart:]...)
	return g.sample
}
