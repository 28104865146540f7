// Command jclassify scores documents with a fastText model, or trains one.
package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/fasttext"
	"jsieve/internal/jsonl/query"
)

const help = `Runs a fastText classifier (.bin or .ftz) on each text. With --label it writes
that label's probability as metadata.classifier_score. Without it, it writes the
best label as metadata.classifier_label, and that label's probability. Without
--min-score or --max-score, nothing is dropped.

With --train it learns the labels at --label-field instead, and writes a model
that fastText can load to --model, or else to -o. It reports precision and
recall on held-out documents. The examples and the model must fit in --memory.`

type mode int

const (
	modePredict mode = iota
	modeTrain
)

type options struct {
	modelFile, label, scoreField string
	minScore, maxScore           float64
	train                        bool
	labelField, charNgrams       string
	heldOutFraction              float64
	settings                     fasttext.TrainSettings

	// Set by check.
	mode       mode
	labelPath  query.Path
	model      *modelfile.Classifier
	modelErr   error // a data error, which the run reports
	labelIndex int
}

var (
	predictFlags = []string{"label", "min-score", "max-score", "output-field"}
	trainFlags   = []string{"label-field", "held-out", "epochs", "learning-rate", "dim", "word-ngrams", "char-ngrams", "buckets", "min-count"}
)

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name: "jclassify", Summary: "score, label or filter with a fastText model, or train one", Help: help,
		Examples: []string{
			"jclassify --model quality.bin --label hq --min-score 0.018112 corpus.jsonl",
			"jclassify --train --label-field dataset --model quality.bin examples.jsonl",
		},
		Kind: cli.MeasuringFilter, Behavior: 1,
		Flags: opts.AddFlags,
		Check: opts.check,
		Run: func(env *cli.Env) error {
			if opts.mode == modeTrain {
				return runTrain(env, &opts)
			}
			return runPredict(env, &opts)
		},
	})
}

func (opts *options) AddFlags(f *cli.Flags) {
	f.File(&opts.modelFile, "model", "the fastText model `file` to run, or with --train to write")
	f.StringVar(&opts.label, "label", "", "score this `label`, with or without __label__; auto is the one of two that is named hq, good or the like (default the best label)")
	f.Min(&opts.minScore, "min-score", math.Inf(-1), "drop documents with a lower score")
	f.Max(&opts.maxScore, "max-score", math.Inf(1), "drop documents with a higher score")
	f.StringVar(&opts.scoreField, "output-field", "classifier_score", "the metadata `field` for the score; the label's ends in _label instead of _score")
	f.BoolVar(&opts.train, "train", false, "train a model instead")
	f.StringVar(&opts.labelField, "label-field", "label", "with --train, the `path` of each document's label")
	f.Float64Var(&opts.heldOutFraction, "held-out", 0.1, "the `fraction` of the documents that is held out of training")
	f.IntVar(&opts.settings.Epochs, "epochs", 0, "the `number` of passes over the examples (default 5, or more for under 40,000)")
	f.Float64Var(&opts.settings.LearningRate, "learning-rate", 0.5, "the initial learning `rate`, which falls linearly to 0")
	f.IntVar(&opts.settings.Dim, "dim", 16, "the `size` of the vectors")
	f.IntVar(&opts.settings.WordNgrams, "word-ngrams", 2, "the maximum `length` of word n-grams")
	f.StringVar(&opts.charNgrams, "char-ngrams", "auto", "the `lengths` of character n-grams, as in 2-4, or off; auto is 1-3 for scripts without spaces, else off")
	f.IntVar(&opts.settings.Buckets, "buckets", 2_000_000, "the `number` of rows that n-grams are hashed to")
	f.IntVar(&opts.settings.MinCount, "min-count", 1, "give a word its own row if it occurs this `number` of times")
	f.Mark(spec.RoleRecipeOwned, append([]string{"train"}, trainFlags...)...)
}

func (opts *options) check(env *cli.Env) error {
	if opts.train {
		opts.mode = modeTrain
		return opts.checkTrain(env)
	}
	for _, flag := range trainFlags {
		if env.Flags.Changed(flag) {
			return fmt.Errorf("--%s requires --train", flag)
		}
	}
	switch {
	case opts.minScore > 1 || opts.maxScore < 0:
		return errors.New("--min-score and --max-score are probabilities, from 0 to 1")
	case opts.scoreField == "":
		return errors.New("--output-field is empty")
	case opts.modelFile == "":
		return nil
	}
	// The label is checked here, so that a recipe fails before it starts any work.
	opts.model, opts.modelErr = modelfile.OpenClassifier(env, opts.modelFile)
	if opts.modelErr != nil {
		return nil
	}
	var err error
	opts.labelIndex, err = findLabel(opts.model.Model, opts.label)
	if err != nil {
		return fmt.Errorf("--label: %s: %w", opts.modelFile, err)
	}
	return nil
}

func (opts *options) checkTrain(env *cli.Env) (err error) {
	for _, flag := range predictFlags {
		if env.Flags.Changed(flag) {
			return fmt.Errorf("--%s cannot be combined with --train", flag)
		}
	}
	if !(opts.heldOutFraction >= 0 && opts.heldOutFraction < 1) {
		return fmt.Errorf("--held-out is %v, expected at least 0 and under 1", opts.heldOutFraction)
	}
	if opts.charNgrams != "auto" && opts.charNgrams != "off" {
		_, err := fmt.Sscanf(strings.TrimSpace(opts.charNgrams), "%d-%d\n", &opts.settings.MinCharNgram, &opts.settings.MaxCharNgram)
		if err != nil {
			return fmt.Errorf("--char-ngrams is %q, expected auto, off or two lengths as in 2-4", opts.charNgrams)
		}
	}
	opts.labelPath, err = query.ParsePath(opts.labelField)
	if err != nil {
		return fmt.Errorf("--label-field: %w", err)
	}
	return opts.settings.Validate()
}
