package quality

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jsieve/internal/filter/quality/model"
	"jsieve/internal/text/locale"
)

// A Rule is a limit on one signal.
type Rule struct {
	// Name is the rule's flag: "min-" or "max-", then the name of its signal.
	Name string
	// Default and DatatroveDefault are infinite for a rule that is off.
	Default, DatatroveDefault float64
	Usage                     string
	field                     func(*Signals) *float64
	// Origin says who defined the rule.
	Origin Origin
}

// Origin is the author of a rule.
type Origin uint8

// The rules of FineWeb and C4 need Options.LineRules.
const (
	OriginGopher Origin = iota
	OriginJsieve
	OriginFineWeb
	OriginC4
)

// MinProseScore is the name of the rule that the prose model decides.
const MinProseScore = "min-prose-score"

var noMin, noMax = math.Inf(-1), math.Inf(1)

// Rules are in the order in which they are tried. The two limits on one signal are adjacent.
var Rules = [...]Rule{
	{
		Name: "min-doc-words", Origin: OriginGopher, Default: 50, DatatroveDefault: 50,
		Usage: "fewest words",
		field: func(s *Signals) *float64 { return &s.DocWords },
	},
	{
		Name: "max-doc-words", Origin: OriginGopher, Default: noMax, DatatroveDefault: 100_000,
		Usage: "most words",
		field: func(s *Signals) *float64 { return &s.DocWords },
	},
	// These two go before the rules that would report only their symptoms.
	{
		Name: "max-damage-ratio", Origin: OriginJsieve, Default: 0.01, DatatroveDefault: noMax,
		Usage: "most encoding errors per word",
		field: func(s *Signals) *float64 { return &s.MojibakeRatio },
	},
	{
		Name: "max-markup-ratio", Origin: OriginJsieve, Default: 0.08, DatatroveDefault: noMax,
		Usage: "most tags, entities and code fragments per word",
		field: func(s *Signals) *float64 { return &s.MarkupRatio },
	},
	{
		Name: "min-avg-word-length", Origin: OriginGopher, Default: 3, DatatroveDefault: 3,
		Usage: "lowest mean word length, in characters",
		field: func(s *Signals) *float64 { return &s.AvgWordLength },
	},
	{
		Name: "max-avg-word-length", Origin: OriginGopher, Default: 10, DatatroveDefault: 10,
		Usage: "highest mean word length; some languages have their own default",
		field: func(s *Signals) *float64 { return &s.AvgWordLength },
	},
	{
		Name: "max-symbol-word-ratio", Origin: OriginGopher, Default: 0.1, DatatroveDefault: 0.1,
		Usage: "most # signs, and most ellipses, per word",
		field: func(s *Signals) *float64 { return &s.SymbolWordRatio },
	},
	{
		Name: "max-bullet-lines-ratio", Origin: OriginGopher, Default: 0.9, DatatroveDefault: 0.9,
		Usage: "highest fraction of lines that start with a bullet",
		field: func(s *Signals) *float64 { return &s.BulletLinesRatio },
	},
	{
		Name: "max-ellipsis-lines-ratio", Origin: OriginGopher, Default: 0.9, DatatroveDefault: 0.3,
		Usage: "highest fraction of lines that end in an ellipsis",
		field: func(s *Signals) *float64 { return &s.EllipsisLinesRatio },
	},
	{
		Name: "min-alpha-words-ratio", Origin: OriginGopher, Default: 0.8, DatatroveDefault: 0.8,
		Usage: "lowest fraction of words that hold a letter",
		field: func(s *Signals) *float64 { return &s.AlphaWordsRatio },
	},
	{
		Name: "min-stop-words", Origin: OriginGopher, Default: 2, DatatroveDefault: 2,
		Usage: "fewest different stop words",
		field: func(s *Signals) *float64 { return &s.StopWords },
	},

	{
		Name: "max-fragment-text-ratio", Origin: OriginJsieve, Default: 0.7, DatatroveDefault: noMax,
		Usage: "highest fraction of the text in menu items and table rows",
		field: func(s *Signals) *float64 { return &s.FragmentTextRatio },
	},
	{
		Name: MinProseScore, Origin: OriginJsieve, Default: model.DefaultLimit, DatatroveDefault: noMin,
		Usage: "lowest score of the built-in junk classifier; ordinary prose scores about 1, and a language may have its own default",
		field: func(s *Signals) *float64 { return &s.ProseScore },
	},
	{
		Name: "min-stop-words-ratio", Origin: OriginJsieve, Default: noMin, DatatroveDefault: noMin,
		Usage: "lowest fraction of words that are stop words",
		field: func(s *Signals) *float64 { return &s.StopWordsRatio },
	},
	{
		Name: "max-capital-words-ratio", Origin: OriginJsieve, Default: noMax, DatatroveDefault: noMax,
		Usage: "highest fraction of words that hold a capital or are numbers",
		field: func(s *Signals) *float64 { return &s.CapitalWordsRatio },
	},
	{
		Name: "max-boilerplate-words-ratio", Origin: OriginJsieve, Default: noMax, DatatroveDefault: noMax,
		Usage: "highest fraction of words typical of cookie notices, forms and shops",
		field: func(s *Signals) *float64 { return &s.BoilerplateWordsRatio },
	},
	{
		Name: "max-english-words-ratio", Origin: OriginJsieve, Default: noMax, DatatroveDefault: noMax,
		Usage: "highest fraction of English stop words in a text of another language",
		field: func(s *Signals) *float64 { return &s.EnglishWordsRatio },
	},
	{
		Name: "max-comma-word-ratio", Origin: OriginJsieve, Default: noMax, DatatroveDefault: noMax,
		Usage: "most commas inside lines per word",
		field: func(s *Signals) *float64 { return &s.CommaWordRatio },
	},
	{
		Name: "min-sentence-text-ratio", Origin: OriginJsieve, Default: noMin, DatatroveDefault: noMin,
		Usage: "lowest fraction of the text in lines that end with punctuation",
		field: func(s *Signals) *float64 { return &s.SentenceTextRatio },
	},

	{
		Name: "min-punct-lines-ratio", Origin: OriginFineWeb, Default: noMin, DatatroveDefault: noMin,
		Usage: "lowest fraction of lines that end a sentence; FineWeb has 0.12",
		field: func(s *Signals) *float64 { return &s.PunctLinesRatio },
	},
	{
		Name: "max-short-lines-ratio", Origin: OriginFineWeb, Default: noMax, DatatroveDefault: noMax,
		Usage: "highest fraction of short lines; FineWeb has 0.67",
		field: func(s *Signals) *float64 { return &s.ShortLinesRatio },
	},
	{
		Name: "max-dup-line-char-ratio", Origin: OriginFineWeb, Default: noMax, DatatroveDefault: noMax,
		Usage: "highest fraction of characters in repeated lines; FineWeb has 0.01",
		field: func(s *Signals) *float64 { return &s.DupLineCharRatio },
	},
	{
		Name: "max-newline-word-ratio", Origin: OriginFineWeb, Default: noMax, DatatroveDefault: noMax,
		Usage: "most line breaks per word; FineWeb has 0.3",
		field: func(s *Signals) *float64 { return &s.NewlineWordRatio },
	},

	{
		Name: "max-lorem-ipsum", Origin: OriginC4, Default: noMax, DatatroveDefault: noMax,
		Usage: `most times that "lorem ipsum" may occur; C4 has 0`,
		field: func(s *Signals) *float64 { return &s.LoremIpsum },
	},
	{
		Name: "max-curly-brackets", Origin: OriginC4, Default: noMax, DatatroveDefault: noMax,
		Usage: "most opening curly brackets; C4 has 0",
		field: func(s *Signals) *float64 { return &s.CurlyBrackets },
	},
	{
		Name: "min-sentences", Origin: OriginC4, Default: noMin, DatatroveDefault: noMin,
		Usage: "fewest sentences; C4 has 5",
		field: func(s *Signals) *float64 { return &s.Sentences },
	},
}

// IsMin reports whether the limit is a lower one.
func (r *Rule) IsMin() bool { return r.Name[1] == 'i' }

// Signal names what the rule measures.
func (r *Rule) Signal() string { return r.Name[len("min-"):] }

// Value returns the rule's signal, or NaN if it was not measured.
func (r *Rule) Value(s *Signals) float64 { return *r.field(s) }

// IsViolated reports whether value is past limit. NaN never is.
func (r *Rule) IsViolated(value, limit float64) bool {
	if r.IsMin() {
		return value < limit
	}
	return value > limit
}

// Limits holds a limit for each of Rules.
type Limits [len(Rules)]float64

// resolve fills in the limits that are NaN, from thresholds or else the defaults.
func (limits Limits) resolve(thresholds map[string]float64, datatrove bool) Limits {
	for i, rule := range Rules {
		if !math.IsNaN(limits[i]) {
			continue
		}
		limits[i] = rule.Default
		if datatrove {
			limits[i] = rule.DatatroveDefault
		}
		if limit, found := thresholds[rule.Name]; found {
			limits[i] = limit
		}
	}
	return limits
}

// CheckThresholds returns an error if a language file sets a limit that no rule has.
func CheckThresholds(l *locale.Locale) error {
	var unknown []string
	for name := range l.Thresholds {
		if !slices.ContainsFunc(Rules[:], func(r Rule) bool { return r.Name == name }) {
			unknown = append(unknown, name)
		}
	}
	slices.Sort(unknown)
	if unknown != nil {
		return fmt.Errorf("no rule is named %s", strings.Join(unknown, " or "))
	}
	return nil
}
