package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
)

// findOrphanedRecords returns the records that belong to no planned unit: those
// of a removed dataset, a disabled stage or another recipe. The per-dataset
// stages of datasets that DATASETS omits are not orphaned.
func (p *Plan) findOrphanedRecords() ([]*record, error) {
	entries, err := os.ReadDir(p.getRecordsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	isPlanned := map[string]bool{}
	for _, u := range p.Units {
		isPlanned[filepath.Base(p.getRecordPath(u.Stage, u.Dataset))] = true
	}
	isOmitted := map[string]bool{}
	for _, d := range p.allDatasets {
		isOmitted[d.Name] = true
	}
	for _, d := range p.Datasets {
		delete(isOmitted, d.Name)
	}
	var orphans []*record
	for _, entry := range entries {
		if isPlanned[entry.Name()] || fileio.IsTempFile(entry.Name()) {
			continue
		}
		r, err := readRecord(filepath.Join(p.getRecordsDir(), entry.Name()))
		if err != nil {
			return nil, err
		}
		if r.Recipe != p.Recipe || !isOmitted[r.Dataset] {
			orphans = append(orphans, r)
		}
	}
	return orphans, nil
}

// checkSameFileSystem fails if a stage's directory is a link or mount that a rename cannot reach.
func (p *Plan) checkSameFileSystem() error {
	dirs := []string{metrics.LogsDir, metrics.RejectsDir, staleDirName, workDirName}
	for _, u := range p.Units {
		dirs = append(append(dirs, u.Directories...), filepath.Dir(u.Directories[0]))
	}
	slices.Sort(dirs)
	var out, other unix.Stat_t
	if err := unix.Stat(p.Out, &out); err != nil {
		return fileio.WrapPathError(p.Out, err)
	}
	for _, dir := range slices.Compact(dirs) {
		path := filepath.Join(p.Out, dir)
		if unix.Stat(path, &other) == nil && other.Dev != out.Dev {
			return fmt.Errorf("%s is on another file system than OUT, so a stage cannot be committed there by a rename", path)
		}
	}
	return nil
}

const gitignoreHeader = "# Not for publishing: these hold what was dropped, personal data included.\n"

// writeGitignore keeps the rejects and the private directories out of an upload
// of OUT by Git or by Hugging Face's client. It adds missing lines to a file
// that an earlier build wrote, and leaves the user's own file as it is.
func (p *Plan) writeGitignore() error {
	path := filepath.Join(p.Out, ".gitignore")
	existing, err := os.ReadFile(path)
	text := string(existing)
	if errors.Is(err, fs.ErrNotExist) {
		text = gitignoreHeader
	} else if err != nil || !strings.HasPrefix(text, gitignoreHeader) {
		return nil
	}
	for _, dir := range slices.Concat(reservedDirs, p.privateDirs) {
		line := "/" + dir + "/"
		if !strings.Contains(text, line) { // a line that the user has commented out stays so
			text = strings.TrimSuffix(text, "\n") + "\n" + line + "\n"
		}
	}
	if text == string(existing) {
		return nil
	}
	return fileio.WriteFile(path, []byte(text))
}

// saveNewModTimes rewrites the records whose files were touched or copied but
// are intact, so that the next build does not hash them again.
func (p *Plan) saveNewModTimes() error {
	for _, u := range p.Units {
		if u.staleReason == "" && u.record.hasNewModTimes {
			if err := writeFile(p.getRecordPath(u.Stage, u.Dataset), u.record.encode()); err != nil {
				return err
			}
		}
	}
	return nil
}

// prepareOutput moves every stale unit to _stale before any work starts, last
// stage first, so that none can be mistaken for current. It then creates the
// work directories.
func (p *Plan) prepareOutput(orphans []*record) error {
	if err := p.cleanWorkDirs(); err != nil {
		return err
	}
	for _, u := range slices.Backward(p.Units) {
		if u.staleReason != "" && u.record != nil {
			if err := p.moveToStale(u.record); err != nil {
				return err
			}
		}
	}
	for _, r := range orphans {
		if err := p.moveToStale(r); err != nil {
			return err
		}
		if err := os.Remove(p.getRecordPath(r.Stage, r.Dataset)); err != nil {
			return err
		}
	}
	for _, u := range p.Units {
		if u.staleReason != "" {
			if err := p.restoreFromStale(u); err != nil {
				return err
			}
		}
		if u.Scheduled {
			if err := os.MkdirAll(p.getWorkPath(u), 0o777); err != nil {
				return err
			}
		}
	}
	return nil
}

// workDirPattern matches the names that getWorkPath and discardWorkDir create.
var workDirPattern = regexp.MustCompile(`-[0-9a-f]{24}(\.gone)*$`)

// cleanWorkDirs deletes what a killed build left, except the valid finished
// tasks of units that are still stale.
func (p *Plan) cleanWorkDirs() error {
	isResumable := map[string]bool{}
	for _, u := range p.Units {
		isResumable[p.getWorkPath(u)] = u.staleReason != "" && u.staleReason != forcedReason
	}
	entries, _ := os.ReadDir(filepath.Join(p.Out, workDirName)) // it is usually missing
	for _, entry := range entries {
		dir := filepath.Join(p.Out, workDirName, entry.Name())
		var err error
		switch {
		case isResumable[dir]:
			err = errors.Join(os.RemoveAll(filepath.Join(dir, runningDirName)), resetInvalidTasks(dir))
		case workDirPattern.MatchString(entry.Name()):
			err = errors.Join(os.RemoveAll(dir+discardedSuffix), discardWorkDir(dir))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
