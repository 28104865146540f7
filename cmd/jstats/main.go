// Command jstats describes a corpus.
package main

import (
	"errors"
	"fmt"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stats"
)

const help = `Counts documents, words, bytes and tokens by dataset, domain and any other
field. It finds the most frequent words, bigrams, trigrams, hosts and lines, and
the keywords of each dataset and domain. Every count is exact for any --memory.

It prints tables on a terminal, else JSON. With --dir it writes aggregate.json
and per_dataset/ there, and passes the documents through.

The totals count every word. The tables are in lower case and exclude numbers,
single letters and stop words, which come from --lang or else from each
document's "language" tag. In scripts without spaces the totals are estimates,
and the tables count characters or syllables.

Keywords are word forms unless --lemmas or --lemma-command gives a table: on
each line a form, a tab or a space, and its lemma.`

// inputMode says what the command reads.
type inputMode int

const (
	modeCount inputMode = iota // documents
	modeMerge                  // partial results
	modeHTML                   // earlier results, reports and rejects
)

// outputMode says what modeCount and modeMerge write.
type outputMode int

const (
	outputPrint outputMode = iota
	outputDir
	outputPartial
)

type options struct {
	sizes                          stats.TableSizes
	keywords, keepStopWords, merge bool
	solePartial                    bool
	lang, stopWordsFile            string
	lemmaFile, lemmaCommand        string
	groupLists, histogramLists     []string
	crosstabList                   string
	format, dir, partialFile       string
	htmlFile                       string
	reportsDir, rejectedDir        string
	keptDir                        string

	// Set by check.
	input                         inputMode
	output                        outputMode
	groupBy, histograms, crosstab []query.Path
}

func main() {
	opts := &options{format: "auto"}
	cli.Main(&cli.Command{
		Name: "jstats", Summary: "totals, frequency tables, keywords and the HTML report", Help: help, Behavior: 2,
		Examples: []string{
			"jstats --lang sl corpus.jsonl",
			"jstats --group-by url.@host,date.@year --top-k-lines 20 corpus.jsonl",
			"jstats --crosstab dataset,rejected.rule --histogram rejected.value rejects.jsonl",
			"jstats --partial 1.part 1.jsonl; jstats --partial 2.part 2.jsonl; jstats --merge --dir stats *.part",
			"jstats --html report.html --dir stats --reports reports --rejected rejected",
		},
		Flags: opts.AddFlags,
		Check: opts.check,
		Run:   func(env *cli.Env) error { return runStats(env, opts) },
	})
}

func (opts *options) AddFlags(f *cli.Flags) {
	f.IntVar(&opts.sizes.Words, "top-k-words", 5000, "the `length` of the word table; 0 disables it")
	f.IntVar(&opts.sizes.Ngrams, "top-k-ngrams", 5000, "the `length` of the bigram and trigram tables; 0 disables them, which is faster")
	f.IntVar(&opts.sizes.Hosts, "top-k-hosts", 100, "the `length` of the table of the hosts of \"url\"")
	f.IntVar(&opts.sizes.Lines, "top-k-lines", 0, "the `length` of the table of the most repeated lines")
	f.BoolVar(&opts.keywords, "compute-keywords", true, "find TF-IDF keywords")
	f.IntVar(&opts.sizes.Keywords, "top-k-keywords", 200, "the `number` of keywords for each dataset and domain")
	f.StringVar(&opts.lang, "lang", "", "use the stop words of this `language` (default each document's language tag)")
	f.File(&opts.stopWordsFile, "stop-words", "read the stop words from this `file`")
	f.BoolVar(&opts.keepStopWords, "keep-stop-words", false, "keep stop words in the tables")
	f.File(&opts.lemmaFile, "lemmas", "read the keywords' lemmas from the table in this `file`")
	f.StringVar(&opts.lemmaCommand, "lemma-command", "", "pipe the vocabulary, a word a line, through this shell `command`, which prints such a table")
	f.StringArrayVar(&opts.groupLists, "group-by", nil, "also give totals for each value at these `paths`, separated by commas")
	f.StringVar(&opts.crosstabList, "crosstab", "", "count documents by the values at two paths: `ROWS,COLUMNS`")
	f.StringArrayVar(&opts.histogramLists, "histogram", nil, "give quantiles and a histogram of the numbers at these `paths`")
	cli.Choice(f, &opts.format, "format", []string{"auto", "json", "tables"}, "how to print the result")
	f.StringVar(&opts.dir, "dir", "", "write the result into this `directory`, and pass the documents through")
	f.StringVar(&opts.partialFile, "partial", "", "write the counts to this `file`, for --merge, and print nothing")
	f.BoolVar(&opts.solePartial, "sole-partial", false, "omit the rare n-grams from a --partial that will be merged with no other, which is faster")
	f.Lookup("sole-partial").Hidden = true
	f.BoolVar(&opts.merge, "merge", false, "read partial results, or directories of them, instead of documents")
	f.StringVar(&opts.htmlFile, "html", "", "write a report to this `file` from --dir, --reports, --rejected and --kept")
	f.StringVar(&opts.reportsDir, "reports", "", "with --html, the `directory` of the filters' --report files, a subdirectory or a file for each stage")
	f.StringVar(&opts.rejectedDir, "rejected", "", "with --html, the `directory` of their --rejects files, in the same layout")
	f.StringVar(&opts.keptDir, "kept", "", "with --html, a JSONL file or `directory` of the final documents, for examples")
	f.Mark(spec.RoleRecipeOwned, "format", "dir", "partial", "merge", "html", "reports", "rejected", "kept")
	f.Spilling()
}

func (opts *options) check(env *cli.Env) error {
	if err := opts.parsePaths(); err != nil {
		return err
	}
	switch {
	case opts.htmlFile != "":
		opts.input = modeHTML
	case opts.merge:
		opts.input = modeMerge
	}
	switch {
	case opts.partialFile != "":
		opts.output = outputPartial
	case opts.dir != "":
		opts.output = outputDir
	}
	sizes := opts.sizes
	switch {
	case min(sizes.Words, sizes.Ngrams, sizes.Keywords, sizes.Hosts, sizes.Lines) < 0:
		return errors.New("a --top-k flag cannot be negative")
	case opts.lemmaFile != "" && opts.lemmaCommand != "":
		return errors.New("--lemmas and --lemma-command cannot be combined")
	case opts.partialFile != "" && opts.dir != "":
		return errors.New("--partial and --dir cannot be combined")
	case opts.solePartial && (opts.output != outputPartial || opts.merge):
		return errors.New("--sole-partial requires --partial, without --merge")
	case opts.input != modeHTML && opts.reportsDir+opts.rejectedDir+opts.keptDir != "":
		return errors.New("--reports, --rejected and --kept require --html")
	case opts.input == modeHTML && (opts.dir+opts.reportsDir == "" || len(env.Args) > 0 || opts.merge || opts.output == outputPartial):
		return errors.New("--html takes no input files: give it the --dir that an earlier jstats wrote, or --reports")
	case opts.input == modeMerge && len(env.Args) == 0:
		return errors.New("--merge requires the files that --partial wrote")
	}
	return nil
}

func (opts *options) parsePaths() (err error) {
	opts.groupBy, err = query.ParsePaths(opts.groupLists)
	if err != nil {
		return fmt.Errorf("--group-by: %w", err)
	}
	opts.histograms, err = query.ParsePaths(opts.histogramLists)
	if err != nil {
		return fmt.Errorf("--histogram: %w", err)
	}
	if max(len(opts.groupBy), len(opts.histograms)) > stats.MaxFields {
		return fmt.Errorf("--group-by and --histogram take at most %d paths each", stats.MaxFields)
	}
	if opts.crosstabList == "" {
		return nil
	}
	opts.crosstab, err = query.ParsePaths([]string{opts.crosstabList})
	if err != nil {
		return fmt.Errorf("--crosstab: %w", err)
	}
	if len(opts.crosstab) != 2 {
		return fmt.Errorf("--crosstab has %d paths, expected 2, as in dataset,rejected.rule", len(opts.crosstab))
	}
	return nil
}
