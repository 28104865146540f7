package recipe

// This file translates the per-language configs of FineWeb-2 (configs/deu_Latn.yml
// and so on, as of its commit d0defb2) into sections of `make corpus`.

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"jsieve/internal/text/locale"
)

// fineWeb2Key is the top-level key that names such a file, or a directory of
// them. The preset has it with a null value, which makes a file required.
const fineWeb2Key = "fineweb2"

// fineWeb2Keys has a translator for each key of such a file. All are required.
var fineWeb2Keys = []struct {
	name      string
	translate keyTranslator
}{
	{name: "language_score", translate: renameKey("language", "min_language_score")},
	{name: "dup_line_frac", translate: translateLimit("repetition", "max_dup_line_fraction")},
	{name: "top_n_grams", translate: translateNGramLimits("max_top_%dgram_fraction", 2, 4)},
	{name: "dup_n_grams", translate: translateNGramLimits("max_dup_%dgram_fraction", 5, 10)},
	{name: "line_punct_thr", translate: renameKey("line_quality", "min_punct_lines_ratio")},
	{name: "new_line_ratio", translate: renameKey("line_quality", "max_newline_word_ratio")},
	{name: "min_avg_word_length", translate: translateLimit("quality", "min_avg_word_length")},
	{name: "max_avg_word_length", translate: translateLimit("quality", "max_avg_word_length")},
	{name: "max_non_alpha_words_ratio", translate: translateLimit("quality", "min_alpha_words_ratio")},
	{name: "stopwords", translate: renameKey("quality", "stop_word")},
}

var fineWeb2NamePattern = regexp.MustCompile(`^([a-z]{3}_[A-Z][a-z]{3})\.ya?ml$`)

type fineWeb2State struct{ isRequired, isLoaded bool }

func (s fineWeb2State) validate() error {
	if s.isRequired && !s.isLoaded {
		return errors.New("PRESET=fineweb2 requires a file from the configs directory of github.com/huggingface/fineweb-2: " +
			"give CONFIG=configs/deu_Latn.yml, or `fineweb2: configs/deu_Latn.yml` in your own config")
	}
	return nil
}

// expandFineWeb2 returns the translation of layer if it is a FineWeb-2 file. If
// layer names one, it returns that translation with layer merged into it.
func (c *Config) expandFineWeb2(layer, commandLine *Value) (*Value, error) {
	reference := removeKey(layer, fineWeb2Key)
	isFineWeb2File := layer.get("line_punct_thr") != nil
	switch {
	case reference == nil && !isFineWeb2File:
		return layer, nil
	case reference != nil && reference.Kind == Null:
		c.fineWeb2.isRequired = true
		return layer, nil
	case !c.fineWeb2.isRequired:
		return nil, cmp.Or(reference, layer).errorf("a FineWeb-2 config requires make corpus PRESET=fineweb2")
	}
	c.fineWeb2.isLoaded = true
	targets := cmp.Or(commandLine.get("language", "targets"), layer.get("language", "targets"))
	file := layer
	if !isFineWeb2File {
		path, err := locateFineWeb2File(reference, targets)
		if err != nil {
			return nil, err
		}
		file, err = readFile(path)
		if err != nil {
			return nil, err
		}
	}
	translated, err := translateFineWeb2(file, targets)
	if err != nil {
		return nil, err
	}
	// SLM4IE's keys in layer must be renamed first, to replace the translated ones.
	if err := translateSections(layer, ""); err != nil {
		return nil, err
	}
	return mergeValues(translated, layer), nil
}

// locateFineWeb2File returns the file that reference names, or the file of the target language in that directory.
func locateFineWeb2File(reference, targets *Value) (string, error) {
	if err := reference.checkScalar(fineWeb2Key); err != nil {
		return "", err
	}
	path, err := locateFile(reference.Text, reference.File)
	if err != nil {
		return "", reference.errorf("%s: %v", fineWeb2Key, err)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return path, nil // reading it reports any error other than that it is a file
	}
	if targets == nil {
		return "", reference.errorf("%s: %s is a directory, so CORPUS_LANG is required", fineWeb2Key, path)
	}
	var names []string
	for _, entry := range entries {
		match := fineWeb2NamePattern.FindStringSubmatch(entry.Name())
		if match != nil && matchesTargets(match[1], targets) {
			names = append(names, entry.Name())
		}
	}
	if len(names) != 1 {
		return "", reference.errorf("%s: expected one file for the language %s in %s, found %s; give one code such as srp_Cyrl",
			fineWeb2Key, strings.Join(targets.listTexts(), ","), path, joinOrNone(names))
	}
	return filepath.Join(path, names[0]), nil
}

// matchesTargets reports whether targets is the one language of a tag such as
// deu_Latn. A target without a script matches any script.
func matchesTargets(tag string, targets *Value) bool {
	target := strings.Join(targets.listTexts(), ",")
	tagCode, _ := locale.Canonical(tag)
	targetCode, _ := locale.Canonical(target)
	return tagCode == targetCode && slices.Contains([]string{"", locale.Script(tag)}, locale.Script(target))
}

// translateFineWeb2 moves FineWeb-2's keys from file to a new config, whose target
// language is that of the file's name. targets, if not nil, must agree with it.
func translateFineWeb2(file, targets *Value) (*Value, error) {
	translated := newMap(file.Location)
	for _, key := range fineWeb2Keys {
		value := removeKey(file, key.name)
		if value == nil {
			return nil, file.errorf("not a FineWeb-2 config: the key %s is missing", key.name)
		}
		if err := key.translate(translated, value, key.name); err != nil {
			return nil, err
		}
	}
	match := fineWeb2NamePattern.FindStringSubmatch(filepath.Base(file.File))
	switch {
	case match == nil && targets == nil:
		return nil, file.errorf("the file is not named after its language, as deu_Latn.yml is, so CORPUS_LANG is required")
	case match == nil:
	case targets != nil && !matchesTargets(match[1], targets):
		return nil, file.errorf("these thresholds are for %s alone, but the target is %s", match[1], strings.Join(targets.listTexts(), ","))
	default:
		translated.set("language", "targets", file.withText(match[1]))
	}
	return translated, nil
}
