// Command jquality drops documents that are not running prose.
package main

import (
	"cmp"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/filter/quality"
	"jsieve/internal/stream"
)

const help = `
Drops documents by Gopher's quality rules, by signals of junk that those miss (a
wrong encoding, markup, menus and tables), and by the prose score of a built-in
classifier. The first rule that a document fails is named, and for the prose
score the signals that lowered it most. Any limit can be "off".

Stop words and word lengths depend on the language: --lang, or else the
document's "language" tag, unless its language_score is under 0.65. Without data
for the language they are skipped, and the summary says so. Markdown code and
TeX formulas are exempt from the rules.

By default punctuation is not a word, clause numbers are not measured, a dash
that opens a sentence is dialogue, and a list has at least three lines.
--rules datatrove selects datatrove's definitions, on which published thresholds
are calibrated, and leaves only Gopher's rules on.

FineWeb's, C4's and DCLM's rules are off unless given. Those that cut lines run
first, and the others evaluate what is left.`

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jquality",
		Summary: "drop documents that are not running prose",
		Help:    help,
		Examples: []string{
			"jquality --lang sl --rejects junk.jsonl web.jsonl > kept.jsonl",
			"jlang web.jsonl | jquality --min-doc-words 20 --tag --signals > measured.jsonl",
			"jquality --lang en --rules datatrove --min-punct-lines-ratio 0.12 web.jsonl",
		},
		Kind:     cli.MeasuringFilter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Run:      func(env *cli.Env) error { return runQuality(env, &opts) },
	})
}

func runQuality(env *cli.Env, opts *options) error {
	settings, err := opts.loadSettings()
	if err != nil {
		return err
	}
	settings.LineRules = env.Signals
	job := stream.Each(func() func(*stream.Doc) error {
		w := &worker{
			opts:           opts,
			filter:         quality.NewFilter(settings),
			cutter:         quality.Cutter{LineRules: opts.lines},
			cutsLines:      opts.lines.IsEnabled(),
			recordsSignals: env.Signals || env.Detailed,
		}
		return w.processDocument
	})
	// Per worker, a lexicon for each language; per byte, copies of the text without
	// code, in lower case and repaired.
	job.Memory = stream.MemoryCost{PerWorker: 1 << 20, PerLineByte: 4}
	return env.Stream(job)
}

type worker struct {
	opts           *options
	filter         *quality.Filter
	cutter         quality.Cutter
	cutsLines      bool
	recordsSignals bool
	reasons        []byte
}

func (w *worker) processDocument(doc *stream.Doc) error {
	original := doc.Text()
	kept, cuts := original, []quality.Cut(nil)
	if w.cutsLines {
		kept, cuts = w.cutter.Apply(original)
		if limit := w.opts.maxCutWordsRatio; !math.IsInf(limit, 0) {
			if value := w.cutter.MeasureCutWords(original, kept); value > limit {
				doc.Reject(quality.MaxCutWordsRatio, value, limit)
				return nil
			}
		}
	}
	result := w.evaluateText(kept, doc)
	if result.Skipped != "" {
		doc.Note(result.Skipped)
	}
	if w.recordsSignals {
		recordSignals(doc, result)
	}
	if result.FailedRule >= 0 {
		rule := &quality.Rules[result.FailedRule]
		if rule.Name == quality.MinProseScore && doc.Explains() {
			w.reasons = result.AppendScoreReasons(w.reasons[:0])
			doc.Detail("signals", w.reasons)
		}
		doc.Reject(rule.Name, rule.Value(result.Signals), result.Limits[result.FailedRule])
	} else if len(kept) < len(original) {
		for _, cut := range cuts {
			doc.Cut(cut.Rule, cut.Line.Of(original), cut.Value, cut.Limit)
		}
		doc.SetText(kept)
	}
	return nil
}

// evaluateText applies the rules to text, in the language of doc.
func (w *worker) evaluateText(text []byte, doc *stream.Doc) *quality.Result {
	tag := doc.Language(w.opts.lang)
	if w.opts.lang == "" && tag != "" {
		score, hasScore := doc.Field("language_score").Float()
		if hasScore {
			return w.filter.EvaluateIdentified(text, tag, score)
		}
	}
	return w.filter.Evaluate(text, cmp.Or(tag, w.opts.defaultLanguage))
}

// recordSignals records each signal once, with the limits of the rules that share it.
// The report needs only those that have a limit.
func recordSignals(doc *stream.Doc, result *quality.Result) {
	rules := &quality.Rules
	for i := 0; i < len(rules); i++ {
		first := i
		if i+1 < len(rules) && rules[i+1].Signal() == rules[i].Signal() {
			i++
		}
		if !doc.Measures() && math.IsInf(result.Limits[first], 0) && math.IsInf(result.Limits[i], 0) {
			continue
		}
		if value := rules[i].Value(result.Signals); !math.IsNaN(value) {
			doc.Measure(rules[i].Signal(), value, result.Limits[first:i+1]...)
		}
	}
}
