// Command jrepeat drops documents that repeat themselves.
package main

import (
	"fmt"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/filter/repetition"
	"jsieve/internal/stream"
	"jsieve/internal/text/locale"
)

const help = `Applies the repetition rules of the Gopher paper. Each limit is a fraction from
0 to 1, or "off", and the first that is exceeded names the rule.

By default punctuation is not a word, and an n-gram that occurs once is not a
repeat. Nor is a speaker's name, a restated headline or a refrain. Repeated
lines or paragraphs with under a tenth of the characters, such as photo credits,
are exempt from the limit on their number. A long document is measured in parts
of about 2,500 bytes, and fails if most of them do (three in four, for repeats
of five words or more). --max-looped-fraction catches repeats at a greater
distance.

--rules datatrove measures the entire document with datatrove's definitions, on
which published thresholds are calibrated. Only those use the language.`

type options struct {
	rules     string
	language  string
	limits    repetition.Values
	ruleNames [len(repetition.Signals)]string
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	opts.rules = "default"
	flags.StringVar(&opts.language, "lang", "", "the `language` of every document (default each document's language tag)")
	cli.Choice(flags, &opts.rules, "rules", []string{"default", "datatrove"}, "which definitions to use")
	for i, signal := range repetition.Signals {
		opts.ruleNames[i] = "max-" + signal.Name
		limit, usage := signal.Limit, "largest "+signal.Usage
		if signal.DefaultLimit != signal.Limit {
			limit = math.NaN() // see resolveLimits
			usage += fmt.Sprintf(" (default %v; with --rules datatrove %v)", signal.DefaultLimit, signal.Limit)
		}
		flags.Max(&opts.limits[i], opts.ruleNames[i], limit, usage)
	}
}

// resolveLimits sets the limits that were not given, and that depend on --rules.
func (opts *options) resolveLimits() {
	for i, signal := range repetition.Signals {
		switch {
		case !math.IsNaN(opts.limits[i]):
		case opts.rules == "datatrove":
			opts.limits[i] = signal.Limit
		default:
			opts.limits[i] = signal.DefaultLimit
		}
	}
}

func (opts *options) checkLimits(*cli.Env) error {
	for i, limit := range opts.limits {
		if limit < 0 {
			return fmt.Errorf(`--%s is %v; expected a fraction from 0 to 1, or "off"`, opts.ruleNames[i], limit)
		}
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jrepeat",
		Summary: "drop documents that repeat themselves",
		Help:    help,
		Examples: []string{
			"jrepeat --rejects repetitive.jsonl corpus.jsonl",
			"jrepeat --rules datatrove --lang sl --max-dup-line-fraction 0.25 corpus.jsonl",
		},
		Kind:     cli.MeasuringFilter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.checkLimits,
		Run:      func(env *cli.Env) error { return runRepeat(env, &opts) },
	})
}

func runRepeat(env *cli.Env, opts *options) error {
	opts.resolveLimits()
	job := stream.Each(func() func(*stream.Doc) error {
		w := &worker{opts: opts}
		if !env.Signals && !env.Detailed {
			w.analyzer.Limits = &opts.limits
		}
		return w.processDocument
	})
	job.Memory = stream.MemoryCost{PerLineByte: 1} // the sample of passages
	if opts.rules == "datatrove" {
		job.Memory.PerLineByte = 12 // tables for the n-grams of the entire document
	}
	return env.Stream(job)
}

type worker struct {
	opts     *options
	analyzer repetition.Analyzer
}

func (w *worker) processDocument(doc *stream.Doc) error {
	var values repetition.Values
	if w.opts.rules == "datatrove" {
		documentLocale := locale.Lookup(doc.Language(w.opts.language))
		if documentLocale == nil {
			doc.Note("tokenized by generic rules: no language given, or no data for it")
		}
		values = w.analyzer.MeasureLikeDatatrove(doc.Text(), documentLocale.Language())
	} else {
		values = w.analyzer.Measure(doc.Text())
	}
	for i, value := range values {
		limit := w.opts.limits[i]
		doc.Measure(repetition.Signals[i].Name, value, limit)
		if value > limit {
			doc.Reject(w.opts.ruleNames[i], value, limit)
		}
	}
	return nil
}
