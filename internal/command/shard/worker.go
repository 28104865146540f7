package shard

import (
	"fmt"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
)

// worker prepares the rows of a batch in parallel with other workers, and then
// routes them in input order.
type worker struct {
	options     *Options
	router      *router
	byPaths     []query.Path
	isByFound   []bool // whether any document had each field of By
	missingNote string
	projector   *projector
	textColumn  string               // set only for Parquet
	schema      *parquetio.Inference // nil unless Options.needsSchema

	data    []byte // backs the rows of the batch
	rows    []row
	members []parquetio.Member
}

// row is a document ready to be written.
type row struct {
	line      []byte
	text      []byte // if hasText, the value of a Parquet shard's text column, which line then omits
	hasText   bool
	jsonBytes int    // of the complete row as a line of JSONL
	groupKey  []byte // the values of By, escaped and joined by slashes
	bits      int64  // its size once loaded, if the schema is inferred
}

func newWorker(options *Options, router *router) *worker {
	w := &worker{
		options:     options,
		router:      router,
		isByFound:   make([]bool, len(options.By)),
		missingNote: fmt.Sprintf("missing --by field %s; written to %s", strings.Join(options.By, " or "), dataset.None),
		projector:   newProjector(options.Fields, options.TextField),
	}
	for _, name := range options.By {
		w.byPaths = append(w.byPaths, query.FieldPath(name))
	}
	if options.Format == dataset.Parquet {
		w.textColumn = options.getTextColumn()
	}
	if options.needsSchema() {
		w.schema = new(parquetio.Inference)
	}
	return w
}

func (w *worker) beginBatch() {
	w.data = w.data[:0]
	w.rows = w.rows[:0]
}

func (w *worker) prepareRow(d *stream.Doc) (err error) {
	r := row{line: d.Line()}
	r.groupKey, err = w.buildGroupKey(d)
	if err != nil {
		return err
	}
	members := w.projector.members
	if w.options.Fields != nil {
		start := len(w.data)
		w.data = w.projector.appendRow(w.data, &d.Doc)
		r.line = w.data[start:]
	} else if w.schema != nil {
		w.members = parquetio.AppendMembers(w.members[:0], &d.Doc, w.options.TextField)
		members = w.members
	}
	r.jsonBytes = len(r.line) + 1
	if w.textColumn != "" {
		r.text = d.Text()
		r.hasText = true
		r.line = w.buildLineWithoutText(members)
	}
	if w.schema != nil {
		r.bits, err = w.schema.Observe(members, d.Position())
	}
	w.rows = append(w.rows, r)
	return err
}

func (w *worker) buildLineWithoutText(members []parquetio.Member) []byte {
	start := len(w.data)
	w.data = append(w.data, '{')
	for i := range members {
		if string(members[i].Name) != w.textColumn {
			w.data = append(jsonl.AppendKey(w.data, members[i].Name), members[i].Value...)
		}
	}
	w.data = append(w.data, '}')
	return w.data[start:]
}

func (w *worker) buildGroupKey(d *stream.Doc) ([]byte, error) {
	start := len(w.data)
	isComplete := true
	for i := range w.byPaths {
		value := w.byPaths[i].Get(&d.Doc)
		if value.IsObject() || value.IsArray() {
			return nil, jsonl.Badf("field %q cannot name a directory: it is not a string, number or boolean", w.options.By[i])
		}
		w.isByFound[i] = w.isByFound[i] || len(value) > 0
		isComplete = isComplete && value.Exists()
		if i > 0 {
			w.data = append(w.data, '/')
		}
		w.data = dataset.AppendFileName(w.data, value.Text(), value.Exists())
	}
	if !isComplete {
		d.Note(w.missingNote)
	}
	return w.data[start:], nil
}

func (w *worker) routeRows(docs []*stream.Doc) error {
	for i := range docs {
		if err := w.router.addRow(&w.rows[i]); err != nil {
			return err
		}
	}
	return fileio.WrapPathError(w.options.Dir, w.router.getError())
}
