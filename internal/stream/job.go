// Package stream is the read loop of every command. It cuts the input into
// batches, runs the command's callbacks on them in parallel, and writes the
// results in input order, along with the counts and the rejects.
//
// Terms:
//
//   - A source is one input file. A segment is a part of the input that has to be
//     decoded sequentially: a source, or a part of one such as a Parquet row group.
//   - A batch is a run of complete records from one segment.
//   - A worker is one instance of the command's callbacks, with its buffers. It
//     takes one batch at a time from parsing to writing.
//   - A sequencer admits batches to an ordered step one at a time, in input order.
//     Writing is such a step, so there is no reorder queue.
//
// A fixed set of goroutines does all the work. Each processes the next batch if
// there is one, and otherwise decodes a segment (see scheduler). Nothing is
// allocated per document.
package stream

import "io"

// Worker is one instance of a command's callbacks. They never run concurrently,
// and all see one batch before any sees the next, so they can share buffers.
// They run in the order of the fields, and each may be nil.
type Worker struct {
	// BeginBatch runs before the first document of each batch.
	BeginBatch func()
	// FindText supplies the text of a document that has no text field. The
	// result counts as the document's input bytes.
	FindText func(*Doc) ([]byte, error)
	// Process sees each document, in parallel with other workers. Without Steps
	// or Decide, a document is written as soon as Process returns.
	Process func(*Doc) error
	// Steps see the entire batch. Every worker of a job has the same sequence of
	// ordered and unordered steps.
	Steps []Step
	// Decide is a last ordered step: it sees every batch in input order, one
	// worker at a time, and so can use shared state.
	Decide func(docs []*Doc) error
	// Finish sees each document after Steps and Decide, in parallel again. The
	// document is written as soon as Finish returns.
	Finish func(*Doc) error
}

// Step is an operation on a batch. Doc.Index is each document's index in docs.
type Step struct {
	// Name identifies an ordered step in the measurement of serial time.
	Name string
	// Ordered makes the step see batches in input order, one at a time.
	// Different ordered steps run concurrently, as a pipeline.
	Ordered bool
	Run     func(docs []*Doc) error
}

// Job is what a command does with its documents.
type Job struct {
	// NewWorker is called whenever another worker is needed: at least once, at
	// most Options.MaxWorkers times, and never concurrently with itself.
	NewWorker func() Worker
	// Consumes means that the workers store the kept documents, so none is printed.
	Consumes bool
	// TextOptional passes documents without a text to the workers.
	TextOptional bool
	// DecodedField names a long top-level string, other than the text, that the
	// workers read with Doc.Decoded.
	DecodedField string
	// Memory is what each worker needs in addition to the engine's buffers.
	Memory MemoryCost
	// EndSource, if set, runs after the documents of each non-empty source are
	// written, and can emit more. A line includes its line break. Other callbacks
	// may already be running on a later source.
	EndSource func(sourceIndex int, emit func(line []byte, dataset string, textBytes int))
}

// MemoryCost is the memory of one worker, in bytes. The engine keeps the sum
// over all workers within Options.MemoryBudget: it creates fewer workers, and
// sends long lines only to those whose buffers have grown already.
type MemoryCost struct {
	// PerWorker is independent of the input, like a cache.
	PerWorker int64
	// PerLineByte is multiplied by the length of the longest line of a batch.
	PerLineByte int64
	// PerDocument is multiplied by the number of documents in a batch.
	PerDocument int64
}

// Each returns the Job of a command that needs only Process, with the state that
// newProcess creates for each worker.
func Each(newProcess func() func(*Doc) error) Job {
	return Job{NewWorker: func() Worker { return Worker{Process: newProcess()} }}
}

// TwoPassJob is a job that may need the entire input before it can finish a
// document. The batches that it defers are spooled to a scratch file, uncounted
// and without their edits, and read again in a second pass. Its sources are JSONL.
type TwoPassJob interface {
	// NewFirstPassWorker is Job.NewWorker for the first pass.
	NewFirstPassWorker() FirstPassWorker
	// BeginSecondPass runs at the end of the input, if a batch was deferred.
	BeginSecondPass() error
	// NewSecondPassWorker is Job.NewWorker for the deferred batches.
	NewSecondPassWorker() Worker
}

// FirstPassWorker is a Worker that can defer batches. It has Steps or Decide.
type FirstPassWorker struct {
	Worker
	// IsDeferred is called for each batch instead of Finish if it returns true,
	// and before Finish otherwise. Once it is true for one batch, it must be true
	// for all later batches.
	IsDeferred func() bool
}

// Mode selects the documents that go to the output.
type Mode int

// The modes of a filter.
const (
	Kept    Mode = iota
	Dropped      // -v
	Tagged       // --tag
)

// Options are the settings that all commands share.
type Options struct {
	Tool  string
	Cores int
	// MemoryBudget is the bytes for read-ahead and for workers, beyond a fixed
	// allowance for each core. Zero is valid, but reads one file at a time.
	MemoryBudget int64
	TextField    string
	MaxLineBytes int

	SkipBad          bool
	MaxBadFraction   float64 // of one source, and of the entire input
	BadLineAllowance int64   // the number of bad lines exempt from MaxBadFraction, unless they are the majority

	Mode     Mode
	Explains bool // the reasons for drops are written: to Rejects, or by Mode
	Signals  bool // write measured values into the documents
	Detailed bool // count by dataset and keep histograms
	// ReportByDataset fills Report.ByDataset. It requires Detailed.
	ReportByDataset bool

	TempDir string
	Out     io.Writer
	Rejects io.Writer // may be nil
}

// HasManyCores reports whether memory per core matters more than overhead per batch.
func (o *Options) HasManyCores() bool { return o.Cores > 4 }

// MaxWorkers is the upper bound on the workers of a pass. It exceeds Cores
// because, among many workers, some are always waiting at a sequencer.
func (o *Options) MaxWorkers() int { return max(1, o.Cores+o.Cores/4) }
