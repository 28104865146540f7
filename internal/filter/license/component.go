package license

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
)

// A Component is one license or legal status.
type Component struct {
	ID    string // the SPDX identifier where there is one, else LicenseRef-...
	Basis string
	URL   string // empty if there is no single licence text
}

// The bases on which a text may be, or may not be, used.
const (
	BasisLicense      = "license"
	BasisPublicDomain = "public_domain"
	BasisOfficial     = "official_document"
	BasisReusePolicy  = "reuse_policy"
	BasisReserved     = "rights_reserved"
	BasisUnrecognized = "unrecognised"
	BasisUnspecified  = "unspecified"
)

func (c Component) isRecognized() bool {
	return c.Basis != BasisUnrecognized && c.Basis != BasisUnspecified
}

var (
	wordPattern       = regexp.MustCompile(`\d+nd|\d+(\.\d+)*\+?|\pL+|©`)
	versionPattern    = regexp.MustCompile(`^\d\.\d\+?$`)
	unspacedCCPattern = regexp.MustCompile(`\bccby(nc)?(sa|nd)?`)
	anyVersionPattern = regexp.MustCompile(`\d\.\d`)
)

// normalizeWords returns a term's lower-case words and numbers, with a space on both sides of each.
func normalizeWords(parseTerm string) string {
	return " " + strings.Join(wordPattern.FindAllString(unspacedCCPattern.ReplaceAllString(strings.ToLower(parseTerm), "cc by $1 $2 "), -1), " ") + " "
}

func compilePhrases(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(" (?:" + alternatives + ") ")
}

var (
	creativeCommons  = compilePhrases(`cc|creative ?commons|uznanie autorstwa|by (nc|nd|sa)|attribution (non ?commercial|no ?deriv\pL*|share ?alike)`)
	attribution      = compilePhrases(`by|attribution|uznanie autorstwa`)
	nonCommercial    = compilePhrases(`nc|non ?commercial|no commercial|not for commercial|niekomercyjn\pL+`)
	noDerivatives    = compilePhrases(`nd|no ?deriv\pL*|bez utworów zależnych`)
	shareAlike       = compilePhrases(`sa|share ?alike|na tych samych warunkach`)
	ccZero           = compilePhrases(`cc 0|(cc|creative commons|publicdomain) zero`)
	rightsReserved   = compilePhrases(`all rights reserved|wszelkie prawa zastrzeżone|proprietary|no licen[sc]e granted|rightsstatements org vocab inc|not (in the )?public domain`)
	copyrightNotice  = regexp.MustCompile(`^ (©|copyright (©|c|\d{4})) `)
	unspecifiedLabel = regexp.MustCompile(`^ (|unknown|unspecified|none|null|n a|noassertion|brak|licenseref unspecified) $`)
	jurisdictionPort = regexp.MustCompile(` \d\.\d (at|au|br|ca|ch|cz|de|es|fr|hr|hu|igo|it|jp|nl|pl|pt|se|si|uk|us) `)
	portNames        = strings.NewReplacer(" polska ", " pl ", " poland ", " pl ", " germany ", " de ", " slovenia ", " si ")
)

// knownComponents is tried in order: restrictions first, then the more specific of two that may both match one term.
var knownComponents = []struct {
	pattern   *regexp.Regexp
	component Component
}{
	{pattern: nonCommercial, component: Component{ID: "LicenseRef-NC", Basis: BasisLicense}},
	{pattern: compilePhrases(`no ?deriv\pL*|bez utworów zależnych|licenseref nd`), component: Component{ID: "LicenseRef-ND", Basis: BasisLicense}},
	{pattern: rightsReserved, component: allRightsReserved},
	{pattern: compilePhrases(`official (documents?|records?|texts?|materials?|works?)|urzędow\pL+|art 4`),
		component: Component{ID: "LicenseRef-Official-Document", Basis: BasisOfficial}},
	{pattern: compilePhrases(`2011 833|eu reuse|eu re use`),
		component: Component{ID: "LicenseRef-EU-Reuse", Basis: BasisReusePolicy, URL: "https://eur-lex.europa.eu/eli/dec/2011/833/oj"}},
	{pattern: compilePhrases(`public ?domain|pd|pdm|domen\pL publiczn\pL+`), component: Component{ID: "LicenseRef-Public-Domain", Basis: BasisPublicDomain}},
	{pattern: compilePhrases(`(lal|fal|art libre|free art licen[sc]e|woln(a|ej) sztuk[ai]) 1\.3`), component: newSPDXComponent("LAL-1.3")},
	{pattern: compilePhrases(`(lal|fal|art libre|free art licen[sc]e|woln(a|ej) sztuk[ai]) 1\.2`), component: newSPDXComponent("LAL-1.2")},
	{pattern: compilePhrases(`lal|art libre|free art licen[sc]e|woln(a|ej) sztuk[ai]`), component: Component{ID: "LicenseRef-LAL", Basis: BasisLicense}},
	{pattern: compilePhrases(`gfdl|gnu fdl|free documentation licen[sc]e`), component: Component{ID: "LicenseRef-GFDL", Basis: BasisLicense}},
	{pattern: compilePhrases(`[al]?gpl|general public licen[sc]e`), component: Component{ID: "LicenseRef-GPL-Family", Basis: BasisLicense}},
	{pattern: compilePhrases(`apache( licen[sc]e)?( version| v)? 2(\.0)?`), component: newSPDXComponent("Apache-2.0")},
	{pattern: regexp.MustCompile(`^ (the )?mit( licen[sc]e)? $`), component: newSPDXComponent("MIT")},
	{pattern: compilePhrases(`odc by`), component: newSPDXComponent("ODC-By-1.0")},
	{pattern: compilePhrases(`odbl`), component: newSPDXComponent("ODbL-1.0")},
	{pattern: compilePhrases(`(no|free of|out of) copyright|copyright (free|expired)`), component: Component{ID: "LicenseRef-Public-Domain", Basis: BasisPublicDomain}},
	{pattern: compilePhrases(`copyright|copyrighted|©`), component: allRightsReserved},
}

var allRightsReserved = Component{ID: "LicenseRef-All-Rights-Reserved", Basis: BasisReserved}

func newSPDXComponent(id string) Component {
	return Component{ID: id, Basis: BasisLicense, URL: "https://spdx.org/licenses/" + id + ".html"}
}

// identifyComponent returns the one license or status in a term that normalizeWords returned.
func identifyComponent(parseTerm string) Component {
	switch {
	case unspecifiedLabel.MatchString(parseTerm):
		return Component{ID: "LicenseRef-Unspecified", Basis: BasisUnspecified}
	case ccZero.MatchString(parseTerm) && !nonCommercial.MatchString(parseTerm):
		return Component{ID: "CC0-1.0", Basis: BasisLicense, URL: "https://creativecommons.org/publicdomain/zero/1.0/"}
	case creativeCommons.MatchString(parseTerm) && attribution.MatchString(parseTerm):
		return parseCreativeCommons(parseTerm)
	}
	for _, k := range knownComponents {
		if k.pattern.MatchString(parseTerm) {
			return k.component
		}
	}
	return newUnrecognizedComponent(parseTerm)
}

func parseCreativeCommons(parseTerm string) Component {
	code := "by"
	if nonCommercial.MatchString(parseTerm) {
		code += "-nc"
	}
	if noDerivatives.MatchString(parseTerm) {
		code += "-nd"
	} else if shareAlike.MatchString(parseTerm) {
		code += "-sa"
	}
	id := "CC-" + strings.ToUpper(code)
	fields := strings.Fields(parseTerm)
	i := slices.IndexFunc(fields, versionPattern.MatchString)
	if i < 0 { // inferring a version would state terms that nobody declared
		return Component{ID: "LicenseRef-" + id, Basis: BasisLicense}
	}
	number, orLater := strings.CutSuffix(fields[i], "+")
	id += "-" + number
	url := "https://creativecommons.org/licenses/" + code + "/" + number + "/"
	if m := jurisdictionPort.FindStringSubmatch(portNames.Replace(parseTerm)); m != nil && number != "4.0" { // 4.0 has no ports
		id, url = id+"-"+strings.ToUpper(m[1]), url+m[1]+"/"
	}
	if orLater || strings.Contains(parseTerm, " or later ") {
		id += "+"
	}
	return Component{ID: id, Basis: BasisLicense, URL: url}
}

func newUnrecognizedComponent(parseTerm string) Component {
	const prefix, maxName = "LicenseRef-Unrecognised-", 48
	name := strings.Join(strings.FieldsFunc(parseTerm, func(r rune) bool {
		return r > unicode.MaxASCII || r == ' ' || r == '+'
	}), "-")
	name = strings.TrimPrefix(name, strings.ToLower(prefix))
	if len(name) > maxName || name == "" {
		name = fmt.Sprintf("%.*s%08x", maxName-8, name, uint32(xxhash.Sum64String(parseTerm)))
	}
	return Component{ID: prefix + name, Basis: BasisUnrecognized}
}
