package main

import (
	"strconv"
	"unicode/utf8"

	"jsieve/internal/filter/pii"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// worker holds the buffers of one goroutine.
type worker struct {
	opts    *options
	notes   map[pii.Kind]string
	fields  fieldScanner
	matches []pii.Match // in the text
	buffer  []byte

	// A document with matches outside its text is parsed again from its masked line.
	parser    jsonl.Parser
	maskedDoc jsonl.Doc
}

func newWorker(opts *options, textField string) *worker {
	w := &worker{
		opts:   opts,
		notes:  map[pii.Kind]string{},
		fields: fieldScanner{finder: pii.ValueFinder{Kinds: opts.kinds}, textField: textField, exemptPaths: opts.exemptPaths},
		parser: jsonl.Parser{TextField: textField},
	}
	for kind := range pii.All.Each() {
		w.notes[kind] = "masked " + kind.String()
	}
	return w
}

func (w *worker) process(doc *stream.Doc) error {
	if err := w.fields.scan(&doc.Doc); err != nil {
		return err
	}
	w.matches = w.matches[:0]
	if !w.fields.isTextExempt {
		w.matches = pii.Find(w.matches, doc.Text(), w.opts.kinds)
	}
	switch {
	case len(w.matches)+w.fields.matchCount == 0:
		w.setStatus(&doc.Doc, "passed")
	case w.opts.mask:
		return w.maskDocument(doc)
	default:
		w.rejectDocument(doc)
	}
	return nil
}

func (w *worker) setStatus(doc *jsonl.Doc, status string) {
	if w.opts.writeStatus {
		doc.SetString("privacy_status", status)
		doc.KeepOriginal("privacy_status")
	}
}

// rejectDocument names the first match of the text, or else of the other fields.
func (w *worker) rejectDocument(doc *stream.Doc) {
	first := w.fields.first
	if len(w.matches) > 0 {
		first = location{kind: w.matches[0].Kind, offset: utf8.RuneCount(doc.Text()[:w.matches[0].Start])}
	}
	doc.Reject(first.kind.String(), float64(len(w.matches)+w.fields.matchCount), 0)
	w.buffer = jsonl.AppendString(w.buffer[:0], first.kind.String())
	doc.Detail("kind", w.buffer)
	w.buffer = strconv.AppendInt(w.buffer[:0], int64(first.offset), 10)
	doc.Detail("offset", w.buffer)
	if len(w.matches) == 0 {
		w.buffer = jsonl.AppendString(w.buffer[:0], first.field)
		doc.Detail("field", w.buffer)
	}
}

func (w *worker) maskDocument(doc *stream.Doc) error {
	kinds := w.fields.matchedKinds
	for _, match := range w.matches {
		kinds |= match.Kind
	}
	for kind := range kinds.Each() {
		doc.Note(w.notes[kind])
	}
	if len(w.matches) > 0 {
		w.buffer = pii.AppendMasked(w.buffer[:0], doc.Text(), w.matches)
		doc.SetText(w.buffer)
	}
	if w.fields.matchCount == 0 {
		w.setStatus(&doc.Doc, "masked")
		return nil
	}
	w.parser.Reset()
	if err := w.parser.Parse(&w.maskedDoc, w.fields.maskedLine); err != nil {
		return err
	}
	if len(w.matches) > 0 {
		w.maskedDoc.SetText(doc.Text())
	}
	w.setStatus(&w.maskedDoc, "masked")
	doc.EmitWith(func(dst []byte) []byte { return append(w.maskedDoc.AppendTo(dst), '\n') })
	return nil
}
