package license

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var labels = map[string]string{
	"CC-BY-SA-4.0":        "CC-BY-SA-4.0",
	" cc by-sa 3.0 PL":    "CC-BY-SA-3.0-PL",
	"CC BY 3.0, Polska":   "CC-BY-3.0-PL",
	"cc_by_nc_nd_4.0":     "CC-BY-NC-ND-4.0",
	"CC-BY-SA":            "LicenseRef-CC-BY-SA",
	"CCBYNC4.0":           "CC-BY-NC-4.0",
	"by-nc-nd":            "LicenseRef-CC-BY-NC-ND",
	"CC BY 4.0, 2nd ed.":  "CC-BY-4.0",
	"CC0":                 "CC0-1.0",
	"CC BY 3.0 or later":  "CC-BY-3.0+",
	"CC-BY-SA-3.0+":       "CC-BY-SA-3.0+",
	"CC BY 3.0 or 4.0":    "CC-BY-3.0 OR CC-BY-4.0",
	"CC BY-SA 2.5/3.0":    "CC-BY-SA-2.5 AND CC-BY-SA-3.0",
	"CC BY 4.0+CC BY 2.5": "CC-BY-2.5 AND CC-BY-4.0",

	"Creative Commons Attribution-ShareAlike 4.0 International": "CC-BY-SA-4.0",
	"Uznanie autorstwa - Na tych samych warunkach 3.0 Polska":   "CC-BY-SA-3.0-PL",
	"https://creativecommons.org/licenses/by-nc/3.0/de/":        "CC-BY-NC-3.0-DE",
	"https://creativecommons.org/publicdomain/zero/1.0/":        "CC0-1.0",
	"CC BY 4.0; non-commercial use only":                        "CC-BY-4.0 AND LicenseRef-NC",
	"CC BY 4.0 (articles) / CC BY-SA 4.0 (comments)":            "CC-BY-4.0 AND CC-BY-SA-4.0",
	"CC BY 4.0 (text and images)":                               "CC-BY-4.0",
	"CC-BY-4.0 AND (MIT OR CC0-1.0)":                            "CC-BY-4.0 AND (CC0-1.0 OR MIT)",
	"CC-BY-4.0 AND MIT OR CC0-1.0":                              "(CC-BY-4.0 AND MIT) OR CC0-1.0",
	"dual (MIT or Apache 2.0)":                                  "Apache-2.0 OR MIT",
	"CC BY-SA 3.0 lub Licencja Wolnej Sztuki 1.3":               "CC-BY-SA-3.0 OR LAL-1.3",
	"CC BY 4.0 and house rules":                                 "CC-BY-4.0 AND LicenseRef-Unrecognised-house-rules",
	"CC BY 4.0 AND cc-by-4.0":                                   "CC-BY-4.0",
	"Commission Decision 2011/833/EU":                           "LicenseRef-EU-Reuse",
	"public domain (official documents)":                        "LicenseRef-Official-Document",
	"domena publiczna":                                          "LicenseRef-Public-Domain",
	"not in the public domain":                                  "LicenseRef-All-Rights-Reserved",
	"© 2020 the publisher":                                      "LicenseRef-All-Rights-Reserved",
	"our terms and conditions":                                  "LicenseRef-Unrecognised-our-terms-and-conditions",
	"Attribution-ShareAlike 3.0":                                "CC-BY-SA-3.0",
	"free to copy, no derivatives":                              "LicenseRef-ND",
	"© 2020 Jan Kowalski, CC BY 4.0":                            "CC-BY-4.0",
	"Copyright (c) 2020 Acme; MIT":                              "MIT",
	"© Acme. All rights reserved; CC BY 4.0":                    "CC-BY-4.0 AND LicenseRef-All-Rights-Reserved",
	"notice status, no licence granted":                         "LicenseRef-All-Rights-Reserved",
	"CC-BY-SA-4.0 / Wolna Sztuka 1.3":                           "CC-BY-SA-4.0 AND LAL-1.3",
	"CC BY 4.0; GPL-3.0":                                        "CC-BY-4.0 AND LicenseRef-GPL-Family",
	"CC BY-SA (3.0, 4.0 or both, by date)":                      "CC-BY-SA-3.0 AND CC-BY-SA-4.0",
	"LicenseRef-EU-Reuse-Policy":                                "LicenseRef-EU-Reuse",
	"N/A":                                                       "LicenseRef-Unspecified",
	"":                                                          "LicenseRef-Unspecified",
}

func TestLabels(t *testing.T) {
	for label, expected := range labels {
		if actual := Parse(label).String(); actual != expected {
			t.Errorf("%q: actual %s, expected %s", label, actual, expected)
		}
		if actual := Parse(expected).String(); actual != expected {
			t.Errorf("%q is normal already, but became %s", expected, actual)
		}
	}
}

func TestComponentsAndBasis(t *testing.T) {
	e := Parse("public domain or (CC BY 3.0 PL and public domain)")
	actual := e.Components()
	if len(actual) != 2 || actual[0].URL != "https://creativecommons.org/licenses/by/3.0/pl/" || e.Basis() != "license+public_domain" {
		t.Errorf("actual %v on the basis %s", actual, e.Basis())
	}
}

func TestUnrecognizedTermsAreNoAlternativeToDeniedOnes(t *testing.T) {
	for label, expected := range map[string]bool{
		"house rules": true, "MIT and house rules": true, "CC BY-NC or MIT": true,
		"CC BY-NC or with permission": false, "Non-commercial research or teaching": false, "CC BY-NC 4.0 | Acme Press": false,
	} {
		if actual := Parse(label).IsSatisfiableWithout(func(id string) bool { return strings.Contains(id, "-NC") }); actual != expected {
			t.Errorf("%q: actual %v", label, actual)
		}
	}
}

func TestUnversioned(t *testing.T) {
	if actual := Parse("CC BY 3.0 PL and CC BY and CC BY-SA 4.0 and LAL-1.3").Unversioned().String(); actual != "CC-BY AND CC-BY-SA AND LAL-1.3" {
		t.Errorf("actual %s", actual)
	}
}

// Normalizing reorders and flattens, and must not change the truth value.
func TestNormalizationPreservesSatisfiability(t *testing.T) {
	ids := []string{"MIT", "CC0-1.0", "CC-BY-4.0", "CC-BY-NC-4.0", "LAL-1.3"}
	rapid.Check(t, func(t *rapid.T) {
		acceptable := map[string]bool{}
		for _, id := range ids {
			acceptable[id] = rapid.Bool().Draw(t, id)
		}
		var generate func(depth int) (string, bool)
		generate = func(depth int) (string, bool) {
			if depth == 0 || rapid.Bool().Draw(t, "leaf") {
				id := rapid.SampledFrom(ids).Draw(t, "id")
				return id, acceptable[id]
			}
			left, l := generate(depth - 1)
			right, r := generate(depth - 1)
			if rapid.Bool().Draw(t, "and") {
				return "(" + left + " and " + right + ")", l && r
			}
			return "(" + left + " or " + right + ")", l || r
		}
		label, expected := generate(3)
		if e := Parse(label); e.IsSatisfiable(func(id string) bool { return acceptable[id] }) != expected {
			t.Fatalf("%s became %s", label, e)
		}
	})
}

func FuzzParse(f *testing.F) {
	for label := range labels {
		f.Add(label)
	}
	f.Add(strings.Repeat("MIT (", 150) + strings.Repeat(")", 150))
	f.Fuzz(func(t *testing.T, label string) {
		for _, c := range Parse(label).Components() {
			if c.ID == "" || strings.ContainsAny(c.ID, " ()\"\\") {
				t.Fatalf("%q has the component %q", label, c.ID)
			}
		}
	})
}

func TestDescribeObligations(t *testing.T) {
	for label, expected := range map[string]string{
		"CC BY 2.5 / CC BY-SA 3.0 PL": attributionObligation + "; " + shareAlikeObligation,
		"CC-BY-NC-ND":                 attributionObligation + "; " + nonCommercialObligation + "; " + noDerivativesObligation,
		"CC BY-SA 4.0 or LAL 1.3":     attributionObligation + "; " + shareAlikeObligation,
		"CC0 or MIT":                  "either (none) or (" + noticeObligation + ")",
		"":                            obligationsByBasis[BasisUnspecified],
	} {
		if actual := Parse(label).DescribeObligations(); actual != expected {
			t.Errorf("%q: actual %q, expected %q", label, actual, expected)
		}
	}
	for _, known := range knownComponents {
		if actual := known.component.listObligations(); actual[0] == "see the licence" {
			t.Errorf("%s has no obligations", known.component.ID)
		}
	}
}
