package recipe

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
)

// Settings is one section, converted to the arguments of its command.
type Settings struct {
	Enabled bool
	Args    []string
	// KeyInputs holds everything that determines the command's output: each
	// setting, defaults included, the contents of the files that they name,
	// and the version of its behavior.
	KeyInputs map[string]string `json:"-"`
}

// FileKeySuffix ends the name of a key input whose value is a digest of files.
const FileKeySuffix = " contents"

// Where a pipeline passes --skip-bad and the config has no max_bad_fraction, a
// source fails if over 1% of its lines, and more than 5, are invalid.
var badLineDefaults = map[string]string{"max_bad_fraction": "0.01", "bad_line_allowance": "5"}

// Describe returns the description of a jsieve command with its default flags.
func (c *Config) Describe(command string) (*spec.Description, error) {
	return c.cache.describe(command, nil)
}

// GetBehaviorKey returns the name of the key input for a command's behavior version.
func GetBehaviorKey(command string) string { return command + " behaviour" }

// Resolve returns a section's settings for a dataset, or for "" the common ones.
func (c *Config) Resolve(name, dataset string) (*Settings, error) {
	values := mergeValues(mergeValues(newMap(""), c.root.get(name)), c.root.get(overridesKey, dataset, name))
	values = &Value{Kind: Map, Fields: maps.Clone(values.Fields), Location: values.Location}
	keyPath := name
	if dataset != "" { // the common settings are validated first, so an error is in the override
		keyPath = overridesKey + "." + dataset + "." + name
	}
	settings := &Settings{Enabled: true, KeyInputs: map[string]string{}}
	if section, key, isConditional := strings.Cut(c.sections[name].EnabledBy, "."); isConditional {
		value := mergeValues(c.root.get(section, key), c.root.get(overridesKey, dataset, section, key))
		settings.Enabled = value != nil && strings.Join(value.listTexts(), "") != ""
	}
	if enabled := removeKey(values, enabledKey); enabled != nil {
		isEnabled, err := enabled.parseBool(keyPath + "." + enabledKey)
		if err != nil {
			return nil, err
		}
		settings.Enabled = isEnabled
	}
	switch command := c.sections[name].Command; {
	case command == RunFilter:
		return settings, c.resolveFilter(settings, name, keyPath, values)
	case commandPattern.MatchString(command):
		return settings, c.resolveCommand(settings, name, keyPath, values)
	}
	return settings, c.resolveProgram(settings, name, keyPath, values)
}

// resolveCommand has a jsieve command validate its section.
func (c *Config) resolveCommand(settings *Settings, name, keyPath string, values *Value) error {
	section := c.sections[name]
	description, err := c.Describe(section.Command)
	if err != nil {
		return err
	}
	flagsByKey := map[string]spec.FlagDescription{}
	validKeys := []string{enabledKey}
	for _, flag := range description.Flags {
		if flag.Role != spec.RoleRecipeOwned {
			flagsByKey[flagToKey(flag.Name)] = flag
			validKeys = append(validKeys, flagToKey(flag.Name))
		}
	}
	var inputs *Value
	if section.HasInputs {
		inputs = removeKey(values, inputsKey)
		validKeys = append(validKeys, inputsKey)
	}
	argsByKey := map[string][]string{}
	for _, key := range values.listKeys() {
		value := values.Fields[key]
		flag, isKnown := flagsByKey[key]
		if !isKnown {
			return newUnknownKeyError(value, keyPath+".", key, validKeys)
		}
		if section.isFixed(key) {
			return value.errorf("%s.%s: this recipe sets it itself", keyPath, key)
		}
		argsByKey[key], err = formatFlag(flag, value, keyPath+"."+key)
		if err != nil {
			return err
		}
		settings.Args = append(settings.Args, argsByKey[key]...)
	}
	if slices.Contains(section.FixedKeys, "skip_bad") && !slices.Contains(section.FixedKeys, "max_bad_fraction") && values.get("max_bad_fraction") == nil {
		for _, key := range slices.Sorted(maps.Keys(badLineDefaults)) {
			settings.Args = slices.Insert(settings.Args, 0, "--"+keyToFlag(key)+"="+badLineDefaults[key])
		}
	}
	resolved, err := c.cache.describe(section.Command, settings.Args)
	if err != nil {
		// If one key alone causes the same error, its location is the one to report.
		for _, key := range values.listKeys() {
			_, keyErr := c.cache.describe(section.Command, argsByKey[key])
			if keyErr != nil && keyErr.Error() == err.Error() {
				return values.Fields[key].errorf("%s.%s: %v", keyPath, key, err)
			}
		}
		return values.errorf("%s: %v", keyPath, err)
	}
	settings.KeyInputs[GetBehaviorKey(section.Command)] = strconv.Itoa(description.Behavior)
	for _, flag := range resolved.Flags {
		inputName := name + "." + flagToKey(flag.Name)
		switch flag.Role {
		case spec.RoleSetting:
			settings.KeyInputs[inputName] = strings.Join(flag.Values, ",")
		case spec.RoleFile:
			if err := c.addFileKeyInput(settings.KeyInputs, inputName, flag.Values...); err != nil {
				return values.errorf("%s: %v", inputName, err)
			}
		}
	}
	return c.addInputs(settings, name+"."+inputsKey, inputs)
}

// addInputs appends the files of an `inputs` key, which may be nil, to the
// arguments. Like IN, a scalar is one path if that exists, else a space-separated list.
func (c *Config) addInputs(settings *Settings, name string, inputs *Value) error {
	if inputs == nil {
		return nil
	}
	texts := inputs.listTexts()
	if inputs.Kind == Scalar {
		_, err := locateFile(inputs.Text, inputs.File)
		if err != nil || inputs.Text == "" {
			texts = strings.Fields(inputs.Text)
		}
	}
	var paths []string
	for _, text := range texts {
		path, err := locateFile(text, inputs.File)
		if err != nil {
			return inputs.errorf("%s: %v", name, err)
		}
		paths = append(paths, path)
	}
	settings.Args = append(settings.Args, paths...)
	return c.addFileKeyInput(settings.KeyInputs, name, paths...)
}

func (c *Config) addFileKeyInput(keyInputs map[string]string, name string, paths ...string) error {
	digests := make([]string, len(paths))
	for i, path := range paths {
		digest, err := c.cache.digestPath(path)
		if err != nil {
			return err
		}
		digests[i] = digest
	}
	keyInputs[name+FileKeySuffix] = strings.Join(digests, ",")
	return nil
}

func flagToKey(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

func keyToFlag(key string) string { return strings.ReplaceAll(key, "_", "-") }

// formatFlag converts one setting to arguments. Null disables a limit, and
// leaves any other flag at the command's default.
func formatFlag(flag spec.FlagDescription, v *Value, name string) ([]string, error) {
	texts := v.listTexts()
	switch {
	case slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Kind != Scalar }):
		return nil, v.errorf("%s must be a list of plain values", name)
	case flag.Type == "limit" && (v.Kind == Null || strings.EqualFold(v.Text, "false")):
		texts = []string{"off"}
	case v.Kind == Null:
		return nil, nil
	case flag.Type == "bool":
		isOn, err := v.parseBool(name)
		if err != nil {
			return nil, err
		}
		texts = []string{strconv.FormatBool(isOn)}
	case !flag.IsList || len(texts) == 0 && flag.Type == "stringSlice":
		texts = []string{strings.Join(texts, ",")}
	}
	args := make([]string, len(texts))
	for i, text := range texts {
		if flag.Role == spec.RoleFile && text != "" {
			path, err := locateFile(text, v.File)
			if err != nil {
				return nil, v.errorf("%s: %v", name, err)
			}
			text = path
		}
		args[i] = "--" + flag.Name + "=" + text
	}
	return args, nil
}

// locateFile finds a file that a config names: beside the config, or else from the
// current directory. The result is absolute, as a cluster task may start elsewhere.
func locateFile(path, configFile string) (string, error) {
	path = ExpandHome(path)
	if beside := filepath.Join(filepath.Dir(configFile), path); !filepath.IsAbs(path) {
		if _, err := os.Stat(beside); err == nil {
			path = beside
		}
	}
	if _, err := os.Stat(path); err != nil {
		return "", fileio.WrapPathError(path, err)
	}
	return filepath.Abs(path)
}

// ExpandHome replaces a leading "~/", which neither YAML nor every shell does.
func ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
