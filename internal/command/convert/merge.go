package convert

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"jsieve/internal/cli"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// MergeMode selects the inputs whose consecutive rows are joined into documents.
type MergeMode string

// The modes.
const (
	MergeNever  MergeMode = "never"
	MergeAuto   MergeMode = "auto" // while most of the input's rows are short
	MergeAlways MergeMode = "always"
)

const (
	// mergedTextBytes is the size at which a joined document ends. It holds many
	// chunks, so that little text is left in the short last chunk of each.
	mergedTextBytes = 16 << 10
	// MergeAuto holds back a sample of rows before its first decision. The byte
	// limit bounds the copying for an input of long documents.
	mergeSampleRows  = 1000
	mergeSampleBytes = 256 << 10
)

// MergeOptions configure the joining of rows, for corpora with one sentence a row.
type MergeOptions struct {
	Mode       MergeMode
	ShortChars int // a row with fewer characters is short
}

// AddFlags registers the flags of the options.
func (o *MergeOptions) AddFlags(f *cli.Flags) {
	o.Mode = MergeNever
	cli.Choice(f, &o.Mode, "merge-rows", []MergeMode{MergeNever, MergeAuto, MergeAlways},
		"join consecutive rows into documents of 16 KiB, with the first row's id and fields; auto does so in a file whose rows are mostly short")
	f.IntVar(&o.ShortChars, "merge-below", 200, "for --merge-rows auto, a row of fewer than `n` characters is short")
}

// NewMergeJob returns Job, extended to join rows as opts specify.
func (c *Conversion) NewMergeJob(opts MergeOptions) (stream.Job, error) {
	job := c.Job()
	if opts.Mode == MergeNever {
		return job, nil
	}
	if c.Annotations || len(c.Joins) > 0 {
		return job, cli.Usagef("--merge-rows %s cannot be combined with --join or --include-annotations, whose values belong to single rows", opts.Mode)
	}
	mergers := make([]rowMerger, len(c.inputs))
	for i := range mergers {
		mergers[i] = rowMerger{opts: opts, isSampling: opts.Mode == MergeAuto}
	}
	job.NewWorker = func() stream.Worker {
		w := &mergeWorker{mapper: newMapper(c), mergers: mergers}
		return stream.Worker{BeginBatch: w.mapper.beginBatch, FindText: w.mapper.findText, Decide: w.absorbRows, Finish: w.emit}
	}
	job.EndSource = func(sourceIndex int, emit func(line []byte, dataset string, textBytes int)) {
		merger := &mergers[sourceIndex]
		for _, document := range merger.flush() {
			emit(document.appendLine(nil), document.dataset, len(document.text))
		}
		if merger.joinedCount > 0 {
			c.Note(fmt.Sprintf("joined consecutive short rows of %s into longer documents (--merge-rows)", c.inputs[sourceIndex].Dataset))
		}
		*merger = rowMerger{}
	}
	return job, nil
}

// A heldDocument is an output document that outlives the batch of its first row.
type heldDocument struct {
	text    []byte
	suffix  []byte // of the output line, after the text's closing quote
	dataset string
}

const linePrefix = `{"text":`

func (d heldDocument) appendLine(dst []byte) []byte {
	dst = jsonl.AppendString(append(dst, linePrefix...), d.text)
	return append(dst, d.suffix...)
}

// A rowMerger is the state of one input. It depends only on the sequence of
// rows, and not on how they are batched.
type rowMerger struct {
	opts MergeOptions

	// Blank rows are neither short nor long.
	shortCount, longCount int
	joinedCount           int

	isSampling  bool
	sample      []heldDocument
	sampleBytes int

	current   heldDocument // valid if its suffix is not nil
	completed []heldDocument
}

func (m *rowMerger) isJoining() bool { return m.opts.Mode == MergeAlways || m.shortCount > m.longCount }

// addRow reports whether the merger took the row. If not, the row follows m.completed
// in the output. describeRow returns the row without its text, and is called only if needed.
func (m *rowMerger) addRow(text []byte, describeRow func() heldDocument) bool {
	switch {
	case len(bytes.TrimSpace(text)) == 0:
	case len(text)/utf8.UTFMax < m.opts.ShortChars && utf8.RuneCount(text) < m.opts.ShortChars:
		m.shortCount++
	default:
		m.longCount++
	}
	if m.isSampling {
		if len(m.sample) < mergeSampleRows && m.sampleBytes+len(text) < mergeSampleBytes {
			row := describeRow()
			row.text = slices.Clone(text)
			m.sample = append(m.sample, row)
			m.sampleBytes += len(text)
			return true
		}
		m.endSample()
	}
	return m.joinRow(text, describeRow)
}

// endSample applies the decision on the entire sample to each of its rows.
func (m *rowMerger) endSample() {
	for _, row := range m.sample {
		if !m.joinRow(row.text, func() heldDocument { return row }) {
			m.completed = append(m.completed, row)
		}
	}
	m.isSampling = false
	m.sample = nil
}

// joinRow appends a row to the current document, unless the row stays separate.
func (m *rowMerger) joinRow(text []byte, describeRow func() heldDocument) bool {
	if !m.isJoining() || len(text) >= mergedTextBytes {
		m.completeCurrent()
		return false
	}
	if m.current.suffix == nil {
		m.current = describeRow()
		m.current.text = slices.Clone(text)
	} else {
		m.current.text = append(append(m.current.text, '\n'), text...)
		m.joinedCount++
	}
	if len(m.current.text) >= mergedTextBytes {
		m.completeCurrent()
	}
	return true
}

func (m *rowMerger) completeCurrent() {
	if m.current.suffix != nil {
		m.completed = append(m.completed, m.current)
		m.current = heldDocument{}
	}
}

// takeCompleted returns the documents that are ready for output, and removes them from the merger.
func (m *rowMerger) takeCompleted() []heldDocument {
	completed := m.completed
	m.completed = nil
	return completed
}

// flush returns the remaining documents at the end of the input, or before a web page.
func (m *rowMerger) flush() []heldDocument {
	m.endSample()
	m.completeCurrent()
	return m.takeCompleted()
}

// A mergeWorker passes rows to the mergers in input order, and encodes the results in parallel.
type mergeWorker struct {
	mapper  *mapper
	mergers []rowMerger // shared by all workers; indexed by source
	rows    []mergedRow // indexed like the batch
	line    []byte
}

// A mergedRow is the output for one row: the documents that were completed at it, then the row unless it was absorbed.
type mergedRow struct {
	completed  []heldDocument
	isAbsorbed bool
}

func (w *mergeWorker) absorbRows(docs []*stream.Doc) error {
	w.rows = w.rows[:0]
	for _, doc := range docs {
		_, sourceIndex := doc.Source()
		merger := &w.mergers[sourceIndex]
		if !w.mapper.textField.getValue(&doc.Doc).Exists() { // a web page is never joined
			w.rows = append(w.rows, mergedRow{completed: merger.flush()})
			continue
		}
		isAbsorbed := merger.addRow(doc.Text(), func() heldDocument { return w.describeRow(doc) })
		w.rows = append(w.rows, mergedRow{completed: merger.takeCompleted(), isAbsorbed: isAbsorbed})
	}
	return nil
}

// describeRow returns the id and metadata of a row's output line.
func (w *mergeWorker) describeRow(doc *stream.Doc) heldDocument {
	w.mapper.doc = doc
	w.line = w.mapper.appendDocument(w.line[:0])
	// Quotes inside the text are escaped, so neither key can match before the text's end.
	textEnd := bytes.Index(w.line, []byte(`,"id":`))
	if metadataStart := bytes.Index(w.line, []byte(`,"metadata":`)); textEnd < 0 || metadataStart < textEnd {
		textEnd = metadataStart
	}
	return heldDocument{suffix: slices.Clone(w.line[textEnd:]), dataset: string(w.mapper.added[0].value.Text())}
}

func (w *mergeWorker) emit(doc *stream.Doc) error {
	row := w.rows[doc.Index()]
	if len(row.completed) > 0 {
		// EmitWith counts the document's text as the output.
		ownText := slices.Clone(doc.Text())
		for _, document := range row.completed {
			doc.SetText(document.text)
			doc.EmitWith(document.appendLine)
		}
		doc.SetText(ownText)
	}
	if !row.isAbsorbed {
		return w.mapper.emit(doc)
	}
	doc.Absorb()
	w.mapper.doc = doc
	if w.mapper.IsReported {
		_, sourceIndex := doc.Source()
		w.mapper.collectAddedFields(w.mapper.inputs[sourceIndex])
		doc.Set(jsonl.InMetadata, "dataset", w.mapper.added[0].value)
	}
	return nil
}
