package stream

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

// worker takes one batch at a time through a command's callbacks.
type worker struct {
	*pass
	FirstPassWorker
	steps  []Step        // Steps, then Decide
	wake   chan struct{} // see sequencer.wait
	charge int64         // see workerPool

	batch   *batch
	number  int64 // the batch's sequence number
	parser  jsonl.Parser
	docs    []*Doc // one for each record if there are steps, else one in all
	visible []*Doc // those that the steps see

	out, rejects    []byte
	scratch         []byte
	language        string // the last tag seen, cached so that Doc.Language does not allocate
	badCount        int64
	firstBadErr     error
	isStopRequested bool // a step called Doc.Stop
	stopped         bool // that document has been routed

	counts counts
}

// init creates the callbacks, on the first call.
func (w *worker) init(p *pass) {
	if w.pass != nil {
		return
	}
	p.creating.Lock()
	defer p.creating.Unlock()
	w.pass = p
	w.FirstPassWorker = p.newCallbacks()
	w.wake = make(chan struct{}, 1)
	w.parser.TextField, w.parser.DecodedField = p.TextField, p.job.DecodedField
	w.steps = slices.Clone(w.Steps)
	if w.Decide != nil {
		w.steps = append(w.steps, Step{Name: "decide", Ordered: true, Run: w.Decide})
	}
}

// handleBatch takes the batch through to its write, and reports whether the pass
// continues. The documents before an error are written first, so a run fails in
// the same way for every -j.
func (w *worker) handleBatch() (proceed bool) {
	w.out, w.rejects = w.out[:0], w.rejects[:0]
	w.badCount, w.firstBadErr = 0, nil
	if !w.job.Consumes {
		w.out = memory.Grow(w.out, len(w.batch.data)+len(w.batch.data)/2) // append would copy a large output repeatedly
	}
	loadedCount, loadErr := w.loadDocuments()
	isCanceled, err := w.runSteps()
	if isCanceled {
		return false
	}
	isDeferred := err == nil && len(w.batch.records) > 0 && w.IsDeferred != nil && w.IsDeferred()
	var spooled spoolEntry
	if isDeferred {
		spooled, err = w.spool.write(w.batch)
	} else if err == nil {
		err = w.finishDocuments(w.docs[:loadedCount])
	}

	if !w.writeSequencer.wait(w.number, w.wake, w.ended) {
		return false
	}
	if w.stopped {
		w.end(w.write())
		return false
	}
	err = cmp.Or(err, loadErr, w.batch.err)
	if isDeferred {
		w.spool.entries = append(w.spool.entries, spooled)
	} else if !w.batch.endsInput {
		timer := timing.Start()
		if err == nil && w.batch.endsSource && w.job.EndSource != nil {
			w.endSource()
		}
		err = cmp.Or(w.write(), err)
		w.writeSequencer.section.Add(timer.Stop())
	}
	if err != nil || w.batch.endsInput {
		w.end(err)
		return false
	}
	w.writeSequencer.advance()
	return true
}

// runSteps does not advance a sequencer after an error, as the shared state may
// be inconsistent, or after Doc.Stop, as later batches must not be counted.
func (w *worker) runSteps() (isCanceled bool, err error) {
	isEmpty := len(w.batch.records) == 0
	for i, step := range w.steps {
		sequencer := &w.stepSequencers[i]
		if step.Ordered && !sequencer.wait(w.number, w.wake, w.ended) {
			return true, nil
		}
		if !isEmpty {
			timer := timing.Start()
			err = step.Run(w.visible)
			if elapsed := timer.Stop(); step.Ordered {
				sequencer.section.Add(elapsed)
			}
		}
		if err != nil {
			return false, err
		}
		if step.Ordered && !w.isStopRequested {
			sequencer.advance()
		}
	}
	return false, nil
}

// loadDocuments parses and processes the records up to the first error that ends
// the run. Without steps it also routes each, while it is still in the cache.
func (w *worker) loadDocuments() (loadedCount int, err error) {
	w.parser.Reset()
	w.visible = w.visible[:0]
	if w.BeginBatch != nil && len(w.batch.records) > 0 {
		w.BeginBatch()
	}
	isUTF8 := jsonl.CheckUTF8(w.batch.data) == nil
	for i := range w.batch.records {
		if loadedCount == len(w.docs) {
			w.docs = append(w.docs, &Doc{worker: w})
		}
		d := w.docs[loadedCount]
		if err := w.loadDocument(d, i, isUTF8); err != nil {
			return loadedCount, err
		}
		if len(w.steps) > 0 {
			loadedCount++
			continue
		}
		w.routeDocument(d)
		w.parser.Reset()
	}
	return loadedCount, nil
}

func (w *worker) loadDocument(d *Doc, recordIndex int, isUTF8 bool) error {
	r := &w.batch.records[recordIndex]
	line := w.batch.data[r.start:r.end]
	d.reset(recordIndex)
	d.index = len(w.visible)
	err := r.err
	if err == nil && !isUTF8 {
		err = jsonl.CheckUTF8(line)
	}
	if err == nil {
		err = w.parser.Parse(&d.Doc, line)
	}
	if err != nil {
		return w.handleBadRecord(d, err)
	}
	if !d.HasText() {
		if err := w.handleMissingText(d); err != nil || d.err != nil {
			return err
		}
	}
	d.inputBytes = len(d.Text())
	d.arrivedRejected = w.Mode == Tagged && d.Metadata(metrics.RejectedKey).IsObject()
	if d.arrivedRejected {
		return nil
	}
	if w.Process != nil {
		if err := w.handleCallbackError(d, w.Process(d)); err != nil || d.err != nil {
			return err
		}
	}
	if len(w.steps) > 0 {
		w.visible = append(w.visible, d)
	}
	return nil
}

func (w *worker) handleMissingText(d *Doc) error {
	switch {
	case w.FindText != nil:
		text, err := w.FindText(d)
		d.AssumeText(text)
		return w.handleCallbackError(d, err)
	case w.job.TextOptional:
		return nil
	}
	return w.handleBadRecord(d, d.CheckText())
}

// handleCallbackError returns the error that ends the run, if err is one.
func (w *worker) handleCallbackError(d *Doc, err error) error {
	if err == nil {
		return nil
	}
	if bad, ok := errors.AsType[*jsonl.BadRecord](err); ok {
		return w.handleBadRecord(d, bad.Cause)
	}
	return fmt.Errorf("%s: %w", d.Location(), err)
}

// handleBadRecord makes d a bad line, or without --skip-bad returns the run's error.
func (w *worker) handleBadRecord(d *Doc, cause error) error {
	isMissingText := errors.As(cause, new(*jsonl.MissingTextError))
	if isMissingText && d.Top("html").IsString() {
		// Skipping would discard an entire crawl.
		return fmt.Errorf(`%s: the document has "html" but no %q: run jextract first`, d.Location(), w.TextField)
	}
	if w.SkipBad {
		d.err = cause
		return nil
	}
	hint := ""
	switch {
	case isMissingText:
		hint = "--text-field names another; "
	case errors.As(cause, new(*jsonl.EncodingError)):
		hint = "jconvert --encoding reads other encodings; "
	case d.Row() == 0 && (errors.Is(cause, jsonl.ErrNotObject) || string(d.Line()) == "{"):
		hint = "jconvert --from reads JSON, CSV, text and other formats; "
	}
	return fmt.Errorf("%s: %w (%suse --skip-bad to skip invalid lines)", d.Location(), cause, hint)
}

func (w *worker) finishDocuments(docs []*Doc) error {
	for _, d := range docs {
		if w.Finish != nil && d.err == nil && !d.arrivedRejected {
			if err := w.handleCallbackError(d, w.Finish(d)); err != nil {
				return err
			}
		}
		w.routeDocument(d)
		if w.stopped {
			break
		}
	}
	return nil
}
