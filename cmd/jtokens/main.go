// Jtokens counts, stores or packs the subword tokens of documents.
package main

import (
	"errors"
	"fmt"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/command/modelfile"
	"jsieve/internal/format/tokenstore"
	"jsieve/internal/humanize"
	"jsieve/internal/stream"
	"jsieve/internal/tokenizer"
)

const help = `Writes metadata.token_count, by a Hugging Face tokenizer.json (BPE, WordPiece or
Unigram) or else in UTF-8 bytes. The ids are those of the tokenizers library
with add_special_tokens=False, and are never truncated or padded. A special
token's literal, such as <|im_start|>, is encoded as ordinary text.

--store writes every document's ids and one end token to a directory, for
numpy.memmap, Megatron-LM, datatrove or OLMo. The documents are passed on with
their offset in metadata.token_offset.

--pack concatenates the documents, each with an end token, and prints rows of
N input_ids instead of them. End tokens pad the last row.`

type mode int

const (
	modeCount mode = iota
	modeStore
	modePack
)

// maxRowTokens is the largest --pack.
const maxRowTokens = 1 << 24

type options struct {
	tokenizerPath      string
	tokenizerName      string
	parseSpecialTokens bool
	writeIDs           bool
	addBOS, addEOS     bool
	bosToken, eosToken string
	storeDir           string
	storeFormat        tokenstore.Format
	rowTokens          int

	mode mode // set by check
}

func (opts *options) AddFlags(f *cli.Flags) {
	opts.storeFormat = tokenstore.Native
	f.File(&opts.tokenizerPath, "tokenizer", "the tokenizer.json `file` (default none: a token is a byte)")
	f.BoolVar(&opts.parseSpecialTokens, "parse-special-tokens", false, "encode a special token's literal as that token, as the library does")
	f.BoolVar(&opts.writeIDs, "ids", false, "write metadata.token_ids too")
	f.BoolVar(&opts.addBOS, "bos", false, "begin each document with one begin token, and count it")
	f.StringVar(&opts.bosToken, "bos-token", "", "the begin `token`; implies --bos (default the tokenizer's own)")
	f.BoolVar(&opts.addEOS, "eos", false, "end each document with one end token, and count it")
	f.StringVar(&opts.eosToken, "eos-token", "", "the end `token`; implies --eos (default the tokenizer's own)")
	f.StringVar(&opts.storeDir, "store", "", "write the ids to this `directory`; implies --eos")
	cli.Choice(f, &opts.storeFormat, "store-format", tokenstore.Formats, "the layout of --store")
	f.StringVar(&opts.tokenizerName, "tokenizer-name", "", "record this `name` in the store, such as the Hub name that nanotron loads")
	f.IntVar(&opts.rowTokens, "pack", 0, "print rows of `N` input_ids instead of documents; implies --eos")
	f.Mark(spec.RoleRecipeOwned, "store")
}

func (opts *options) check(env *cli.Env) error {
	if opts.storeDir != "" {
		opts.mode = modeStore
	}
	if env.Flags.Changed("pack") {
		opts.mode = modePack
	}
	opts.addBOS = opts.addBOS || opts.bosToken != ""
	opts.addEOS = opts.addEOS || opts.eosToken != "" || opts.mode != modeCount
	switch {
	case opts.eosToken != "" && opts.tokenizerPath == "":
		return errors.New("--eos-token requires --tokenizer")
	case opts.addBOS && opts.tokenizerPath == "":
		return errors.New("--bos and --bos-token require --tokenizer")
	case opts.mode == modePack && (opts.rowTokens < 1 || opts.rowTokens > maxRowTokens):
		return fmt.Errorf("--pack is %d; expected 1 to %d", opts.rowTokens, maxRowTokens)
	case opts.mode == modePack && (opts.storeDir != "" || opts.writeIDs):
		return errors.New("--pack prints rows instead of documents, so it excludes --store and --ids")
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jtokens",
		Summary: "count, store or pack subword tokens",
		Help:    help,
		Examples: []string{
			"jtokens --tokenizer tokenizer.json corpus.jsonl",
			"jtokens --tokenizer tokenizer.json --store tokens --store-format megatron corpus.jsonl -o index.jsonl",
			"jtokens --tokenizer tokenizer.json --pack 2048 corpus.jsonl -o rows.jsonl",
		},
		Kind:     cli.Rewriter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runTokens(env, &opts) },
	})
}

func runTokens(env *cli.Env, opts *options) error {
	// A recipe checks a config's flags without its own --store, so check cannot test this.
	if opts.mode != modeStore && opts.storeFormat != tokenstore.Native {
		return cli.Usagef("--store-format requires --store")
	}
	j, err := newJob(env, opts)
	if err != nil {
		return err
	}
	switch opts.mode {
	case modeCount:
		err = j.run(env, (*worker).newCountWorker)
	case modeStore:
		err = runStore(env, opts, j)
	case modePack:
		err = runPack(env, opts, j)
	}
	env.Notef("%s tokens", humanize.Thousands(j.countTokens()))
	return err
}

// job holds what the workers have in common.
type job struct {
	tokenizer      *tokenizer.Tokenizer
	tokenizerJSON  []byte            // nil when tokens are bytes
	prefix, suffix []uint32          // the BOS and the EOS, if requested
	idTable        idTable           // nil unless ids are printed
	memoryCost     stream.MemoryCost // beyond the caches' part of --memory
	workers        []*worker
}

func newJob(env *cli.Env, opts *options) (*job, error) {
	j := &job{tokenizer: tokenizer.Bytes()}
	if opts.tokenizerPath == "" {
		env.Notef("no --tokenizer, so tokens are UTF-8 bytes")
	} else {
		var err error
		j.tokenizer, j.tokenizerJSON, err = modelfile.OpenTokenizer(opts.tokenizerPath, tokenizer.Options{ParseSpecialTokens: opts.parseSpecialTokens})
		if err != nil {
			return nil, err
		}
	}
	if opts.addBOS {
		bos, err := j.tokenizer.ReserveBOS(opts.bosToken)
		if err != nil {
			return nil, fmt.Errorf("%s: %w (use --bos-token to name the begin token)", opts.tokenizerPath, err)
		}
		j.prefix = []uint32{bos}
	}
	if opts.addEOS {
		eos, err := j.tokenizer.ReserveEOS(opts.eosToken)
		if err != nil {
			return nil, fmt.Errorf("%s: %w (use --eos-token to name the end token)", opts.tokenizerPath, err)
		}
		j.suffix = []uint32{eos}
	}
	if opts.writeIDs || opts.mode == modePack {
		j.idTable = newIDTable(j.tokenizer.Size())
	}
	// A byte of text is at most one id, which takes 4 bytes, 4 more in a store's batch, and 8 as
	// JSON in each of three buffers. Growing slices add to that, and most ids cover several bytes.
	j.memoryCost.PerWorker = tokenizer.MinCacheBytes
	if j.idTable != nil {
		j.memoryCost.PerLineByte = 24
	} else if opts.mode == modeStore {
		j.memoryCost.PerLineByte = 8
	}
	return j, nil
}

// run streams the input through the callbacks that newCallbacks returns for each worker.
func (j *job) run(env *cli.Env, newCallbacks func(*worker) stream.Worker) error {
	cacheBytes := tokenizer.CacheBytes(env.Memory(), env.MaxWorkers())
	return env.Stream(stream.Job{
		NewWorker: func() stream.Worker {
			w := &worker{job: j, encoder: j.tokenizer.NewEncoderWithCache(cacheBytes)}
			j.workers = append(j.workers, w)
			return newCallbacks(w)
		},
		Memory: j.memoryCost,
	})
}

func (j *job) countTokens() (total int64) {
	for _, w := range j.workers {
		total += w.tokenCount
	}
	return total
}
