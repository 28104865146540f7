package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"jsieve/internal/cli"
	"jsieve/internal/fileio"
	"jsieve/internal/format/tokenstore"
	"jsieve/internal/stream"
)

func runStore(env *cli.Env, opts *options, j *job) error {
	store, err := createStore(env, opts, j)
	if err != nil {
		return err
	}
	err = j.run(env, func(w *worker) stream.Worker {
		batch := store.NewBatch()
		return stream.Worker{
			Process: func(doc *stream.Doc) error {
				w.encodeAndTag(doc)
				batch.Add(w.ids)
				return nil
			},
			Steps: []stream.Step{{Name: "checksum", Ordered: true, Run: func([]*stream.Doc) error {
				store.Hash(batch)
				return nil
			}}},
			Decide: func(docs []*stream.Doc) error {
				return store.Write(batch, func(index int, offset int64) { docs[index].SetInt("token_offset", offset) })
			},
		}
	})
	if err != nil {
		return err
	}
	if err := env.CheckEmptyInputFile(filepath.Join(opts.storeDir, opts.storeFormat.TokensFile())); err != nil {
		return err
	}
	return store.Finish()
}

func createStore(env *cli.Env, opts *options, j *job) (*tokenstore.Writer, error) {
	// The index of another format would outlive the ids that it describes.
	for _, format := range tokenstore.Formats {
		_, err := os.Stat(filepath.Join(opts.storeDir, format.IndexFile()))
		if err == nil && format != opts.storeFormat {
			return nil, fmt.Errorf("%s holds a store in the %s format, but --store-format is %s; remove it or use another directory",
				opts.storeDir, format, opts.storeFormat)
		}
	}
	if err := os.MkdirAll(opts.storeDir, 0o777); err != nil {
		return nil, fileio.WrapPathError(opts.storeDir, err)
	}
	storeOptions := tokenstore.Options{
		Format:             opts.storeFormat,
		VocabSize:          j.tokenizer.Size(),
		EOS:                j.suffix[0],
		TokenizerName:      opts.tokenizerName,
		TokenizerReference: cmp.Or(opts.tokenizerName, opts.tokenizerPath, "bytes"),
		Create:             func(name string) (io.Writer, error) { return env.Create(filepath.Join(opts.storeDir, name)) },
		CreateScratch:      func() (io.ReadWriteSeeker, error) { return env.Scratch() },
	}
	if opts.addBOS {
		storeOptions.BOS = &j.prefix[0]
	}
	if j.tokenizerJSON != nil {
		storeOptions.TokenizerName = cmp.Or(opts.tokenizerName, inferTokenizerName(opts.tokenizerPath))
		storeOptions.TokenizerSHA256 = fmt.Sprintf("%x", sha256.Sum256(j.tokenizerJSON))
	}
	return tokenstore.NewWriter(storeOptions)
}

// inferTokenizerName returns the base name of path. The conventional one identifies nothing, so it
// is preceded by its directory's name, as in "gpt2/tokenizer.json".
func inferTokenizerName(path string) string {
	name := filepath.Base(path)
	if name != "tokenizer.json" {
		return name
	}
	return filepath.Join(filepath.Base(filepath.Dir(path)), name)
}
