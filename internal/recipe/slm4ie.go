package recipe

// This file and slm4ie_keys.go translate SLM4IE's pretrain.yaml (commit 5316cbd).
// slm4ie_keys.go rewrites single keys; this file holds the translations that
// depend on several keys, or on the layers below the file.

import (
	"maps"
	"slices"
	"strings"
)

// gopherLimits are the quality keys that datatrove disables when their value is 0.
var gopherLimits = []string{
	"min_doc_words", "max_doc_words", "min_avg_word_length", "max_avg_word_length", "max_symbol_word_ratio",
	"max_bullet_lines_ratio", "max_ellipsis_lines_ratio", "max_non_alpha_words_ratio", "min_stop_words",
}

// languageFilterKeys are the language keys that make jlang drop documents.
var languageFilterKeys = []string{"targets", "max_foreign_ratio"}

// translate rewrites one config file in place, before it is merged into c.root.
// The caller applies translateSections to each override.
func (c *Config) translate(root *Value) error {
	if isSLM4IEConfig(root) {
		c.applySLM4IESemantics(root)
	}
	c.translateRules(root)
	if err := c.translateLanguageModes(root); err != nil {
		return err
	}
	if err := checkMLflow(removeKey(root, "mlflow")); err != nil {
		return err
	}
	if err := translateSections(root, ""); err != nil {
		return err
	}
	return c.translateStopWords(root)
}

// isSLM4IEConfig reports whether a file has a key that only SLM4IE defines.
func isSLM4IEConfig(root *Value) bool {
	if root.get("mlflow") != nil || root.get("stopwords") != nil {
		return true
	}
	for _, scope := range listScopes(root) {
		if scope.get("language", "mode") != nil {
			return true
		}
		for _, key := range slm4ieKeys {
			if key.isExclusive && scope.get(key.section, key.name) != nil {
				return true
			}
		}
	}
	return false
}

// listScopes returns the maps that hold sections: root, then each dataset's override.
func listScopes(root *Value) []*Value {
	scopes := []*Value{root}
	if overrides := root.get(overridesKey); overrides != nil {
		for _, dataset := range overrides.listKeys() {
			if override := overrides.Fields[dataset]; override.Kind == Map {
				scopes = append(scopes, override)
			}
		}
	}
	return scopes
}

// applySLM4IESemantics handles the keys that jsieve also has, with another meaning:
// a Gopher limit of 0 is off, and so is the stop-word rule without a stop-word list.
func (c *Config) applySLM4IESemantics(root *Value) {
	if _, isUsed := c.sections["quality"]; !isUsed {
		return
	}
	// A file that sets a few keys of other stages does not change this one.
	configuresQuality := root.get("quality") != nil || root.get("mlflow") != nil
	hasStopWords := root.get("stopwords").getText() != "" || root.get("quality", "stop_words").getText() != ""
	for _, scope := range listScopes(root) {
		for _, key := range gopherLimits {
			if limit := scope.get("quality", key); limit != nil {
				scope.set("quality", key, disableIfZero(limit))
			}
		}
		if !hasStopWords && (scope == root && configuresQuality || scope.get("quality", "min_stop_words") != nil) {
			scope.set("quality", "min_stop_words", scope.withText("off"))
		}
	}
}

// lookupLanguageKey returns the value of language.key that applies in scope, or nil.
func (c *Config) lookupLanguageKey(root, scope *Value, key string) *Value {
	for _, layer := range []*Value{scope, root, c.root} {
		if value := layer.get("language", key); value != nil {
			return value
		}
	}
	return nil
}

// translateLanguageModes replaces language.mode. In tag mode the keys that drop
// documents are null. An override inherits the file's mode unless it has its own.
func (c *Config) translateLanguageModes(root *Value) error {
	rootMode := root.get("language", "mode")
	rootFilter := map[string]*Value{}
	for _, key := range languageFilterKeys {
		if value := c.lookupLanguageKey(root, root, key); value != nil {
			rootFilter[key] = value
		}
	}
	for _, scope := range listScopes(root) {
		mode := removeKey(scope.get("language"), "mode")
		if mode == nil && scope.get("language") != nil {
			mode = rootMode
		}
		switch {
		case mode == nil:
		case mode.Text == "tag":
			for _, key := range languageFilterKeys {
				scope.set("language", key, &Value{Location: mode.Location})
			}
		case mode.Text != "filter":
			return mode.errorf("language.mode must be filter or tag, not %q", mode.Text)
		case rootMode.getText() == "tag":
			for _, key := range slices.Sorted(maps.Keys(rootFilter)) {
				c.setIfAbsent(scope, key, rootFilter[key], "language")
			}
		}
	}
	return nil
}

// translateRules distributes the top-level `rules` to the sections that have the
// flag. With datatrove, it also disables jsieve's own rules in the other sections.
func (c *Config) translateRules(root *Value) {
	rules := removeKey(root, "rules")
	if rules == nil {
		return
	}
	c.setIfAbsent(root, "rules", rules, "quality", "repetition", "sentence_dedup")
	if rules.Text == "datatrove" {
		c.setIfAbsent(root, "max_foreign_ratio", rules.withText("off"), "language")
		c.setIfAbsent(root, "max_stuffing_ratio", rules.withText("off"), "spam")
	}
}

// translateStopWords replaces the top-level `stopwords`: a path or a language code.
func (c *Config) translateStopWords(root *Value) error {
	stopWords := removeKey(root, "stopwords")
	if err := stopWords.checkScalar("stopwords"); err != nil {
		return err
	}
	switch {
	case stopWords.getText() == "":
	case strings.ContainsAny(stopWords.Text, "./"):
		c.setIfAbsent(root, "stop_words", stopWords, "quality", "stats")
	default: // a document's own language tag takes precedence
		c.setIfAbsent(root, "default_language", stopWords, "quality")
		c.setIfAbsent(root, "lang", stopWords, "stats")
	}
	return nil
}

// checkMLflow accepts the mlflow section, which may be nil, unless it enables logging.
func checkMLflow(section *Value) error {
	if section == nil {
		return nil
	}
	section, err := section.asMap("mlflow")
	if err != nil {
		return err
	}
	validKeys := []string{enabledKey, "experiment", "tracking_uri"}
	for _, key := range section.listKeys() {
		if !slices.Contains(validKeys, key) {
			return newUnknownKeyError(section.Fields[key], "mlflow.", key, validKeys)
		}
	}
	enabled := section.get(enabledKey)
	if enabled == nil {
		return nil
	}
	isEnabled, err := enabled.parseBool("mlflow.enabled")
	if err != nil || !isEnabled {
		return err
	}
	return enabled.errorf("mlflow.enabled: cannot be honoured: nothing is logged to MLflow (set it to false; the counts are in _logs)")
}

// setIfAbsent sets key in each of the sections that the recipe uses and that lacks it in scope.
func (c *Config) setIfAbsent(scope *Value, key string, value *Value, sections ...string) {
	for _, section := range sections {
		_, isUsed := c.sections[section]
		if isUsed && scope.get(section, key) == nil {
			scope.set(section, key, value)
		}
	}
}

// removeKey deletes key from a map, and returns its value or nil.
func removeKey(from *Value, key string) *Value {
	value := from.get(key)
	if value != nil {
		delete(from.Fields, key)
	}
	return value
}
