package main

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/cli"
	"jsieve/internal/extsort/counter"
	"jsieve/internal/fileio"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stats"
	"jsieve/internal/stream"
	"jsieve/internal/text/locale"
)

const noStopWordsNote = "the tables keep the stop words of a language that is not named or not known (see --lang and --stop-words)"

// makePlan returns what the flags ask to count, and the user's stop words, if any.
func (opts *options) makePlan() (stats.Plan, *stats.StopWords, error) {
	plan := stats.Plan{
		Words: opts.sizes.Words > 0, Ngrams: opts.sizes.Ngrams > 0, Keywords: opts.keywords && opts.sizes.Keywords > 0, Lines: opts.sizes.Lines > 0,
		Lang: opts.lang, KeepStopWords: opts.keepStopWords,
		GroupBy: formatPaths(opts.groupBy), Histograms: formatPaths(opts.histograms), Crosstab: formatPaths(opts.crosstab),
	}
	if opts.output != outputPartial || opts.solePartial {
		plan.NgramLimit = opts.sizes.Ngrams
	}
	if l := locale.Lookup(opts.lang); l != nil {
		plan.Lang = l.Codes[0]
	}
	if opts.stopWordsFile == "" {
		return plan, nil, nil
	}
	content, err := fileio.ReadList(opts.stopWordsFile)
	if err != nil {
		return plan, nil, err
	}
	words, err := locale.ParseWords(opts.stopWordsFile, content)
	plan.StopWords = xxhash.Sum64String(strings.Join(slices.Sorted(slices.Values(words)), " "))
	return plan, stats.NewStopWords(words), err
}

func formatPaths(paths []query.Path) (sources []string) {
	for _, path := range paths {
		sources = append(sources, path.String())
	}
	return sources
}

// countDocuments reads the input. The counts are valid until the command ends.
func countDocuments(env *cli.Env, opts *options, plan stats.Plan, stopWords *stats.StopWords, budget counter.MemoryBudget) (stats.Counts, error) {
	shared := stats.NewCounter(plan, budget, env.Cores)
	builtInStopWords := new(sync.Map)
	job := stream.Job{Consumes: opts.output != outputDir, Memory: stream.MemoryCost{PerWorker: 3 << 20, PerLineByte: 4}}
	job.NewWorker = func() stream.Worker {
		w := &worker{
			opts: opts, counter: shared.NewWorker(), userStopWords: stopWords, builtInStopWords: builtInStopWords,
			usesStopWords: plan.HasWordTables() && !opts.keepStopWords,
		}
		return stream.Worker{Steps: []stream.Step{{Run: w.countBatch}}}
	}
	if err := env.Stream(job); err != nil {
		return stats.Counts{}, err
	}
	return shared.Finish(plan.NgramLimit)
}

// A worker passes the fields of each document to the Counter.
type worker struct {
	opts             *options
	counter          *stats.Worker
	usesStopWords    bool
	userStopWords    *stats.StopWords
	builtInStopWords *sync.Map // *locale.Locale to *stats.StopWords, for all workers
	document         stats.Document
}

func (w *worker) countBatch(docs []*stream.Doc) error {
	return w.counter.AddBatch(func(yield func(*stats.Document) bool) {
		for _, d := range docs {
			if !yield(w.readFields(d)) {
				return
			}
		}
	})
}

func (w *worker) readFields(d *stream.Doc) *stats.Document {
	doc := &w.document
	doc.Text, doc.Dataset, doc.Domain = d.Text(), d.Field("dataset").Text(), d.Field("domain").Text()
	doc.Host = query.AppendHost(doc.Host[:0], d.Field("url").Text())
	doc.Tokens, _ = d.Field("token_count").Int()
	if w.usesStopWords {
		doc.StopWords = w.findStopWords(d)
	}
	doc.Groups = appendTexts(doc.Groups[:0], w.opts.groupBy, d)
	doc.Crosstab = appendTexts(doc.Crosstab[:0], w.opts.crosstab, d)
	doc.Values = doc.Values[:0]
	for i := range w.opts.histograms {
		value, ok := query.Number(w.opts.histograms[i].Get(&d.Doc))
		if !ok {
			value = math.NaN()
		}
		doc.Values = append(doc.Values, value)
	}
	return doc
}

func appendTexts(texts [][]byte, paths []query.Path, d *stream.Doc) [][]byte {
	for i := range paths {
		texts = append(texts, paths[i].Get(&d.Doc).Text())
	}
	return texts
}

func (w *worker) findStopWords(d *stream.Doc) *stats.StopWords {
	if w.userStopWords != nil {
		return w.userStopWords
	}
	l := locale.Lookup(d.Language(w.opts.lang))
	if l == nil {
		d.Note(noStopWordsNote)
		return nil
	}
	stopWords, ok := w.builtInStopWords.Load(l)
	if !ok {
		stopWords, _ = w.builtInStopWords.LoadOrStore(l, stats.NewStopWords(l.StopWords))
	}
	return stopWords.(*stats.StopWords)
}
