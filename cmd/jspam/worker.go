package main

import (
	"cmp"

	"jsieve/internal/fasttext"
	"jsieve/internal/filter/spam"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
	"jsieve/internal/text/locale"
)

const (
	maxListedTerms = 10
	blocklistRule  = "blocklist"
	stuffingRule   = "max-stuffing-ratio"
	modelRule      = "model-threshold"
)

var densityRules = [spam.CategoryCount]string{spam.Adult: "max-adult-density", spam.Spam: "max-spam-density"}

type worker struct {
	opts          *options
	scanner       *spam.Scanner
	blocklist     *spam.Blocklist
	model         *spamModel // may be nil
	predictor     *fasttext.Predictor
	extraLexicons spam.Set // searched in every document
	urlPath       query.Path
	hasSeenURL    bool

	// The last language tag and its lexicons, cached because most documents have the same tag.
	languageTag      string
	languageLexicons spam.Set

	blockedDomain, scratch []byte
}

// A violation is the first rule that a document violates. Its rule is empty if there is none.
type violation struct {
	rule         string
	value, limit float64
	category     spam.Category // of a density rule
}

func newWorker(opts *options, lexicon *spam.Lexicon, blocklist *spam.Blocklist, model *spamModel) *worker {
	w := &worker{opts: opts, scanner: spam.NewScanner(lexicon), blocklist: blocklist, model: model, extraLexicons: spam.Custom}
	if model != nil {
		w.predictor = model.newPredictor()
	}
	w.urlPath = query.FieldPath(opts.urlField)
	w.setLanguage("")
	for _, tag := range opts.extraLanguages {
		w.extraLexicons |= lookupLexicon(tag)
	}
	return w
}

func lookupLexicon(tag string) spam.Set {
	code, _ := locale.Canonical(tag)
	return spam.LookupLexicon(code)
}

// setLanguage selects the built-in lexicons for a language tag: all of them if the language is unknown.
func (w *worker) setLanguage(tag string) {
	w.languageTag = tag
	if tag == "unknown" {
		tag = ""
	}
	tag = cmp.Or(tag, w.opts.defaultLanguage)
	if tag == "" {
		w.languageLexicons = ^spam.Custom
	} else {
		w.languageLexicons = lookupLexicon(tag)
	}
}

func (w *worker) process(doc *stream.Doc) error {
	if tag := doc.Language(w.opts.language); tag != w.languageTag {
		w.setLanguage(tag)
	}
	if w.languageLexicons == 0 {
		doc.Note("in a language with no built-in lexicon")
	}
	url := w.urlPath.Get(&doc.Doc).Text()
	w.hasSeenURL = w.hasSeenURL || len(url) > 0
	w.blockedDomain = w.blocklist.Find(w.blockedDomain[:0], url)

	rules := &w.opts.rules
	result := w.scanner.Scan(doc.Text(), url, w.languageLexicons|w.extraLexicons)
	for category, rule := range densityRules {
		doc.Measure(rule[len("max-"):], result.Evidence[category].Density, rules.MaxDensity[category])
	}
	doc.Measure("stuffing-ratio", result.StuffingRatio, rules.MaxStuffingRatio)

	violated := w.findViolation(&result)
	if w.model != nil {
		w.predictor.Predict(doc.Text())
		score, err := w.model.GetScore(w.predictor, w.model.labelIndex, doc)
		if err != nil {
			return err
		}
		doc.Measure("model-score", score, w.opts.modelThreshold)
		if violated.rule == "" && score >= w.opts.modelThreshold {
			violated = violation{rule: modelRule, value: score, limit: w.opts.modelThreshold}
		}
	}
	switch {
	case violated.rule == "":
	case w.opts.keepFraction > 0 && spam.HashToFraction(doc.Text(), w.opts.seed) < w.opts.keepFraction:
		doc.Note("kept by --keep-fraction")
		doc.SetString("spam_reason", violated.rule)
		doc.KeepOriginal("spam_reason")
		doc.Set(jsonl.InMetadata, "spam_terms", w.encodeTerms(violated))
		doc.KeepOriginal("spam_terms")
	case violated.rule == blocklistRule:
		doc.Reject(violated.rule, violated.value, violated.limit)
		doc.Detail("domain", jsonl.AppendString(w.scratch[:0], w.blockedDomain))
	default:
		doc.Reject(violated.rule, violated.value, violated.limit)
		if doc.Explains() && violated.rule != modelRule {
			doc.Detail("terms", w.encodeTerms(violated))
		}
	}
	return nil
}

func (w *worker) findViolation(result *spam.Result) violation {
	rules := &w.opts.rules
	if len(w.blockedDomain) > 0 {
		return violation{rule: blocklistRule, value: stream.None, limit: stream.None}
	}
	for category := range spam.CategoryCount {
		if evidence := result.Evidence[category]; rules.IsDense(category, evidence) {
			return violation{rule: densityRules[category], value: evidence.Density, limit: rules.MaxDensity[category], category: category}
		}
	}
	if result.StuffingRatio > rules.MaxStuffingRatio {
		return violation{rule: stuffingRule, value: result.StuffingRatio, limit: rules.MaxStuffingRatio}
	}
	return violation{}
}

// encodeTerms returns the terms, keywords or domain behind a violation as a JSON array.
func (w *worker) encodeTerms(violated violation) jsonl.Value {
	var terms [][]byte
	switch violated.rule {
	case blocklistRule:
		terms = [][]byte{w.blockedDomain}
	case modelRule:
	case stuffingRule:
		terms = w.scanner.ListKeywords(maxListedTerms)
	default:
		terms = w.scanner.ListTerms(violated.category, maxListedTerms)
	}
	w.scratch = jsonl.AppendStrings(w.scratch[:0], terms)
	return w.scratch
}
