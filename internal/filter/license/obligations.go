package license

import (
	"slices"
	"strings"
)

const (
	attributionObligation   = "credit the author, link the licence and mark changes"
	shareAlikeObligation    = "license adaptations under the same terms"
	nonCommercialObligation = "no commercial use"
	noDerivativesObligation = "do not distribute adaptations"
	noticeObligation        = "keep the licence and copyright notices"
)

// obligationsByBasis describes the statuses that are not licenses.
var obligationsByBasis = map[string]string{
	BasisPublicDomain: "none by copyright; a translation, edition or annotation can have its own rights",
	BasisOfficial:     "none by copyright in the issuing country; the status may not hold elsewhere, or for quoted works",
	BasisReusePolicy:  "acknowledge the source and do not distort the meaning; third-party works are excepted",
	BasisReserved:     "permission of the rights holder is required",
	BasisUnrecognized: "unresolved: the label was not recognised",
	BasisUnspecified:  "unresolved: the source declares no terms",
}

// obligationsByIDPrefix describes the licenses other than CC BY and its variants.
var obligationsByIDPrefix = map[string][]string{
	"CC0-":                  {"none"},
	"LicenseRef-NC":         {nonCommercialObligation},
	"LicenseRef-ND":         {noDerivativesObligation},
	"LAL-":                  {attributionObligation, shareAlikeObligation},
	"LicenseRef-LAL":        {attributionObligation, shareAlikeObligation},
	"LicenseRef-GFDL":       {attributionObligation, shareAlikeObligation, noticeObligation},
	"LicenseRef-GPL-Family": {noticeObligation, shareAlikeObligation},
	"Apache-":               {noticeObligation, "mark changes"},
	"MIT":                   {noticeObligation},
	"ODC-By-":               {attributionObligation},
	"ODbL-":                 {attributionObligation, shareAlikeObligation},
}

// listObligations summarizes the main conditions of a component.
func (c Component) listObligations() []string {
	if obligation, isStatus := obligationsByBasis[c.Basis]; isStatus {
		return []string{obligation}
	}
	for prefix, obligations := range obligationsByIDPrefix { // no prefix starts with another
		if strings.HasPrefix(c.ID, prefix) {
			return obligations
		}
	}
	if !strings.Contains(c.ID, "CC-BY") {
		return []string{"see the licence"}
	}
	obligations := []string{attributionObligation}
	for element := range strings.SplitSeq(c.ID, "-") {
		switch element {
		case "NC":
			obligations = append(obligations, nonCommercialObligation)
		case "ND":
			obligations = append(obligations, noDerivativesObligation)
		case "SA":
			obligations = append(obligations, shareAlikeObligation)
		}
	}
	return obligations
}

// DescribeObligations summarizes the main conditions of reuse: those of every
// operand of an AND, or a choice between those of the operands of an OR.
func (e *Expression) DescribeObligations() string { return strings.Join(e.listObligations(), "; ") }

func (e *Expression) listObligations() []string {
	if e.operator == "" {
		return e.component.listObligations()
	}
	var items []string
	for _, operand := range e.operands {
		if e.operator == or {
			items = appendDistinct(items, operand.DescribeObligations())
		} else {
			items = appendDistinct(items, operand.listObligations()...)
		}
	}
	if e.operator == or && len(items) > 1 {
		return []string{"either (" + strings.Join(items, ") or (") + ")"}
	}
	return items
}

// URLs returns the distinct addresses of the components' license texts.
func (e *Expression) URLs() (urls []string) {
	for _, component := range e.Components() {
		if component.URL != "" {
			urls = appendDistinct(urls, component.URL)
		}
	}
	return urls
}

func appendDistinct(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
