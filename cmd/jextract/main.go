// Command jextract replaces the HTML of documents with the text of their main content.
package main

import (
	"errors"
	"fmt"

	"jsieve/internal/cli"
	"jsieve/internal/extract"
	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/model"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

const help = `A built-in model scores each paragraph, heading, list item, table row and code
listing of a page, and drops menus, footers, advertisements and the like. The
rest becomes the document's text, and the page's title becomes metadata.title.
A document without HTML passes unchanged.

All formats keep paragraphs, lists, table rows, the indentation of code,
superscripts (10^6) and formulas (as TeX). --format markdown also marks up
headings, quotations, tables and code. --format lines is text without blank
lines between paragraphs.

A page is dropped if it has no visible text (no-text), no main content
(no-main-content), or more than 1,000,000 elements and text nodes (max-nodes).`

type options struct {
	extract.Options
	htmlField string
	keepHTML  bool
}

// AddFlags defines the flags that set the options.
func (opts *options) AddFlags(flags *cli.Flags) {
	opts.Format = extract.Text
	flags.StringVar(&opts.htmlField, "html-field", "html", "the `field` that holds the page")
	cli.Choice(flags, &opts.Format, "format", extract.Formats, "the format of the text")
	flags.Float64Var(&opts.Threshold, "threshold", extract.DefaultThreshold,
		"keep blocks with at least this `score`, from 0 to 1; a lower value keeps more")
	flags.BoolVar(&opts.AllText, "all-text", false, "keep all visible text, not only the main content")
	flags.BoolVar(&opts.keepHTML, "keep-html", false, "keep the HTML field in the output")
}

func (opts *options) check(env *cli.Env) error {
	switch {
	case !(opts.Threshold >= 0 && opts.Threshold <= 1):
		return fmt.Errorf("--threshold is %v, expected a number from 0 to 1", opts.Threshold)
	case opts.AllText && env.Flags.Changed("threshold"):
		return errors.New("--threshold has no effect with --all-text")
	case opts.keepHTML && opts.htmlField == env.TextField:
		return fmt.Errorf("--keep-html requires different values for --html-field and --text-field, but both are %q", opts.htmlField)
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:     "jextract",
		Summary:  "extract the main content of web pages",
		Help:     help,
		Examples: []string{"jconvert crawl.warc.gz | jextract", "jextract --format markdown --rejects empty.jsonl pages.jsonl"},
		Kind:     cli.Filter,
		Behavior: 1,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runExtract(env, &opts) },
	})
}

func runExtract(env *cli.Env, opts *options) error {
	classifier, err := model.LoadEmbedded()
	if err != nil {
		return err
	}
	return env.Stream(stream.Job{
		NewWorker: func() stream.Worker {
			w := &worker{opts: opts, textField: env.TextField, extractor: extract.NewExtractor(classifier, opts.Options)}
			return stream.Worker{FindText: w.findText, Process: w.processDocument}
		},
		DecodedField: opts.htmlField,
		Memory:       stream.MemoryCost{PerLineByte: 10}, // the decoded page, its nodes, blocks, features and text
	})
}

// worker has no steps, so each document is written before its buffers are reused.
type worker struct {
	opts      *options
	textField string
	extractor *extract.Extractor
	html      []byte
}

// findHTML returns the HTML field and the object that holds it.
func (w *worker) findHTML(doc *stream.Doc) (jsonl.Value, jsonl.Scope) {
	if value := doc.Top(w.opts.htmlField); value.Exists() {
		return value, jsonl.TopLevel
	}
	return doc.Metadata(w.opts.htmlField), jsonl.InMetadata
}

// findText makes the HTML of a document without a text count as its input bytes.
func (w *worker) findText(doc *stream.Doc) ([]byte, error) {
	value, _ := w.findHTML(doc)
	if !value.Exists() {
		cause := fmt.Errorf("no field %q (--html-field names another), and %s", w.opts.htmlField, doc.CheckText().Error())
		return nil, &jsonl.BadRecord{Cause: cause}
	}
	if !value.IsString() {
		return nil, &jsonl.BadRecord{Cause: fmt.Errorf("field %q is not a string", w.opts.htmlField)}
	}
	return w.decodeHTML(doc), nil
}

// decodeHTML returns the content of the HTML field, which is a string.
func (w *worker) decodeHTML(doc *stream.Doc) []byte {
	if html, isString := doc.Decoded(); isString {
		return html
	}
	value, _ := w.findHTML(doc)
	w.html = value.AppendText(w.html[:0])
	return w.html
}

func (w *worker) processDocument(doc *stream.Doc) error {
	value, scope := w.findHTML(doc)
	html := doc.Text() // from findText
	if doc.HasText() {
		if !value.IsString() || len(value) == len(`""`) {
			return nil
		}
		html = w.decodeHTML(doc)
	}
	result, err := w.extractor.Extract(html)
	if len(result.Title) > 0 && len(doc.Field("title").Text()) == 0 {
		doc.SetBytes("title", result.Title)
	}
	if err != nil {
		rejectPage(doc, err)
		return nil
	}
	doc.SetText(result.Text)
	if !w.opts.keepHTML && w.opts.htmlField != w.textField {
		doc.Set(scope, w.opts.htmlField, nil)
	}
	return nil
}

// rejectPage keeps the HTML, so that the page can be extracted again. It adds an
// empty text, so that every command reads the document.
func rejectPage(doc *stream.Doc, cause error) {
	if !doc.HasText() {
		doc.SetText(nil)
	}
	switch {
	case errors.Is(cause, dom.ErrTooManyNodes):
		doc.Reject("max-nodes", stream.None, dom.MaxNodes)
	case errors.Is(cause, extract.ErrNoText):
		doc.Reject("no-text", stream.None, stream.None)
	default:
		doc.Reject("no-main-content", stream.None, stream.None)
	}
}
