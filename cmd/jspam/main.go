// Jspam drops adult pages and search-engine spam.
package main

import (
	"fmt"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/fasttext"
	"jsieve/internal/fileio"
	"jsieve/internal/filter/spam"
	"jsieve/internal/stream"
)

const help = `Drops a document whose url is in a blocked domain, whose text is dense with
varied adult or spam terms, or that is stuffed with a few keywords. A novel or
statute with occasional hits is kept, and terms typical of news, law and
reference works lower the score.

There are lexicons for en, pl and sl, and adult and gambling lexicons for ar, ca,
cs, de, es, fa, fi, fr, hi, hr, id, it, ja, ko, nb, nl, pt, ru, sv, th, tr, uk, vi
and zh. A document's text, and the host and path of its URL, are searched with the
lexicon of its language, those of --languages and your own; with all if its
language is unknown.

With --model, a document is also dropped if that fastText model gives it the
--model-label with a probability of at least --model-threshold.

A --lexicon has one word or phrase a line, matched as entire words in any case.
Terms are spam unless they follow the heading [adult]. A --blocklist has one
domain a line, or is a hosts file, and covers subdomains.`

type options struct {
	rules                                spam.Rules
	language, defaultLanguage            string
	urlField                             string
	extraLanguages                       []string
	lexiconFiles, blocklistFiles         []string
	useAdultLexicon, useBuiltInBlocklist bool
	modelFile, modelLabel                string
	modelThreshold                       float64
	keepFraction                         float64
	seed                                 uint64
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jspam",
		Summary: "drop adult pages and search-engine spam",
		Help:    help,
		Examples: []string{
			"jspam --lang sl --rejects spam.jsonl corpus.jsonl",
			"jspam --blocklist adult-domains.txt.gz --keep-fraction 0.05 corpus.jsonl",
		},
		Kind:     cli.MeasuringFilter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.validate,
		Run:      func(env *cli.Env) error { return runSpam(env, &opts) },
	})
}

// AddFlags registers the command's flags.
func (o *options) AddFlags(f *cli.Flags) {
	rules, defaults := &o.rules, spam.Defaults
	f.StringVar(&o.language, "lang", "", "the `language` of every document (default each document's language tag)")
	f.StringVar(&o.defaultLanguage, "default-language", "", "the `language` of a document without a language tag")
	f.StringSliceVar(&o.extraLanguages, "languages", []string{"en"}, "search every document with the lexicons of these `languages` too")
	f.StringVar(&o.urlField, "url-field", "url", "the `field` that holds the URL")
	f.Files(&o.lexiconFiles, "lexicon", "also search for the terms in this `file` (repeatable)")
	f.Files(&o.blocklistFiles, "blocklist", "also block the domains in this `file` (repeatable)")
	f.BoolVar(&o.useAdultLexicon, "adult-lexicon", true, "use the built-in adult terms; =false disables them")
	f.BoolVar(&o.useBuiltInBlocklist, "url-blocklist", true, "use the small built-in list of adult domains; =false disables it")
	f.Max(&rules.MaxDensity[spam.Adult], "max-adult-density", defaults.MaxDensity[spam.Adult], "most adult terms per word, with repeats of one term capped")
	f.Max(&rules.MaxDensity[spam.Spam], "max-spam-density", defaults.MaxDensity[spam.Spam], "most spam terms per word, with repeats of one term capped")
	f.Min(&rules.MinHits[spam.Adult], "min-adult-hits", defaults.MinHits[spam.Adult], "adult density drops no document with fewer hits")
	f.Min(&rules.MinHits[spam.Spam], "min-spam-hits", defaults.MinHits[spam.Spam], "spam density drops no document with fewer hits")
	f.Min(&rules.MinDistinct, "min-distinct-terms", defaults.MinDistinct, "density drops no document with fewer distinct terms")
	f.Max(&rules.MaxStuffingRatio, "max-stuffing-ratio", defaults.MaxStuffingRatio, "highest fraction of the words that are frequently repeated keywords")
	f.File(&o.modelFile, "model", "also score each document with this fastText `file`")
	f.StringVar(&o.modelLabel, "model-label", "spam", "the model's `label` for documents to drop")
	f.Float64Var(&o.modelThreshold, "model-threshold", 0.5, "drop a document whose `probability` of that label is this or more")
	f.Float64Var(&o.keepFraction, "keep-fraction", 0, "keep this `fraction` of what would be dropped, chosen by its text and --seed, with metadata.spam_reason")
	f.Uint64Var(&o.seed, "seed", 0, "the `number` that seeds --keep-fraction")
}

func (o *options) validate(*cli.Env) error {
	for _, tag := range o.extraLanguages {
		if lookupLexicon(tag) == 0 {
			return fmt.Errorf("--languages: there is no lexicon for %q, only for %s; give your own with --lexicon", tag, strings.Join(spam.Languages, ", "))
		}
	}
	if !(o.modelThreshold >= 0 && o.modelThreshold <= 1) {
		return fmt.Errorf("--model-threshold must be from 0 to 1, not %v", o.modelThreshold)
	}
	if !(o.keepFraction >= 0 && o.keepFraction <= 1) {
		return fmt.Errorf("--keep-fraction must be from 0 to 1, not %v", o.keepFraction)
	}
	return nil
}

func runSpam(env *cli.Env, opts *options) error {
	lexicon := spam.NewLexicon(opts.useAdultLexicon)
	if err := loadLists(opts.lexiconFiles, lexicon.Add); err != nil {
		return err
	}
	blocklist := new(spam.Blocklist)
	if opts.useBuiltInBlocklist {
		blocklist.AddBuiltIn()
	}
	if err := loadLists(opts.blocklistFiles, blocklist.Add); err != nil {
		return err
	}
	model, err := openModel(env, opts)
	if err != nil {
		return err
	}
	var workers []*worker
	job := stream.Each(func() func(*stream.Doc) error {
		w := newWorker(opts, lexicon, blocklist, model)
		workers = append(workers, w)
		return w.process
	})
	job.Memory = stream.MemoryCost{PerWorker: lexicon.EstimateScannerBytes()}
	err = env.Stream(job)
	hasSeenURL := slices.ContainsFunc(workers, func(w *worker) bool { return w.hasSeenURL })
	if !hasSeenURL && !blocklist.IsEmpty() && env.Report.In.Documents > 0 {
		env.Notef("no document had a %s, so the blocklist did nothing", opts.urlField)
	}
	return err
}

// A spamModel is a classifier and the index of its spam label.
type spamModel struct {
	*modelfile.Classifier
	labelIndex   int
	newPredictor func() *fasttext.Predictor
}

// openModel returns nil if there is no --model.
func openModel(env *cli.Env, opts *options) (*spamModel, error) {
	if opts.modelFile == "" {
		return nil, nil
	}
	model, err := modelfile.OpenClassifier(env, opts.modelFile)
	if err != nil {
		return nil, err
	}
	labelIndex, err := model.FindLabel(opts.modelLabel)
	if err != nil {
		return nil, cli.Usagef("--model-label: %s: %v", opts.modelFile, err)
	}
	return &spamModel{Classifier: model, labelIndex: labelIndex, newPredictor: model.NewPredictorFactory(env)}, nil
}

func loadLists(paths []string, add func(fileName string, content []byte) error) error {
	for _, path := range paths {
		content, err := fileio.ReadList(path)
		if err != nil {
			return err
		}
		if err := add(path, content); err != nil {
			return err
		}
	}
	return nil
}
