package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/interp"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// builtins are the runner's, apart from next_dataset and run_filter.
var builtins = map[string]func(a *attempt, shell interp.HandlerContext, args []string) error{
	recipe.ReadDocuments:  (*attempt).readDocuments,
	recipe.WriteDocuments: (*attempt).writeDocuments,
	recipe.WriteReport:    (*attempt).writeReport,
}

func resolveShellPath(shell interp.HandlerContext, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(shell.Dir, path)
}

// readDocuments prints the files that it is given, decompressed.
func (a *attempt) readDocuments(shell interp.HandlerContext, paths []string) error {
	for _, path := range paths {
		if err := copyFileTo(shell.Stdout, resolveShellPath(shell, path)); err != nil {
			return err
		}
	}
	return nil
}

// writeDocuments saves its input in one file, compressed as the suffix says.
func (a *attempt) writeDocuments(shell interp.HandlerContext, args []string) error {
	if len(args) != 1 || shell.Stdin == nil {
		return errors.New("expected one file name, and documents on standard input")
	}
	output, err := fileio.Create(resolveShellPath(shell, args[0]))
	if err != nil {
		return err
	}
	if _, err := io.Copy(output, shell.Stdin); err != nil {
		return errors.Join(err, output.Close())
	}
	return output.Commit()
}

// writeReport writes DIR/report.html from the statistics in DIR, if there are
// any, and from the logs and rejects of this build.
func (a *attempt) writeReport(shell interp.HandlerContext, args []string) error {
	if len(args) != 1 {
		return errors.New("expected one directory")
	}
	dir := resolveShellPath(shell, args[0])
	statisticsDir := ""
	if fileExists(filepath.Join(dir, metrics.AggregateFile)) {
		statisticsDir = dir
	}
	linksDir, err := os.MkdirTemp(a.getPrivatePath(""), "report")
	if err != nil {
		return err
	}
	if err := a.linkLogsAndRejects(linksDir); err != nil {
		return err
	}
	return a.runOwnCommand(metrics.ToolStats, "--html", filepath.Join(dir, "report.html"), "--dir", statisticsDir,
		"--reports", filepath.Join(linksDir, metrics.LogsDir), "--rejected", filepath.Join(linksDir, metrics.RejectsDir),
		"--kept", a.findCorpusDir())
}

// findCorpusDir returns the directory of the final documents if they are JSONL
// and already written, and otherwise "".
func (a *attempt) findCorpusDir() string {
	for _, u := range slices.Backward(a.plan.Units) {
		if !u.variant.IsCorpus || u.Dataset != "" {
			continue
		}
		dir := filepath.Join(a.plan.Out, u.Directories[0])
		if u == a.task.unit {
			dir = filepath.Join(a.dir, u.Directories[0])
		}
		if paths, _ := listFiles(dir); slices.ContainsFunc(paths, fileio.IsJSONL) {
			return dir
		}
	}
	return ""
}

// linkLogsAndRejects fills dir with links to the logs and rejects of everything
// that precedes this call. Those in OUT may also cover datasets that DATASETS omits.
func (a *attempt) linkLogsAndRejects(dir string) error {
	p, u := a.plan, a.task.unit
	targets := map[string]string{}
	for _, earlier := range p.Units {
		if earlier.Stage == u.Stage {
			break
		}
		if u.Dataset != "" && earlier.Dataset != u.Dataset {
			continue
		}
		r := earlier.record
		if r == nil { // a Slurm job loads only the records of its upstream units
			copied := *earlier
			if err := p.loadRecord(&copied); err != nil || copied.record == nil {
				return errors.Join(err, fmt.Errorf("%s is not built", earlier.Name()))
			}
			r = copied.record
		}
		for path := range r.Sizes {
			targets[path] = filepath.Join(p.Out, path)
		}
	}
	tasks, err := p.loadFinishedTasks(u, a.task.stepIndex)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		for workPath := range t.record.Sizes {
			targets[strings.TrimPrefix(workPath, t.getStagingDir()+"/")] = p.getWorkPath(u, workPath)
		}
	}
	for _, name := range []string{metrics.LogsDir, metrics.RejectsDir} {
		paths, err := listFiles(filepath.Join(a.dir, name))
		if err := errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o777)); err != nil {
			return err
		}
		for _, path := range paths {
			targets[filepath.Join(name, path)] = filepath.Join(a.dir, name, path)
		}
	}
	for path, target := range targets {
		if isLogOrRejects(path) && fileExists(target) {
			if err := createLink(target, filepath.Join(dir, path)); err != nil {
				return err
			}
		}
	}
	return nil
}

// expandNextDataset replaces a call of next_dataset with assignments of $dataset,
// ${sources[@]} and the sections in the loop, or with `false` after the last dataset.
func (a *attempt) expandNextDataset(_ context.Context, args []string) ([]string, error) {
	if args[0] != recipe.NextDataset {
		return args, nil
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	remaining := a.plan.getDatasets(a.task.unit)[a.nextDatasetIndex:]
	if len(remaining) == 0 {
		a.loopDirectory = ""
		a.nextDatasetIndex = 0
		return []string{"false"}, nil
	}
	dataset := remaining[0]
	name, sources := dataset.Name, dataset.Paths
	a.loopDirectory = dataset.Directory
	count := max(1, a.countBatchableDatasets(remaining))
	if count > 1 {
		name, sources = "", nil // jconvert names each dataset after its file
		for _, member := range remaining[:count] {
			sources = append(sources, member.Paths...)
		}
		a.loopDirectory = "%batch-" + formatShardNumber(a.nextDatasetIndex) // no escaped dataset name starts so
	}
	a.nextDatasetIndex += count
	assignments := []string{"dataset=" + recipe.Quote(name), "sources=(" + recipe.Quote(sources...) + ")"}
	for _, call := range a.step.Calls {
		if !call.InLoop || call.Section == "" {
			continue
		}
		args, hasOverrides := call.DatasetArgs[dataset.Name]
		if !hasOverrides {
			args = call.Args
		}
		assignments = append(assignments, call.Section+"=("+recipe.Quote(args...)+")")
	}
	return []string{"eval", strings.Join(assignments, "; ")}, nil
}

// countBatchableDatasets returns how many leading datasets can share one iteration
// of a dataset loop. They then share its logs and rejects too, so a build with few
// datasets keeps them separate.
func (a *attempt) countBatchableDatasets(datasets []*Dataset) int {
	const minDatasetCount = 32
	if !a.task.unit.variant.Batch || len(a.plan.Datasets) < minDatasetCount {
		return 0
	}
	for i, dataset := range datasets {
		hasOverrides := slices.ContainsFunc(a.step.Calls, func(call *Call) bool {
			_, isOverridden := call.DatasetArgs[dataset.Name]
			return isOverridden
		})
		if hasOverrides || !dataset.IsSingleFile || dataset.FileBytes > maxBatchedTaskBytes || i == maxBatchTaskCount {
			return i
		}
	}
	return len(datasets)
}
