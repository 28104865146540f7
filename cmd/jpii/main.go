// Jpii drops or masks documents that hold personal data.
package main

import (
	"errors"
	"fmt"

	"jsieve/internal/cli"
	"jsieve/internal/filter/pii"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
)

const help = `Searches every string of a document for personal data, at any depth, except
--exempt-fields. A document with a match is dropped. With --mask it is kept, and
each match is replaced by [EMAIL], [PHONE] and so on; in an id, with a digest.

The default kinds are email, phone, address (of a home), and the identifiers
that have a checksum: pesel, emso, iban and card. With --mask, public-ip is a
default too. The kind ip includes private addresses.

A reason gives only the kind, field and character offset of the first match.
The rejects file contains the dropped documents unmasked, so keep it private.`

type options struct {
	kindNames    []string
	exemptFields []string
	mask         bool
	writeStatus  bool

	// Set by check.
	kinds       pii.Kind
	exemptPaths []query.Path
}

func (opts *options) AddFlags(f *cli.Flags) {
	f.StringSliceVar(&opts.kindNames, "kinds", []string{"default"}, "search for these `kinds`; \"default\" and \"all\" name several")
	f.StringSliceVar(&opts.exemptFields, "exempt-fields", nil, "do not search or mask these `fields`, such as an author's credit")
	f.BoolVar(&opts.mask, "mask", false, "replace the matches instead of dropping the document")
	f.BoolVar(&opts.writeStatus, "status", false, "write metadata.privacy_status, \"passed\" or \"masked\", on kept documents")
}

func (opts *options) check(env *cli.Env) error {
	if opts.mask && env.Mode == stream.Dropped {
		return errors.New("--mask drops nothing, so -v would print nothing")
	}
	defaultKinds := pii.Default
	if opts.mask {
		defaultKinds = pii.DefaultMasked
	}
	var err error
	opts.kinds, err = pii.ParseKinds(opts.kindNames, defaultKinds)
	if err != nil {
		return fmt.Errorf("--kinds: %w", err)
	}
	opts.exemptPaths, err = query.ParsePaths(opts.exemptFields)
	if err != nil {
		return fmt.Errorf("--exempt-fields: %w", err)
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jpii",
		Summary: "drop or mask personal data",
		Help:    help,
		Examples: []string{
			"jpii --rejects quarantine.jsonl corpus.jsonl",
			"jpii --mask --kinds all --exempt-fields author corpus.jsonl",
		},
		Kind:     cli.Filter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runPII(env, &opts) },
	})
}

func runPII(env *cli.Env, opts *options) error {
	if opts.mask {
		// Masking drops nothing, so --tag would only exempt the documents that arrive rejected.
		env.Mode = stream.Kept
	}
	job := stream.Each(func() func(*stream.Doc) error { return newWorker(opts, env.TextField).process })
	job.Memory.PerLineByte = 3 // the folded, the labeled and the masked copy of a string
	return env.Stream(job)
}
