package fileio

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Walk lists the files below dir in sorted order. It follows symbolic links,
// as model hubs' caches are made of them, and skips hidden names.
func Walk(dir string) ([]string, error) { return WalkNoting(dir, func(_, _ string) {}) }

// WalkNoting is Walk that reports each entry that it skips, with the reason.
func WalkNoting(dir string, onSkip func(path, reason string)) ([]string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, WrapPathError(dir, err)
	}
	return walk(dir, []fs.FileInfo{info}, onSkip)
}

func walk(dir string, parents []fs.FileInfo, onSkip func(path, reason string)) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, WrapPathError(dir, err)
	}
	var paths []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			onSkip(path, "hidden")
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, WrapPathError(path, err)
		case !info.IsDir():
			paths = append(paths, path)
		case slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			onSkip(path, "a link to a parent directory")
		default:
			below, err := walk(path, append(parents, info), onSkip)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		}
	}
	return paths, nil
}

// IsJSONL reports whether a file's suffix indicates JSON lines. Compressed
// ".json" counts, as C4 and Dolma name their shards so.
func IsJSONL(path string) bool {
	name := strings.ToLower(path)
	compressed := CompressionOf(name) != Plain
	if compressed {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	suffix := filepath.Ext(name)
	return suffix == ".jsonl" || suffix == ".ndjson" || compressed && suffix == ".json"
}

// CorpusPointerName is the file in a build's output directory whose one line
// names the subdirectory with the final documents.
const CorpusPointerName = ".corpus"

// BuildStateDirName is the directory in a build's output directory that holds its records.
const BuildStateDirName = ".jstage"

// ResolveCorpusDir returns the directory of final documents if dir is the output
// of a build, and otherwise dir.
func ResolveCorpusDir(dir string) (string, error) {
	pointer := filepath.Join(dir, CorpusPointerName)
	content, err := os.ReadFile(pointer)
	if errors.Is(err, fs.ErrNotExist) {
		return resolveLegacyCorpusDir(dir), nil
	}
	if err != nil {
		return "", WrapPathError(pointer, err)
	}
	relative := strings.TrimRight(string(content), "\r\n")
	if !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s: expected the name of a subdirectory, found %q", pointer, relative)
	}
	return filepath.Join(dir, relative), nil
}

// resolveLegacyCorpusDir handles the builds of release 0.1.0, which wrote no pointer file.
func resolveLegacyCorpusDir(dir string) string {
	if !IsDir(filepath.Join(dir, BuildStateDirName)) {
		return dir
	}
	for _, name := range []string{"data", "05_2_dedup"} {
		if corpusDir := filepath.Join(dir, name); IsDir(corpusDir) {
			return corpusDir
		}
	}
	return dir
}
