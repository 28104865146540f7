package dedupcmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jsieve/internal/dedup"
	"jsieve/internal/fileio"
)

// The file names in the directory that sign, find and filter share.
const (
	signatureName    = "part-%06d.signature"
	repeatsName      = "range-%04d-of-%04d.verdicts"
	clusterSizesName = "cluster-sizes"
)

func getSignaturePath(dir string, part uint64) string {
	return filepath.Join(dir, fmt.Sprintf(signatureName, part))
}

func getRepeatsPath(dir string, r dedup.Range) string {
	return filepath.Join(dir, fmt.Sprintf(repeatsName, r.Number, r.Count))
}

func newSource(path string) dedup.Source {
	return dedup.Source{Name: path, Open: func() (dedup.ReadAtCloser, int64, error) {
		info, err := os.Stat(path)
		if err != nil {
			return nil, 0, fileio.WrapPathError(path, err)
		}
		if !info.Mode().IsRegular() {
			return nil, 0, fmt.Errorf("%s: an index must be a regular file", path)
		}
		file, err := os.Open(path)
		return file, info.Size(), fileio.WrapPathError(path, err)
	}}
}

// stateDirectory lists the signatures and the repeats files in a directory.
type stateDirectory struct {
	path   string
	parts  []uint64 // sorted
	ranges []dedup.Range
}

func readStateDirectory(path string) (*stateDirectory, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	dir := &stateDirectory{path: path}
	for _, entry := range entries {
		var part uint64
		var r dedup.Range
		// A name counts only if formatting reproduces it, so scan errors can be ignored.
		_, _ = fmt.Sscanf(entry.Name(), "part-%d", &part)
		_, _ = fmt.Sscanf(entry.Name(), "range-%d-of-%d", &r.Number, &r.Count)
		switch entry.Name() {
		case fmt.Sprintf(signatureName, part):
			dir.parts = append(dir.parts, part)
		case fmt.Sprintf(repeatsName, r.Number, r.Count):
			dir.ranges = append(dir.ranges, r)
		}
	}
	slices.Sort(dir.parts)
	return dir, nil
}

func (d *stateDirectory) listSignatures() (sources []dedup.Source) {
	for _, part := range d.parts {
		sources = append(sources, newSource(getSignaturePath(d.path, part)))
	}
	return sources
}

// listRepeatsFiles lists the files of all ranges, in order.
func (d *stateDirectory) listRepeatsFiles() (sources []dedup.Source, err error) {
	if len(d.ranges) == 0 {
		return nil, fmt.Errorf("%s: holds no .verdicts files: run --find first", d.path)
	}
	count := d.ranges[0].Count
	for number := range max(count, 1) {
		r := dedup.Range{Number: number, Count: count}
		if number >= len(d.ranges) || d.ranges[number] != r {
			return nil, fmt.Errorf("%s: the results of range %d/%d are missing: run --find for it", d.path, number, count)
		}
		sources = append(sources, newSource(getRepeatsPath(d.path, r)))
	}
	return sources, nil
}

// removeOtherRanges removes the files of an earlier search with another number
// of ranges, so that a filter finds only one set.
func (d *stateDirectory) removeOtherRanges(count int) error {
	for _, r := range d.ranges {
		if r.Count == count {
			continue
		}
		if err := os.Remove(getRepeatsPath(d.path, r)); err != nil && !os.IsNotExist(err) {
			return err
		}
	}
	return nil
}

// listIndexes lists the files that --against names.
func listIndexes(paths []string) (sources []dedup.Source, err error) {
	for _, path := range paths {
		if !fileio.IsDir(path) {
			sources = append(sources, newSource(path))
			continue
		}
		dir, err := readStateDirectory(path)
		if err != nil {
			return nil, err
		}
		if len(dir.parts) == 0 {
			return nil, fmt.Errorf("%s: holds no signatures", path)
		}
		sources = append(sources, dir.listSignatures()...)
	}
	return sources, nil
}
