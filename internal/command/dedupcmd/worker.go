package dedupcmd

import (
	"github.com/cespare/xxhash/v2"

	"jsieve/internal/dedup"
	"jsieve/internal/stream"
)

// pass describes one pass over the documents. It computes only what its steps read.
type pass struct {
	method                                *Method
	needsHashes, needsIDs, needsChecksums bool
	steps                                 []dedup.Step
	// newIDResolver is nil if the pass produces no matches.
	newIDResolver func() dedup.IDResolver
}

// worker feeds the documents of one batch at a time to the steps of a pass.
type worker struct {
	*pass
	evaluator Evaluator
	resolveID dedup.IDResolver
	batch     dedup.Batch
}

func (p *pass) newWorker() stream.Worker { return p.newDeferringWorker().Worker }

func (p *pass) newDeferringWorker() stream.FirstPassWorker {
	w := &worker{pass: p, evaluator: p.method.NewEvaluator()}
	callbacks := stream.Worker{BeginBatch: w.batch.Reset, Process: w.addDocument}
	for _, step := range p.steps {
		runStep := func([]*stream.Doc) error { return step.Run(&w.batch) }
		callbacks.Steps = append(callbacks.Steps, stream.Step{Name: step.Name, Ordered: step.Ordered, Run: runStep})
	}
	if p.newIDResolver != nil {
		w.resolveID = p.newIDResolver()
		callbacks.Finish = w.applyResult
	}
	return stream.FirstPassWorker{Worker: callbacks, IsDeferred: func() bool { return w.batch.Deferred }}
}

func (w *worker) addDocument(doc *stream.Doc) error {
	if w.needsHashes {
		w.batch.Hashes = w.evaluator.AppendHashes(w.batch.Hashes, doc)
	}
	var id []byte
	if w.needsIDs && doc.ID().Exists() {
		id = doc.ID()
	}
	var checksum uint32
	if w.needsChecksums {
		checksum = uint32(xxhash.Sum64(doc.Line()))
	}
	w.batch.AddDocument(id, checksum)
	return nil
}

func (w *worker) applyResult(doc *stream.Doc) error {
	return w.evaluator.Apply(doc, w.batch.Document(doc.Index()), w.resolveID)
}

// streamJob runs a dedup.Stream as a stream.TwoPassJob.
type streamJob struct {
	stream        *dedup.Stream
	first, second pass
}

func newStreamJob(s *dedup.Stream, method *Method) *streamJob {
	return &streamJob{
		stream: s,
		first:  pass{method: method, needsHashes: true, needsIDs: s.KeepIDs, steps: s.Steps(), newIDResolver: s.NewIDResolver},
		second: pass{method: method, needsIDs: s.KeepIDs, newIDResolver: s.NewIDResolver},
	}
}

func (j *streamJob) NewFirstPassWorker() stream.FirstPassWorker { return j.first.newDeferringWorker() }

func (j *streamJob) BeginSecondPass() (err error) {
	j.second.steps, err = j.stream.StartSecondPass()
	return err
}

func (j *streamJob) NewSecondPassWorker() stream.Worker { return j.second.newWorker() }
