package build

// Starting a process takes longer than filtering a small shard. So in a stage
// with `batch: true`, the small shards or input files of several datasets go
// through one run of the pipeline. Its documents, rejects and reports are then
// split by dataset into the files that each task would have written alone.

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// The limits of a batch. Sizes are those of the input files.
const (
	maxBatchedTaskBytes = 128 << 10
	maxBatchBytes       = 2 << 20
	maxBatchTaskCount   = 256
)

// errNotSeparable means that the results of a batch cannot be attributed to its tasks.
var errNotSeparable = errors.New("the output of a batch cannot be split by dataset; remove `batch: true` from the stage")

// isBatchable reports whether a task may share a run of its pipeline.
func (p *Plan) isBatchable(t *task) bool {
	u := t.unit
	if !u.variant.Batch || t.inputBytes > maxBatchedTaskBytes {
		return false
	}
	if slices.ContainsFunc(t.getStep().Calls, func(call *Call) bool { return call.Kind == recipe.Program }) {
		return false
	}
	if t.getStep().Each == recipe.EachInput {
		return u.Dataset != "" && len(u.variant.Steps) == 1 && p.Datasets[u.DatasetIndex].IsSingleFile
	}
	return t.shard != "" && (u.Dataset == "" || len(u.variant.Steps) == 1)
}

// groupIntoJobs batches consecutive tasks that have the same settings and
// different datasets. The result depends only on the tasks' inputs, so every
// step of a stage, and every Slurm job, computes the same batches.
func (p *Plan) groupIntoJobs(tasks []*task) (jobs []*job) {
	var batch *job // the one that is still open
	var batchBytes int64
	for _, t := range tasks {
		if !p.isBatchable(t) {
			jobs = append(jobs, &job{tasks: []*task{t}})
			if t.unit.Dataset == "" {
				batch = nil // deduplication needs a batch to be contiguous in the corpus
			}
			continue
		}
		if batch != nil {
			last := batch.tasks[len(batch.tasks)-1]
			isSameDataset := filepath.Dir(last.getName()) == filepath.Dir(t.getName())
			isFull := len(batch.tasks) == maxBatchTaskCount || batchBytes+t.inputBytes > maxBatchBytes
			if isSameDataset || isFull || last.unit.variant != t.unit.variant {
				batch = nil
			}
		}
		if batch == nil {
			batch = new(job)
			batchBytes = 0
			jobs = append(jobs, batch)
		}
		batch.tasks = append(batch.tasks, t)
		batchBytes += t.inputBytes
	}
	return jobs
}

// isDivisibleBatch reports whether some tasks of a batch can run without the
// others. With several steps they cannot: a batch is one $part in all of them.
func isDivisibleBatch(tasks []*task) bool { return len(tasks[0].unit.variant.Steps) == 1 }

// selectTasksToRun returns the tasks of a job that a resumed build must run.
func (p *Plan) selectTasksToRun(tasks []*task) []*task {
	pending := slices.DeleteFunc(slices.Clone(tasks), p.isFinished)
	if len(pending) == 0 || isDivisibleBatch(tasks) {
		return pending
	}
	return tasks
}

// runBatch runs the tasks together. If that fails, it bisects them, which isolates
// the task that has an error, a bad line or a note, and names it in the messages.
func (s *scheduler) runBatch(j *job, tasks []*task) {
	if len(tasks) == 1 {
		s.runTask(j, tasks[0])
		return
	}
	if s.isStopped() {
		return
	}
	b := &batch{attempt: s.newAttempt(j, tasks[0]), tasks: tasks, taskIndexes: map[string]int{}}
	if b.readInputs() != nil {
		for _, t := range tasks {
			s.runTask(j, t)
		}
		return
	}
	messages, err := b.runAndSplit()
	if err != nil && isDivisibleBatch(tasks) {
		s.runBatch(j, tasks[:len(tasks)/2])
		s.runBatch(j, tasks[len(tasks)/2:])
		return
	}
	_, _ = s.progress.stderr.Write(messages) // there is nowhere to report an error
	if err != nil {
		s.failTasks(tasks, err)
	}
}

// batch is an attempt at several tasks.
type batch struct {
	*attempt
	tasks []*task
	// taskIndexes maps the dataset field of a document to its task.
	taskIndexes map[string]int
	// documents are the concatenated shards.
	documents []byte
	// outputs has, for each task, the contents of its files by path relative to OUT.
	outputs []map[string][]byte
}

// readInputs fails unless each task has a dataset of its own.
func (b *batch) readInputs() error {
	for i, t := range b.tasks {
		if t.shard == "" {
			b.taskIndexes[t.unit.Dataset] = i
			b.batchInputs = append(b.batchInputs, t.unit.InputRuns[0].Files...)
			continue
		}
		data, err := readFile(filepath.Join(b.plan.Out, t.shard))
		if err != nil {
			return err
		}
		err = scanDocuments(data, func(doc *jsonl.Doc) bool {
			dataset := getDataset(doc)
			index, isKnown := b.taskIndexes[dataset]
			b.taskIndexes[dataset] = i
			return !isKnown || index == i
		})
		if err != nil {
			return err
		}
		b.documents = append(append(b.documents, data...), '\n')
	}
	return nil
}

// scanDocuments returns errNotSeparable if accept returns false for any document.
func scanDocuments(data []byte, accept func(*jsonl.Doc) bool) (err error) {
	scanner := newDocumentScanner(func(doc *jsonl.Doc) {
		if !accept(doc) {
			err = errNotSeparable
		}
	})
	_, _ = scanner.Write(data) // it never fails
	scanner.flush()
	return errors.Join(err, scanner.err)
}

// runAndSplit returns what the pipeline wrote to standard error.
func (b *batch) runAndSplit() (messages []byte, err error) {
	removeDir, err := b.createDir()
	if err != nil {
		return nil, err
	}
	defer removeDir()
	if b.task.shard != "" {
		b.batchInputs = []string{b.getPrivatePath("batch.jsonl")}
		if err := os.WriteFile(b.batchInputs[0], b.documents, 0o666); err != nil {
			return nil, err
		}
	}
	stderr, err := os.Create(b.getPrivatePath("stderr"))
	if err != nil {
		return nil, err
	}
	defer stderr.Close()
	b.stderr = stderr
	paths, err := b.run()
	messages, _ = os.ReadFile(stderr.Name()) // the pipeline's error is the one to report
	if err == nil {
		err = b.splitOutputs(paths)
	}
	if err == nil {
		err = b.stageOutputs()
	}
	return messages, err
}

func (b *batch) splitOutputs(paths []string) error {
	for range b.tasks {
		b.outputs = append(b.outputs, map[string][]byte{})
	}
	for _, path := range paths {
		if err := b.splitOutput(path); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) splitOutput(path string) error {
	if path == b.task.getOutputPath()+".jsonl" {
		suffix := ".jsonl" + b.task.unit.variant.Compression.Suffix()
		return b.splitDocuments(path, func(t *task) string { return t.getOutputPath() + suffix })
	}
	for _, call := range b.step.Calls {
		reportPath, rejectsPath := getReportPaths(call, b.task.getName())
		switch path {
		case reportPath:
			return b.splitReport(call, path)
		case rejectsPath:
			return b.splitDocuments(path, func(t *task) string {
				_, rejectsPath := getReportPaths(call, t.getName())
				return rejectsPath + b.plan.Compression.Suffix()
			})
		}
	}
	return fmt.Errorf("%s: %w", path, errNotSeparable)
}

func (b *batch) splitDocuments(path string, getPath func(*task) string) error {
	data, err := os.ReadFile(filepath.Join(b.dir, path))
	if err != nil {
		return err
	}
	parts := make([][]byte, len(b.tasks))
	err = scanDocuments(data, func(doc *jsonl.Doc) bool {
		index, isKnown := b.taskIndexes[getDataset(doc)]
		parts[index] = append(append(parts[index], doc.Line()...), '\n')
		// Masking can change a dataset's name. Such rejects stay with the first task.
		return isKnown || containsPath(metrics.RejectsDir, path) && !isDivisibleBatch(b.tasks)
	})
	for i, part := range parts {
		if part != nil {
			b.outputs[i][getPath(b.tasks[i])] = part
		}
	}
	return err
}

func (b *batch) splitReport(call *Call, path string) error {
	combined, err := metrics.ReadReport(filepath.Join(b.dir, path))
	if err != nil {
		return err
	}
	// A bad line has no dataset, nor has a note on an input file. A filter's note on
	// the entire run, such as that no document had a URL, holds for each dataset.
	runNotes := maps.Clone(combined.Notes)
	maps.DeleteFunc(runNotes, func(_ string, documents int64) bool { return documents > 0 || combined.Tool == metrics.ToolShard })
	if combined.Bad.Documents > 0 || len(runNotes) > 0 && b.task.shard == "" {
		return errNotSeparable
	}
	reports := make([]*metrics.Report, len(b.tasks))
	for i := range reports {
		reports[i] = &metrics.Report{Version: combined.Version, Tool: combined.Tool, Notes: maps.Clone(runNotes)}
	}
	for dataset, totals := range combined.Datasets {
		index, isKnown := b.taskIndexes[dataset]
		if !isKnown {
			return errNotSeparable
		}
		reports[index].Add(&metrics.Report{Totals: *totals, Datasets: map[string]*metrics.Totals{dataset: totals}})
		if details := combined.ByDataset[dataset]; details != nil {
			reports[index].Add(&metrics.Report{Signals: details.Signals, Notes: details.Notes})
		}
	}
	for i, t := range b.tasks {
		reportPath, _ := getReportPaths(call, t.getName())
		b.outputs[i][reportPath], err = reports[i].JSON()
		if err != nil {
			return err
		}
	}
	return nil
}

// stageOutputs writes each task's files and record. The first task, which is
// recorded last, also owns the shared files.
func (b *batch) stageOutputs() error {
	for i, t := range slices.Backward(b.tasks) {
		r := new(taskRecord)
		for path, data := range b.outputs[i] {
			workPath := filepath.Join(t.getStagingDir(), path)
			fullPath := b.plan.getWorkPath(t.unit, workPath)
			if err := writeFile(fullPath, data); err != nil {
				return err
			}
			if err := r.add(workPath, fullPath, isOptionalFile(path)); err != nil {
				return err
			}
		}
		if i == 0 {
			if err := b.stageSharedFiles(r); err != nil {
				return err
			}
		}
		if err := b.plan.writeTaskRecord(t, r); err != nil {
			return err
		}
	}
	return nil
}
