// Package recipe parses recipes and their configs. docs/recipes.md documents the notation.
//
// A recipe is a YAML list of stages, held in a Make variable. A stage is a list
// of steps whose outputs are committed together. A step is a shell pipeline, and
// a call is one simple command in it. A config is a YAML file of sections; the
// word "${NAME[@]}" passes the section NAME to a call as flags. Key inputs are
// the named values from which a stage's cache key is computed.
package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
)

// Scope determines how many tasks a step has.
type Scope string

// The scopes.
const (
	Once      Scope = "once"
	EachInput Scope = "input" // an input file, or a run of small ones
	EachShard Scope = "shard" // a shard of the previous stage
	EachRange Scope = "range" // a range of hash values
)

// Stage is a list of steps whose outputs are committed together.
type Stage struct {
	// Use names a shared stage, which provides every key that this one omits.
	Use string
	// Replace renames words, such as a section or a command, in the steps of that stage.
	Replace map[string]string
	Name    string
	// Directories are relative to OUT. The first holds the shards for the next stage.
	Directories []string `yaml:"folders"`
	// PerDataset builds and commits the stage separately for each dataset, in a
	// subdirectory. Such stages come first.
	PerDataset bool `yaml:"per_dataset"`
	// Optional stages are skipped when the section of their name has `enabled: false`.
	Optional bool
	// Batch allows one run of a pipeline to process the small shards of several datasets.
	Batch bool
	// Corpus marks the stage whose first directory holds the final documents.
	Corpus bool
	// Compression, if set, replaces the config's for this stage's shards.
	Compression fileio.Compression
	// Required sections cannot be disabled, although the pipeline would run without them.
	Required []string
	// Private directories are listed in OUT/.gitignore.
	Private []string
	// Only lists, for a section, the only keys that a config may set.
	Only map[string][]string
	// EnabledBy maps a section to a "section.key". Unless the section has `enabled`
	// itself, it is enabled exactly when that key has a value.
	EnabledBy map[string]string `yaml:"enabled_by"`
	// Inputs are the sections whose `inputs` key lists files for their command to read.
	Inputs []string
	Steps  []Step
}

// Step is one pipeline. Its tasks start when the previous step has finished.
type Step struct {
	Name string
	Each Scope
	// Uncounted steps read documents that another step counts, so their
	// commands write no report or rejects.
	Uncounted bool
	Run       string

	// Pipeline is Run, parsed.
	Pipeline *Pipeline `yaml:"-" json:"-"`
}

var stageNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Parse reads and validates the stages of a recipe. sharedText holds the stages
// that `use` can name.
func Parse(text, sharedText string) ([]Stage, error) {
	stages, err := decodeStages(text)
	if err != nil {
		return nil, fmt.Errorf("the recipe's stages: %w", err)
	}
	if len(stages) == 0 {
		return nil, errors.New("the recipe has no stages")
	}
	if err := inheritSharedStages(stages, text, sharedText); err != nil {
		return nil, err
	}
	for i := range stages {
		stage := &stages[i]
		if stage.Name == "" || len(stage.Directories) == 0 || len(stage.Steps) == 0 {
			return nil, fmt.Errorf("stage %d of the recipe needs a name, folders and steps", i+1)
		}
		if err := stage.validate(stages[:i]); err != nil {
			return nil, fmt.Errorf("stage %s: %w", stage.Name, err)
		}
		for j := range stage.Steps {
			if err := stage.Steps[j].parse(i == 0); err != nil {
				return nil, fmt.Errorf("stage %s, step %d: %w", stage.Name, j+1, err)
			}
		}
	}
	return stages, nil
}

func decodeStages(text string) ([]Stage, error) {
	var stages []Stage
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&stages); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return stages, nil
}

// inheritSharedStages replaces each stage that has `use` with the shared stage,
// and decodes its YAML node into that again, so that only the keys present override.
// A shared stage may itself use an earlier one.
func inheritSharedStages(stages []Stage, text, sharedText string) error {
	var nodes, sharedNodes []yaml.Node
	if err := yaml.Unmarshal([]byte(text), &nodes); err != nil {
		return err
	}
	shared, err := decodeStages(sharedText)
	if err == nil {
		err = yaml.Unmarshal([]byte(sharedText), &sharedNodes)
	}
	if err != nil {
		return fmt.Errorf("the shared stages: %w", err)
	}
	var names []string
	for _, candidate := range shared {
		names = append(names, candidate.Name)
	}
	// decode applies node to stage, after the shared stage baseName, which must be among names.
	var decode func(stage *Stage, node *yaml.Node, baseName string, names []string) error
	decode = func(stage *Stage, node *yaml.Node, baseName string, names []string) error {
		if baseName != "" {
			index := slices.Index(names, baseName)
			if index < 0 {
				return fmt.Errorf("use: no shared stage %q (the nearest is %s)", baseName, spec.Nearest(baseName, names))
			}
			if err := decode(stage, &sharedNodes[index], shared[index].Use, names[:index]); err != nil {
				return err
			}
		}
		if err := node.Decode(stage); err != nil {
			return err
		}
		return stage.replaceWords()
	}
	for i, stage := range stages {
		stages[i] = Stage{}
		if err := decode(&stages[i], &nodes[i], stage.Use, names); err != nil {
			return err
		}
	}
	return nil
}

var wordPattern = regexp.MustCompile(`\w+`)

// replaceWords applies s.Replace to the steps, and clears it. Each of its keys must occur in a step.
func (s *Stage) replaceWords() error {
	unused := maps.Clone(s.Replace)
	for i := range s.Steps {
		s.Steps[i].Run = wordPattern.ReplaceAllStringFunc(s.Steps[i].Run, func(word string) string {
			delete(unused, word)
			return cmp.Or(s.Replace[word], word)
		})
	}
	if len(unused) > 0 {
		return fmt.Errorf("stage %s: replace: no step contains the word %q", s.Name, slices.Sorted(maps.Keys(unused))[0])
	}
	s.Replace = nil
	return nil
}

func (s *Stage) validate(earlier []Stage) error {
	switch {
	case !stageNamePattern.MatchString(s.Name):
		return errors.New("a name may contain only letters, digits, _ and -")
	case s.PerDataset && len(earlier) > 0 && !earlier[len(earlier)-1].PerDataset:
		return errors.New("a per_dataset stage cannot follow a corpus-wide stage")
	case s.Optional && len(earlier) == 0:
		return errors.New("the first stage cannot be optional")
	}
	if err := checkCompression(s.Compression); err != nil {
		return err
	}
	for _, directory := range s.Directories {
		if !filepath.IsLocal(directory) || directory != filepath.Base(directory) || strings.ContainsAny(directory[:1], "._") {
			return fmt.Errorf("folders: %q must be one directory name that starts with neither . nor _", directory)
		}
	}
	for _, other := range earlier {
		if other.Name == s.Name {
			return errors.New("an earlier stage has the same name")
		}
		for _, directory := range s.Directories {
			if slices.Contains(other.Directories, directory) {
				return fmt.Errorf("folders: %s belongs to stage %s", directory, other.Name)
			}
		}
	}
	return nil
}

// checkCompression accepts "" too, which selects the default.
func checkCompression(compression fileio.Compression) error {
	if !slices.Contains([]fileio.Compression{"", fileio.Gzip, fileio.Zstd, fileio.Plain}, compression) {
		return fmt.Errorf("compression must be gzip, zstd or none, not %q", compression)
	}
	return nil
}

func (s *Step) parse(isFirstStage bool) (err error) {
	switch s.Each {
	case "":
		s.Each = Once
	case Once:
	case EachInput:
		if !isFirstStage {
			return errors.New("each: input is only for the first stage")
		}
	case EachShard, EachRange:
		if isFirstStage {
			return fmt.Errorf("each: %s needs the shards of an earlier stage", s.Each)
		}
	default:
		return fmt.Errorf("each must be input, shard or range, not %q", s.Each)
	}
	s.Pipeline, err = ParsePipeline(s.Run)
	return err
}

// ListSections returns the sections that a config for these stages may have.
func ListSections(stages []Stage) (map[string]Section, error) {
	sections := map[string]Section{}
	for _, stage := range stages {
		for _, step := range stage.Steps {
			for _, call := range step.Pipeline.Calls {
				if call.Section == "" {
					continue
				}
				section, isKnown := sections[call.Section]
				if isKnown && section.Command != call.Command {
					return nil, fmt.Errorf("stage %s: section %s is passed to both %s and %s", stage.Name, call.Section, section.Command, call.Command)
				}
				if slices.Contains(topLevelKeys, call.Section) {
					return nil, fmt.Errorf("stage %s: %s is a top-level key of the config, and cannot name a section", stage.Name, call.Section)
				}
				section.Command = call.Command
				section.PerDataset = section.PerDataset || stage.PerDataset || call.InLoop
				if allowed := stage.Only[call.Section]; allowed != nil {
					section.AllowedKeys = allowed
				}
				section.EnabledBy = cmp.Or(stage.EnabledBy[call.Section], section.EnabledBy)
				section.HasInputs = section.HasInputs || slices.Contains(stage.Inputs, call.Section)
				for _, flag := range call.Flags {
					section.FixedKeys = append(section.FixedKeys, flagToKey(flag))
				}
				sections[call.Section] = section
			}
		}
	}
	return sections, nil
}
