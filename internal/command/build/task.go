package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/recipe"
)

// The subdirectories of a unit's work directory.
const (
	runningDirName = "running" // a directory for each attempt
	stagedDirName  = "staged"  // the outputs of finished tasks, laid out like OUT
	partsDirName   = "parts"   // the same for each run of input files, until the commit numbers their shards
	sharedDirName  = "shared"  // what one step leaves for the next
	doneDirName    = "done"    // a taskRecord for each finished task
)

// getWorkPath returns a path in the unit's work directory. That is named after
// the key, so finished tasks survive a failed build exactly as long as they are valid.
func (p *Plan) getWorkPath(u *Unit, below ...string) string {
	return filepath.Join(append([]string{p.Out, workDirName, u.Stage + "-" + u.Key}, below...)...)
}

// task is the work of one step on one shard, hash range or run of input files.
type task struct {
	unit      *Unit
	stepIndex int
	// index is that of its shard, range or run, and partCount the number of tasks in its step.
	index, partCount int
	// shard, in an `each: shard` step, is relative to OUT.
	shard string
	// inputBytes is the size of the files that it reads.
	inputBytes int64
}

func (t *task) getStep() *Step { return t.unit.variant.Steps[t.stepIndex] }

// getName returns the path of the task's files below a stage directory, without a suffix: "news/00003".
func (t *task) getName() string {
	if t.shard == "" {
		_, datasetDir, _ := strings.Cut(t.unit.Directories[0], "/")
		return filepath.Join(datasetDir, formatShardNumber(t.index))
	}
	_, below, _ := strings.Cut(t.shard, "/")
	return filepath.Join(filepath.Dir(below), dataset.GetKey(below))
}

func formatShardNumber(number int) string { return fmt.Sprintf("%05d", number) }

// getOutputPath returns $output, relative to OUT.
func (t *task) getOutputPath() string {
	stageDir, _, _ := strings.Cut(t.unit.Directories[0], "/")
	return filepath.Join(stageDir, t.getName())
}

// isOneOfSeveralRuns reports whether the task reads only some of its unit's input files.
func (t *task) isOneOfSeveralRuns() bool {
	return t.getStep().Each == recipe.EachInput && len(t.unit.InputRuns) > 1
}

// getStagingDir returns where the task's outputs wait for the commit, relative to the work directory.
func (t *task) getStagingDir() string {
	if t.isOneOfSeveralRuns() {
		return filepath.Join(partsDirName, strconv.Itoa(t.stepIndex)+"-"+strconv.Itoa(t.index))
	}
	return stagedDirName
}

// describe identifies the task in messages.
func (t *task) describe() string {
	description := strings.TrimSpace(t.unit.Name() + " " + t.getStep().Name)
	switch {
	case t.shard != "":
		return description + " on " + t.shard
	case t.isOneOfSeveralRuns():
		return description + " on " + joinAbridged(t.unit.InputRuns[t.index].Files, ", ")
	}
	return description
}

// loadUpstream reads the records of the units that u reads, which must be committed.
// It must not run concurrently with other uses of those records.
func (p *Plan) loadUpstream(u *Unit) error {
	for _, index := range u.Upstream {
		producer := p.Units[index]
		if producer.record == nil {
			if err := p.loadRecord(producer); err != nil {
				return err
			}
		}
		if r := producer.record; r == nil || r.Key != producer.Key || !r.hasFiles() {
			return fmt.Errorf("%s needs %s, which is not built", u.Name(), producer.Name())
		}
	}
	return nil
}

// listTasks returns the tasks of one step. loadUpstream must have succeeded.
func (p *Plan) listTasks(u *Unit, stepIndex int) (tasks []*task) {
	var shardTasks []*task
	var totalBytes int64
	for _, index := range u.Upstream {
		producer := p.Units[index]
		for _, shard := range producer.record.listShards() {
			size := producer.record.Sizes[shard]
			shardTasks = append(shardTasks, &task{unit: u, stepIndex: stepIndex, index: len(shardTasks), shard: shard, inputBytes: size})
			totalBytes += size
		}
	}
	for _, run := range u.InputRuns {
		totalBytes += run.FileBytes
	}
	switch u.variant.Steps[stepIndex].Each {
	case recipe.EachShard:
		tasks = shardTasks
	case recipe.EachInput:
		for index, run := range u.InputRuns {
			tasks = append(tasks, &task{unit: u, stepIndex: stepIndex, index: index, inputBytes: run.FileBytes})
		}
	case recipe.EachRange:
		if shardTasks == nil {
			return nil
		}
		for index := range u.RangeCount {
			tasks = append(tasks, &task{unit: u, stepIndex: stepIndex, index: index, inputBytes: totalBytes / int64(u.RangeCount)})
		}
	default:
		tasks = append(tasks, &task{unit: u, stepIndex: stepIndex, inputBytes: totalBytes})
	}
	for _, t := range tasks {
		t.partCount = len(tasks)
	}
	return tasks
}

// taskRecord marks a task as finished. It is written after the task's files are in place.
type taskRecord struct {
	// The paths are relative to the work directory.
	fileSet
	// OutputDocuments is the number of documents in its shards, if Step.CountsOutput is set.
	OutputDocuments int64 `json:"output_documents,omitempty"`
}

func (p *Plan) getTaskRecordPath(t *task) string {
	return p.getWorkPath(t.unit, doneDirName, fmt.Sprintf("%d-%d.json", t.stepIndex, t.index))
}

func (p *Plan) isFinished(t *task) bool { return fileExists(p.getTaskRecordPath(t)) }

func (p *Plan) writeTaskRecord(t *task, r *taskRecord) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return writeFile(p.getTaskRecordPath(t), data)
}

// readTaskRecord reads a record of the work directory workDir, and checks the files that it lists.
func readTaskRecord(workDir, path string) (*taskRecord, error) {
	r, err := fileio.ReadJSON[taskRecord](path, nil)
	if err != nil {
		return nil, err
	}
	for _, file := range r.listPaths() {
		if problem := r.checkFile(workDir, file); problem != "" {
			return nil, fmt.Errorf("%s/%s", workDir, problem)
		}
	}
	return r, nil
}

// finishedTask is a task with its verified record.
type finishedTask struct {
	*task
	record *taskRecord
}

// loadFinishedTasks returns the tasks of the unit's first stepCount steps. It
// fails unless all are finished and their files are intact.
func (p *Plan) loadFinishedTasks(u *Unit, stepCount int) (finished []finishedTask, err error) {
	for stepIndex := range stepCount {
		for _, t := range p.listTasks(u, stepIndex) {
			r, err := readTaskRecord(p.getWorkPath(u), p.getTaskRecordPath(t))
			if errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("%s has not finished", t.describe())
			} else if err != nil {
				return nil, fmt.Errorf("%w; the next run redoes %s", err, t.describe())
			}
			finished = append(finished, finishedTask{task: t, record: r})
		}
	}
	return finished, nil
}

// resetInvalidTasks makes a resumed build redo each task whose files are missing
// or corrupt, and all tasks of later steps, which may have read those files.
func resetInvalidTasks(workDir string) error {
	doneDir := filepath.Join(workDir, doneDirName)
	names, err := listFiles(doneDir)
	if err != nil {
		return err
	}
	namesByStep := map[int][]string{}
	lastStep := 0
	for _, name := range names {
		prefix, _, _ := strings.Cut(name, "-")
		if stepIndex, err := strconv.Atoi(prefix); err == nil {
			namesByStep[stepIndex] = append(namesByStep[stepIndex], name)
			lastStep = max(lastStep, stepIndex)
		}
	}
	isEarlierStepInvalid := false
	for stepIndex := range lastStep + 1 {
		isStepInvalid := false
		for _, name := range namesByStep[stepIndex] {
			path := filepath.Join(doneDir, name)
			if _, err := readTaskRecord(workDir, path); err == nil && !isEarlierStepInvalid {
				continue
			}
			isStepInvalid = true
			if err := os.Remove(path); err != nil {
				return err
			}
		}
		isEarlierStepInvalid = isEarlierStepInvalid || isStepInvalid
	}
	return nil
}

// findCorruptInputs is called when tasks of one unit and step fail. It hashes what
// they may have read, and returns the corrupt files, whose producers the next run redoes.
func (p *Plan) findCorruptInputs(tasks []*task) (paths []string) {
	t := tasks[0]
	isTaskShard := map[string]bool{}
	for _, member := range tasks {
		isTaskShard[member.shard] = true
	}
	for _, index := range t.unit.Upstream {
		r := p.Units[index].record
		for _, path := range r.listPaths() {
			isRead := isTaskShard[path] || t.getStep().Each == recipe.Once
			if isRead && !isEditable(path) && r.flagIfCorrupt(p.Out, path) {
				paths = append(paths, path)
			}
		}
	}
	earlier, _ := p.loadFinishedTasks(t.unit, t.stepIndex) // the next run detects the same error
	workDir := p.getWorkPath(t.unit)
	for _, finished := range earlier {
		for _, path := range finished.record.listPaths() {
			if finished.record.flagIfCorrupt(workDir, path) {
				paths = append(paths, filepath.Join(workDirName, filepath.Base(workDir), path))
			}
		}
	}
	return paths
}
