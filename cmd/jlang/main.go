// Jlang tags the language of documents and keeps those in the target languages.
package main

import (
	"errors"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/jsonl"
	"jsieve/internal/langid"
	"jsieve/internal/stream"
)

const help = `Writes metadata.language, the code of one of 241 languages or "unknown";
metadata.language_score, the probability that it is right times the fraction of
the text that is in it; and metadata.language_script, such as Latn. A differing
earlier value is kept as original_<name>. A long text is scored on samples from
all over it. A language may be given as sl, slv or slv_Latn.

A text is "unknown" if it has no letters, fits no known language, or is clearly
in a language that is not a candidate. Without --targets or a limit, nothing is
dropped.`

type options struct {
	targets, candidates []string
	maxChars            int
	minDistance         float64
	minScore            float64
	maxForeignRatio     float64
	maxCrossEntropy     float64
	isAccurate          bool
	modelFile           string
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:     "jlang",
		Summary:  "tag the language of documents and keep the target languages",
		Help:     help,
		Examples: []string{"jlang --targets sl corpus.jsonl", "jlang --targets hr,bs,sr --min-language-score 0.5 corpus.jsonl"},
		Kind:     cli.MeasuringFilter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    func(*cli.Env) error { return opts.validate() },
		Run:      func(env *cli.Env) error { return runLang(env, &opts) },
	})
}

func (o *options) AddFlags(f *cli.Flags) {
	f.StringSliceVar(&o.targets, "targets", nil, "keep only documents in these `languages`, such as sl,en; \"unknown\" may be one")
	f.StringSliceVar(&o.candidates, "candidates", nil, "tag only with these `languages`, the targets or \"unknown\" (default all)")
	f.IntVar(&o.maxChars, "max-chars", 1024, "score at most `n` characters of a document; 0 for all")
	f.Min(&o.minDistance, "minimum-relative-distance", 0, "tag as \"unknown\" unless the best language's probability leads by this much; targets count as one")
	f.Min(&o.minScore, "min-language-score", math.Inf(-1), "drop documents with a lower language_score")
	f.Max(&o.maxForeignRatio, "max-foreign-ratio", math.Inf(1), "drop documents with a larger fraction of passages in other languages")
	f.Max(&o.maxCrossEntropy, "max-language-surprise", math.Inf(1), "drop documents with a higher cross-entropy under their language's model, in nats a character; prose has about 1.7")
	f.BoolVar(&o.isAccurate, "accurate", false, "score the entire text, as --max-chars 0 does")
	f.File(&o.modelFile, "model", "identify with the fastText model in this `file`, such as GlotLID, OpenLID or lid.176")
}

func (o *options) validate() error {
	if o.maxChars < 0 || 0 < o.maxChars && o.maxChars < 16 {
		return errors.New("--max-chars must be at least 16, or 0 for all")
	}
	if o.minDistance > 1 || o.minScore > 1 {
		return errors.New("--minimum-relative-distance and --min-language-score are probabilities, at most 1")
	}
	if o.modelFile == "" {
		_, err := newSelection(o, langid.ListScripts())
		return err
	}
	if !math.IsInf(o.maxForeignRatio, 1) || !math.IsInf(o.maxCrossEntropy, 1) {
		return errors.New("--max-foreign-ratio and --max-language-surprise require the built-in model; set them to off with --model")
	}
	return nil
}

// A detector is the built-in model or a fastText model. It serves one goroutine.
type detector interface {
	Detect(text []byte) langid.Result
}

func runLang(env *cli.Env, opts *options) error {
	maxChars := opts.maxChars
	if opts.isAccurate {
		maxChars = 0
	}
	// A line costs two copies without its URLs and numbers and, if it is scored entirely, a row for every 16 words.
	memory := stream.MemoryCost{PerWorker: langid.DetectorMemory, PerLineByte: 2}
	if maxChars == 0 {
		memory.PerLineByte = 8
	}
	var languages scriptsByLanguage = langid.ListScripts()
	newDetector := func(candidates []string) detector { return langid.NewDetector(candidates, maxChars) }
	var classifier *modelfile.Classifier
	if opts.modelFile != "" {
		model, err := openFastTextModel(env, opts.modelFile)
		if err != nil {
			return err
		}
		classifier = model.Classifier
		newPredictor := model.NewPredictorFactory(env)
		languages, memory = model.scripts, stream.MemoryCost{}
		newDetector = func(candidates []string) detector {
			return model.newDetector(candidates, maxChars, newPredictor(), opts.minDistance > 0)
		}
	}
	selected, err := newSelection(opts, languages)
	if err != nil {
		return cli.Usagef("%v", err)
	}
	job := stream.Each(func() func(*stream.Doc) error {
		w := &worker{opts: opts, selection: selected, classifier: classifier, detector: newDetector(selected.candidates)}
		return w.processDocument
	})
	job.Memory = memory
	return env.Stream(job)
}

type worker struct {
	opts       *options
	selection  *selection
	detector   detector
	classifier *modelfile.Classifier // nil for the built-in model
	quoted     []byte                // scratch for a JSON string
}

func (w *worker) processDocument(doc *stream.Doc) error {
	opts := w.opts
	r := w.detector.Detect(doc.Text())
	likeliest, distance := r.Language(), r.Distance(w.selection.targetCodes)
	language, score := likeliest, math.Round(r.Score()*1000)/1000
	if w.classifier != nil {
		if err := w.classifier.CheckScore(score, doc); err != nil {
			return err
		}
	}
	if distance < opts.minDistance {
		language, score = langid.Unknown, 0
	}
	doc.SetString("language", language)
	doc.SetFloat("language_score", score)
	if r.Script != "" {
		doc.SetString("language_script", r.Script)
		doc.KeepOriginal("language_script")
	}
	doc.KeepOriginal("language")
	doc.KeepOriginal("language_score")
	doc.Measure("language-score", score, opts.minScore)
	if w.classifier == nil {
		doc.Measure("language-surprise", r.CrossEntropy, opts.maxCrossEntropy)
		doc.Measure("foreign-ratio", r.Foreign, opts.maxForeignRatio)
	}

	isTarget := w.selection.isTarget(language, r.Script)
	switch {
	case !isTarget && w.selection.isTarget(likeliest, r.Script):
		doc.Reject("minimum-relative-distance", distance, opts.minDistance)
	case !isTarget:
		doc.Reject("targets", stream.None, stream.None)
	case score < opts.minScore:
		doc.Reject("min-language-score", score, opts.minScore)
	case r.Foreign > opts.maxForeignRatio:
		doc.Reject("max-foreign-ratio", r.Foreign, opts.maxForeignRatio)
	case r.CrossEntropy > opts.maxCrossEntropy:
		doc.Reject("max-language-surprise", r.CrossEntropy, opts.maxCrossEntropy)
	}
	if doc.Rejected() && doc.Explains() {
		w.quoted = jsonl.AppendString(w.quoted[:0], likeliest)
		doc.Detail("language", w.quoted)
	}
	return nil
}
