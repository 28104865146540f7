// Package shard writes documents into a directory of JSONL or Parquet shards.
//
// A group is the documents that have the same values of Options.By. A shard is
// one output file of a group, and a block is a run of a shard's rows that is
// compressed on its own. Shards grow in a hidden staging directory. They get
// their names when the input has ended: only then are the number of shards and
// the Parquet schema known.
package shard

import (
	"fmt"
	"slices"

	"jsieve/internal/dataset"
	"jsieve/internal/dataset/card"
	"jsieve/internal/dataset/manifest"
	"jsieve/internal/fileio"
	"jsieve/internal/fileio/dircommit"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// Writer is one run. Until Commit, the directory keeps what the previous run wrote.
type Writer struct {
	Options
	dir     *outputDir
	router  *router
	workers []*worker
}

// NewWriter locks the output directory.
func NewWriter(options Options) (*Writer, error) {
	dir, err := openOutputDir(options.Dir)
	if err != nil {
		return nil, err
	}
	if err := dir.checkNoUnmanagedFiles(options.getReservedGlobs()); err != nil {
		dir.close()
		return nil, err
	}
	w := &Writer{Options: options, dir: dir}
	w.router = newRouter(&w.Options, dir.newStagedPath)
	return w, nil
}

// Close unlocks the directory, and discards whatever was not committed.
func (w *Writer) Close() {
	_ = w.router.close() // Commit has reported this error, or the run has another
	w.dir.close()
}

// ReplacesRows reports whether Commit would delete rows of the previous run.
func (w *Writer) ReplacesRows() bool { return w.dir.hasRows() }

// Job returns the work of writing documents to staged shards.
func (w *Writer) Job() stream.Job {
	needsText := w.Fields == nil || slices.ContainsFunc(w.Fields, func(field Field) bool { return field.Path == w.TextField })
	return stream.Job{Consumes: true, TextOptional: !needsText, Memory: stream.MemoryCost{PerLineByte: 2}, NewWorker: func() stream.Worker {
		worker := newWorker(&w.Options, w.router)
		w.workers = append(w.workers, worker)
		return stream.Worker{BeginBatch: worker.beginBatch, Process: worker.prepareRow, Decide: worker.routeRows}
	}}
}

// FindAbsentFields returns the paths of the Fields that were null in every document.
func (w *Writer) FindAbsentFields() (paths []string) {
	for i, field := range w.Fields {
		isFound := slices.ContainsFunc(w.workers, func(worker *worker) bool { return worker.projector.isFound[i] })
		if !isFound && field.Transform != TestPresence {
			paths = append(paths, field.Path)
		}
	}
	return paths
}

// checkByFields fails for a field of By that no document has, which is a typo.
func (w *Writer) checkByFields() error {
	if len(w.router.groups) == 0 {
		return nil
	}
	for i, name := range w.By {
		if !slices.ContainsFunc(w.workers, func(worker *worker) bool { return worker.isByFound[i] }) {
			return fmt.Errorf("no document has the --by field %q", name)
		}
	}
	return nil
}

// inferColumns merges the workers' schemas. Without rows, it uses an empty document.
func (w *Writer) inferColumns() ([]parquetio.Column, error) {
	if !w.needsSchema() {
		return nil, nil
	}
	var schema parquetio.Inference
	for _, worker := range w.workers {
		schema.Merge(worker.schema)
	}
	getColumns := schema.JSONLColumns
	if w.Format == dataset.Parquet {
		getColumns = schema.Columns
	}
	if columns, err := getColumns(); len(columns) > 0 || err != nil {
		return columns, err
	}
	emptyRow := []parquetio.Member{{Name: []byte(w.TextField)}}
	if w.Fields != nil {
		projector := newProjector(w.Fields, w.TextField)
		projector.appendRow(nil, new(jsonl.Doc))
		emptyRow = projector.members
	}
	if _, err := schema.Observe(emptyRow, 0); err != nil {
		return nil, err
	}
	return getColumns()
}

// Commit finishes the shards and replaces those of the previous run with them.
// memoryBudget bounds the row groups that are encoded at once.
func (w *Writer) Commit(memoryBudget int64) (*manifest.Manifest, error) {
	if err := w.checkByFields(); err != nil {
		return nil, err
	}
	groups, err := w.router.finish()
	if err != nil {
		return nil, fileio.WrapPathError(w.Dir, err)
	}
	columns, err := w.inferColumns()
	if err != nil {
		return nil, err
	}
	var shards []*shard
	for _, g := range groups {
		for i, s := range g.shards {
			s.Path = w.formatFileName(g.dir, i, len(g.shards))
			s.DataBytes = (s.bits + 7) / 8
			shards = append(shards, s)
		}
	}
	if err := w.finishShards(shards, columns, memoryBudget); err != nil {
		return nil, fileio.WrapPathError(w.Dir, err)
	}
	var entries []dircommit.Entry
	var files []manifest.File
	for _, s := range shards {
		entries = append(entries, newEntry(s.stagedPath, s.Path))
		files = append(files, s.File)
	}
	written := manifest.New(files)
	written.Columns = columns
	descriptions, err := w.stageDescriptions(groups, written)
	if err != nil {
		return nil, err
	}
	// The card and the manifest mark the directory as complete, so they come last.
	entries = append(entries, descriptions...)
	return written, fileio.WithCleanupLock(func() error { return w.dir.commit(entries, written.Rows == 0) })
}

// stageDescriptions writes the card and the manifest, if they are requested.
func (w *Writer) stageDescriptions(groups []*group, written *manifest.Manifest) (entries []dircommit.Entry, _ error) {
	if w.Card != nil {
		text, err := w.renderCard(groups, written.Columns)
		if err != nil {
			return nil, err
		}
		entry, err := w.dir.stageFile(card.Name, text)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	if !w.Manifest {
		return entries, nil
	}
	entry, err := w.dir.stageFile(manifest.Name, written.JSON())
	return append(entries, entry), err
}
