package recipe

import (
	"fmt"
	"slices"
	"strconv"
)

// A keyTranslator stores the equivalent of one SLM4IE key in scope, from which
// the key has been removed. keyPath is the key as error messages name it.
type keyTranslator func(scope, value *Value, keyPath string) error

// slm4ieKeys lists the section keys of pretrain.yaml that are not flags of the same name and meaning.
var slm4ieKeys = []struct {
	section, name string
	translate     keyTranslator
	isExclusive   bool // no jsieve command has the key, so it identifies an SLM4IE config
}{
	{section: "convert", name: "max_shard_bytes", translate: renameKey("shard", "max_shard_bytes"), isExclusive: true},
	{section: "language", name: "low_accuracy", translate: negateKey("language", "accurate"), isExclusive: true},
	{section: "language", name: "max_chars", translate: translateMaxChars},
	// LDNOOBW is SLM4IE's fallback for languages without its own lists; those stay on either way.
	{section: "spam", name: "use_ldnoobw", translate: ignoreKey, isExclusive: true},
	{section: "quality", name: "max_non_alpha_words_ratio", translate: renameKey("quality", "min_alpha_words_ratio"), isExclusive: true},
	{section: "repetition", name: "dup_line_frac", translate: translateLimit("repetition", "max_dup_line_fraction"), isExclusive: true},
	{section: "repetition", name: "dup_para_frac", translate: translateLimit("repetition", "max_dup_paragraph_fraction"), isExclusive: true},
	{section: "repetition", name: "dup_line_char_frac", translate: translateLimit("repetition", "max_dup_line_char_fraction"), isExclusive: true},
	{section: "repetition", name: "dup_para_char_frac", translate: translateLimit("repetition", "max_dup_paragraph_char_fraction"), isExclusive: true},
	{section: "repetition", name: "top_n_grams", translate: translateNGramLimits("max_top_%dgram_fraction", 2, 4), isExclusive: true},
	{section: "repetition", name: "dup_n_grams", translate: translateNGramLimits("max_dup_%dgram_fraction", 5, 10), isExclusive: true},
	{section: "exact_dedup", name: "precision", translate: requireValue("64", "hashes have 64 bits"), isExclusive: true},
	{section: "exact_dedup", name: "hash_fc", translate: requireValue("xxhash", "the hash is xxhash"), isExclusive: true},
}

// translateSections applies slm4ieKeys to a file, or to an override whose key path is prefix.
func translateSections(scope *Value, prefix string) error {
	for _, key := range slm4ieKeys {
		value := removeKey(scope.get(key.section), key.name)
		if value == nil {
			continue
		}
		if err := key.translate(scope, value, prefix+key.section+"."+key.name); err != nil {
			return err
		}
	}
	return nil
}

func ignoreKey(_, _ *Value, _ string) error { return nil }

func renameKey(section, key string) keyTranslator {
	return func(scope, value *Value, keyPath string) error {
		if scope.get(section, key) != nil {
			return value.errorf("%s and %s.%s are the same setting; give one", keyPath, section, key)
		}
		scope.set(section, key, value)
		return nil
	}
}

func negateKey(section, key string) keyTranslator {
	return func(scope, value *Value, keyPath string) error {
		isOn, err := value.parseBool(keyPath)
		if err != nil {
			return err
		}
		return renameKey(section, key)(scope, value.withText(strconv.FormatBool(!isOn)), keyPath)
	}
}

// requireValue accepts only the value that describes jsieve's behavior.
func requireValue(expected, reason string) keyTranslator {
	return func(_, value *Value, keyPath string) error {
		if value.Text == expected && value.Kind <= Scalar {
			return nil
		}
		return value.errorf("%s: cannot be honoured: %s (set it to %s)", keyPath, reason, expected)
	}
}

// translateMaxChars maps null, which selects the entire text, to jlang's 0.
func translateMaxChars(scope, value *Value, keyPath string) error {
	if value.Kind == Null {
		value = value.withText("0")
	}
	return renameKey("language", "max_chars")(scope, value, keyPath)
}

// disableIfZero maps a limit of 0, which datatrove treats as no limit, to "off".
func disableIfZero(limit *Value) *Value {
	number, err := strconv.ParseFloat(limit.Text, 64)
	if err == nil && number == 0 {
		return limit.withText("off")
	}
	return limit
}

// translateNGramLimits reads datatrove's [[n, limit], ...]. The limit of an omitted n is off.
func translateNGramLimits(keyFormat string, minN, maxN int) keyTranslator {
	return func(scope, value *Value, keyPath string) error {
		if value.Kind == Scalar || value.Kind == Map {
			return value.errorf("%s: expected a list of [n, limit] pairs", keyPath)
		}
		var lengths []string
		for n := minN; n <= maxN; n++ {
			lengths = append(lengths, strconv.Itoa(n))
			scope.set("repetition", fmt.Sprintf(keyFormat, n), value.withText("off"))
		}
		for _, pair := range value.Items {
			if len(pair.Items) != 2 || !slices.Contains(lengths, pair.Items[0].Text) {
				return pair.errorf("%s: expected [n, limit] pairs with n from %d to %d", keyPath, minN, maxN)
			}
			n := minN + slices.Index(lengths, pair.Items[0].Text)
			scope.set("repetition", fmt.Sprintf(keyFormat, n), pair.Items[1])
		}
		return nil
	}
}

// translateLimit is renameKey for one of datatrove's limits, which 0 disables.
func translateLimit(section, key string) keyTranslator {
	return func(scope, value *Value, keyPath string) error {
		return renameKey(section, key)(scope, disableIfZero(value), keyPath)
	}
}
