// Package dircommit publishes a set of files into a directory that may also
// hold files of other programs, and locks that directory against other writers.
//
// A writer holds the Lock and writes its files into a staging directory on the
// same file system. A file is managed if the writer's journal lists it; the
// format of the journal is the writer's own. A commit has three steps:
//
//  1. Commit.Check verifies that no destination is an unmanaged file.
//  2. The writer saves its journal, which lists both the old and the new files.
//  3. Commit.Publish removes the old files and renames the new ones, in order.
//
// The file that marks the directory as complete is listed last, so it is the
// first to be removed and the last to appear. Publish is idempotent. After a
// crash, a writer either repeats it or replaces what the journal lists.
package dircommit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/fileio"
)

// Commit describes one publication. All paths but Dir are relative.
type Commit struct {
	// Dir is the destination directory.
	Dir string
	// Root, if not nil, is Dir opened with os.OpenRoot. It keeps symbolic links
	// and the paths of a forged journal from leading outside Dir.
	Root *os.Root
	// StagingDir, relative to Dir, holds the new files.
	StagingDir string
	// Entries are published in this order.
	Entries []Entry
	// Replaced are the managed files of the previous commit, in its order.
	Replaced []string

	renamed []string // by the last Publish
}

// Entry is a staged file or directory.
type Entry struct {
	// Path is the destination, relative to Commit.Dir.
	Path string
	// StagedPath is relative to Commit.StagingDir. If empty, it equals Path.
	StagedPath string
	// IsDir marks a directory, which appears in one rename if the destination
	// does not exist. Its files must follow it as entries of their own: they are
	// renamed one by one if the destination does exist.
	IsDir bool
}

// UnmanagedFileError reports a destination that the writer did not create.
type UnmanagedFileError struct{ Path string }

func (e *UnmanagedFileError) Error() string {
	return e.Path + " already exists and is not managed by this command"
}

// Check returns an *UnmanagedFileError if the destination of a file exists and
// is not among Replaced.
func (c *Commit) Check() error {
	isReplaced := make(map[string]bool, len(c.Replaced))
	for _, path := range c.Replaced {
		isReplaced[path] = true
	}
	for _, entry := range c.Entries {
		if entry.IsDir || isReplaced[entry.Path] {
			continue
		}
		info, err := c.fileSystem().Lstat(entry.Path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return c.wrapError(entry.Path, err)
		case !c.isReplacedInOtherCase(entry.Path, info):
			return &UnmanagedFileError{Path: filepath.Join(c.Dir, entry.Path)}
		}
	}
	return nil
}

// isReplacedInOtherCase handles file systems on which News/0 and news/0 are one file.
func (c *Commit) isReplacedInOtherCase(path string, info fs.FileInfo) bool {
	return slices.ContainsFunc(c.Replaced, func(replaced string) bool {
		if !strings.EqualFold(replaced, path) {
			return false
		}
		replacedInfo, err := c.fileSystem().Lstat(replaced)
		return err == nil && os.SameFile(info, replacedInfo)
	})
}

// Publish removes Replaced, last first, and renames Entries into Dir. An entry
// that is no longer staged must be at its destination, from an interrupted
// Publish; otherwise Publish fails before it changes anything.
func (c *Commit) Publish() error {
	c.renamed = nil
	isPublished := map[string]bool{}
	for _, entry := range c.Entries {
		if c.exists(c.stagedPath(entry)) {
			continue
		}
		if !c.exists(entry.Path) {
			return c.wrapError(c.stagedPath(entry), fs.ErrNotExist)
		}
		isPublished[entry.Path] = true
	}
	obsolete := slices.DeleteFunc(slices.Clone(c.Replaced), func(path string) bool { return isPublished[path] })
	if err := c.Remove(obsolete); err != nil {
		return err
	}
	for _, entry := range c.Entries {
		if !c.exists(c.stagedPath(entry)) || entry.IsDir && c.exists(entry.Path) {
			continue
		}
		err := c.fileSystem().MkdirAll(filepath.Dir(entry.Path), 0o777)
		if err == nil {
			err = c.fileSystem().Rename(c.stagedPath(entry), entry.Path)
		}
		if err != nil {
			return c.wrapError(entry.Path, err)
		}
		c.renamed = append(c.renamed, entry.Path)
	}
	return nil
}

// RemovePublished deletes the files that a failed Publish had renamed, for a
// writer that does not resume. Entries must have no directories.
func (c *Commit) RemovePublished() error { return c.Remove(c.renamed) }

// Remove deletes files of Dir, last first, and the directories that this leaves
// empty. A file that does not exist is not an error.
func (c *Commit) Remove(paths []string) error {
	fileSystem := c.fileSystem()
	for _, path := range slices.Backward(paths) {
		if err := fileSystem.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c.wrapError(path, err)
		}
		for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
			info, err := fileSystem.Lstat(dir)
			if err == nil && (!info.IsDir() || fileSystem.Remove(dir) != nil) {
				break
			}
		}
	}
	return nil
}

func (c *Commit) stagedPath(entry Entry) string {
	if entry.StagedPath == "" {
		return filepath.Join(c.StagingDir, entry.Path)
	}
	return filepath.Join(c.StagingDir, entry.StagedPath)
}

func (c *Commit) exists(path string) bool {
	_, err := c.fileSystem().Lstat(path)
	return err == nil
}

func (c *Commit) wrapError(path string, err error) error {
	return fileio.WrapPathError(filepath.Join(c.Dir, path), err)
}

// fileSystem is the subset of os.Root that a commit uses.
type fileSystem interface {
	Lstat(path string) (fs.FileInfo, error)
	MkdirAll(path string, mode fs.FileMode) error
	Remove(path string) error
	Rename(from, to string) error
}

func (c *Commit) fileSystem() fileSystem {
	if c.Root != nil {
		return c.Root
	}
	return unconfinedDir(c.Dir)
}

// unconfinedDir is a fileSystem that follows symbolic links anywhere.
type unconfinedDir string

func (d unconfinedDir) join(path string) string { return filepath.Join(string(d), path) }

func (d unconfinedDir) Lstat(path string) (fs.FileInfo, error) { return os.Lstat(d.join(path)) }

func (d unconfinedDir) MkdirAll(path string, mode fs.FileMode) error {
	return os.MkdirAll(d.join(path), mode)
}

func (d unconfinedDir) Remove(path string) error { return os.Remove(d.join(path)) }

func (d unconfinedDir) Rename(from, to string) error { return os.Rename(d.join(from), d.join(to)) }
