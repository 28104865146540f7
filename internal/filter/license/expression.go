// Package license turns free-form license labels into SPDX-style expressions
// and evaluates them against a policy. It reports what a label declares; it is no legal clearance.
package license

import (
	"regexp"
	"slices"
	"strings"
)

// An Expression is one component, or an AND or OR of two or more expressions.
type Expression struct {
	component Component
	operator  string
	operands  []*Expression
}

const (
	and = "AND"
	or  = "OR"
	// A longer label is a license's entire text, in which "and" and "or" are only words.
	maxLabelBytes = 1024
)

// Parse reads a label. "and" binds tighter than "or", and parentheses group.
// Licenses that are merely listed (with , ; / + or &) all apply, which is the
// reading that never grants more than was declared. What is not recognized becomes a
// LicenseRef-Unrecognised component, so no condition is silently dropped.
func Parse(label string) *Expression {
	if len(label) > maxLabelBytes {
		normalized := normalizeWords(label)
		if nonCommercial.MatchString(normalized) {
			return &Expression{component: identifyComponent(normalized)}
		}
		return &Expression{component: newUnrecognizedComponent(normalized)}
	}
	tokens := tokenPattern.FindAllString(label, -1)
	if !slices.ContainsFunc(parseTokens(tokens).Components(), Component.isRecognized) {
		return &Expression{component: identifyComponent(normalizeWords(label))}
	}
	return parseTokens(tokens)
}

var tokenPattern = regexp.MustCompile(`(?i)https?://[^\s,;()]+|creativecommons\.org/[^\s,;()]+|and/or|\d+/\d+/\pL+|` +
	`[\pL\d.-]*\pL[\pL\d.-]*[-\d]\+|[^\s,;/+&|()]+|\S`)

func parseTokens(tokens []string) *Expression {
	for _, level := range []struct {
		operator       string
		normalizeWords []string
	}{{or, []string{"or", "lub", "albo", "|"}}, {and, []string{"and", "oraz", "and/or"}}} {
		parts := splitTokens(tokens, func(i int) bool {
			orLater := i+1 < len(tokens) && strings.EqualFold(tokens[i+1], "later")
			return slices.Contains(level.normalizeWords, strings.ToLower(tokens[i])) && !orLater
		})
		if len(parts) > 1 {
			return parseOperands(level.operator, parts)
		}
	}
	all := splitTokens(tokens, func(i int) bool { return strings.Contains(",;/+&", tokens[i]) })
	// Beside a license, "© 2020 the author" says whom to credit, and reserves nothing.
	listed := slices.DeleteFunc(slices.Clone(all), isCopyrightNotice)
	if !slices.ContainsFunc(listed, isKnownLicense) {
		listed = all
	}
	// A separator counts only between licenses: "CC BY 4.0, Poland" is one term.
	var parts [][]string
	for _, part := range listed {
		if len(parts) > 0 && (!isKnownLicense(parts[len(parts)-1]) || !isKnownLicense(part) && !isVersion(part)) {
			parts[len(parts)-1] = slices.Concat(parts[len(parts)-1], part)
		} else {
			parts = append(parts, part)
		}
	}
	if len(parts) > 1 {
		return parseOperands(and, parts)
	}
	if len(listed) < len(all) {
		tokens = parts[0]
	}
	return parseTerm(tokens)
}

// parseTerm reads tokens that have no operator outside parentheses.
func parseTerm(tokens []string) *Expression {
	open := slices.Index(tokens, "(")
	if open >= 0 && tokens[len(tokens)-1] == ")" {
		outer, inner := tokens[:open], tokens[open+1:len(tokens)-1]
		if inside := parseTokens(inner); len(outer) == 0 || inside.operator != "" && isKnownLicense(inner) {
			if isKnownLicense(outer) {
				return joinOperands(and, []*Expression{parseTerm(outer), inside})
			}
			return inside
		}
	}
	// "CC BY-SA (3.0, 4.0 or both)" does not say which version applies, so all do.
	normalized := normalizeWords(strings.Join(tokens, " "))
	if versions := anyVersionPattern.FindAllString(normalized, -1); len(versions) > 1 && strings.HasPrefix(identifyComponent(normalized).ID, "CC-") {
		var each []*Expression
		for _, v := range versions {
			each = append(each, &Expression{component: identifyComponent(anyVersionPattern.ReplaceAllString(normalized, v))})
		}
		return joinOperands(and, each)
	}
	return &Expression{component: identifyComponent(normalized)}
}

// splitTokens splits tokens at the separators that stand outside parentheses, and drops empty parts.
func splitTokens(tokens []string, isSeparator func(i int) bool) (parts [][]string) {
	depth, start := 0, 0
	for i := 0; i <= len(tokens); i++ {
		switch {
		case i == len(tokens) || depth == 0 && isSeparator(i):
			if i > start {
				parts = append(parts, tokens[start:i])
			}
			start = i + 1
		case tokens[i] == "(":
			depth++
		case tokens[i] == ")":
			depth = max(0, depth-1)
		}
	}
	return parts
}

func isKnownLicense(tokens []string) bool {
	return identifyComponent(normalizeWords(strings.Join(tokens, " "))).isRecognized()
}

func isCopyrightNotice(tokens []string) bool {
	parseTerm := normalizeWords(strings.Join(tokens, " "))
	return copyrightNotice.MatchString(parseTerm) && !rightsReserved.MatchString(parseTerm) && identifyComponent(parseTerm) == allRightsReserved
}

func isVersion(tokens []string) bool { return versionPattern.MatchString(tokens[0]) }

func parseOperands(operator string, parts [][]string) *Expression {
	var operands []*Expression
	for i, part := range parts {
		if i > 0 && isVersion(part) { // "CC BY 3.0 or 4.0"
			family, _, _ := strings.Cut(anyVersionPattern.ReplaceAllString(strings.Join(parts[i-1], " "), "\n"), "\n")
			part = slices.Concat([]string{family}, part)
			parts[i] = part
		}
		operands = append(operands, parseTokens(part))
	}
	return joinOperands(operator, operands)
}

// joinOperands flattens, sorts and removes repeats, so that equal terms give equal expressions.
func joinOperands(operator string, operands []*Expression) *Expression {
	var flat []*Expression
	for _, e := range operands {
		if e.operator == operator {
			flat = append(flat, e.operands...)
		} else {
			flat = append(flat, e)
		}
	}
	slices.SortFunc(flat, func(a, b *Expression) int { return strings.Compare(a.String(), b.String()) })
	flat = slices.CompactFunc(flat, func(a, b *Expression) bool { return a.String() == b.String() })
	if len(flat) == 1 {
		return flat[0]
	}
	return &Expression{operator: operator, operands: flat}
}

func (e *Expression) String() string {
	if e.operator == "" {
		return e.component.ID
	}
	parts := make([]string, len(e.operands))
	for i, operand := range e.operands {
		parts[i] = operand.String()
		if operand.operator != "" {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, " "+e.operator+" ")
}

// Components returns the distinct components, sorted by identifier.
func (e *Expression) Components() []Component {
	if e.operator == "" {
		return []Component{e.component}
	}
	var all []Component
	for _, operand := range e.operands {
		all = append(all, operand.Components()...)
	}
	slices.SortFunc(all, func(a, b Component) int { return strings.Compare(a.ID, b.ID) })
	return slices.Compact(all)
}

// Basis returns the components' distinct bases, joined by "+".
func (e *Expression) Basis() string {
	var bases []string
	for _, c := range e.Components() {
		bases = append(bases, c.Basis)
	}
	slices.Sort(bases)
	return strings.Join(slices.Compact(bases), "+")
}

// Unversioned returns the expression without the versions and ports of Creative
// Commons licenses, for counting documents by their kind of terms.
func (e *Expression) Unversioned() *Expression {
	if e.operator == "" {
		id, _, _ := strings.Cut(anyVersionPattern.ReplaceAllString(e.component.ID, "\n"), "-\n")
		id = strings.TrimPrefix(id, "LicenseRef-")
		if strings.HasPrefix(id, "CC-") {
			return &Expression{component: Component{ID: id, Basis: e.component.Basis}}
		}
		return e
	}
	operands := make([]*Expression, len(e.operands))
	for i, operand := range e.operands {
		operands[i] = operand.Unversioned()
	}
	return joinOperands(e.operator, operands)
}

// IsSatisfiable reports whether the terms can be met with acceptable components alone:
// every operand of an AND, and at least one of an OR.
func (e *Expression) IsSatisfiable(acceptable func(id string) bool) bool {
	if e.operator == "" {
		return acceptable(e.component.ID)
	}
	for _, operand := range e.operands {
		if operand.IsSatisfiable(acceptable) == (e.operator == or) {
			return e.operator == or
		}
	}
	return e.operator == and
}

// IsSatisfiableWithout reports whether the terms can be met without a denied component. What
// was not recognized is not an alternative: "CC BY-NC, or ask us" grants nothing more.
func (e *Expression) IsSatisfiableWithout(denied func(id string) bool) bool {
	components, knownComponents := e.Components(), map[string]bool{}
	for _, c := range components {
		knownComponents[c.ID] = c.isRecognized()
	}
	return !slices.ContainsFunc(components, func(c Component) bool { return denied(c.ID) }) ||
		e.IsSatisfiable(func(id string) bool { return knownComponents[id] && !denied(id) })
}
