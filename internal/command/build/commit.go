package build

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"jsieve/internal/fileio"
	"jsieve/internal/fileio/dircommit"
	"jsieve/internal/metrics"
	"jsieve/internal/recipe"
)

// commit moves the outputs of the unit's tasks into OUT. If it is killed, the
// next build moves what was published to _stale and redoes the tasks that wrote it.
func (p *Plan) commit(u *Unit) error {
	tasks, err := p.loadFinishedTasks(u, len(u.variant.Steps))
	if err != nil {
		return err
	}
	r := p.newRecord(u)
	if err := p.gatherFiles(u, tasks, r); err != nil {
		return err
	}
	if err := p.addCounts(u, tasks, r); err != nil {
		return err
	}
	if err := p.publish(r, p.getWorkPath(u, stagedDirName)); err != nil {
		return err
	}
	u.record = r
	return discardWorkDir(p.getWorkPath(u))
}

func (p *Plan) newRecord(u *Unit) *record {
	r := &record{
		Version:     recordVersion,
		Recipe:      p.Recipe,
		Stage:       u.Stage,
		Dataset:     u.Dataset,
		CompletedAt: time.Now().UTC().Format(time.RFC3339),
		Key:         u.Key,
		Settings:    map[string]string{},
		Inputs:      map[string]string{},
		Directories: u.Directories,
		fileSet:     fileSet{Sizes: map[string]int64{}},
	}
	for name, value := range u.getAllKeyInputs() {
		if strings.HasPrefix(name, sourceKeyPrefix) || strings.HasPrefix(name, upstreamKeyPrefix) {
			r.Inputs[name] = value
		} else {
			r.Settings[name] = value
		}
	}
	return r
}

var shardNumberPattern = regexp.MustCompile(`^\d+\.`)

// gatherFiles lists the tasks' outputs in r, and makes the staged directory hold
// exactly those. The shards of several runs of input files are numbered
// consecutively, in the order of the runs.
func (p *Plan) gatherFiles(u *Unit, tasks []finishedTask, r *record) error {
	stagedDir := p.getWorkPath(u, stagedDirName)
	shardCounts := map[string]int{} // by directory
	for _, t := range tasks {
		paths := t.record.listPaths()
		slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) }) // 100000 follows 99999
		for _, workPath := range paths {
			path, isOutput := strings.CutPrefix(workPath, t.getStagingDir()+"/")
			if !isOutput {
				continue
			}
			if t.isOneOfSeveralRuns() {
				dir, name := filepath.Split(path)
				if containsPath(u.Directories[0], path) && shardNumberPattern.MatchString(name) {
					path = dir + shardNumberPattern.ReplaceAllString(name, formatShardNumber(shardCounts[dir])+".")
					shardCounts[dir]++
				}
				if err := moveFile(p.getWorkPath(u, workPath), filepath.Join(stagedDir, path)); err != nil {
					return err
				}
			}
			if _, isDuplicate := r.Sizes[path]; isDuplicate {
				return fmt.Errorf("two tasks wrote %s; name a task's output after $output", path)
			}
			r.Sizes[path] = t.record.Sizes[workPath]
			if sum, hasChecksum := t.record.Checksums[workPath]; hasChecksum {
				metrics.Put(&r.Checksums, path, sum)
			}
		}
	}
	if u.variant.IsCorpus && u.Dataset == "" {
		pointer := []byte(u.Directories[0] + "\n")
		if err := writeFile(filepath.Join(stagedDir, fileio.CorpusPointerName), pointer); err != nil {
			return err
		}
		r.Sizes[fileio.CorpusPointerName] = int64(len(pointer))
	}
	// A killed task may have left files, which would be published with their directory.
	for _, dir := range u.Directories {
		paths, err := listFiles(filepath.Join(stagedDir, dir))
		if err != nil {
			return err
		}
		unlisted := slices.DeleteFunc(paths, func(path string) bool {
			_, isListed := r.Sizes[filepath.Join(dir, path)]
			return isListed
		})
		if err := removeFiles(filepath.Join(stagedDir, dir), unlisted...); err != nil {
			return err
		}
	}
	return nil
}

// addCounts sums the staged reports into r, and checks that the unit read every
// document that its upstream units wrote.
func (p *Plan) addCounts(u *Unit, tasks []finishedTask, r *record) error {
	paths := r.listPaths()
	calls := u.variant.listCountedCalls()
	for _, call := range calls {
		counts := &callCounts{Name: call.Name}
		logsDir := filepath.Join(metrics.LogsDir, call.Label)
		for _, path := range paths {
			if !containsPath(logsDir, path) {
				continue
			}
			report, err := metrics.ReadReport(p.getWorkPath(u, stagedDirName, path))
			if err != nil {
				return err
			}
			report.Signals = nil // the logs keep the histograms
			counts.AddRun(report)
		}
		if counts.RunCount == 0 {
			continue
		}
		if r.Counts == nil {
			r.RecordsIn = counts.In.Documents
		}
		r.RecordsOut = counts.Out.Documents
		r.Counts = append(r.Counts, counts)
	}
	if slices.ContainsFunc(u.variant.Steps, func(step *Step) bool { return step.CountsOutput }) {
		var documentCount int64
		for _, t := range tasks {
			documentCount += t.record.OutputDocuments
		}
		if documentCount > 0 || len(r.listShards()) > 0 || r.Counts == nil {
			r.RecordsOut = documentCount
		}
	}

	first := u.variant.Steps[0]
	startsWithCommand := len(first.Calls) > 0 && first.Calls[0].Kind == recipe.Command
	if first.Each != recipe.EachShard || !startsWithCommand || len(calls) == 0 {
		return nil
	}
	var upstreamCount int64
	for _, index := range u.Upstream {
		producer := p.Units[index].record
		if len(producer.listShards()) > 0 {
			upstreamCount += producer.RecordsOut
		}
	}
	if r.RecordsIn < upstreamCount {
		return fmt.Errorf("it read %d documents, but the previous stage wrote %d (FORCE=1 rebuilds)", r.RecordsIn, upstreamCount)
	}
	return nil
}

// publish moves a record's files from stagingDir, which is below OUT, into OUT:
// first the logs and rejects, then each directory, with the corpus last.
func (p *Plan) publish(r *record, stagingDir string) error {
	commit := dircommit.Commit{Dir: p.Out, StagingDir: strings.TrimPrefix(stagingDir, p.Out+"/")}
	unpublished := maps.Clone(r.Sizes)
	var directoryEntries []dircommit.Entry
	paths := r.listPaths()
	encoded := r.encode()
	for _, dir := range slices.Backward(r.Directories) {
		directoryEntries = append(directoryEntries, dircommit.Entry{Path: dir, IsDir: true})
		for _, path := range paths {
			if containsPath(dir, path) {
				directoryEntries = append(directoryEntries, dircommit.Entry{Path: path})
				delete(unpublished, path)
			}
		}
		sentinel := filepath.Join(dir, sentinelName)
		directoryEntries = append(directoryEntries, dircommit.Entry{Path: sentinel})
		if err := writeFile(filepath.Join(stagingDir, sentinel), encoded); err != nil {
			return err
		}
	}
	for _, path := range slices.Sorted(maps.Keys(unpublished)) {
		if !isOptionalFile(path) || fileExists(filepath.Join(stagingDir, path)) {
			commit.Entries = append(commit.Entries, dircommit.Entry{Path: path})
		}
	}
	commit.Entries = append(commit.Entries, directoryEntries...)
	err := commit.Check()
	if unmanaged, ok := errors.AsType[*dircommit.UnmanagedFileError](err); ok {
		return fmt.Errorf("%s already exists and is not managed by this build; move it and build again", unmanaged.Path)
	} else if err != nil {
		return err
	}
	recordPath := p.getRecordPath(r.Stage, r.Dataset)
	if err := errors.Join(writeFile(recordPath, encoded), syncFile(recordPath)); err != nil {
		return err
	}
	if err := commit.Publish(); err != nil {
		return err
	}
	return os.RemoveAll(p.getStaleDir(r.Stage, r.Dataset))
}

// removeFiles deletes files below root, and the directories below root that this leaves empty.
func removeFiles(root string, paths ...string) error {
	commit := dircommit.Commit{Dir: root}
	return commit.Remove(paths)
}

const discardedSuffix = ".gone"

// discardWorkDir renames a work directory before it deletes it, so that a kill
// cannot leave a part that looks like finished work.
func discardWorkDir(dir string) error {
	if err := os.Rename(dir, dir+discardedSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(dir + discardedSuffix)
}
