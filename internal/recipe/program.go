package recipe

// This file handles programs that are not jsieve commands: their config
// sections, and the files and environment variables that belong in the cache key.

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"jsieve/internal/cli/spec"
)

// resolveFilter reads the section of a run_filter call. Its arguments are the
// working directory and the shell code. Without a command, it is disabled.
func (c *Config) resolveFilter(settings *Settings, name, keyPath string, values *Value) error {
	validKeys := []string{"command", "files", enabledKey}
	for _, key := range values.listKeys() {
		if !slices.Contains(validKeys, key) {
			return newUnknownKeyError(values.Fields[key], keyPath+".", key, validKeys)
		}
	}
	command := values.get("command")
	if err := command.checkScalar(keyPath + ".command"); err != nil {
		return err
	}
	if strings.TrimSpace(command.getText()) == "" {
		settings.Enabled = false
	}
	if !settings.Enabled {
		return nil
	}
	pipeline, err := ParsePipeline(command.Text)
	if err != nil {
		return command.errorf("%s.command: %v", keyPath, err)
	}
	dependencies, err := c.FindDependencies(pipeline, filepath.Dir(command.File), nil)
	if err != nil {
		return command.errorf("%s.command: %v", keyPath, err)
	}
	settings.Args = []string{dependencies.BaseDir, command.Text}
	settings.KeyInputs = dependencies.KeyInputs
	settings.KeyInputs[name+".command"] = command.Text
	files := values.get("files")
	if files == nil {
		return nil
	}
	for _, file := range files.listTexts() {
		path, err := locateFile(file, files.File)
		if err == nil {
			err = c.addFileKeyInput(settings.KeyInputs, "file "+file, path)
		}
		if err != nil {
			return files.errorf("%s.files: %v", keyPath, err)
		}
	}
	return nil
}

// resolveProgram converts the section of a user's program to --key=value
// arguments, unvalidated. True is a bare flag; false and null omit the flag.
func (c *Config) resolveProgram(settings *Settings, name, keyPath string, values *Value) error {
	for _, key := range values.listKeys() {
		value := values.Fields[key]
		if c.sections[name].isFixed(key) {
			return value.errorf("%s.%s: this recipe sets it itself", keyPath, key)
		}
		settings.KeyInputs[name+"."+key] = strings.Join(value.listTexts(), ",")
		for _, text := range value.listTexts() {
			if path := findFile(ExpandHome(text), filepath.Dir(value.File)); path != "" {
				if err := c.addFileKeyInput(settings.KeyInputs, "file "+text, path); err != nil {
					return value.errorf("%s.%s: %v", keyPath, key, err)
				}
				if strings.ContainsAny(text, "./") { // a bare word may match a file by coincidence
					text = path
				}
			}
			switch text {
			case "true":
				settings.Args = append(settings.Args, "--"+keyToFlag(key))
			case "false":
			default:
				settings.Args = append(settings.Args, "--"+keyToFlag(key)+"="+text)
			}
		}
	}
	return nil
}

// Dependencies is what a pipeline reads besides its input and its sections.
type Dependencies struct {
	KeyInputs map[string]string
	// BaseDir is the absolute directory of the recipe or config if the pipeline
	// names a file there, and otherwise "".
	BaseDir string
	// BaseDirCalls are the offsets of the calls that name a file in BaseDir.
	BaseDirCalls []uint
}

// EnvironmentKeyPrefix starts the name of a key input that is an environment variable.
const EnvironmentKeyPrefix = "$"

// taskVariables are defined by the runner for each task, or vary between shells.
var taskVariables = append([]string{
	"to", "out", "build", "shared", "dataset", "shard", "part", "part_count", "output", "range", "compression", "suffix",
	"PATH", "PWD", "TMPDIR", "_",
}, runnerArrays...)

// FindDependencies finds the files that a pipeline names, in baseDir or else in
// the current directory, and the variables that it reads. variables take
// precedence over the environment. A word that depends on the task is skipped.
func (c *Config) FindDependencies(pipeline *Pipeline, baseDir string, variables map[string]string) (*Dependencies, error) {
	baseDir, err := filepath.Abs(baseDir)
	if err != nil {
		return nil, err
	}
	finder := &fileFinder{
		config:       c,
		baseDir:      baseDir,
		dependencies: Dependencies{KeyInputs: map[string]string{}},
	}
	environment := []string{"HOME=" + os.Getenv("HOME"), "recipe_dir=" + baseDir}
	for _, name := range pipeline.Variables {
		_, isSection := c.sections[name]
		if isSection || slices.Contains(taskVariables, name) {
			continue
		}
		if value, isSet := variables[name]; isSet {
			finder.dependencies.KeyInputs[name] = value
			environment = append(environment, name+"="+value)
		} else if value, isSet := os.LookupEnv(name); isSet {
			finder.dependencies.KeyInputs[EnvironmentKeyPrefix+name] = redactValue(value)
			environment = append(environment, name+"="+value)
		}
	}
	finder.expansion = &expand.Config{Env: expand.ListEnviron(environment...), NoUnset: true}
	if err := finder.addWords(pipeline.looseWords); err != nil {
		return nil, err
	}
	for _, call := range pipeline.Calls {
		finder.isInBaseDir = false
		if err := finder.addCall(call); err != nil {
			return nil, err
		}
		if finder.isInBaseDir {
			finder.dependencies.BaseDirCalls = append(finder.dependencies.BaseDirCalls, call.Offset)
		}
	}
	return &finder.dependencies, nil
}

// redactValue replaces the value of an environment variable, which may be a
// credential, with its digest. Numbers and paths are kept. It is idempotent.
func redactValue(value string) string {
	const prefix, maxNumberLength = "sha256:", 8
	_, numberErr := strconv.ParseFloat(value, 64)
	_, pathErr := os.Stat(value)
	if value == "" || numberErr == nil && len(value) <= maxNumberLength || pathErr == nil || strings.HasPrefix(value, prefix) {
		return value
	}
	return fmt.Sprintf("%s%.4x", prefix, sha256.Sum256([]byte(value)))
}

type fileFinder struct {
	config       *Config
	baseDir      string
	expansion    *expand.Config
	dependencies Dependencies
	isInBaseDir  bool // a word of the current call named a file in baseDir by a relative path
}

func (f *fileFinder) addCall(call *Call) error {
	switch {
	case call.Kind == Command:
		return f.addCommandFiles(call)
	case call.Command == "source" || call.Command == "." || call.Command == "exec" || call.Command == "command":
		return f.addWords(call.words[1:])
	case call.Kind == Builtin || call.Command == RunFilter:
		return nil
	}
	if err := f.addWords(call.words[1:]); err != nil {
		return err
	}
	executable, err := expand.Literal(f.expansion, call.words[0])
	if err != nil || executable == "" {
		return nil // it is known only at run time
	}
	if strings.Contains(executable, "/") {
		return f.addPath(executable, executable)
	}
	path, err := exec.LookPath(executable)
	if err != nil || isSystemPath(path) {
		return nil // a cluster's nodes may have a program that this host lacks
	}
	return f.addPath(executable, path)
}

// isSystemPath reports whether an executable belongs to the operating system,
// whose updates are not a reason to rebuild a corpus.
func isSystemPath(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return slices.ContainsFunc([]string{"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/"}, func(prefix string) bool {
		return strings.HasPrefix(path, prefix)
	})
}

// addCommandFiles adds the literal values of the flags that a jsieve command describes as files.
func (f *fileFinder) addCommandFiles(call *Call) error {
	description, err := f.config.Describe(call.Command)
	if err != nil {
		return err
	}
	for i, word := range call.words {
		prefix, _ := getLiteralPrefix(word.Parts)
		name, _, hasValue := strings.Cut(prefix, "=")
		isFileFlag := slices.ContainsFunc(description.Flags, func(flag spec.FlagDescription) bool {
			return flag.Role == spec.RoleFile && "--"+flag.Name == name
		})
		if !isFileFlag {
			continue
		}
		if !hasValue && i+1 < len(call.words) {
			word = call.words[i+1]
		}
		if err := f.addWords([]*syntax.Word{word}); err != nil {
			return err
		}
	}
	return nil
}

// addWords adds the files named by each word, by the value in --flag=value, and
// by each field of a word such as the argument of `sh -c`.
func (f *fileFinder) addWords(words []*syntax.Word) error {
	for _, word := range words {
		texts, err := expand.Fields(f.expansion, word)
		if err != nil {
			continue // it is known only at run time
		}
		for _, text := range texts {
			_, value, _ := strings.Cut(text, "=")
			candidates := append(strings.Fields(text), text, value)
			for _, candidate := range slices.Compact(candidates) {
				if err := f.addPattern(candidate); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (f *fileFinder) addPattern(pattern string) error {
	if err := f.addPath(pattern, pattern); err != nil {
		return err
	}
	if !strings.Contains(pattern, "*") || strings.Trim(pattern, "*.") == "" {
		return nil
	}
	matches, _ := filepath.Glob(pattern) // an invalid pattern is ordinary text
	for _, match := range matches {
		if err := f.addPath(match, match); err != nil {
			return err
		}
	}
	return nil
}

func (f *fileFinder) addPath(name, path string) error {
	found := findFile(path, f.baseDir)
	if found == "" {
		return nil
	}
	if !filepath.IsAbs(path) && found == filepath.Join(f.baseDir, path) {
		f.isInBaseDir = true
		f.dependencies.BaseDir = f.baseDir
	}
	name = strings.TrimPrefix(name, f.baseDir+"/") // so that the recipe can be moved
	return f.config.addFileKeyInput(f.dependencies.KeyInputs, "file "+name, found)
}

// findFile returns the absolute path of the regular file or directory that text
// names in baseDir or the current directory, or "". It ignores the directories
// that words such as "/", "." and "/tmp" name, which are not data.
func findFile(text, baseDir string) string {
	if text == "" {
		return ""
	}
	currentDir, _ := os.Getwd() // without it, a relative path is not found
	for _, dir := range []string{baseDir, currentDir} {
		path := text
		if !filepath.IsAbs(path) {
			path, _ = filepath.Abs(filepath.Join(dir, text))
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		isAncestor := slices.ContainsFunc([]string{baseDir, currentDir, os.TempDir()}, func(other string) bool {
			relative, err := filepath.Rel(path, other)
			return err == nil && filepath.IsLocal(relative)
		})
		if info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") || info.IsDir() && !isAncestor {
			return path
		}
	}
	return ""
}
