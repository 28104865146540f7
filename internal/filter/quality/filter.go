package quality

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"jsieve/internal/filter/quality/model"
	"jsieve/internal/text/locale"
)

// Settings are the configuration of a Filter.
type Settings struct {
	Options
	// Limits that are NaN are left to the language, or to the rule's default.
	Limits  Limits
	Locales locale.Index
}

// DefaultSettings are the default definitions and limits, with the built-in languages.
func DefaultSettings() Settings {
	s := Settings{ShortLineLength: 30, Locales: locale.NewIndex(locale.All())}
	for i := range s.Limits {
		s.Limits[i] = math.NaN()
	}
	return s
}

// Filter evaluates texts, one at a time, reusing its memory.
type Filter struct {
	settings Settings
	analyzer *Analyzer
	limits   map[*locale.Locale]*Limits
	result   Result
	// limitsWithoutWordLength are the limits for a language whose typical word length is unknown.
	limitsWithoutWordLength Limits
	// limitsForAnyLanguage are those for a text that no known language fits.
	limitsForAnyLanguage Limits
}

// A Result is valid until the next call of Evaluate.
type Result struct {
	Signals *Signals
	Limits  *Limits
	// FailedRule is the index in Rules of the first rule that drops the text, or -1.
	FailedRule int
	// Skipped says which rules were skipped for lack of language data, if any.
	Skipped string
}

// AppendScoreReasons appends the names of the features that lowered the prose score
// most, as a JSON array of at most three strings.
func (r *Result) AppendScoreReasons(dst []byte) []byte {
	const maxReasons = 3
	contributions := model.GetDefault().Explain(&r.Signals.ModelInput)
	dst = append(dst, '[')
	for i, contribution := range contributions[:maxReasons] {
		if contribution.LogOdds <= 0 {
			break
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendQuote(dst, model.Features[contribution.Feature].Name)
	}
	return append(dst, ']')
}

// NewFilter returns a Filter for one goroutine.
func NewFilter(settings Settings) *Filter {
	f := &Filter{settings: settings, limits: map[*locale.Locale]*Limits{}}
	lengthsOff := map[string]float64{"min-avg-word-length": noMin, "max-avg-word-length": noMax}
	f.limitsWithoutWordLength = settings.Limits.resolve(lengthsOff, settings.Datatrove)
	// Isolating languages average under 3 letters a word, and polysynthetic ones over 15.
	anyLengths := map[string]float64{"min-avg-word-length": 2, "max-avg-word-length": 25}
	if settings.Datatrove {
		anyLengths = nil
	}
	f.limitsForAnyLanguage = settings.Limits.resolve(anyLengths, settings.Datatrove)
	f.analyzer = NewAnalyzer(settings.Options)
	return f
}

// Evaluate measures doc, whose language has the given tag or "", and tries the rules.
func (f *Filter) Evaluate(doc []byte, tag string) *Result {
	l := f.settings.Locales.Lookup(tag)
	return f.evaluate(doc, tag, l, l)
}

// EvaluateIdentified is Evaluate for a tag that a language identifier gave with the
// score given. The stop words and word lengths of a language that was only the
// closest candidate do not apply.
func (f *Filter) EvaluateIdentified(doc []byte, tag string, score float64) *Result {
	if score >= locale.MinCertainScore || f.settings.Datatrove {
		return f.Evaluate(doc, tag)
	}
	return f.evaluate(doc, "unknown", nil, f.settings.Locales.Lookup(tag))
}

// evaluate applies the data of l. The closest language selects the prose model's ensemble.
func (f *Filter) evaluate(doc []byte, tag string, l, closest *locale.Locale) *Result {
	limits := f.limits[l]
	if limits == nil {
		var thresholds map[string]float64
		if l != nil && !f.settings.Datatrove { // whose defaults are the same for every language
			thresholds = getThresholds(l)
		}
		limits = new(f.settings.Limits.resolve(thresholds, f.settings.Datatrove))
		f.limits[l] = limits
	}
	s := f.analyzer.measure(doc, l, closest)
	if !f.settings.LineRules && limits.needsLineRules() {
		f.analyzer.measureLineRules(doc, l)
	}
	tagged := !slices.Contains([]string{"", "unknown", "und"}, tag)
	isWordLengthUnknown := l == nil && (tagged || s.wideScript)
	if isWordLengthUnknown {
		limits = &f.limitsWithoutWordLength
	} else if l == nil && tag != "" {
		limits = &f.limitsForAnyLanguage
	}
	f.result = Result{Signals: s, Limits: limits, FailedRule: -1}
	for i := range Rules {
		if rule := &Rules[i]; !math.IsInf(limits[i], 0) && rule.IsViolated(rule.Value(s), limits[i]) {
			f.result.FailedRule = i
			break
		}
	}
	switch {
	case l == nil && !tagged:
		f.result.Skipped = "no language given or tagged, so the rules that need one were skipped"
	case l == nil:
		f.result.Skipped = "no data for the language, so the rules that need it were skipped"
	case l.BaselineStopWordRatio == 0 && !f.settings.Datatrove:
		f.result.Skipped = "no usual-stop-words in the language file, so the prose score ignored stop words"
	}
	return &f.result
}

// getThresholds returns the defaults that a language overrides.
func getThresholds(l *locale.Locale) map[string]float64 {
	const lowStopWordRatio = 0.2
	thresholds := map[string]float64{}
	switch {
	case l.Generated:
		// Such a language is the nearest to many that an identifier does not know, and its
		// stop words are unreviewed. They therefore only weigh in the prose score.
		thresholds["min-stop-words"] = noMin
	case 0 < l.BaselineStopWordRatio && l.BaselineStopWordRatio < lowStopWordRatio:
		// An agglutinative language has suffixes for most function words.
		thresholds["min-stop-words"] = 1
	}
	maps.Copy(thresholds, l.Thresholds)
	return thresholds
}

func (limits *Limits) needsLineRules() bool {
	for i := len(Rules) - 1; Rules[i].Origin >= OriginFineWeb; i-- {
		if !math.IsInf(limits[i], 0) {
			return true
		}
	}
	return false
}
