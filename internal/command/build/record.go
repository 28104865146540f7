package build

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
)

// The entries of OUT besides the stages' directories.
const (
	staleDirName = "_stale" // outdated outputs, until they are replaced
	workDirName  = "_work"
	stateDirName = fileio.BuildStateDirName
	sentinelName = ".complete"
)

// reservedDirs are the directories of OUT that belong to no stage.
var reservedDirs = []string{metrics.RejectsDir, metrics.LogsDir, staleDirName, workDirName, stateDirName}

// recordVersion is the version of the stage directory format.
const recordVersion = 1

// record describes a committed unit. One copy is the sentinel in each of the
// unit's directories. Another, under .jstage, is written before the commit and
// outlives the sentinels: the build deletes only files that this copy lists.
type record struct {
	Version     int    `json:"version"`
	Recipe      string `json:"recipe"`
	Stage       string `json:"stage"`
	Dataset     string `json:"dataset,omitempty"`
	CompletedAt string `json:"completed_at"`
	Key         string `json:"config_hash"`
	// Settings and Inputs together are the unit's key inputs.
	Settings    map[string]string `json:"config_slice"`
	Inputs      map[string]string `json:"input_fingerprint"`
	RecordsIn   int64             `json:"records_in"`
	RecordsOut  int64             `json:"records_out"`
	Directories []string          `json:"folders"`
	// The paths are relative to OUT. Sizes is nil once the files have moved to _stale.
	fileSet
	Counts []*callCounts `json:"counts"`
}

// callCounts is the sum of the reports of one call.
type callCounts struct {
	Name string `json:"section"`
	metrics.Aggregate
}

// getUnitFileName returns a file name for a unit that is valid for any dataset name.
func getUnitFileName(stage, dataset string) string {
	if dataset == "" {
		return stage
	}
	return stage + "-" + computeDigest(dataset)
}

func (p *Plan) getRecordsDir() string { return filepath.Join(p.Out, stateDirName, "units") }

func (p *Plan) getRecordPath(stage, dataset string) string {
	return filepath.Join(p.getRecordsDir(), getUnitFileName(stage, dataset)+".json")
}

// loadRecord sets u.record, to nil if the unit was never built.
func (p *Plan) loadRecord(u *Unit) (err error) {
	u.record, err = readRecord(p.getRecordPath(u.Stage, u.Dataset))
	if err == nil && u.record != nil && u.record.hasFiles() {
		return nil
	}
	// The stage directories may have been copied here without .jstage.
	sentinel, sentinelErr := readRecord(filepath.Join(p.Out, u.Directories[0], sentinelName))
	if sentinel == nil {
		return err
	}
	u.record = sentinel
	return sentinelErr
}

// hasFiles is false for a record that only keeps the key inputs of an outdated unit.
func (r *record) hasFiles() bool { return r.Sizes != nil }

// readRecord returns nil if the file does not exist.
func readRecord(path string) (*record, error) {
	r, err := fileio.ReadJSON[record](path, nil)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return r, fmt.Errorf("%w (delete it, and its stage's directory, to rebuild that stage)", err)
	}
	return r, fileio.WrapPathError(path, r.validate())
}

func (r *record) validate() error {
	if r.Version == 0 {
		return errors.New("another program built this directory; choose a new OUT")
	}
	if err := checkVersion(r.Version); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Concat(r.Directories, r.listPaths()), func(path string) bool { return !filepath.IsLocal(path) }) {
		return errors.New("lists a file outside OUT")
	}
	return nil
}

func checkVersion(version int) error {
	if version > recordVersion {
		return fmt.Errorf("a later release built this directory (format %d)", version)
	}
	return nil
}

func (s *fileSet) listPaths() []string { return slices.Sorted(maps.Keys(s.Sizes)) }

// encode returns one line of JSON, which a JSONL reader that is given the
// entire directory skips as a document without text.
func (r *record) encode() []byte {
	data, _ := json.Marshal(r) // plain data
	return append(data, '\n')
}

// listShards returns the JSONL files in the unit's first directory, in corpus order.
func (r *record) listShards() []string {
	shards := slices.DeleteFunc(r.listPaths(), func(path string) bool { return !isShard(r.Directories[0], path) })
	// "a b/" sorts before "a/", but dataset "a" comes first; and 100000 follows 99999.
	slices.SortStableFunc(shards, func(a, b string) int {
		return cmp.Or(cmp.Compare(filepath.Dir(a), filepath.Dir(b)), len(a)-len(b))
	})
	return shards
}

func isShard(dir, path string) bool { return containsPath(dir, path) && fileio.IsJSONL(path) }

const notBuiltReason = "not built"

// getStaleReason returns "" if the record, which may be nil, has the unit's key and its files are intact.
func (r *record) getStaleReason(u *Unit, out string) string {
	if r == nil {
		return notBuiltReason
	}
	if r.Key != u.Key {
		old := map[string]string{}
		maps.Copy(old, r.Settings)
		maps.Copy(old, r.Inputs)
		return describeChanges(old, u.getAllKeyInputs())
	}
	if !r.hasFiles() {
		return notBuiltReason
	}
	for _, dir := range r.Directories {
		if sentinel := filepath.Join(dir, sentinelName); !fileExists(filepath.Join(out, sentinel)) {
			return sentinel + " is missing"
		}
	}
	return r.findInvalidFile(out)
}

// findInvalidFile describes the first file below root that is missing or corrupt, or returns "".
func (r *record) findInvalidFile(root string) string {
	for _, path := range r.listPaths() {
		if isOptionalFile(path) || isEditable(path) && fileExists(filepath.Join(root, path)) {
			continue
		}
		if problem := r.checkFile(root, path); problem != "" {
			return problem
		}
	}
	return ""
}

// isOptionalFile reports whether users may delete a file of OUT without making its stage stale.
func isOptionalFile(path string) bool {
	return isLogOrRejects(path) || path == fileio.CorpusPointerName
}

func isLogOrRejects(path string) bool {
	return containsPath(metrics.LogsDir, path) || containsPath(metrics.RejectsDir, path)
}

// isEditable reports whether users are expected to edit a file: a dataset card.
func isEditable(path string) bool { return filepath.Ext(path) == ".md" }
