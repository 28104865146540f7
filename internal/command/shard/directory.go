package shard

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"jsieve/internal/fileio"
	"jsieve/internal/fileio/dircommit"
)

const (
	journalName    = ".jshard"
	journalVersion = 1
	stagingDirName = ".jshard-staging"
)

// journal lists the managed files of a directory. No other file is ever replaced or deleted.
type journal struct {
	Version int      `json:"version"`
	Files   []string `json:"files"`
	IsEmpty bool     `json:"empty,omitempty"` // the files hold no rows
}

// outputDir is the output directory, locked against other runs.
type outputDir struct {
	path        string
	root        *os.Root
	lock        *dircommit.Lock
	isNew       bool // this run created it
	previous    journal
	stagedCount atomic.Int64
}

// openOutputDir creates and locks the directory, and empties its staging directory.
func openOutputDir(path string) (*outputDir, error) {
	_, err := os.Stat(path)
	dir := &outputDir{path: path, isNew: errors.Is(err, fs.ErrNotExist)}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	dir.root, err = os.OpenRoot(path)
	if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	dir.lock, err = dircommit.AcquireLock(path, dircommit.LockOptions{})
	if errors.Is(err, dircommit.ErrLocked) {
		return nil, fmt.Errorf("%w; another jshard is writing to this directory", err)
	}
	if err != nil {
		return nil, err
	}
	if err := dir.readJournal(); err != nil {
		return nil, fileio.WrapPathError(filepath.Join(path, journalName), err)
	}
	fileio.RegisterTempFile(filepath.Join(path, stagingDirName))
	if err := dir.root.RemoveAll(stagingDirName); err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	return dir, fileio.WrapPathError(path, dir.root.Mkdir(stagingDirName, 0o777))
}

func (d *outputDir) readJournal() error {
	data, err := d.root.ReadFile(journalName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &d.previous); err != nil || d.previous.Version != journalVersion {
		return fmt.Errorf("not a list of shards of version %d", journalVersion)
	}
	return nil
}

// hasRows reports whether the files of the previous run may hold rows.
func (d *outputDir) hasRows() bool {
	return !d.previous.IsEmpty && slices.ContainsFunc(d.previous.Files, func(name string) bool {
		_, err := d.root.Lstat(name)
		return err == nil
	})
}

// close deletes whatever was not committed, and unlocks the directory.
func (d *outputDir) close() {
	_ = d.root.RemoveAll(stagingDirName) // on failure, the next run removes it
	fileio.UnregisterTempFile(filepath.Join(d.path, stagingDirName))
	d.lock.Release()
	if d.isNew {
		_ = os.Remove(d.path) // fails unless it is empty
	}
	d.root.Close()
}

// findUnmanagedFile returns a file that matches glob and is not in the journal, or "".
func (d *outputDir) findUnmanagedFile(glob string) (string, error) {
	names, err := fs.Glob(d.root.FS(), glob)
	if len(names) == 0 {
		return "", err
	}
	managed := slices.Sorted(slices.Values(d.previous.Files))
	for _, name := range names {
		if _, isManaged := slices.BinarySearch(managed, name); !isManaged && name[0] != '.' {
			return name, nil
		}
	}
	return "", nil
}

// checkNoUnmanagedFiles fails if one of globs matches a file that is not in the journal.
func (d *outputDir) checkNoUnmanagedFiles(globs []string) error {
	for _, glob := range globs {
		name, err := d.findUnmanagedFile(glob)
		if err != nil {
			return err
		}
		if name != "" {
			return newUnmanagedFileError(filepath.Join(d.path, name))
		}
	}
	return nil
}

func newUnmanagedFileError(path string) error {
	return fmt.Errorf("%s: jshard did not write this file, so it will not replace it or put shards beside it; move it, or use another --dir", path)
}

// newStagedPath returns an unused path in the staging directory.
func (d *outputDir) newStagedPath() string {
	return filepath.Join(d.path, stagingDirName, strconv.FormatInt(d.stagedCount.Add(1), 10))
}

func newEntry(stagedPath, name string) dircommit.Entry {
	return dircommit.Entry{Path: name, StagedPath: filepath.Base(stagedPath)}
}

// stageFile writes a small file that is to be published as name.
func (d *outputDir) stageFile(name string, data []byte) (dircommit.Entry, error) {
	stagedPath := d.newStagedPath()
	err := os.WriteFile(stagedPath, data, 0o666)
	return newEntry(stagedPath, name), fileio.WrapPathError(filepath.Join(d.path, name), err)
}

// commit replaces the files of the previous run with entries. Meanwhile the
// journal lists both, so the next run cleans up after one that is killed here.
func (d *outputDir) commit(entries []dircommit.Entry, isEmpty bool) error {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Path
	}
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return errors.New("--name gives two shards the same name; put a separator between {by} and {n}")
	}
	commit := dircommit.Commit{Dir: d.path, Root: d.root, StagingDir: stagingDirName, Entries: entries, Replaced: d.previous.Files}
	err := commit.Check()
	if unmanaged, isUnmanaged := errors.AsType[*dircommit.UnmanagedFileError](err); isUnmanaged {
		return newUnmanagedFileError(unmanaged.Path)
	}
	if err != nil {
		return err
	}
	if err := d.writeJournal(journal{Version: journalVersion, Files: slices.Concat(d.previous.Files, names)}); err != nil {
		return err
	}
	if err := commit.Publish(); err != nil {
		return errors.Join(err, commit.RemovePublished()) // a subset could be mistaken for the dataset
	}
	return d.writeJournal(journal{Version: journalVersion, Files: names, IsEmpty: isEmpty})
}

func (d *outputDir) writeJournal(content journal) error {
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	entry, err := d.stageFile(journalName, append(data, '\n'))
	if err != nil {
		return err
	}
	err = d.root.Rename(filepath.Join(stagingDirName, entry.StagedPath), journalName)
	return fileio.WrapPathError(filepath.Join(d.path, journalName), err)
}
