package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// staleRecordName is the record of the files in a unit's directory under _stale.
const staleRecordName = "sealed.json"

func (p *Plan) getStaleDir(stage, dataset string) string {
	return filepath.Join(p.Out, staleDirName, getUnitFileName(stage, dataset))
}

// moveToStale takes a record's files out of the stage directories, sentinels
// first. They stay under _stale in case the build that replaces them fails.
func (p *Plan) moveToStale(r *record) error {
	if !r.hasFiles() {
		return nil
	}
	recordPath := p.getRecordPath(r.Stage, r.Dataset)
	staleDir := p.getStaleDir(r.Stage, r.Dataset)
	// The record may have been read from a sentinel, which is about to be deleted.
	encoded := r.encode()
	if err := errors.Join(writeFile(recordPath, encoded), writeFile(filepath.Join(staleDir, staleRecordName), encoded)); err != nil {
		return err
	}
	for _, dir := range r.Directories {
		if err := removeFiles(p.Out, filepath.Join(dir, sentinelName)); err != nil {
			return err
		}
	}
	for _, path := range r.listPaths() {
		from := filepath.Join(p.Out, path)
		var err error
		switch {
		case !fileExists(from):
		case r.isEdited(p.Out, path):
			err = keepEditedFile(from)
		default:
			err = moveFile(from, filepath.Join(staleDir, path))
		}
		if err != nil {
			return err
		}
	}
	if err := removeFiles(p.Out, r.listPaths()...); err != nil { // only their empty directories are left
		return err
	}
	r.fileSet = fileSet{} // the key inputs stay, so that status can say what changed
	return writeFile(recordPath, r.encode())
}

// isEdited reports whether path is a dataset card that the user has changed.
func (r *record) isEdited(out, path string) bool {
	if !isEditable(path) {
		return false
	}
	fullPath := filepath.Join(out, path)
	if sum, hasChecksum := r.Checksums[path]; hasChecksum {
		return !sum.matchesFile(fullPath)
	}
	// Release 0.1.0 recorded no checksum. completed_at is rounded down to a second.
	info, statErr := os.Stat(fullPath)
	completedAt, timeErr := time.Parse(time.RFC3339, r.CompletedAt)
	return statErr != nil || timeErr != nil || info.Size() != r.Sizes[path] || info.ModTime().After(completedAt.Add(time.Second))
}

// keepEditedFile renames a file to the first free PATH.editedN, which no record lists.
func keepEditedFile(path string) error {
	for number := 1; ; number++ {
		keptPath := fmt.Sprintf("%s.edited%d", path, number)
		if !fileExists(keptPath) {
			fmt.Fprintf(os.Stderr, "jstage: your edited %s is kept as %s\n", filepath.Base(path), keptPath)
			return os.Rename(path, keptPath)
		}
	}
}

// restoreFromStale publishes a unit's files under _stale if they have its key,
// as when a change of settings is undone.
func (p *Plan) restoreFromStale(u *Unit) error {
	staleDir := p.getStaleDir(u.Stage, u.Dataset)
	r, err := readRecord(filepath.Join(staleDir, staleRecordName))
	if err != nil || r == nil || r.Key != u.Key {
		return nil // the unit is rebuilt
	}
	if u.staleReason == forcedReason {
		return os.Remove(filepath.Join(staleDir, staleRecordName)) // so that no later build restores it
	}
	if r.findInvalidFile(staleDir) != "" {
		return nil
	}
	u.staleReason = ""
	u.Scheduled = false
	u.record = r
	return p.publish(r, staleDir)
}

// unitFileNamePattern matches the results of getUnitFileName.
var unitFileNamePattern = regexp.MustCompile(`^[a-z_]+$|-[0-9a-f]{24}$`)

// clearStaleDir deletes the outdated outputs, once no unit is stale.
func (p *Plan) clearStaleDir() error {
	root := filepath.Join(p.Out, staleDirName)
	entries, _ := os.ReadDir(root) // it is usually missing
	for _, entry := range entries {
		dir := filepath.Join(root, entry.Name())
		if entry.IsDir() && (unitFileNamePattern.MatchString(entry.Name()) || fileExists(filepath.Join(dir, staleRecordName))) {
			if err := os.RemoveAll(dir); err != nil {
				return err
			}
		}
	}
	_ = os.Remove(root) // fails if the user has put something there
	return nil
}
