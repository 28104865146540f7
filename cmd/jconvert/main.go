// Jconvert turns files of any supported format into documents.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/command/convert"
	"jsieve/internal/dataset"
	"jsieve/internal/dataset/remote"
	"jsieve/internal/fileio"
	"jsieve/internal/format/record"
)

const help = `Reads JSONL, JSON, Parquet, CSV, TSV, plain text, HTML, WARC, WET, CoNLL-U and
TEI, through gzip, zstd, xz and bzip2, and writes {"text", "id", "metadata"}
lines. A web page has "html" instead of "text", for jextract. The suffix gives
the format. A directory is read in sorted order, with its subdirectories.
An input may also be an https:// or s3:// URL, or a list of them named *.paths.

The id is the field uid, else --id-field, else id, else the dataset and the
row. metadata.dataset is the file's name without its suffixes, or the name of
its subdirectory. All other fields go under metadata.`

type options struct {
	convert       convert.Options
	merge         convert.MergeOptions
	encodingName  string
	delimiter     string
	domain        string
	assignments   []string
	pinSpecs      []string
	maxPageBytes  int64
	onlyPathsFile string
	baseURL       string
	retries       int
}

func main() {
	opts := new(options)
	cli.Main(&cli.Command{
		Name:    "jconvert",
		Summary: "turn files of any supported format into documents",
		Help:    help,
		Args:    "[file, directory or URL...]",
		Examples: []string{
			"jconvert extracted/ -o corpus.jsonl.zst",
			"jconvert --text-field contents --metadata-fields title,date pages.parquet",
			"jconvert --dataset novels --encoding windows-1250 books/",
			"jconvert crawl.warc.gz | jextract",
			"jconvert --base-url https://data.commoncrawl.org/ wet.paths.gz",
		},
		Kind:     cli.Rewriter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runConvert(env, opts) },
	})
}

// AddFlags defines the command's own flags.
func (o *options) AddFlags(f *cli.Flags) {
	c := &o.convert
	c.Unit = record.File
	c.DatasetFrom = convert.FromFile
	cli.Choice(f, &c.From, "from", dataset.Formats, "read this format, whatever the suffix")
	f.StringVar(&o.encodingName, "encoding", "", "read text that has no byte-order mark in this `encoding`, such as windows-1250 (default UTF-8)")
	cli.Choice(f, &c.Unit, "split", []record.Unit{record.File, record.Paragraph, record.Line}, "what makes a document in text, CoNLL-U and TEI")
	f.StringVar(&o.delimiter, "delimiter", "", "the `character` between CSV cells, or \"tab\" (default the one in the header)")
	f.BoolVar(&c.NoQuotes, "no-quotes", false, "treat quotation marks in CSV and TSV as plain text")
	f.IntVar(&c.SkipLines, "skip-lines", 0, "skip `n` lines above a CSV header")
	f.Size(&o.maxPageBytes, "max-page-bytes", 16<<20, "skip and count a web page that is larger after decompression")
	o.merge.AddFlags(f)
	f.StringVar(&c.IDField, "id-field", "", "take the id from this `field` when there is no uid")
	f.BoolVar(&c.NoRowIDs, "no-row-ids", false, "leave a record that has no id without one, as rows shift when a file is edited")
	f.BoolVar(&c.SkipHTML, "skip-html", false, "skip the HTML files of a directory, for a pipe without jextract")
	f.Mark(spec.RoleRecipeOwned, "skip-html")
	f.StringVar(&c.Dataset, "dataset", "", "set metadata.dataset to this `key` (default the file's)")
	cli.Choice(f, &c.DatasetFrom, "dataset-from", []convert.DatasetOrigin{convert.FromFile, convert.FromInput}, "make a dataset of each file in a directory, or of each argument")
	f.StringVar(&o.domain, "domain", "", "set metadata.domain to this `name`")
	f.StringArrayVar(&o.assignments, "set", nil, "give every document a string under metadata, as `name=value` (repeatable)")
	f.StringSliceVar(&c.MetadataFields, "metadata-fields", nil, "keep only these `fields`, and url (default all)")
	f.BoolVar(&c.Provenance, "provenance", false, "write metadata.source_file and the zero-based metadata.source_row")
	f.BoolVar(&c.Annotations, "include-annotations", false, "join <key>.annotations.jsonl.gz, line by line, as metadata.annotations")
	f.StringSliceVar(&c.Joins, "join", nil, "join <key>.<kind>.jsonl by id as metadata.<kind>, for these `kinds`: "+strings.Join(dataset.SidecarKinds, ", "))
	f.StringArrayVar(&o.pinSpecs, "pin", nil, "first check that the inputs are exactly these, each as `name=bytes:sha256`")
	f.StringVar(&o.onlyPathsFile, "only-from", "", "read only the inputs whose NUL-terminated paths are in this `file`, with the ids of a run over all")
	f.StringVar(&c.TempDir, "temp-dir", "", "keep piped Parquet and joined sidecars in this `directory` (default $TMPDIR)")
	f.StringVar(&o.baseURL, "base-url", "", "resolve the relative entries of a path list, such as warc.paths.gz, against this `URL`")
	f.IntVar(&o.retries, "retries", remote.DefaultRetries, "repeat a failed request up to `n` times in a row, with growing delays")
	f.Mark(spec.RoleUnkeyed, "temp-dir", "retries")
	f.Mark(spec.RoleRecipeOwned, "only-from")
}

func (o *options) check(env *cli.Env) (err error) {
	c := &o.convert
	if o.encodingName != "" {
		c.Encoding, err = record.LookupEncoding(o.encodingName)
		if err != nil {
			return err
		}
	}
	switch {
	case o.delimiter == "tab" || o.delimiter == `\t`:
		c.Delimiter = '\t'
	case len(o.delimiter) == 1 && !strings.ContainsAny(o.delimiter, "\"\r\n"):
		c.Delimiter = o.delimiter[0]
	case o.delimiter != "":
		return errors.New(`--delimiter takes one ASCII character, or "tab"`)
	}
	if c.SkipLines < 0 || o.retries < 0 {
		return errors.New("--skip-lines and --retries cannot be negative")
	}
	if err := remote.CheckBaseURL(o.baseURL); err != nil {
		return fmt.Errorf("--base-url: %w", err)
	}
	c.Remote = remote.NewClient(o.baseURL, o.retries)
	if o.domain != "" {
		o.assignments = slices.Insert(o.assignments, 0, "domain="+o.domain)
	}
	for _, assignment := range o.assignments {
		name, value, found := strings.Cut(assignment, "=")
		if !found {
			return fmt.Errorf("--set %q is not name=value", assignment)
		}
		c.Constants = append(c.Constants, convert.Constant{Name: name, Value: value})
	}
	for _, pinSpec := range o.pinSpecs {
		pin, err := convert.ParsePin(pinSpec)
		if err != nil {
			return err
		}
		c.Pins = append(c.Pins, pin)
	}
	c.TextField = env.TextField
	c.MaxBytes = env.MaxLineBytes
	c.MaxPageBytes = int(min(o.maxPageBytes, int64(env.MaxLineBytes)))
	c.SkipBad = env.SkipBad
	c.IsReported = env.Detailed
	return c.Check()
}

func runConvert(env *cli.Env, opts *options) error {
	paths, err := env.InputPaths()
	if err != nil {
		return err
	}
	if opts.onlyPathsFile != "" {
		list, err := os.ReadFile(opts.onlyPathsFile)
		if err != nil {
			return fileio.WrapPathError(opts.onlyPathsFile, err)
		}
		opts.convert.OnlyPaths = strings.FieldsFunc(string(list), func(r rune) bool { return r == 0 })
	}
	notes := noteCollector{counts: map[string]int64{}}
	opts.convert.Note = func(message string) { notes.add(message, 0) }
	opts.convert.CountSkipped = func(reason string) { notes.add("skipped "+reason, 1) }
	conversion, err := convert.New(paths, opts.convert)
	if err != nil {
		return err
	}
	if env.Cores > 1 && conversion.HasXZInput() {
		conversion.EnableParallelXZ(env.Cores, env.Memory())
	}
	job, err := conversion.NewMergeJob(opts.merge)
	if err != nil {
		return err
	}
	if err := env.StreamSources(conversion.Sources(), job); err != nil {
		return err
	}
	for message, count := range notes.counts {
		env.Report.Note(message, count)
	}
	return conversion.Finish()
}

// noteCollector takes the notes of concurrent readers while the engine owns the report.
type noteCollector struct {
	mu     sync.Mutex
	counts map[string]int64
}

func (n *noteCollector) add(message string, documentCount int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.counts[message] += documentCount
}
