// Command jnorm normalizes the text of documents.
package main

import (
	"bytes"

	"jsieve/internal/cli"
	"jsieve/internal/stream"
	"jsieve/internal/text"
	"jsieve/internal/text/mojibake"
	"jsieve/internal/text/normalize"
)

const help = `--form nfc keeps the text's wording. It composes characters (Unicode NFC), turns
every kind of line end into a line feed and every run of spaces within a line
into one, and removes byte-order marks, spaces at line ends and white space
around the text. Blank lines in a row become one. Indentation stays.

--form nfkc also replaces compatibility characters (Unicode NFKC): full-width
forms, ligatures and superscripts become plain letters and digits.

--form bert leaves only a-z, 0-9 and single spaces. Accents are removed, and
letters such as ß, æ and ł become ss, ae and l. Anything else becomes a space,
so words are never joined.

--fix-encoding first restores UTF-8 that was decoded with another code page
(cafÃ©, Domaƒçini), and decodes HTML entities outside Markdown code. It changes
only what the surrounding text shows to be an error.

--min-chars counts what is left. A dropped document shows its normalized text.`

type options struct {
	form        normalize.Form
	minChars    float64
	fixEncoding bool
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	opts.form = normalize.NFC
	cli.Choice(flags, &opts.form, "form", normalize.Forms, "the normal form")
	flags.BoolVar(&opts.fixEncoding, "fix-encoding", false, "repair mojibake and decode HTML entities")
	flags.Min(&opts.minChars, "min-chars", 1, "drop a document with fewer characters left")
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:     "jnorm",
		Summary:  "normalize text",
		Help:     help,
		Examples: []string{"jnorm --fix-encoding corpus.jsonl", "jchunk corpus.jsonl | jnorm --form bert --min-chars 200"},
		Kind:     cli.Filter,
		Behavior: 1,
		Flags:    opts.AddFlags,
		Run:      func(env *cli.Env) error { return runNorm(env, &opts) },
	})
}

func runNorm(env *cli.Env, opts *options) error {
	job := stream.Job{
		NewWorker: func() stream.Worker {
			w := &worker{opts: opts}
			return stream.Worker{BeginBatch: w.resetTexts, Process: w.processDocument}
		},
		Memory: stream.MemoryCost{PerLineByte: 3}, // the result, and a copy to compose it
	}
	if opts.fixEncoding {
		job.Memory.PerLineByte += 4 // the unescaped text, and the repairer's buffers
	}
	return env.Stream(job)
}

type worker struct {
	opts      *options
	texts     []byte // the changed texts of the batch, which is written later
	repairer  mojibake.Repairer
	unescaped []byte
}

func (w *worker) resetTexts() { w.texts = w.texts[:0] }

func (w *worker) processDocument(doc *stream.Doc) error {
	source := doc.Text()
	if w.opts.fixEncoding {
		// Entities come first, because mojibake can be escaped: "&Atilde;&copy;".
		w.unescaped = mojibake.AppendUnescaped(w.unescaped[:0], source)
		source = w.repairer.Repair(w.unescaped)
	}
	start := len(w.texts)
	w.texts = w.opts.form.Append(w.texts, source)
	normalized := w.texts[start:]
	if !bytes.Equal(normalized, doc.Text()) {
		doc.SetText(normalized)
	}
	charCount := float64(text.CountChars(normalized))
	doc.Measure("chars", charCount, w.opts.minChars)
	if charCount < w.opts.minChars {
		doc.Reject("min-chars", charCount, w.opts.minChars)
	}
	return nil
}
