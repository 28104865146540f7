package quality

import (
	"bytes"
	"math"

	"jsieve/internal/filter/quality/model"
	"jsieve/internal/text/locale"
)

// setFeatures derives the input of the prose model from the signals and counts.
func setFeatures(s *Signals, prose []byte, words *wordCounts, lines *lineCounts, l *locale.Locale) {
	// The values of ordinary prose, for a language without data.
	stopWords, baselineCapitals := 1.0, 0.15
	if l != nil && l.BaselineStopWordRatio > 0 {
		stopWords, baselineCapitals = s.StopWordsRatio/l.BaselineStopWordRatio, l.BaselineCapitalRatio
	}
	// A text that is all English is not mixed, whatever its tag says.
	const ratioInEnglish = 0.14
	english := computeRatio(words.english, words.words)
	// A text that loops is left to jrepeat, whose rules name that reason.
	const maxPairRatio, typicalWordRatio = 0.5, 0.25
	if words.repeatedPairRatio > maxPairRatio {
		words.repeatedWordRatio, words.repeatedPairRatio = typicalWordRatio, 0
	}
	sampleSize := min(len(prose), 4096)
	s.ModelInput.Text = prose
	for feature, value := range [model.FeatureCount]float64{
		model.DocWords:         s.DocWords,
		model.StopWords:        stopWords,
		model.CapitalWords:     s.CapitalWordsRatio - baselineCapitals,
		model.BoilerplateWords: s.BoilerplateWordsRatio,
		model.EnglishWords:     max(min(english, ratioInEnglish-english), 0),
		model.Numbers:          1 - s.AlphaWordsRatio,
		model.Commas:           s.CommaWordRatio,
		model.Punctuation:      computeRatio(len(prose)-words.bytes, words.words),
		model.Symbols:          s.SymbolWordRatio,
		model.SentenceText:     s.SentenceTextRatio,
		model.FragmentText:     s.FragmentTextRatio,
		model.ParagraphText:    computeRatio(lines.paragraphBytes, lines.bytes),
		model.LineWords:        computeRatio(words.words, lines.lines),
		model.SentenceWords:    computeRatio(words.words*sampleSize, len(prose)*(1+countFullStops(prose[:sampleSize], words.wideScript))),
		model.BulletLines:      s.BulletLinesRatio,
		model.EllipsisLines:    s.EllipsisLinesRatio,
		model.Markup:           s.MarkupRatio,
		model.EncodingErrors:   s.MojibakeRatio,
		model.RepeatedWords:    words.repeatedWordRatio,
		model.RepeatedPairs:    words.repeatedPairRatio,
	} {
		if math.IsNaN(value) {
			value = 0
		}
		s.ModelInput.Features[feature] = float32(value)
	}
}

// countFullStops estimates the number of sentences without segmenting them.
func countFullStops(sample []byte, isWideScript bool) int {
	count := bytes.Count(sample, []byte("."))
	if isWideScript {
		count += bytes.Count(sample, []byte("。")) + bytes.Count(sample, []byte("।"))
	}
	return count
}

// maxRepeatSample is the number of units at the start of a text in which repeats are counted.
const maxRepeatSample = 200

// measureRepeats returns the fractions of the units, and of the pairs of words, that
// occurred before. stride is the number of units in a word. The sets are bitmaps, whose
// few collisions affect every text alike.
func measureRepeats(hashes []uint64, stride int) (wordRatio, pairRatio float64) {
	const setSize = 1 << 13
	var seenWords, seenPairs [setSize / 64]uint64
	hashes = hashes[:min(len(hashes), maxRepeatSample*stride)]
	span := 2*stride - 1
	var wordCount, pairCount uint64
	for i := span; i < len(hashes); i++ {
		word, pair := hashes[i]%setSize, (hashes[i]+3*hashes[i-span]+5*hashes[i-stride+1])>>20%setSize
		wordCount += seenWords[word/64] >> (word % 64) & 1
		pairCount += seenPairs[pair/64] >> (pair % 64) & 1
		seenWords[word/64] |= 1 << (word % 64)
		seenPairs[pair/64] |= 1 << (pair % 64)
	}
	return computeRatio(int(wordCount), len(hashes)), computeRatio(int(pairCount), len(hashes))
}
