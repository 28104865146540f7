package build

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// makeFlags are the options of the Make that started the build.
type makeFlags struct {
	isDryRun   bool // -n or -t
	isQuestion bool // -q
	keepsGoing bool // -k
	cores      int  // -j, or all
}

var jobsFlagPattern = regexp.MustCompile(`(?:^| )-j(\d+)(?: |$)`)

// parseMakeFlags reads $MAKEFLAGS.
func parseMakeFlags(text string) makeFlags {
	text, _, _ = strings.Cut(text, " -- ")
	letters, _, _ := strings.Cut(text, " ") // Make collects the options without arguments here
	if strings.HasPrefix(letters, "-") {
		letters = ""
	}
	flags := makeFlags{
		isDryRun:   strings.ContainsAny(letters, "nt"),
		isQuestion: strings.Contains(letters, "q"),
		keepsGoing: strings.Contains(letters, "k"),
		cores:      runtime.GOMAXPROCS(0),
	}
	if match := jobsFlagPattern.FindStringSubmatch(text); match != nil {
		const maxCores = 1024 // the limit of a command's -j
		jobs, _ := strconv.Atoi(match[1])
		flags.cores = min(max(jobs, 1), maxCores)
	}
	return flags
}

// LocateRecipeFiles sets RecipeDir to the directory of the makefile that defines
// the recipe. If baseName is not empty, it also finds the defaults baseName.yaml
// and the sample samples/baseName, there or beside another makefile.
// makefileList is Make's MAKEFILE_LIST.
func (r *Request) LocateRecipeFiles(makefileList, baseName string) error {
	var dirs []string
	for _, path := range slices.Backward(splitMakefileList(makefileList)) {
		dirs = append(dirs, filepath.Dir(path))
		text, _ := os.ReadFile(path) // Make has read it
		if r.RecipeDir == "" && bytes.Contains(text, []byte(r.Recipe+".stages")) {
			r.RecipeDir = filepath.Dir(path)
		}
	}
	if r.RecipeDir == "" {
		r.RecipeDir = "."
	}
	if baseName == "" {
		return nil
	}
	dirs = slices.Insert(dirs, 0, r.RecipeDir)
	defaults := findInDirs(dirs, baseName+".yaml")
	if defaults == "" {
		return fmt.Errorf("the recipe's defaults %s do not exist", filepath.Join(r.RecipeDir, baseName+".yaml"))
	}
	r.Defaults = slices.Insert(r.Defaults, 0, defaults)
	r.Sample = findInDirs([]string{r.RecipeDir, filepath.Dir(defaults)}, filepath.Join("samples", baseName))
	return nil
}

func findInDirs(dirs []string, name string) string {
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); fileExists(path) {
			return path
		}
	}
	return ""
}

// splitMakefileList splits space-separated paths that may themselves contain
// spaces, by taking the shortest prefix that is a file.
func splitMakefileList(list string) (paths []string) {
	words := strings.Split(strings.TrimLeft(list, " "), " ")
	for len(words) > 0 {
		wordCount := 1
		for count := 1; count <= len(words); count++ {
			path := strings.Join(words[:count], " ")
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				paths = append(paths, path)
				wordCount = count
				break
			}
		}
		words = words[wordCount:]
	}
	return paths
}
