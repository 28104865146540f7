package build

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
)

// checksum identifies a file's contents. Hashing a corpus on every run would be
// slow, so the hash is recomputed only when the modification time differs.
type checksum struct {
	Hash    string `json:"xxh64"`
	ModTime int64  `json:"mtime_ns"`
}

// A file of up to maxSmallFileBytes is hashed at every check. That is cheaper
// than flushing it to disk, and detects what a power failure would leave of it.
const maxSmallFileBytes = 128 << 10

// fileSet lists files by path relative to some directory.
type fileSet struct {
	Sizes map[string]int64 `json:"files"`
	// Checksums has no entry for logs and rejects, nor in records of release 0.1.0.
	Checksums map[string]checksum `json:"checksums,omitempty"`

	hasNewModTimes bool // findInvalidFile updated a checksum, so the set is worth saving
}

// add lists the file at fullPath as path. Unless the file is optional, it hashes
// it, and flushes it to disk if it is large.
func (s *fileSet) add(path, fullPath string, isOptional bool) error {
	file, err := os.Open(fullPath)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	metrics.Put(&s.Sizes, path, info.Size())
	if isOptional {
		return nil
	}
	hash, err := hashContents(file)
	if err != nil {
		return err
	}
	metrics.Put(&s.Checksums, path, checksum{Hash: hash, ModTime: info.ModTime().UnixNano()})
	if info.Size() <= maxSmallFileBytes {
		return nil
	}
	return file.Sync()
}

func hashContents(file io.Reader) (string, error) {
	hash := xxhash.New()
	_, err := io.Copy(hash, file)
	return fmt.Sprintf("%016x", hash.Sum64()), err
}

func (c checksum) matchesFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash, err := hashContents(file)
	return err == nil && hash == c.Hash
}

// checkFile returns how the file at path below root differs from its entry, or "".
func (s *fileSet) checkFile(root, path string) string {
	fullPath := filepath.Join(root, path)
	info, err := os.Stat(fullPath)
	if err != nil {
		return path + " is missing"
	}
	if info.Size() != s.Sizes[path] {
		return path + " has changed size"
	}
	expected, hasChecksum := s.Checksums[path]
	isSmall := info.Size() <= maxSmallFileBytes
	if !hasChecksum || !isSmall && expected.ModTime == info.ModTime().UnixNano() {
		return ""
	}
	if !expected.matchesFile(fullPath) {
		return path + " does not match its checksum"
	}
	if !isSmall {
		s.Checksums[path] = checksum{Hash: expected.Hash, ModTime: info.ModTime().UnixNano()}
		s.hasNewModTimes = true
	}
	return ""
}

// flagIfCorrupt hashes a file whatever its modification time. If the hash is
// wrong, it updates that time, so that every later checkFile detects the error.
func (s *fileSet) flagIfCorrupt(root, path string) (isCorrupt bool) {
	fullPath := filepath.Join(root, path)
	expected, hasChecksum := s.Checksums[path]
	if !hasChecksum || expected.matchesFile(fullPath) {
		return false
	}
	modTime := time.Unix(0, expected.ModTime).Add(2 * time.Second) // some file systems store even seconds only
	_ = os.Chtimes(fullPath, modTime, modTime)                     // if the file is missing, checkFile reports that
	return true
}

// moveFile renames a file, creating the directory of the destination.
func moveFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// writeFile writes a file atomically, creating its directory. It compresses if the suffix says so.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return fileio.WriteFile(path, data)
}

// readFile returns the decompressed contents of a file.
func readFile(path string) ([]byte, error) {
	reader, err := fileio.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// copyFileTo writes the decompressed contents of a file to w.
func copyFileTo(w io.Writer, path string) error {
	reader, err := fileio.Open(path)
	if err != nil {
		return err
	}
	defer reader.Close()
	_, err = io.Copy(w, reader)
	return err
}

// listFiles returns the files below root, by relative path. A missing root has none.
func listFiles(root string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) && paths == nil {
		return nil, nil
	}
	return paths, fileio.WrapPathError(root, err)
}

// isEmptyJSONL reports whether a file has no document. Some readers reject such a shard.
func isEmptyJSONL(path string) bool {
	const maxEmptyBytes = 64 // a compressor's header and trailer
	if !fileio.IsJSONL(path) {
		return false
	}
	info, err := os.Stat(path)
	if err != nil || info.Size() > maxEmptyBytes {
		return false
	}
	if info.Size() == 0 {
		return true
	}
	content, err := readFile(path)
	return err == nil && len(content) == 0
}

func fileExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
