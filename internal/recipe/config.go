package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
)

// Section is a part of a config that holds the settings of one command.
type Section struct {
	Command string
	// PerDataset sections can be overridden for a dataset.
	PerDataset bool
	// FixedKeys are those whose flags the pipeline passes itself. If AllowedKeys
	// is not nil, every other key is fixed too.
	FixedKeys, AllowedKeys []string
	// EnabledBy, if set, is the "section.key" whose value enables the section.
	EnabledBy string
	// HasInputs is set if the `inputs` key lists the command's positional arguments.
	HasInputs bool
}

func (s Section) isFixed(key string) bool {
	return slices.Contains(s.FixedKeys, key) || s.AllowedKeys != nil && !slices.Contains(s.AllowedKeys, key)
}

// Config is a recipe's defaults with the user's settings merged into them.
type Config struct {
	InputDir, OutputDir string
	// Compression applies to intermediate shards and to rejects.
	Compression fileio.Compression
	// Memory is the budget of the entire build as written, or nil.
	Memory *Value
	Slurm  Slurm

	root     *Value
	fineWeb2 fineWeb2State
	sections map[string]Section
	cache    cache
}

const (
	overridesKey = "overrides"
	enabledKey   = "enabled"
	inputsKey    = "inputs"
)

var (
	scalarKeys   = []string{"input_dir", "output_dir", "compression", "memory"}
	topLevelKeys = append([]string{"slurm", overridesKey}, scalarKeys...)
)

// Load merges the recipe's defaults in order, the user's config unless configPath
// is "", and then the "section.key=value" assignments. It validates every section
// and override. The defaults may have sections that the recipe does not use.
func Load(sections map[string]Section, defaultPaths []string, configPath string, assignments []string) (*Config, error) {
	paths := slices.Clone(defaultPaths)
	if configPath != "" {
		paths = append(paths, ExpandHome(configPath))
	}
	c := &Config{root: newMap(""), sections: sections}
	commandLine := newMap("the command line")
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		section, key, _ := strings.Cut(name, ".")
		commandLine.set(section, key, &Value{Kind: Scalar, Text: text, Location: commandLine.Location})
	}
	for index, path := range paths {
		layer, err := readFile(path)
		if err != nil {
			return nil, err
		}
		layer, err = c.expandFineWeb2(layer, commandLine)
		if err != nil {
			return nil, err
		}
		if index < len(defaultPaths) {
			c.removeUnusedSections(layer)
		}
		if err := c.normalizeLayer(layer); err != nil {
			return nil, err
		}
		c.root = mergeValues(c.root, layer)
	}
	if err := c.fineWeb2.validate(); err != nil {
		return nil, err
	}
	for section, values := range commandLine.Fields {
		for key, value := range values.Fields {
			c.root.set(section, key, value)
		}
	}
	if err := c.readTopLevel(); err != nil {
		return nil, err
	}
	if err := c.validateSections(""); err != nil {
		return nil, err
	}
	for _, dataset := range c.ListOverriddenDatasets() {
		if err := c.validateSections(dataset); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Config) removeUnusedSections(layer *Value) {
	maps.DeleteFunc(layer.Fields, func(key string, value *Value) bool {
		_, isUsed := c.sections[key]
		return !isUsed && !slices.Contains(topLevelKeys, key) && (value.Kind == Map || value.Kind == Null)
	})
}

// validateSections resolves all sections concurrently, as each starts a process.
// It returns the error of the first section in alphabetical order.
func (c *Config) validateSections(dataset string) error {
	names := slices.Sorted(maps.Keys(c.sections))
	errs := make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { _, errs[i] = c.Resolve(name, dataset) })
	}
	group.Wait()
	return cmp.Or(errs...)
}

// ReadOutputDir returns the output_dir of a config file, without validating the rest.
func ReadOutputDir(path string) (string, error) {
	root, err := readFile(ExpandHome(path))
	return root.get("output_dir").getText(), err
}

// normalizeLayer translates the SLM4IE keys of one file and validates its section names.
func (c *Config) normalizeLayer(layer *Value) error {
	if err := c.translate(layer); err != nil {
		return err
	}
	if err := c.checkSections(layer, topLevelKeys, ""); err != nil {
		return err
	}
	if layer.Fields[overridesKey] == nil {
		return nil
	}
	overrides, err := layer.Fields[overridesKey].asMap(overridesKey)
	if err != nil {
		return err
	}
	layer.Fields[overridesKey] = overrides
	for _, dataset := range overrides.listKeys() {
		prefix := overridesKey + "." + dataset
		override, err := overrides.Fields[dataset].asMap(prefix)
		if !c.sections["shard"].PerDataset {
			removeKey(override.get("convert"), "max_shard_bytes") // one pipe writes no shards at that stage
		}
		if err == nil {
			err = translateSections(override, prefix+".")
		}
		if err == nil {
			err = c.checkSections(override, nil, prefix+".")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkSections validates the keys of a file, or of an override if prefix is set.
func (c *Config) checkSections(v *Value, others []string, prefix string) (err error) {
	valid := slices.Clone(others)
	for name, section := range c.sections {
		if prefix == "" || section.PerDataset {
			valid = append(valid, name)
		}
	}
	slices.Sort(valid)
	for _, key := range v.listKeys() {
		_, isSection := c.sections[key]
		switch {
		case isSection && !slices.Contains(valid, key):
			return v.Fields[key].errorf("%s%s: this stage is corpus-wide and cannot be overridden (those that can: %s)",
				prefix, key, joinOrNone(valid))
		case !slices.Contains(valid, key):
			return newUnknownKeyError(v.Fields[key], prefix, key, valid)
		case isSection:
			if v.Fields[key], err = v.Fields[key].asMap(prefix + key); err != nil {
				return err
			}
		}
	}
	return nil
}

func joinOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func newUnknownKeyError(v *Value, prefix, key string, valid []string) error {
	return v.errorf("unknown key %s%s (the nearest is %s%s)", prefix, key, prefix, spec.Nearest(key, valid))
}

func (c *Config) readTopLevel() error {
	for _, key := range scalarKeys {
		if err := c.root.get(key).checkScalar(key); err != nil {
			return err
		}
	}
	c.InputDir = c.root.get("input_dir").getText()
	c.OutputDir = c.root.get("output_dir").getText()
	c.Compression = fileio.Gzip
	if v := c.root.get("compression"); v.getText() != "" {
		c.Compression = fileio.Compression(v.Text)
		if err := checkCompression(c.Compression); err != nil {
			return v.errorf("%v", err)
		}
	}
	c.Memory = c.root.get("memory")
	return c.Slurm.read(c.root.get("slurm"))
}

// HasOverrides reports whether the config has settings for this dataset alone.
func (c *Config) HasOverrides(dataset string) bool { return c.root.get(overridesKey, dataset) != nil }

// ListOverriddenDatasets returns the datasets that have overrides.
func (c *Config) ListOverriddenDatasets() []string {
	if overrides := c.root.get(overridesKey); overrides != nil {
		return overrides.listKeys()
	}
	return nil
}

// FindUnusedOverrides returns a warning for each override that matches none of
// the datasets. That is not an error, as one config may serve several inputs.
func (c *Config) FindUnusedOverrides(datasets []string) []string {
	var warnings []string
	for _, name := range c.ListOverriddenDatasets() {
		if !slices.Contains(datasets, name) {
			warnings = append(warnings, fmt.Sprintf("%s: overrides.%s names no dataset of the input (the nearest is %s)",
				c.root.get(overridesKey, name).Location, name, spec.Nearest(name, datasets)))
		}
	}
	return warnings
}
