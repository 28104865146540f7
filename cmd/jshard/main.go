// Jshard writes documents as JSONL or Parquet shards.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/command/shard"
	"jsieve/internal/dataset"
	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/fileio"
	"jsieve/internal/humanize"
)

const help = `Writes DIR/00000.jsonl.gz, 00001.jsonl.gz and so on; with --by, a directory of
them for each value of a field. All Parquet shards of a run have one schema,
which holds every field of every row.

The shards appear when the input has ended, and replace those of the last run.
No other file is replaced or deleted, and a failed run changes nothing.`

type mode int

const (
	modeWrite mode = iota
	modeVerify
)

type options struct {
	shard        shard.Options
	mode         mode
	fieldSpecs   []string
	writeCard    bool
	cardTextPath string
	verifyDir    string
}

func main() {
	opts := &options{shard: shard.Options{Format: dataset.JSONL, Compression: fileio.Gzip}}
	cli.Main(&cli.Command{
		Name:    "jshard",
		Summary: "write documents as JSONL or Parquet shards",
		Help:    help,
		Examples: []string{
			"jshard --dir corpus --by dataset corpus.jsonl",
			"jshard --dir hub --format parquet --name 'data/train-{n}-of-{total}' --fields text,id,url --card --manifest corpus.jsonl",
			"jshard --verify hub",
		},
		Kind:     cli.Rewriter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runShard(env, opts) },
	})
}

// AddFlags defines the command's own flags.
func (o *options) AddFlags(f *cli.Flags) {
	f.StringVar(&o.shard.Dir, "dir", "", "write into this `directory`")
	f.StringSliceVar(&o.shard.By, "by", nil, "make a directory for each value of these `fields`, one inside the other")
	f.StringSliceVar(&o.shard.Groups, "groups", nil, "write an empty shard for those of these `values` of --by that no document has")
	cli.Choice(f, &o.shard.Format, "format", []dataset.Format{dataset.JSONL, dataset.Parquet}, "write this format")
	cli.Choice(f, &o.shard.Compression, "compression", []fileio.Compression{fileio.Gzip, fileio.Zstd, fileio.Plain}, "compress JSONL this way; Parquet is always zstd")
	f.Size(&o.shard.MaxBytes, "max-shard-bytes", 200e6, "start a new shard before one exceeds this size, measured as uncompressed JSONL")
	f.StringVar(&o.shard.Name, "name", "{n}", "name the shards by this `pattern` of {n}, {total} and {by}, without the suffix")
	f.StringSliceVar(&o.fieldSpecs, "fields", nil, "write only these `columns`, each FIELD, NAME=FIELD, NAME=has:FIELD (true or false) or NAME=json:FIELD (a string)")
	f.BoolVar(&o.shard.Manifest, "manifest", false, "write manifest.json, with each shard's rows, bytes and SHA-256")
	f.BoolVar(&o.writeCard, "card", false, "write README.md, a dataset card with measured counts")
	f.File(&o.cardTextPath, "card-text", "begin the card with this Markdown `file`; implies --card")
	f.StringVar(&o.verifyDir, "verify", "", "write nothing, but check this `directory` against its manifest")
	f.Mark(spec.RoleRecipeOwned, "dir", "verify")
	f.StringP("output", "o", "", "") // hides the shared flag from the help; check rejects it
	f.Lookup("output").Hidden = true
}

func (o *options) check(env *cli.Env) (err error) {
	if o.verifyDir != "" {
		o.mode = modeVerify
	}
	switch {
	case env.Flags.Changed("output"):
		return errors.New("shards go to --dir, not -o")
	case o.mode == modeVerify && (o.shard.Dir != "" || len(env.Args) > 0):
		return errors.New("--verify takes one directory, and no --dir or input")
	}
	o.shard.Fields, err = shard.ParseFields(o.fieldSpecs)
	if err != nil {
		return err
	}
	return o.shard.Check()
}

func runShard(env *cli.Env, opts *options) error {
	if opts.mode == modeVerify {
		return verifyShards(env, opts.verifyDir)
	}
	return writeShards(env, opts)
}

func verifyShards(env *cli.Env, dir string) error {
	expected, err := manifest.Read(dir)
	if err != nil {
		return err
	}
	env.Notef("%s matches its manifest: %s", dir, formatTotals(expected))
	return expected.Verify(dir, env.Cores)
}

func writeShards(env *cli.Env, opts *options) error {
	if _, err := env.InputPaths(); err != nil {
		return err
	}
	if opts.shard.Dir == "" {
		return cli.Usagef("--dir is required")
	}
	if err := opts.loadCard(); err != nil {
		return fileio.WrapPathError(opts.cardTextPath, err)
	}
	opts.shard.TextField = env.TextField
	opts.shard.Cores = env.Cores
	writer, err := shard.NewWriter(opts.shard)
	if err != nil {
		return err
	}
	defer writer.Close()
	if err := env.Stream(writer.Job()); err != nil {
		return err
	}
	if err := env.CheckEmptyInput(opts.shard.Dir); err != nil && writer.ReplacesRows() {
		return err
	}
	if err := env.PrepareCommit(); err != nil {
		return err
	}
	written, err := writer.Commit(env.Memory())
	if err != nil {
		return err
	}
	if absent := writer.FindAbsentFields(); len(absent) > 0 && written.Rows > 0 {
		env.Notef("no document had %s", strings.Join(absent, ", "))
	}
	env.Notef("wrote %s", formatTotals(written))
	return nil
}

func (o *options) loadCard() error {
	if o.writeCard || o.cardTextPath != "" {
		o.shard.Card = new(card.Card)
	}
	if o.cardTextPath == "" {
		return nil
	}
	text, err := os.ReadFile(o.cardTextPath)
	if err != nil {
		return err
	}
	return o.shard.Card.SetText(string(text))
}

func formatTotals(m *manifest.Manifest) string {
	return fmt.Sprintf("%s shard(s) of %s in all", humanize.Thousands(int64(len(m.Files))), humanize.Bytes(m.Bytes))
}
