package build

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// privateDirName, in an attempt's directory, holds what is not an output.
const privateDirName = ".task"

// attempt is one run of a step's pipeline.
type attempt struct {
	plan     *Plan
	ctx      context.Context
	job      *job
	progress *progressBar
	// task gives the attempt its names. In a batch, it is the first of the tasks.
	task *task
	step *Step
	// dir mirrors OUT; it is the pipeline's $to.
	dir    string
	stderr io.Writer

	// batchInputs, in a batch, replace the task's shard or sources.
	batchInputs []string

	mutex sync.Mutex
	// loopDirectory holds the logs and rejects of the current iteration of
	// `while next_dataset`, and nextDatasetIndex is where the next iteration starts.
	loopDirectory    string
	nextDatasetIndex int
	// runCounts has how often each report name was used, for calls in shell loops.
	runCounts map[string]int
}

func (s *scheduler) newAttempt(j *job, t *task) *attempt {
	return &attempt{
		plan:      s.plan,
		ctx:       s.ctx,
		job:       j,
		progress:  s.progress,
		task:      t,
		step:      t.getStep(),
		stderr:    s.progress.stderr,
		runCounts: map[string]int{},
	}
}

func (a *attempt) isBatch() bool { return a.batchInputs != nil }

func (a *attempt) getPrivatePath(name string) string {
	return filepath.Join(a.dir, privateDirName, name)
}

// createDir creates the attempt's directory, and returns a function that deletes it.
func (a *attempt) createDir() (remove func(), err error) {
	runningDir := a.plan.getWorkPath(a.task.unit, runningDirName)
	if err := os.MkdirAll(runningDir, 0o777); err != nil {
		return nil, err
	}
	a.dir, err = os.MkdirTemp(runningDir, "")
	if err != nil {
		return nil, err
	}
	fileio.RegisterTempFile(a.dir)
	remove = func() {
		_ = os.RemoveAll(a.dir) // or the next build does
		fileio.UnregisterTempFile(a.dir)
	}
	return remove, os.Mkdir(a.getPrivatePath(""), 0o777)
}

// runSingle runs the pipeline for one task, and stages its outputs.
func (a *attempt) runSingle() error {
	removeDir, err := a.createDir()
	if err != nil {
		return err
	}
	defer removeDir()
	outputs, err := a.run()
	if err != nil {
		return err
	}
	r := new(taskRecord)
	for _, path := range outputs {
		fullPath := filepath.Join(a.dir, path)
		if a.step.CountsOutput && isShard(a.task.unit.Directories[0], path) {
			counter := new(lineCounter)
			if err := copyFileTo(counter, fullPath); err != nil {
				return err
			}
			r.OutputDocuments += counter.getLineCount()
		}
		if err := a.stageFile(r, fullPath, filepath.Join(a.task.getStagingDir(), path), isOptionalFile(path)); err != nil {
			return err
		}
	}
	if err := a.stageSharedFiles(r); err != nil {
		return err
	}
	return a.plan.writeTaskRecord(a.task, r)
}

// stageFile moves a file to workPath in the task's work directory, and lists it in r.
func (a *attempt) stageFile(r *taskRecord, fullPath, workPath string, isOptional bool) error {
	if err := r.add(workPath, fullPath, isOptional); err != nil {
		return err
	}
	return moveFile(fullPath, a.plan.getWorkPath(a.task.unit, workPath))
}

// run runs the pipeline, and returns its outputs by path relative to a.dir.
func (a *attempt) run() (outputs []string, err error) {
	if err := a.prepareSharedDir(); err != nil {
		return nil, err
	}
	if err := a.runPipeline(); err != nil {
		return nil, err
	}
	if a.step.FallbackCall != nil && len(a.runCounts) == 0 {
		if err := a.compareShards(); err != nil {
			return nil, err
		}
	}
	outputs, err = a.listOutputs()
	if err != nil || !a.plan.MasksRejects {
		return outputs, err
	}
	for i, path := range outputs {
		if containsPath(metrics.RejectsDir, path) && fileio.IsJSONL(path) {
			outputs[i], err = a.maskRejects(path)
			if err != nil {
				return nil, err
			}
		}
	}
	return outputs, nil
}

// listOutputs omits hidden files, which are the commands' own, and JSONL files without a document.
func (a *attempt) listOutputs() (outputs []string, err error) {
	entries, err := os.ReadDir(a.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Name() == privateDirName {
			continue
		}
		paths := []string{""}
		if entry.IsDir() {
			paths, err = listFiles(filepath.Join(a.dir, entry.Name()))
			if err != nil {
				return nil, err
			}
		}
		for _, path := range paths {
			path = filepath.Join(entry.Name(), path)
			if !strings.HasPrefix(filepath.Base(path), ".") && !isEmptyJSONL(filepath.Join(a.dir, path)) {
				outputs = append(outputs, path)
			}
		}
	}
	return outputs, nil
}

// maskRejects replaces a rejects file with one in which personal data is masked,
// and returns the new path. The provenance of each document identifies the original.
func (a *attempt) maskRejects(path string) (string, error) {
	unmasked := a.getPrivatePath("unmasked-" + filepath.Base(path))
	if err := os.Rename(filepath.Join(a.dir, path), unmasked); err != nil {
		return "", err
	}
	if !a.isBatch() && fileio.CompressionOf(path) == fileio.Plain {
		path += a.plan.Compression.Suffix()
	}
	err := a.runOwnCommand(metrics.ToolPII, "--mask", "--kinds=all", "--max-line-bytes=2000MB", "-o", filepath.Join(a.dir, path), unmasked)
	return path, errors.Join(err, os.Remove(unmasked))
}

// getSharedDir returns $shared. To know which task wrote which file, a task that
// may write there gets a directory of its own, with links to the earlier steps'
// files. The last step, and a later `each: shard` step, read the unit's directory.
func (a *attempt) getSharedDir() (dir string, isOwn bool) {
	isLastStep := a.task.stepIndex == len(a.task.unit.variant.Steps)-1
	if isLastStep || a.task.stepIndex > 0 && a.step.Each == recipe.EachShard {
		return a.plan.getWorkPath(a.task.unit, sharedDirName), false
	}
	return a.getPrivatePath(sharedDirName), true
}

func (a *attempt) prepareSharedDir() error {
	if !a.step.pipeline.UsesVariable("shared") {
		return nil
	}
	dir, isOwn := a.getSharedDir()
	if err := os.MkdirAll(dir, 0o777); err != nil || a.step.Each == recipe.EachShard {
		return err
	}
	// A merge cannot tell that a part is missing, so the earlier tasks are verified here.
	earlier, err := a.plan.loadFinishedTasks(a.task.unit, a.task.stepIndex)
	if err != nil || !isOwn {
		return err
	}
	for _, t := range earlier {
		for workPath := range t.record.Sizes {
			if path, isShared := strings.CutPrefix(workPath, sharedDirName+"/"); isShared {
				if err := createLink(a.plan.getWorkPath(a.task.unit, workPath), filepath.Join(dir, path)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a *attempt) stageSharedFiles(r *taskRecord) error {
	dir, isOwn := a.getSharedDir()
	if !isOwn {
		return nil
	}
	paths, err := listFiles(dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		fullPath := filepath.Join(dir, path)
		if info, err := os.Lstat(fullPath); err != nil || !info.Mode().IsRegular() {
			continue // a link to an earlier step's file
		}
		if err := a.stageFile(r, fullPath, filepath.Join(sharedDirName, path), false); err != nil {
			return err
		}
	}
	return nil
}

func createLink(target, link string) error {
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		return err
	}
	return os.Symlink(target, link)
}

// lineCounter counts the lines written to it that are not blank.
type lineCounter struct {
	count      int64
	hasContent bool // in the current line
}

func (c *lineCounter) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		c.hasContent = c.hasContent || len(bytes.TrimSpace(line)) > 0
		if c.hasContent && line[len(line)-1] == '\n' {
			c.count++
			c.hasContent = false
		}
	}
	return len(data), nil
}

func (c *lineCounter) getLineCount() int64 {
	if c.hasContent {
		return c.count + 1
	}
	return c.count
}
