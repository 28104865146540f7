// Jtier gives documents a domain, normalized rights, a quality score and a tier.
package main

import (
	"fmt"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/filter/tier"
	"jsieve/internal/langid"
	"jsieve/internal/stream"
	"jsieve/internal/text/locale"
)

const help = `Writes, under metadata: domain; license_expression, license_components,
license_basis and license_urls; quality_score, from 0 to 1; and quality_tier,
one of high_general, high_specialized, supplementary and quarantine. A differing
earlier value is kept as original_NAME. Quarantined documents are dropped, and
--rejects keeps them with their reason.

The domain comes from --domain, else from the document's own label, else it is
"unclassified". The score starts at 1 and is lowered by penalties on the signals
of jlang, jquality and jrepeat. Sources and licenses are named by patterns
(* and ?), without regard to case or punctuation.`

const (
	maxSampleChars   = 1 << 30
	minLanguageChars = 16
	maxLanguageChars = 24_000
)

type options struct {
	policy      tier.Policy
	domainRules []string
	identify    bool
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jtier",
		Summary: "assign a domain, rights, a quality score and a tier",
		Help:    help,
		Examples: []string{
			"jtier --lang pl --domain 'sejm*=parliamentary' --rejects quarantine.jsonl corpus.jsonl",
			"jtier --allow-licenses 'CC0*,*Public-Domain' corpus.jsonl",
		},
		Kind:     cli.MeasuringFilter,
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.validate,
		Run:      func(env *cli.Env) error { return runTier(env, &opts) },
	})
}

// AddFlags registers the command's flags.
func (o *options) AddFlags(f *cli.Flags) {
	p := &o.policy
	f.StringVar(&p.Language, "lang", "", "the expected `language` (default any)")
	f.StringArrayVar(&o.domainRules, "domain", nil, "give matching sources a domain: `SOURCE=DOMAIN` (repeatable)")
	f.StringSliceVar(&p.SpecializedDomains, "specialized-domains", []string{"legal", "parliamentary", "government", "scientific"}, "`domains` whose best tier is high_specialized")
	f.StringSliceVar(&p.QuarantinedSources, "quarantine-sources", nil, "quarantine every document of these `sources`")
	f.StringSliceVar(&p.DeniedLicenses, "deny-licenses", []string{"*-NC", "*-NC-*", "*-ND", "*-ND-*", "*-All-Rights-Reserved"}, "quarantine what can be used only under these `licenses`; '' for none")
	f.StringSliceVar(&p.AllowedLicenses, "allow-licenses", nil, "quarantine what cannot be used under these `licenses` (default any)")
	f.Max(&p.MaxChars, "max-chars", 5_000_000, "quarantine a longer text")
	f.Max(&p.MaxForeignScore, "max-foreign-score", 0.7, "quarantine a text with a higher confidence of not being in --lang")
	f.Max(&p.MaxMojibakeRatio, "max-damage-ratio", 0.02, "quarantine a text with more encoding errors per word")
	f.Max(&p.MaxRepeatedFraction, "max-repeated-fraction", 0.7, "quarantine a text with a larger fraction in repeated lines or passages")
	f.Min(&p.MinScore, "min-quality-score", 0.25, "quarantine a text with a lower score")
	f.Min(&p.MinHighScore, "min-high-score", 0.8, "a text with a lower score is supplementary")
	f.IntVar(&p.SampleChars, "sample-chars", 50_000, "score the first and the last `n` characters")
	f.IntVar(&p.LanguageChars, "language-chars", 1024, "identify the language from `n` characters spread over that sample; at most 24000, or 12,000 words")
	f.BoolVar(&o.identify, "identify", false, "write text_sha256, move the id to source_id, and derive a new one from the source, that id and the text")
}

func (o *options) validate(*cli.Env) error {
	p := &o.policy
	p.Language, _ = locale.Canonical(p.Language)
	if p.Language != "" && !slices.Contains(langid.Languages(), p.Language) {
		return fmt.Errorf("no language has the code %q; the codes are %s", p.Language, strings.Join(langid.Languages(), " "))
	}
	if p.SampleChars < 1 || p.SampleChars > maxSampleChars {
		return fmt.Errorf("--sample-chars must be from 1 to %d, not %d", maxSampleChars, p.SampleChars)
	}
	if p.LanguageChars < minLanguageChars || p.LanguageChars > maxLanguageChars {
		return fmt.Errorf("--language-chars must be from %d to %d, not %d", minLanguageChars, maxLanguageChars, p.LanguageChars)
	}
	p.DomainsBySource = map[string]string{}
	for _, rule := range o.domainRules {
		source, domain, _ := strings.Cut(rule, "=")
		if source == "" || domain == "" {
			return fmt.Errorf("--domain %s: expected SOURCE=DOMAIN", rule)
		}
		p.DomainsBySource[source] = tier.NormalizeDomain(domain)
	}
	return nil
}

func runTier(env *cli.Env, opts *options) error {
	job := stream.Each(func() func(*stream.Doc) error { return newWorker(opts).process })
	job.Memory = stream.MemoryCost{PerWorker: opts.policy.EstimateGraderBytes()}
	if err := env.Stream(job); err != nil {
		return err
	}
	// A mistyped pattern would leave an entire source in the corpus.
	if unmatched := opts.policy.ListUnmatchedSources(); len(unmatched) > 0 {
		env.Notef("--quarantine-sources %s matched no source", strings.Join(unmatched, ","))
	}
	return nil
}
