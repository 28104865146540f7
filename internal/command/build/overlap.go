package build

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"jsieve/internal/fileio"
	"jsieve/internal/recipe"
)

// checkNoOverlap fails if a build would read its own output: if input, or the
// target of a symbolic link below it, contains out or is in a directory that
// the build manages.
func checkNoOverlap(input, out string, stages []recipe.Stage) error {
	managedDirs := slices.Clone(reservedDirs)
	for _, stage := range stages {
		managedDirs = append(managedDirs, stage.Directories...)
	}
	for i, dir := range managedDirs {
		managedDirs[i] = resolveLinks(filepath.Join(out, dir))
	}
	resolvedOut := resolveLinks(out)
	isVisited := map[string]bool{}
	var visit func(path string) error
	visit = func(path string) error {
		target := resolveLinks(path)
		if isVisited[target] {
			return nil
		}
		isVisited[target] = true
		if containsPath(target, resolvedOut) || slices.ContainsFunc(managedDirs, func(dir string) bool { return containsPath(dir, target) }) {
			return fmt.Errorf("OUT %s overlaps IN %s, so the build would read its own output", out, path)
		}
		for _, link := range findLinks(path) {
			if err := visit(link); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(input)
}

// findLinks lists the symbolic links below dir that are not hidden, without following them.
func findLinks(dir string) (links []string) {
	if !fileio.IsDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir) // listing the input reports the error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type() == fs.ModeSymlink:
			links = append(links, path)
		case entry.IsDir():
			links = append(links, findLinks(path)...)
		}
	}
	return links
}

// resolveLinks follows the symbolic links in an absolute path, which need not
// exist: a link to an OUT that is yet to be created resolves to that OUT.
func resolveLinks(path string) string {
	remainingLinks := 40 // as in the kernel; it ends a cycle
	var resolve func(path string) string
	resolve = func(path string) string {
		if target, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
			return target
		}
		dir := resolve(filepath.Dir(path))
		target, err := os.Readlink(path)
		if err != nil || remainingLinks == 0 {
			return filepath.Join(dir, filepath.Base(path))
		}
		remainingLinks--
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return resolve(target)
	}
	return resolve(path)
}

// containsPath reports whether path is dir or is below it. Both must be clean,
// and both absolute or both relative.
func containsPath(dir, path string) bool {
	below, hasPrefix := strings.CutPrefix(path, dir)
	return hasPrefix && (below == "" || below[0] == '/' || dir == "/")
}
