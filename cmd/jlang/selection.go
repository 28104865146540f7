package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"jsieve/internal/langid"
	"jsieve/internal/text/locale"
)

// scriptsByLanguage maps each code that a model can write to the scripts that it can write with it.
type scriptsByLanguage map[string][]string

// A target is a language to keep, in one script or, if script is "", in any.
type target struct{ code, script string }

// A selection is --targets and --candidates, resolved against a model.
type selection struct {
	targets     []target
	targetCodes []string
	// candidates includes the targets. It is empty if every language is a candidate.
	candidates []string
}

func newSelection(opts *options, languages scriptsByLanguage) (*selection, error) {
	s := &selection{}
	for _, tag := range opts.targets {
		t, err := languages.parseTarget(tag)
		if err != nil {
			return nil, err
		}
		s.targets = append(s.targets, t)
		s.targetCodes = append(s.targetCodes, t.code)
	}
	for _, tag := range opts.candidates {
		candidate, err := languages.parseTarget(tag)
		if err != nil {
			return nil, err
		}
		s.candidates = append(s.candidates, candidate.code)
	}
	if len(s.candidates) > 0 {
		s.candidates = append(s.candidates, s.targetCodes...)
	}
	return s, nil
}

// parseCode returns the canonical code of a tag, or its language subtag if it has none.
func parseCode(tag string) string {
	code, isKnown := locale.Canonical(tag)
	if !isKnown {
		code, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(tag)), "_")
	}
	return code
}

// umbrellaScripts are the ISO 15924 codes that cover every script of their language.
var umbrellaScripts = []string{"Hani", "Kore"}

func (languages scriptsByLanguage) parseTarget(tag string) (target, error) {
	t := target{code: parseCode(tag), script: locale.Script(tag)}
	scripts, isKnown := languages[t.code]
	switch {
	case !isKnown && t.code != langid.Unknown:
		return t, fmt.Errorf("no language has the code %q; the codes are %s", tag, strings.Join(slices.Sorted(maps.Keys(languages)), " "))
	case len(scripts) == 0 || slices.Contains(umbrellaScripts, t.script) || slices.Contains(umbrellaScripts, scripts[0]):
		t.script = ""
	case t.script != "" && !slices.Contains(scripts, t.script):
		return t, fmt.Errorf("%q: the model knows %s only in the script %s", tag, t.code, strings.Join(scripts, " or "))
	}
	return t, nil
}

// isTarget reports whether --targets keeps a language in a script.
func (s *selection) isTarget(code, script string) bool {
	return len(s.targets) == 0 || slices.ContainsFunc(s.targets, func(t target) bool {
		return t.code == code && (t.script == "" || t.script == script)
	})
}
