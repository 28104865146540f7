// Command jsentdedup cuts passages that occurred before.
package main

import (
	"errors"
	"fmt"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/command/dedupcmd"
	"jsieve/internal/dedup"
	"jsieve/internal/dedup/sentence"
	"jsieve/internal/dedup/substring"
	"jsieve/internal/stream"
	"jsieve/internal/text/locale"
)

const help = `Slides a window of three sentences over each document, and cuts the sentences of
every window that equals an earlier one. Case, punctuation and spacing do not
count; numbers and accents do. A short repeat in running text is kept, as are a
vote and the clauses that a long text repeats from itself.

--unit line and --unit paragraph cut every line or paragraph that occurred
before. --unit substring cuts byte-for-byte repeats of --min-substring-bytes or
more, at word boundaries.

The remaining text keeps its paragraph breaks. The minimum lengths apply only to
a document that was cut. --rejects gets each cut span, with its source in
duplicate_of. --rules datatrove uses datatrove's sentences and words, ignores
accents, treats all numbers as equal, and cuts every repeat.

` + dedupcmd.Help

// unit is the value of --unit.
type unit string

const (
	unitSentence  unit = "sentence"
	unitLine      unit = "line"
	unitParagraph unit = "paragraph"
	unitSubstring unit = "substring"
)

const defaultMinCutWords = 50

type options struct {
	common                 dedupcmd.Options
	unit                   unit
	rules                  string
	language               string
	window                 int
	minCutWords            float64
	minSubstringBytes      int
	minWords, minSentences float64
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	opts.unit, opts.rules = unitSentence, "default"
	cli.Choice(flags, &opts.unit, "unit", []unit{unitSentence, unitLine, unitParagraph, unitSubstring}, "what to compare")
	flags.StringVar(&opts.language, "lang", "", "split sentences as in this `language` (default each document's language tag)")
	cli.Choice(flags, &opts.rules, "rules", []string{"default", "datatrove"}, "which definitions to use")
	flags.IntVar(&opts.window, "n-sentences", 0, "the `number` of units in a window (default 3; 1 with --unit line or paragraph)")
	flags.Bool("split-sentences", true, "with =false, compare lines, in windows of 3 by default")
	flags.IntVar(&opts.minSubstringBytes, "min-substring-bytes", 500, "with --unit substring, cut repeats of this many `bytes` or more")
	flags.Min(&opts.minCutWords, "min-words-to-remove-span", math.NaN(),
		fmt.Sprintf("keep a shorter repeat in running text (default %d for sentences; off for other units and under --rules datatrove)", defaultMinCutWords))
	flags.Min(&opts.minWords, minWordsRule, 50, "drop a document that cuts leave with fewer words")
	flags.Min(&opts.minSentences, minSentencesRule, 2, "drop a document that cuts leave with fewer sentences")
	opts.common.AddFlags(flags)
}

// checkFlags validates the flags, and sets the defaults that depend on the unit.
func (opts *options) checkFlags(env *cli.Env) error {
	isGiven := env.Flags.Changed
	if !isGiven("n-sentences") {
		opts.window = 3
		if opts.unit != unitSentence {
			opts.window = 1
		}
	}
	if splitsSentences, _ := env.Flags.GetBool("split-sentences"); !splitsSentences {
		if isGiven("unit") && opts.unit != unitLine {
			return fmt.Errorf("--split-sentences=false selects lines, and cannot be combined with --unit %s", opts.unit)
		}
		opts.unit = unitLine
	}
	if math.IsNaN(opts.minCutWords) && (opts.unit != unitSentence || opts.rules == "datatrove") {
		opts.minCutWords = 0
	} else if math.IsNaN(opts.minCutWords) {
		opts.minCutWords = defaultMinCutWords
	}
	switch {
	case opts.window < 1 || opts.window > sentence.MaxWindow:
		return fmt.Errorf("--n-sentences must be from 1 to %d", sentence.MaxWindow)
	case opts.unit != unitSubstring && isGiven("min-substring-bytes"):
		return errors.New("--min-substring-bytes requires --unit substring")
	case opts.unit == unitSubstring && (opts.minCutWords > 0 || opts.window != 1):
		return errors.New("--n-sentences and --min-words-to-remove-span do not apply to --unit substring; use --min-substring-bytes")
	case opts.minSubstringBytes < substring.MinWindowSize || opts.minSubstringBytes > substring.MaxWindowSize:
		return fmt.Errorf("--min-substring-bytes must be from %d to %d", substring.MinWindowSize, substring.MaxWindowSize)
	}
	return opts.common.Check(env)
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jsentdedup",
		Summary: "cut passages that occurred before",
		Help:    help,
		Examples: []string{
			"jsentdedup --lang sl corpus.jsonl --rejects cuts.jsonl > clean.jsonl",
			"jsentdedup --unit line pages.jsonl > clean.jsonl",
			"jsentdedup --unit substring --min-substring-bytes 200 corpus.jsonl > clean.jsonl",
		},
		Kind:     cli.Filter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.checkFlags,
		Run:      func(env *cli.Env) error { return runPassageDedup(env, &opts) },
	})
}

func runPassageDedup(env *cli.Env, opts *options) error {
	if opts.unit == unitSentence && opts.language != "" && locale.Lookup(opts.language) == nil {
		env.Notef("no abbreviations are known for --lang %s, so a sentence may end at one", opts.language)
	}
	return dedupcmd.Run(env, &opts.common, opts.buildMethod)
}

func (opts *options) buildMethod(version dedup.WordVersion) *dedupcmd.Method {
	method := &dedupcmd.Method{
		Settings:    opts.formatSettings(version),
		WordVersion: version,
		Memory:      stream.MemoryCost{PerWorker: 1 << 20, PerLineByte: 2, PerDocument: dedup.BytesPerDocument},
		HashText: func(hashes []uint64, text []byte) []uint64 {
			return opts.newEvaluator(version).appendTextHashes(hashes, text, lookUpLanguage(opts.language, version))
		},
		NewEvaluator: func() dedupcmd.Evaluator { return opts.newEvaluator(version) },
	}
	if opts.unit == unitSubstring {
		// The sample text is shorter than a window, so the fingerprint uses the smallest.
		method.HashText = substring.NewCutter(substring.MinWindowSize).AppendHashes
	}
	return method
}

// formatSettings returns the flags that affect the hashes, as stored files record them.
func (opts *options) formatSettings(version dedup.WordVersion) string {
	settings := fmt.Sprintf("jsentdedup --rules %s --n-sentences %d", opts.rules, opts.window)
	switch l := lookUpLocale(opts.language, version); {
	case opts.unit == unitSubstring:
		return fmt.Sprintf("jsentdedup --unit substring --min-substring-bytes %d", opts.minSubstringBytes)
	case opts.unit == unitParagraph:
		return settings + " --unit paragraph"
	case opts.unit == unitLine:
		return settings + " --split-sentences=false"
	case l != nil:
		return settings + " --lang " + l.Codes[0]
	case opts.language != "":
		return settings + " --lang und"
	}
	return settings
}

func (opts *options) newEvaluator(version dedup.WordVersion) *evaluator {
	e := &evaluator{opts: opts, wordVersion: version}
	e.cutter.Settings = sentence.Settings{Window: opts.window, Datatrove: opts.rules == "datatrove", MinCutWords: opts.minCutWords, WordVersion: version}
	switch opts.unit {
	case unitLine:
		e.cutter.Segments = sentence.Lines
	case unitParagraph:
		e.cutter.Segments = sentence.Paragraphs
	case unitSubstring:
		e.substrings = substring.NewCutter(opts.minSubstringBytes)
	}
	return e
}
