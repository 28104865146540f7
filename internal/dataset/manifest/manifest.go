// Package manifest records the rows, size and SHA-256 of a dataset's files,
// and checks the files against the record later.
package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"jsieve/internal/dataset"
	"jsieve/internal/fileio"
	"jsieve/internal/format/parquetio"
	"jsieve/internal/platform/timing"
)

// Name is the manifest's file name, in the directory that it describes.
const Name = "manifest.json"

const version = 1

// Manifest lists files with their totals.
type Manifest struct {
	Version int    `json:"version"`
	Rows    int64  `json:"rows"`
	Bytes   int64  `json:"bytes"`
	Files   []File `json:"files"`
	// Columns, like DataBytes, is present for Parquet or with a dataset card, which can be built from both.
	Columns []parquetio.Column `json:"columns,omitempty"`
}

// File describes one file.
type File struct {
	Path   string `json:"path"` // from the manifest's directory, with slashes
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
	// DataBytes is the size of the rows once they are loaded.
	DataBytes int64 `json:"data_bytes,omitempty"`
}

// New totals the files.
func New(list []File) *Manifest {
	m := &Manifest{Version: version, Files: append([]File{}, list...)}
	for _, f := range list {
		m.Rows += f.Rows
		m.Bytes += f.Bytes
	}
	return m
}

// JSON returns the content of the manifest's file.
func (m *Manifest) JSON() []byte {
	data, _ := json.MarshalIndent(m, "", " ") // strings and integers always encode
	return append(data, '\n')
}

// Read reads the manifest of dir.
func Read(dir string) (*Manifest, error) {
	return fileio.ReadJSON(filepath.Join(dir, Name), func(m *Manifest) error {
		if m.Version != version {
			return fmt.Errorf("not a manifest of version %d", version)
		}
		return nil
	})
}

// Measure fills in the size and digest from the file at name.
func (f *File) Measure(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return fileio.WrapPathError(name, err)
	}
	defer file.Close()
	hash := sha256.New()
	f.Bytes, err = io.Copy(hash, file)
	f.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return fileio.WrapPathError(name, err)
}

// Check returns an error unless the file at name has f's size and digest.
func (f *File) Check(name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return fileio.WrapPathError(name, err)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: not a regular file", name)
	case info.Size() != f.Bytes:
		return fmt.Errorf("%s: has %d bytes, expected %d", name, info.Size(), f.Bytes)
	}
	var actual File
	if err := actual.Measure(name); err != nil {
		return err
	}
	if actual.SHA256 != f.SHA256 {
		return fmt.Errorf("%s: has SHA-256 %s, expected %s", name, actual.SHA256, f.SHA256)
	}
	return nil
}

// Verify reports every listed file that is missing or changed, and every
// unlisted shard beside a listed one, which a trainer's glob would match.
func (m *Manifest) Verify(dir string, cores int) error {
	errs := make([]error, len(m.Files))
	timing.RunEach("verify files", cores, len(m.Files), func(_, i int) {
		f := &m.Files[i]
		if filepath.IsLocal(f.Path) {
			errs[i] = f.Check(filepath.Join(dir, f.Path))
		} else {
			errs[i] = fmt.Errorf("%s lists %q, which is outside its directory", Name, f.Path)
		}
	})
	listed := map[string]bool{}
	for _, f := range m.Files {
		listed[f.Path] = true
	}
	visited := map[string]bool{}
	for _, f := range m.Files {
		shardDir := path.Dir(f.Path)
		if visited[shardDir] || !filepath.IsLocal(shardDir) {
			continue
		}
		visited[shardDir] = true
		entries, _ := os.ReadDir(filepath.Join(dir, shardDir)) // if it is missing, so are its files
		_, expected := dataset.SplitSuffix(f.Path)
		for _, entry := range entries {
			name := path.Join(shardDir, entry.Name())
			if _, format := dataset.SplitSuffix(name); format == expected && !listed[name] && entry.Name()[0] != '.' {
				errs = append(errs, fmt.Errorf("%s: not in the manifest", filepath.Join(dir, name)))
			}
		}
	}
	if total := New(m.Files); total.Rows != m.Rows || total.Bytes != m.Bytes {
		errs = append(errs, fmt.Errorf("%s: its rows and bytes are not the sums over its files", filepath.Join(dir, Name)))
	}
	return errors.Join(errs...)
}
