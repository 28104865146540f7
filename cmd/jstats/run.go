package main

import (
	"os"
	"path/filepath"
	"runtime/debug"

	"jsieve/internal/cli"
	"jsieve/internal/command/report"
	"jsieve/internal/extsort"
	"jsieve/internal/extsort/counter"
	"jsieve/internal/fileio"
	"jsieve/internal/stats"
)

func runStats(env *cli.Env, opts *options) error {
	if opts.input == modeHTML {
		return writeHTML(env, opts)
	}
	plan, stopWords, err := opts.makePlan()
	if err != nil {
		return err
	}
	write, err := prepareOutput(env, opts)
	if err != nil {
		return err
	}
	// Without a limit the collector lets the heap grow to twice the live data.
	debug.SetMemoryLimit(max(env.Memory(), 32<<20))
	counts := stats.Counts{
		Budget: counter.MemoryBudget{Memory: env.Memory(), Scratch: func() (extsort.File, error) { return env.Scratch() }},
		Cores:  env.Cores,
	}
	if opts.input == modeMerge {
		plan, counts.Runs, err = readPartials(env, plan, counts.Budget)
	} else {
		counts, err = countDocuments(env, opts, plan, stopWords, counts.Budget)
	}
	if err != nil {
		return err
	}
	return write(counts, plan)
}

// prepareOutput returns the function that writes the result. It opens what that
// needs first, so that a wrong path fails before the counting.
func prepareOutput(env *cli.Env, opts *options) (func(stats.Counts, stats.Plan) error, error) {
	if opts.output == outputPartial {
		if fileio.CompressionOf(opts.partialFile) != fileio.Plain || fileio.IsJSONL(opts.partialFile) {
			return nil, cli.Usagef("--partial %s: expected the file to write, which is neither compressed nor JSONL", opts.partialFile)
		}
		out, err := env.Create(opts.partialFile)
		return func(counts stats.Counts, plan stats.Plan) error { return stats.WritePartial(out, counts, plan) }, err
	}
	lemmatizer, err := opts.newLemmatizer()
	if err == nil && opts.output == outputDir {
		err = fileio.WrapPathError(opts.dir, os.MkdirAll(filepath.Join(opts.dir, datasetsDir), 0o777))
	}
	return func(counts stats.Counts, plan stats.Plan) error {
		aggregate, err := stats.Summarize(counts, plan, opts.sizes, lemmatizer)
		if err != nil {
			return err
		}
		addNotes(env, aggregate, lemmatizer != nil)
		if opts.output == outputDir {
			return writeDirectory(env, opts.dir, aggregate)
		}
		return printAggregate(env, opts, aggregate)
	}, err
}

func printAggregate(env *cli.Env, opts *options, aggregate *stats.Aggregate) error {
	out, err := env.Output()
	if err != nil {
		return err
	}
	if opts.format == "tables" || opts.format == "auto" && env.OutputIsTerminal() {
		return report.WriteTables(out, aggregate, getPrintedSizes(env, opts.sizes))
	}
	data, err := encodeJSON(aggregate)
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

// getPrintedSizes limits each table to a screen, unless its flag was given.
func getPrintedSizes(env *cli.Env, sizes stats.TableSizes) stats.TableSizes {
	setDefault := func(size *int, flag string, defaultSize int) {
		if !env.Flags.Changed(flag) {
			*size = defaultSize
		}
	}
	setDefault(&sizes.Words, "top-k-words", 20)
	setDefault(&sizes.Ngrams, "top-k-ngrams", 20)
	setDefault(&sizes.Hosts, "top-k-hosts", 10)
	setDefault(&sizes.Keywords, "top-k-keywords", 8)
	return sizes
}

func addNotes(env *cli.Env, a *stats.Aggregate, hasLemmatizer bool) {
	for field, d := range a.Histograms {
		if d.Count == 0 {
			env.Notef("no document has a number at %s", field)
		}
	}
	for field, groups := range a.ByField {
		if len(groups) == 1 && groups[stats.Unknown] != nil {
			env.Notef("no document has a value at --group-by %s", field)
		}
	}
	if hasLemmatizer && a.Keywords != nil && a.Keywords.Lemmatized == 0 {
		env.Notef("no word got a lemma, so the keywords are word forms")
	}
}

func writeHTML(env *cli.Env, opts *options) (err error) {
	var content report.Content
	if opts.dir != "" {
		content.Aggregate, err = readAggregate(opts.dir)
		if err != nil {
			return err
		}
	}
	content.Stages, err = report.ReadStages(opts.reportsDir, opts.rejectedDir, env.TextField)
	if err != nil {
		return err
	}
	if opts.keptDir != "" {
		content.Kept, err = report.SampleKept(opts.keptDir, env.TextField)
		if err != nil {
			return err
		}
	}
	for _, warning := range report.FindWarnings(content.Stages) {
		env.Notef("%s", warning)
	}
	out, err := env.Create(opts.htmlFile)
	if err != nil {
		return err
	}
	return report.WriteHTML(out, content)
}
