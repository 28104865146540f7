// Command jdedup drops exact or near duplicates of earlier documents.
package main

import (
	"cmp"
	"errors"
	"fmt"

	"jsieve/internal/cli"
	"jsieve/internal/command/dedupcmd"
	"jsieve/internal/dedup/shingle"
	"jsieve/internal/jsonl/query"
)

const help = `Keeps the first document with each text. A duplicate's reason names the kept
document in duplicate_of.

--near compares MinHash signatures of word 5-grams, whatever their case and
punctuation. --overlap drops documents that share any 13 consecutive words with
an index, such as that of an evaluation set, or quote in full one of its items
of 8 to 12 words.

` + dedupcmd.Help

// comparison specifies what makes a document a duplicate.
type comparison int

const (
	compareExact comparison = iota
	compareField
	compareNear
	compareOverlap
)

const (
	defaultNearWords    = 5
	defaultOverlapWords = 13
)

type options struct {
	common            dedupcmd.Options
	comparison        comparison // set by checkFlags
	ngramWords        int
	threshold         float64
	banding           shingle.Banding
	keyPath           query.Path
	writesClusterSize bool
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	flags.String("key-field", "", "compare this `field`, such as url, instead of the text; a document without it is kept")
	flags.Bool("near", false, "drop near duplicates too")
	flags.Float64Var(&opts.threshold, "threshold", 0, "with --near, select bands and rows that find most pairs of this Jaccard `similarity` (0.75 selects the defaults)")
	flags.IntVar(&opts.banding.Bands, "bands", shingle.FineWeb.Bands, "with --near, compare this `number` of bands; one equal band makes a duplicate")
	flags.IntVar(&opts.banding.Rows, "rows", shingle.FineWeb.Rows, "with --near, put this `number` of MinHash values in a band")
	flags.BoolVar(&opts.writesClusterSize, "cluster-size", false, "with --near, write how many documents each kept one represents in metadata."+clusterSizeKey)
	flags.Bool("overlap", false, "drop what shares an n-gram with an --against index")
	flags.IntVar(&opts.ngramWords, "ngrams", 0, "the `words` in an n-gram (default 5 with --near, 13 with --overlap)")
	opts.common.AddFlags(flags)
}

func (opts *options) selectComparison(flags *cli.Flags) (err error) {
	keyField, _ := flags.GetString("key-field")
	near, _ := flags.GetBool("near")
	overlap, _ := flags.GetBool("overlap")
	switch {
	case near && overlap:
		return errors.New("--near and --overlap are separate runs")
	case flags.Changed("key-field") && (near || overlap):
		return errors.New("--key-field compares exactly; with --near or --overlap, use --text-field")
	case flags.Changed("key-field"):
		opts.comparison = compareField
		opts.keyPath, err = query.ParsePath(keyField)
		if err != nil {
			return fmt.Errorf("--key-field %w", err)
		}
	case near:
		opts.comparison = compareNear
	case overlap:
		opts.comparison = compareOverlap
	}
	return nil
}

func (opts *options) checkFlags(env *cli.Env) error {
	if err := cmp.Or(opts.selectComparison(env.Flags), opts.common.Check(env)); err != nil {
		return err
	}
	isGiven, banding := env.Flags.Changed, opts.banding
	hasIndex := len(opts.common.Against) > 0 || opts.common.SaveIndex != "" || opts.common.Mode == dedupcmd.ModeSign
	switch {
	case opts.comparison != compareNear && (isGiven("threshold") || isGiven("bands") || isGiven("rows") || opts.writesClusterSize):
		return errors.New("--threshold, --bands, --rows and --cluster-size require --near")
	case isGiven("threshold") && (isGiven("bands") || isGiven("rows")):
		return errors.New("--threshold cannot be combined with --bands or --rows, which it determines")
	case isGiven("threshold") && !(opts.threshold > 0 && opts.threshold <= 1):
		return errors.New("--threshold must be above 0 and at most 1")
	case banding.Bands < 1 || banding.Rows < 1 || banding.Bands > shingle.MaxValues/banding.Rows:
		return fmt.Errorf("--bands and --rows must be at least 1, and their product at most %d", shingle.MaxValues)
	case isGiven("ngrams") && opts.comparison != compareNear && opts.comparison != compareOverlap:
		return errors.New("--ngrams requires --near or --overlap")
	case isGiven("ngrams") && (opts.ngramWords < 1 || opts.ngramWords > shingle.MaxWords):
		return fmt.Errorf("--ngrams must be from 1 to %d", shingle.MaxWords)
	case opts.comparison == compareOverlap && !hasIndex:
		return errors.New("--overlap requires --against, or --save-index to make the index")
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jdedup",
		Summary: "drop exact or near duplicates of earlier documents",
		Help:    help,
		Examples: []string{
			"jdedup corpus.jsonl --rejects duplicates.jsonl > unique.jsonl",
			"jdedup --key-field url crawl.jsonl > unique.jsonl",
			"jdedup --near --threshold 0.8 corpus.jsonl > unique.jsonl",
			"jdedup --overlap --save-index eval.index eval.jsonl > /dev/null",
			"jdedup --overlap --against eval.index corpus.jsonl > clean.jsonl",
		},
		Kind:     cli.Filter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.checkFlags,
		Run:      func(env *cli.Env) error { return runDedup(env, &opts) },
	})
}

func runDedup(env *cli.Env, opts *options) error {
	return dedupcmd.Run(env, &opts.common, opts.buildMethod)
}
