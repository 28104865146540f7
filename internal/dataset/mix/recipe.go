// Package mix plans curriculum stages: ordered lists of document-local token
// sequences, drawn from a pool of documents by domain, source and quality.
//
// A document of n stored tokens (its end marker included) has n-1 prediction
// targets. At context length L its k-th sequence starts at token k*L and holds
// at most L+1 tokens, so neighbors share one token and no target.
//
// An exposure is one use of a target in a stage. A pool is the eligible training
// documents with one domain, source and tier. A domain is exhausted ("dry" in a
// stored summary) when all its targets have as many exposures as the stage allows.
package mix

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Version is that of the recipe and summary formats, and of the planner's
// random choices: a stored plan replays only under the version that made it.
const Version = 1

// DefaultRecipe is the four-stage curriculum, as a recipe file.
//
//go:embed recipe.yaml
var DefaultRecipe []byte

// A Recipe is everything besides the documents that decides a plan.
type Recipe struct {
	Version int     `yaml:"version" json:"version"`
	Seed    uint64  `yaml:"seed" json:"seed"`
	Stages  []Stage `yaml:"stages" json:"stages"`
}

// A Stage specifies how much training text to select, and which.
type Stage struct {
	Name            string  `yaml:"name" json:"name"`
	ContextLength   int     `yaml:"context_length" json:"context_length"`
	ShareOfPool     float64 `yaml:"share_of_pool" json:"share_of_pool"`
	Targets         int64   `yaml:"targets" json:"targets"`
	MinDocTokens    int64   `yaml:"min_doc_tokens" json:"min_doc_tokens"`
	MaxDocTokens    int64   `yaml:"max_doc_tokens" json:"max_doc_tokens"` // 0: no limit
	MinQualityScore float64 `yaml:"min_quality_score" json:"min_quality_score"`
	MaxExposures    int     `yaml:"max_exposures" json:"max_exposures"`

	DomainWeights      map[string]float64 `yaml:"domain_weights" json:"domain_weights"`
	SourceWeights      map[string]float64 `yaml:"source_weights" json:"source_weights"`
	TierWeights        map[string]float64 `yaml:"tier_weights" json:"tier_weights"`
	SourceMaxExposures map[string]int     `yaml:"source_max_exposures" json:"source_max_exposures"`
	DomainMaxExposures map[string]int     `yaml:"domain_max_exposures" json:"domain_max_exposures"`
}

// maxExposureLimit bounds a stage at this many passes over the pool, so that a
// typo in a recipe cannot ask for more sequences than memory holds.
const maxExposureLimit = 100

var (
	stageName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)
	goTypeName = regexp.MustCompile(`field (\S+) not found in type \S+`)
)

// ParseRecipe reads a recipe in YAML, where an unknown key is an error, or the one in a summary.
func ParseRecipe(data []byte) (*Recipe, error) {
	if summary, err := ParseSummary(data); err == nil {
		return summary.Recipe, nil
	}
	dec := yaml.NewDecoder(bytes.NewReader(data))
	dec.KnownFields(true)
	var r Recipe
	if err := dec.Decode(&r); err != nil && !errors.Is(err, io.EOF) {
		if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
			return nil, errors.New(goTypeName.ReplaceAllString(strings.Join(typeErr.Errors, "; "), `unknown key "$1"`))
		}
		return nil, err
	}
	return &r, r.Validate()
}

// StageNames returns the names of the stages, in order.
func (r *Recipe) StageNames() []string {
	names := make([]string, len(r.Stages))
	for i := range r.Stages {
		names[i] = r.Stages[i].Name
	}
	return names
}

// Validate reports the first setting that cannot be planned.
func (r *Recipe) Validate() error {
	if r.Version != Version {
		return fmt.Errorf("the recipe has version %d; this program reads `version: %d`", r.Version, Version)
	}
	if len(r.Stages) == 0 {
		return errors.New("the recipe has no stages")
	}
	seen := map[string]bool{"default": true} // the documents' own configuration
	for i := range r.Stages {
		s := &r.Stages[i]
		if !stageName.MatchString(s.Name) {
			return fmt.Errorf("stage %d: name %q must be letters, digits, - and _", i+1, s.Name)
		}
		if seen[strings.ToLower(s.Name)] {
			return fmt.Errorf("stage %d: name %q is taken", i+1, s.Name)
		}
		seen[strings.ToLower(s.Name)] = true
		if err := s.validate(); err != nil {
			return fmt.Errorf("stage %s: %w", s.Name, err)
		}
	}
	return nil
}

func (s *Stage) validate() error {
	switch {
	case s.ContextLength < 1 || s.ContextLength >= math.MaxInt32:
		return errors.New("context_length must be a positive number of tokens")
	case s.Targets < 0 || !(s.ShareOfPool >= 0 && s.ShareOfPool <= maxExposureLimit):
		return fmt.Errorf("targets must be positive and share_of_pool between 0 and %d", maxExposureLimit)
	case (s.Targets > 0) == (s.ShareOfPool > 0):
		return errors.New("give its size as either share_of_pool or targets")
	case s.MaxExposures < 1 || s.MaxExposures > maxExposureLimit:
		return fmt.Errorf("max_exposures must be between 1 and %d", maxExposureLimit)
	case s.MaxDocTokens != 0 && s.MaxDocTokens < s.MinDocTokens:
		return errors.New("max_doc_tokens is below min_doc_tokens")
	case !(s.MinQualityScore >= 0 && s.MinQualityScore <= 1):
		return errors.New("min_quality_score must be between 0 and 1")
	}
	return errors.Join(
		checkNotNegative("domain_weights", s.DomainWeights),
		checkNotNegative("source_weights", s.SourceWeights),
		checkNotNegative("tier_weights", s.TierWeights),
		checkNotNegative("source_max_exposures", s.SourceMaxExposures),
		checkNotNegative("domain_max_exposures", s.DomainMaxExposures))
}

func checkNotNegative[N int | float64](key string, values map[string]N) error {
	for name, v := range values {
		if !(v >= 0 && float64(v) < 1e15) {
			return fmt.Errorf("%s: %q is %v; it must be 0 or a positive number", key, name, v)
		}
	}
	return nil
}
