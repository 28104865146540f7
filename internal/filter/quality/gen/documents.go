package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"net/url"
	"slices"
	"strings"

	"jsieve/internal/filter/quality"
	"jsieve/internal/filter/quality/model"
	"jsieve/internal/filter/repetition"
	"jsieve/internal/text/locale"
)

// record is a line of the input.
type record struct {
	ID, Text, Source, Label, Lang, URL string
	Metadata                           struct {
		Language      string
		LanguageScore float64 `json:"language_score"`
		Rejected      *struct{}
	}
}

// collection is the part of a source that is in one language.
type collection struct {
	group    string // the row of the evaluation that a document counts in
	language string
}

// example is a document as the trainer sees it.
type example struct {
	input       model.Input
	ngrams      []uint32
	ngramFactor float64
	isJunk      bool
	// isForeign says that jlang did not tag it with the language of its collection.
	isForeign  bool
	isTraining bool
	minScore   float64 // the default of --min-prose-score for its language
	fold       int
	collection
	// isDroppedByRules says that jspam, jrepeat or another rule of jquality drops the document.
	isDroppedByRules bool
}

func (e *example) getTarget() float64 {
	if e.isJunk {
		return 1
	}
	return 0
}

const foldCount = 5

// unlabeledSources are the sources without labels whose documents are taken for clean,
// with the fraction of them that is used. They show the model the genres that
// labeled web pages lack, and English and Polish.
var unlabeledSources = map[string]float64{
	"eltec-slv": 1, "eltec-eng": 1, "eltec-pol": 1, "pisrs": 1, "siius-journal": 1, "siius-codes": 1,
	"isap": 0.5, "slovparl": 0.4, "suss": 0.3, "sejm": 0.08, "enwiki": 0.3, "plwiki-poquad": 0.2,
	"weborganizer-dclm": 0.15,
}

// assignLabel sets the label, group and language of e, and whether it is trained on.
func assignLabel(e *example, r *record) {
	e.group, e.isTraining = r.Source, true
	e.isJunk = r.Label == "unnatural" || r.Label == "low_quality" || r.Source == "ginco-unsuitable"
	e.language, _ = locale.Canonical(cmp.Or(r.Lang, r.Metadata.Language))
	e.isForeign = e.language != r.Metadata.Language
	switch {
	case strings.HasPrefix(r.Source, "ginco"):
		e.group, e.language = "ginco", "sl"
		e.isForeign = r.Metadata.Language != "sl"
	case r.Label == "wrong_language":
		e.group, e.isTraining = "wrong language", false
	case r.Label == "":
		e.isTraining = float64(crc32.ChecksumIEEE([]byte("sample "+r.ID))) < unlabeledSources[r.Source]*math.MaxUint32
	case !slices.Contains([]string{"hplt3", "hplt2", "tq-is", syntheticSource}, r.Source):
		e.group = "edited"
	}
}

// getFold keeps the pages of a host in one fold, because they share their boilerplate.
func getFold(r *record) int {
	key := r.ID
	if parsed, err := url.Parse(r.URL); err == nil && parsed.Host != "" && r.Label != "" {
		key = strings.TrimPrefix(parsed.Host, "www.")
	}
	return int(crc32.ChecksumIEEE([]byte(key)) % foldCount)
}

// readExamples reads the documents, and adds the examples that are derived from them.
func readExamples(reader io.Reader) (examples []*example, err error) {
	settings := quality.DefaultSettings()
	settings.SkipProseScore = true
	filter := quality.NewFilter(settings)
	var analyzer repetition.Analyzer
	decoder := json.NewDecoder(bufio.NewReader(reader))
	for documentNumber := 1; decoder.More(); documentNumber++ {
		var r record
		if err := decoder.Decode(&r); err != nil {
			return nil, fmt.Errorf("document %d: %w", documentNumber, err)
		}
		examples = append(examples, measureExample(&r, filter, &analyzer))
		for _, derive := range []func(*record) (record, bool){deriveJunk, deriveMistagged, deriveUnpunctuated} {
			if derived, found := derive(&r); found {
				examples = append(examples, measureExample(&derived, filter, &analyzer))
			}
		}
	}
	return examples, nil
}

// measureExample measures a document as jquality and jrepeat do.
func measureExample(r *record, filter *quality.Filter, analyzer *repetition.Analyzer) *example {
	scoreRule := slices.IndexFunc(quality.Rules[:], func(rule quality.Rule) bool { return rule.Name == quality.MinProseScore })
	result := filter.EvaluateIdentified([]byte(r.Text), r.Metadata.Language, r.Metadata.LanguageScore)
	e := &example{input: result.Signals.ModelInput, fold: getFold(r), minScore: result.Limits[scoreRule]}
	e.input.Text = slices.Clone(e.input.Text)
	e.ngrams, e.ngramFactor = model.AppendNGrams(nil, e.input.Text)
	assignLabel(e, r)
	e.isDroppedByRules = r.Metadata.Rejected != nil || result.FailedRule >= 0
	for i, value := range analyzer.Measure([]byte(r.Text)) {
		e.isDroppedByRules = e.isDroppedByRules || value > repetition.Signals[i].DefaultLimit
	}
	return e
}
