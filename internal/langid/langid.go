// Package langid identifies the language of a text.
//
// Each word has a cost, its negative log probability, in every language of its
// script. The cost comes from a dictionary of frequent words, else from a
// character 5-gram model (see package model, and NOTICE for the sources). The
// deficit of a word or passage in a language is how much more it costs there
// than in its likeliest language. Word deficits are summed into passages of 16
// words, and those over samples of the text; the lowest total wins. How well
// the text fits the winner decides whether it is in a known language at all.
package langid

import (
	_ "embed"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"jsieve/internal/langid/model"
)

//go:embed model.bin
var encodedModel string

// getBuiltInModel returns a model that points into the program's read-only data, so loading it copies nothing.
var getBuiltInModel = sync.OnceValue(func() *model.Model {
	m, err := model.Decode(unsafe.Slice(unsafe.StringData(encodedModel), len(encodedModel)))
	if err != nil {
		panic(err) // the model is part of the program
	}
	return m
})

var le = binary.LittleEndian

// DetectorMemory is about how many bytes a Detector holds.
const DetectorMemory = int64(unsafe.Sizeof(wordCache{}))

// A Detector serves one goroutine. It allocates only to grow for a longer sample.
type Detector struct {
	model             *model.Model
	isCandidateLane   [model.TableCount][model.WideRow]bool
	isCandidateScript [len(model.Scripts)]bool
	maxChars          int
	englishLane       int

	evidence [model.TableCount]evidence
	counts   scriptCounts

	cache     *wordCache
	batch     batch
	queue     queue
	lastWidth int // of the last row that was added, as a prediction for prefetching

	// Scratch buffers.
	composed, linguistic, unlabeled, encoded, recoded []byte
	predictions, savedPredictions                     []Prediction
}

// NewDetector chooses among the candidates, which are canonical codes, or among all languages
// if there are none. It scores at most maxChars characters of a text, or all of it if maxChars is 0.
func NewDetector(candidates []string, maxChars int) *Detector {
	return NewDetectorWithModel(getBuiltInModel(), candidates, maxChars)
}

// NewDetectorWithModel is NewDetector for a model other than the built-in one.
func NewDetectorWithModel(m *model.Model, candidates []string, maxChars int) *Detector {
	d := &Detector{model: m, maxChars: maxChars, cache: newWordCache(), lastWidth: model.WideRow}
	d.queue.symbols[lookBack-1] = model.Boundary
	isCandidate := func(code string) bool { return len(candidates) == 0 || slices.Contains(candidates, code) }
	for script, s := range model.Scripts {
		d.isCandidateScript[script] = s.Language != "" && isCandidate(s.Language)
	}
	for script, table := range &m.Tables {
		for i, language := range table.Languages {
			if language.Code == "en" {
				d.englishLane = model.FirstLane + i
			}
			if isCandidate(language.Code) {
				d.isCandidateLane[script][model.FirstLane+i] = true
				d.isCandidateScript[script] = true
			}
		}
	}
	return d
}

// ListScripts maps the canonical code of each language to the ISO 15924 codes that Result.Script can have for it.
func ListScripts() map[string][]string {
	scripts := map[string][]string{}
	for _, table := range &getBuiltInModel().Tables {
		for _, l := range table.Languages {
			scripts[l.Code] = append(scripts[l.Code], l.Script)
		}
	}
	for _, s := range model.Scripts {
		if s.Language != "" {
			scripts[s.Language] = append(scripts[s.Language], s.Code)
		}
	}
	return scripts
}

// Languages returns the canonical codes of all languages, sorted.
func Languages() []string { return slices.Sorted(maps.Keys(ListScripts())) }

// A sample with more than minTableDigits digits, and one for every two letters, is a table or a citation list.
const minTableDigits = 100

// Detect identifies the language of a text of valid UTF-8. The result depends on that text alone.
func (d *Detector) Detect(text []byte) Result {
	// Half a sample saves little on a text that is not much longer.
	if d.maxChars >= 2*windowChars && !hasAtMostChars(text, d.maxChars/3*2) {
		r, isDecisive := d.detectHalfSample(text)
		if isDecisive {
			return r
		}
	}
	r := d.detectSample(text)
	if mayBeMisdecoded(&r) {
		return d.detectMisdecoded(text, r)
	}
	return r
}

// detectHalfSample scores the first half of each window of the sample. That is
// decisive for most documents: prose in which every passage fits one language.
func (d *Detector) detectHalfSample(text []byte) (r Result, isDecisive bool) {
	const minDecisiveScore, minDecisiveLetters = 0.97, 250
	sampledBytes, skippedBytes := d.collectEvidence(text, halfWindows)
	if 8*skippedBytes > sampledBytes || 8*d.counts.digits > sampledBytes {
		return r, false
	}
	r = d.buildResult(d.counts.findMainScript())
	return r, r.Foreign == 0 && r.Score() >= minDecisiveScore && r.Letters >= minDecisiveLetters
}

// detectSample identifies the language of text as it is written.
func (d *Detector) detectSample(text []byte) Result {
	sampledBytes, skippedBytes := d.collectEvidence(text, fullWindows)
	isStripped := sampledBytes < len(text) && 2*skippedBytes > sampledBytes
	if isStripped {
		// The sample is mostly addresses or encoded data, so it may have missed the prose.
		d.linguistic = AppendLinguistic(d.linguistic[:0], text)
		d.collectEvidence(d.linguistic, fullWindows)
	}
	script, foreign := d.counts.findMainScript()
	if script == model.Latin && d.counts.digits > max(minTableDigits, d.counts.scripts[script].letters/2) {
		if !isStripped {
			d.linguistic = AppendLinguistic(d.linguistic[:0], text)
		}
		d.unlabeled = appendUnlabeled(d.unlabeled[:0], d.linguistic)
		d.collectEvidence(d.unlabeled, fullWindows)
		script, foreign = d.counts.findMainScript()
	}
	return d.buildResult(script, foreign)
}

// buildResult ranks the languages of the main script. foreign is the fraction of the text in other scripts.
func (d *Detector) buildResult(script int, foreign float64) Result {
	r := Result{
		Predictions: d.predictions[:0],
		Known:       1,
		Foreign:     foreign,
		Letters:     d.counts.scripts[script].letters,
		Script:      model.Scripts[script].Code,
	}
	switch {
	case !d.isCandidateScript[script]:
	case script >= model.TableCount:
		r.Predictions = append(r.Predictions, Prediction{Language: model.Scripts[script].Language, Probability: 1})
	default:
		d.rankLanguages(&r, script)
	}
	d.predictions = r.Predictions
	return r
}

// collectEvidence replaces the evidence by that of a sample of text. It returns
// the size of the sample, and of its non-linguistic spans.
func (d *Detector) collectEvidence(text []byte, size windowSize) (sampledBytes, skippedBytes int) {
	const tableScripts = 1<<model.TableCount - 1
	for rest := d.counts.seen & tableScripts; rest != 0; rest &= rest - 1 {
		e := &d.evidence[bits.TrailingZeros64(rest)]
		e.passages = e.passages[:0]
	}
	d.counts.reset()
	for start, end := range sampleWindows(text, d.maxChars, size) {
		sampledBytes += end - start
		for start < end {
			spanStart, spanEnd := findNonLinguistic(text, start, end)
			d.readSpan(text, start, spanStart)
			skippedBytes += spanEnd - spanStart
			start = spanEnd
		}
	}
	for rest := d.counts.seen & tableScripts; rest != 0; rest &= rest - 1 {
		script := bits.TrailingZeros64(rest)
		d.evidence[script].closePassage(model.RowWidth(script))
	}
	return sampledBytes, skippedBytes
}

// addWords counts words, each for its script. Their rows are at the given offsets of the cache.
func (d *Detector) addWords(words []model.Word, offsets []uint32) {
	for len(words) > 0 {
		count := d.counts.add(words)
		if words[0].HasTable() {
			script := words[0].Script()
			d.lastWidth = model.RowWidth(script)
			d.evidence[script].addRows(d.cache.rowBytes(), offsets[:count], d.lastWidth)
		}
		words, offsets = words[count:], offsets[count:]
	}
}
