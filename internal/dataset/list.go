package dataset

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/fileio"
)

// Source is one input file.
type Source struct {
	Path    string // where to open it; "-" is standard input
	Name    string // its path below the listed directory, with slashes, or its base name
	Dataset string // GetKey(Path), or the first directory of Name
	Format  Format // "" for a file that is itself an argument and has no known suffix

	// URL is set for a remote source, whose Path is then the URL without its
	// credentials. It is only for package remote, and must not be shown or saved.
	URL string `json:"-"`
	// Size and ETag are set if the listing of a remote source has them.
	Size int64
	ETag string
}

// Skipped is an entry of a directory that is not a source.
type Skipped struct {
	Path   string
	Reason string
}

// IsSidecar is the Reason for skipping a sidecar.
const IsSidecar = "a sidecar"

// SidecarKinds are the words that mark <stem>.<kind>.jsonl as data about the
// documents of <stem>, and not as documents.
var SidecarKinds = []string{"annotations", "attribution", "citations"}

// List returns the sources at root, which is a file, a directory or "-".
//
// The output directory of a build represents its final corpus.
// A directory is walked in sorted order, subdirectories and symbolic links
// included. Files in a subdirectory belong to one dataset named after it, so
// that news/00000.jsonl.gz and news.jsonl are both "news". If from is not empty
// it is the format of every source, and files with no known suffix count too.
func List(root string, from Format) ([]Source, []Skipped, error) {
	if root == fileio.Stdio {
		return []Source{{Path: root, Name: root, Dataset: "stdin", Format: from}}, nil, nil
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, nil, fileio.WrapPathError(root, err)
	}
	if !info.IsDir() {
		return []Source{NewSource(root, filepath.Base(root), from)}, nil, nil
	}
	dir, err := fileio.ResolveCorpusDir(root)
	if err != nil {
		return nil, nil, err
	}
	var skipped []Skipped
	paths, err := fileio.WalkNoting(dir, func(path, reason string) {
		skipped = append(skipped, Skipped{Path: path, Reason: reason})
	})
	if err != nil {
		return nil, nil, err
	}
	files := make([]Source, len(paths))
	for i, path := range paths {
		name, err := filepath.Rel(dir, path)
		if err != nil {
			return nil, nil, err
		}
		files[i] = NewSource(path, name, from)
	}
	sources, unreadable := SelectSources(files, from)
	return sources, append(skipped, unreadable...), nil
}

// NewSource describes the file at filePath, whose path below the listed directory is name.
func NewSource(filePath, name string, from Format) Source {
	key, format := SplitSuffix(path.Base(name))
	if topDir, _, isNested := strings.Cut(name, "/"); isNested {
		key = topDir
	}
	return Source{Path: filePath, Name: name, Dataset: key, Format: cmp.Or(from, format)}
}

// SelectSources separates the files of one directory tree that hold documents from those that do not.
func SelectSources(files []Source, from Format) (sources []Source, skipped []Skipped) {
	hasData := findDataDirs(files, from)
	for _, file := range files {
		reason := findSkipReason(path.Base(file.Name), from)
		if reason == "" && isMarkdown(file.Name) && hasData[path.Dir(file.Name)] {
			reason = "Markdown beside data files"
		}
		if reason == "" {
			sources = append(sources, file)
		} else {
			skipped = append(skipped, Skipped{Path: file.Path, Reason: reason})
		}
	}
	return sources, skipped
}

// ExcludeHTML moves the HTML files that were found in the directory root from
// sources to skipped, for a pipeline that cannot extract their text.
func ExcludeHTML(root string, sources []Source, skipped []Skipped) ([]Source, []Skipped) {
	sources = slices.DeleteFunc(sources, func(source Source) bool {
		isExcluded := source.Format == HTML && source.Path != root
		if isExcluded {
			skipped = append(skipped, Skipped{Path: source.Path, Reason: "HTML, which needs jextract"})
		}
		return isExcluded
	})
	return sources, skipped
}

// findDataDirs returns the directories in or below which a source is neither plain
// text nor HTML. Markdown there documents the data; anywhere else it is a document.
func findDataDirs(files []Source, from Format) map[string]bool {
	dirs := map[string]bool{}
	for _, file := range files {
		if file.Format == Text || file.Format == HTML || findSkipReason(path.Base(file.Name), from) != "" {
			continue
		}
		for dir := path.Dir(file.Name); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return dirs
}

// FindSidecar returns the path of the source's sidecar of a kind, such as
// news.annotations.jsonl.gz beside news.jsonl, or "" when there is none.
func FindSidecar(source, kind string) string {
	stem := filepath.Join(filepath.Dir(source), GetKey(source)+"."+kind+".jsonl")
	for _, suffix := range slices.Concat(compressionSuffixes, []string{""}) {
		if _, err := os.Lstat(stem + suffix); err == nil {
			return stem + suffix
		}
	}
	return ""
}

// findSkipReason returns why a file of this name is not a source, or "" if it is one.
func findSkipReason(name string, from Format) string {
	stem, format := SplitSuffix(name)
	stem = strings.ToLower(stem)
	switch {
	case format == JSONL && slices.Contains(SidecarKinds, strings.TrimPrefix(path.Ext(stem), ".")):
		return IsSidecar
	case (format == Text || format == "") && slices.Contains([]string{"readme", "license", "licence"}, stem),
		format == JSON && slices.Contains([]string{"manifest", "dataset_info", "dataset_infos"}, stem):
		return "describes the directory"
	case format == "" && from == "":
		return "no known format"
	case format == "" && from == Parquet && path.Ext(name) != "":
		return "not parquet"
	case format != "" && from != "" && !format.isCompatibleWith(from):
		return fmt.Sprintf("%s, not %s", format, from)
	}
	return ""
}
