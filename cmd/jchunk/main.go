// Jchunk cuts documents into chunks at sentence ends.
package main

import (
	"errors"
	"fmt"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/stream"
	"jsieve/internal/text/chunk"
	"jsieve/internal/text/normalize"
	"jsieve/internal/tokenizer"
)

const help = `Cuts each document into chunks that are as long as the limits allow. A cut falls
at a sentence end (not after an abbreviation, initial or ordinal), else at a
line end, else between words, else between characters. Only the white space at
the cuts is lost, and a blank document is dropped by the rule "empty".

With --overlap, a chunk starts with the last sentences of the previous one, or
with its last words if no sentence fits. The limits include the overlap.

A chunk keeps its document's fields. Its id is PARENT#N, with the document's id
(or, lacking one, its position in the input) in metadata.parent_id and N, from 0,
in metadata.chunk. A parent_id that jchunk did not write moves to
metadata.source_parent_id.

--max-tokens counts as the model will: the tokenizer's special tokens are
included, and --form names the normalization that jnorm will apply. The chunks
themselves are not normalized.`

// noNormalization is the default of --form.
const noNormalization normalize.Form = "none"

type options struct {
	maxChars, maxTokens float64
	overlap             int
	tokenizerPath       string
	parseSpecialTokens  bool
	form                normalize.Form
	language            string
}

func (opts *options) AddFlags(f *cli.Flags) {
	opts.form = noNormalization
	f.Max(&opts.maxChars, "max-chars", 820, "most characters in a chunk; off with --max-tokens, unless given")
	f.Max(&opts.maxTokens, "max-tokens", math.Inf(1), "most tokens in a chunk, special tokens included")
	f.IntVar(&opts.overlap, "overlap", 0, "repeat up to `N` characters of the previous chunk, or tokens with --max-tokens")
	f.File(&opts.tokenizerPath, "tokenizer", "count tokens with this Hugging Face tokenizer.json `file`")
	f.BoolVar(&opts.parseSpecialTokens, "parse-special-tokens", false, "count a special token's literal as that token, as the library does")
	cli.Choice(f, &opts.form, "form", append([]normalize.Form{noNormalization}, normalize.Forms...), "count tokens after this normalization")
	f.StringVar(&opts.language, "lang", "", "use the abbreviations of this `language` (default each document's language tag, else en)")
}

func (opts *options) check(env *cli.Env) error {
	countsTokens := !math.IsInf(opts.maxTokens, 1)
	limit := opts.maxChars
	if countsTokens {
		limit = opts.maxTokens
	}
	switch {
	case opts.maxChars < 1 || opts.maxTokens < 1:
		return errors.New("--max-chars and --max-tokens must be at least 1")
	case countsTokens != (opts.tokenizerPath != ""):
		return errors.New("--max-tokens and --tokenizer require each other")
	case !countsTokens && opts.form != noNormalization:
		return errors.New("--form requires --max-tokens; use jnorm to normalize the text")
	case opts.overlap < 0 || float64(opts.overlap) >= limit:
		return fmt.Errorf("--overlap is %d; expected at least 0 and less than the chunk limit, %g", opts.overlap, limit)
	case countsTokens && !env.Flags.Changed("max-chars"):
		opts.maxChars = math.Inf(1)
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jchunk",
		Summary: "cut documents into chunks at sentence ends",
		Help:    help,
		Examples: []string{
			"jchunk --max-chars 2000 --overlap 200 corpus.jsonl",
			"jchunk --max-tokens 128 --tokenizer tokenizer.json --form bert corpus.jsonl | jnorm --form bert",
		},
		Kind:     cli.Filter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runChunk(env, &opts) },
	})
}

func runChunk(env *cli.Env, opts *options) error {
	t, err := loadTokenizer(opts)
	if err != nil {
		return err
	}
	var cacheBytes int64
	job := stream.Each(func() func(*stream.Doc) error {
		w := &worker{language: opts.language, chunker: newChunker(opts, t, cacheBytes)}
		return w.process
	})
	if t != nil {
		cacheBytes = tokenizer.CacheBytes(env.Memory(), env.MaxWorkers())
		job.Memory.PerWorker = tokenizer.MinCacheBytes
	}
	return env.Stream(job)
}

// loadTokenizer returns nil if tokens are not counted.
func loadTokenizer(opts *options) (*tokenizer.Tokenizer, error) {
	if opts.tokenizerPath == "" {
		return nil, nil
	}
	t, _, err := modelfile.OpenTokenizer(opts.tokenizerPath, tokenizer.Options{ParseSpecialTokens: opts.parseSpecialTokens})
	if err != nil {
		return nil, err
	}
	if specialCount := t.SpecialTokens(); limitToInt(opts.maxTokens)-opts.overlap <= specialCount {
		return nil, cli.Usagef("--max-tokens must be more than --overlap plus the tokenizer's %d special tokens", specialCount)
	}
	return t, nil
}

func newChunker(opts *options, t *tokenizer.Tokenizer, cacheBytes int64) *chunk.Chunker {
	chunker := &chunk.Chunker{MaxChars: limitToInt(opts.maxChars), Overlap: opts.overlap}
	if t == nil {
		return chunker
	}
	encoder := t.NewEncoderWithCache(cacheBytes)
	var normalized []byte
	chunker.MaxTokens = limitToInt(opts.maxTokens) - t.SpecialTokens()
	chunker.CountTokens = func(piece []byte) int {
		if opts.form != noNormalization {
			normalized = opts.form.Append(normalized[:0], piece)
			piece = normalized
		}
		return encoder.Count(piece)
	}
	return chunker
}

func limitToInt(limit float64) int { return int(min(limit, math.MaxInt32)) }
