package main

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"

	"jsieve/internal/cli"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/fasttext"
	"jsieve/internal/langid"
	"jsieve/internal/text/locale"
)

const (
	// minListedProbability is the probability below which a language is not a prediction.
	minListedProbability = 0.001
	// A text is unknown if its best candidate has less than minCandidateRatio of the probability of the likeliest language.
	minCandidateRatio = 0.1
)

// A fastTextLanguage is the labels that share a code: the scripts and regional varieties of one language.
type fastTextLanguage struct {
	code   string
	labels []int
}

// A fastTextModel is a fastText classifier whose labels are language tags. Workers share it.
type fastTextModel struct {
	*modelfile.Classifier
	languages []fastTextLanguage
	scripts   scriptsByLanguage
	// For each label, its index in languages and its script, if it names one.
	labelLanguages []int
	labelScripts   []string
}

// parseLabel returns the code that jlang writes for a label.
func parseLabel(label string) string {
	code := parseCode(label)
	switch {
	case label == "als": // lid.176 has Wikipedia's codes, where als is Alemannic and not Tosk Albanian
		return "gsw"
	case code == "und" || code == "zxx": // GlotLID's undetermined and non-linguistic text
		return langid.Unknown
	}
	return code
}

func openFastTextModel(env *cli.Env, path string) (*fastTextModel, error) {
	loaded, err := modelfile.OpenClassifier(env, path)
	if err != nil {
		return nil, err
	}
	m := &fastTextModel{Classifier: loaded, scripts: scriptsByLanguage{}}
	indexes := map[string]int{}
	for label, name := range loaded.Labels() {
		code, script := parseLabel(name), locale.Script(name)
		index, isSeen := indexes[code]
		if !isSeen {
			index = len(m.languages)
			indexes[code], m.scripts[code] = index, nil
			m.languages = append(m.languages, fastTextLanguage{code: code})
		}
		m.languages[index].labels = append(m.languages[index].labels, label)
		m.labelLanguages = append(m.labelLanguages, index)
		m.labelScripts = append(m.labelScripts, script)
		if script != "" && !slices.Contains(m.scripts[code], script) {
			m.scripts[code] = append(m.scripts[code], script)
		}
	}
	return m, nil
}

// A fastTextDetector gives a fastText model's output the form of the built-in model's.
type fastTextDetector struct {
	model         *fastTextModel
	predictor     *fasttext.Predictor
	isCandidate   []bool // for each of the model's languages
	maxChars      int
	needsRunnerUp bool

	sample      []byte
	predictions []langid.Prediction
}

func (m *fastTextModel) newDetector(candidates []string, maxChars int, predictor *fasttext.Predictor, needsRunnerUp bool) *fastTextDetector {
	d := &fastTextDetector{model: m, predictor: predictor, maxChars: maxChars, needsRunnerUp: needsRunnerUp}
	for _, language := range m.languages {
		isListed := len(candidates) == 0 || slices.Contains(candidates, language.code)
		d.isCandidate = append(d.isCandidate, isListed && language.code != langid.Unknown)
	}
	return d
}

// Detect returns the model's own probabilities, summed over the labels of each language.
func (d *fastTextDetector) Detect(text []byte) langid.Result {
	d.sample = d.sample[:0]
	for start, end := range langid.Sample(text, d.maxChars) {
		d.sample = append(append(d.sample, text[start:end]...), ' ')
	}
	r := langid.Result{Known: 1}
	if !bytes.ContainsFunc(d.sample, unicode.IsLetter) {
		return r
	}
	d.predictor.Predict(d.sample)
	index := d.model.labelLanguages[d.predictor.FindBest()]
	probability := d.sumLabels(index)
	d.predictions = append(d.predictions[:0], langid.Prediction{Language: d.model.languages[index].code, Probability: probability})
	// A language with a majority is the likeliest, so the other labels need not be read.
	if probability <= 0.5 || !d.isCandidate[index] || d.needsRunnerUp {
		index = d.rankCandidates()
	}
	if index >= 0 {
		r.Predictions = d.predictions
		r.Script = d.model.labelScripts[slices.MaxFunc(d.model.languages[index].labels, func(a, b int) int {
			return cmp.Compare(d.predictor.Probability(a), d.predictor.Probability(b))
		})]
	}
	return r
}

// sumLabels returns the probability of a language. fastText adds 1e-5 to each label's, so a sum can exceed 1.
func (d *fastTextDetector) sumLabels(index int) (probability float64) {
	for _, label := range d.model.languages[index].labels {
		probability += d.predictor.Probability(label)
	}
	return min(probability, 1)
}

// rankCandidates fills d.predictions, and returns the index of the likeliest candidate, or -1 if none fits.
func (d *fastTextDetector) rankCandidates() (best int) {
	d.predictions = d.predictions[:0]
	best, bestProbability, maxProbability := -1, 0.0, 0.0
	for index, language := range d.model.languages {
		probability := d.sumLabels(index)
		maxProbability = max(maxProbability, probability)
		if !d.isCandidate[index] || probability < minListedProbability {
			continue
		}
		d.predictions = append(d.predictions, langid.Prediction{Language: language.code, Probability: probability})
		if best < 0 || probability > bestProbability {
			best, bestProbability = index, probability
		}
	}
	slices.SortStableFunc(d.predictions, func(a, b langid.Prediction) int { return cmp.Compare(b.Probability, a.Probability) })
	if bestProbability < minCandidateRatio*maxProbability {
		return -1
	}
	return best
}
