// Package tier classifies documents for a curriculum. It combines the language,
// quality and repetition signals into one score (score.go), normalizes domain
// labels (domain.go), and applies a Policy to assign each document a tier.
//
// A domain is a genre such as "legal", not a host name. A source is the
// collection that a document comes from. The quarantine tier is not trained on.
package tier

import (
	"math"
	"slices"
	"sync"

	"jsieve/internal/filter/license"
	"jsieve/internal/filter/pii"
	"jsieve/internal/text"
	"jsieve/internal/text/glob"
)

// The tiers.
const (
	HighGeneral     = "high_general"
	HighSpecialized = "high_specialized"
	Supplementary   = "supplementary"
	Quarantine      = "quarantine"
)

// A Policy decides domains and tiers. Sources and licenses are glob patterns.
// Classifiers share one Policy, whose fields must not change once they exist.
type Policy struct {
	Settings
	DomainsBySource    map[string]string
	SpecializedDomains []string
	QuarantinedSources []string
	DeniedLicenses     []string
	AllowedLicenses    []string // empty allows any

	MaxChars            float64
	MaxForeignScore     float64
	MaxMojibakeRatio    float64
	MaxRepeatedFraction float64
	MinScore            float64
	MinHighScore        float64

	matchedSources sync.Map // the patterns of QuarantinedSources that have matched
}

// ListUnmatchedSources returns the patterns of QuarantinedSources that have matched no record.
func (p *Policy) ListUnmatchedSources() []string {
	return slices.DeleteFunc(slices.Clone(p.QuarantinedSources), func(pattern string) bool {
		_, hasMatched := p.matchedSources.Load(pattern)
		return hasMatched
	})
}

// A Record is the fields of a document that a Policy reads. Any may be empty.
type Record struct {
	Text, Source, Domain, License []byte
}

// Rights is a license label in normal form.
type Rights struct {
	Expression, Basis string
	ComponentIDs      []string
	URLs              []string
	// Warning is set if the label is missing or was not recognized.
	Warning string

	violatedRule string
}

// A Check is a signal with the limit of a rule. Rule is the name of jtier's flag.
// Value and Limit are NaN for a rule that has no number.
type Check struct {
	Rule         string
	Value, Limit float64
}

// A Detail is a member of the reason for a quarantine.
type Detail struct{ Key, Value string }

// A Result is the classification of one Record.
type Result struct {
	Tier, Domain string
	Rights       *Rights // the same pointer for recent records with the same label
	Score        float64
	// LargestPenalty is set if Score is below Policy.MinHighScore.
	LargestPenalty string
	// MaxChecks are the text signals with an upper limit, whether or not they exceed it.
	MaxChecks [3]Check
	// Violation is the first rule that quarantines the record; its Rule is empty if none does.
	Violation Check
	Details   []Detail
}

func (r *Result) addViolation(check Check) {
	if r.Violation.Rule == "" {
		r.Violation = check
	}
}

// A Classifier applies a Policy. It is not safe for concurrent use.
type Classifier struct {
	policy      *Policy
	grader      *Grader
	sourceCache glob.Cache[sourceRules]
	domainCache glob.Cache[string]
	rightsCache glob.Cache[*Rights]
	result      Result
}

// sourceRules is what the policy says about one source. Either field may be empty.
type sourceRules struct{ domain, quarantinePattern string }

// NewClassifier returns a Classifier for one goroutine.
func NewClassifier(policy *Policy) *Classifier {
	c := &Classifier{policy: policy, grader: NewGrader(policy.Settings)}
	domains, quarantined := glob.NewTable(policy.DomainsBySource), glob.NewSet(policy.QuarantinedSources)
	c.sourceCache.Compute = func(source string) sourceRules {
		rules := sourceRules{domain: domains.LookupOrDefault(source, ""), quarantinePattern: quarantined.LookupOrDefault(source, "")}
		policy.matchedSources.LoadOrStore(rules.quarantinePattern, nil)
		return rules
	}
	c.domainCache.Compute = NormalizeDomain
	c.rightsCache.Compute = policy.evaluateLicense
	return c
}

// Classify returns the result for a record, which is valid until the next call.
func (c *Classifier) Classify(record Record) *Result {
	source := c.sourceCache.Get(record.Source)
	result := &c.result
	*result = Result{Domain: source.domain, Rights: c.rightsCache.Get(record.License), Details: result.Details[:0]}
	if result.Domain == "" {
		result.Domain = c.domainCache.Get(record.Domain)
	}
	switch {
	case source.quarantinePattern != "":
		result.addViolation(Check{Rule: "quarantine-sources", Value: math.NaN(), Limit: math.NaN()})
		result.Details = append(result.Details, Detail{Key: "source", Value: source.quarantinePattern})
	case result.Rights.violatedRule != "":
		result.addViolation(Check{Rule: result.Rights.violatedRule, Value: math.NaN(), Limit: math.NaN()})
		result.Details = append(result.Details, Detail{Key: "license", Value: result.Rights.Expression})
	}
	c.applyTextRules(record.Text, result)
	switch {
	case result.Violation.Rule != "":
		result.Tier = Quarantine
	case result.Score < c.policy.MinHighScore:
		result.Tier = Supplementary
	case slices.Contains(c.policy.SpecializedDomains, result.Domain):
		result.Tier = HighSpecialized
	default:
		result.Tier = HighGeneral
	}
	return result
}

func (c *Classifier) applyTextRules(content []byte, result *Result) {
	policy := c.policy
	if float64(len(content)) > policy.MaxChars { // the byte count bounds the character count
		charCount := float64(text.CountChars(content))
		if charCount > policy.MaxChars {
			result.addViolation(Check{Rule: "max-chars", Value: charCount, Limit: policy.MaxChars})
		}
	}
	grade := c.grader.Grade(content)
	result.Score = grade.Score
	// Mojibake also scores as foreign, so it is checked first.
	result.MaxChecks = [...]Check{
		{Rule: "max-damage-ratio", Value: grade.MojibakeRatio, Limit: policy.MaxMojibakeRatio},
		{Rule: "max-repeated-fraction", Value: grade.RepeatedFraction, Limit: policy.MaxRepeatedFraction},
		{Rule: "max-foreign-score", Value: grade.ForeignScore, Limit: policy.MaxForeignScore},
	}
	for _, check := range result.MaxChecks {
		if check.Value > check.Limit {
			result.addViolation(check)
		}
	}
	if grade.Score < policy.MinScore {
		result.addViolation(Check{Rule: "min-quality-score", Value: grade.Score, Limit: policy.MinScore})
		result.Details = append(result.Details, Detail{Key: "flaw", Value: grade.LargestPenalty})
	}
	if grade.Score < policy.MinHighScore {
		result.LargestPenalty = grade.LargestPenalty
	}
	if grade.ForeignScore > policy.MaxForeignScore {
		result.Details = append(result.Details, Detail{Key: "language", Value: grade.Language})
	}
}

func (p *Policy) evaluateLicense(label string) *Rights {
	// Unrecognized words become part of the expression, and so of the report and the card.
	expression := license.Parse(string(pii.Mask([]byte(label))))
	rights := &Rights{Expression: expression.String(), Basis: expression.Basis(), URLs: expression.URLs()}
	for _, component := range expression.Components() {
		rights.ComponentIDs = append(rights.ComponentIDs, component.ID)
		switch component.Basis {
		case license.BasisUnspecified:
			rights.Warning = "no licence label"
		case license.BasisUnrecognized:
			rights.Warning = "a licence label that was not recognised"
		}
	}
	denied, allowed := glob.NewSet(p.DeniedLicenses), glob.NewSet(p.AllowedLicenses)
	isDenied := func(id string) bool { return denied.LookupOrDefault(id, "") != "" }
	isAllowed := func(id string) bool { return !isDenied(id) && allowed.LookupOrDefault(id, "") != "" }
	switch {
	case !expression.IsSatisfiableWithout(isDenied):
		rights.violatedRule = "deny-licenses"
	case len(allowed) > 0 && !expression.IsSatisfiable(isAllowed):
		rights.violatedRule = "allow-licenses"
	}
	return rights
}
