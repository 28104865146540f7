package main

import (
	"fmt"
	"regexp"
	"strings"

	"jsieve/internal/cli/spec"
)

var roffRequest = regexp.MustCompile(`(?m)^[.']`)

func escapeRoff(text string) string {
	text = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`).Replace(text)
	return roffRequest.ReplaceAllString(text, `\&$0`)
}

func renderManPage(c spec.Description) string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"jsieve %s\"\n", strings.ToUpper(c.Name), spec.Version)
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n%s\n.SH DESCRIPTION\n", c.Name, escapeRoff(c.Summary), escapeRoff(c.Usage))
	for paragraph := range strings.SplitSeq(c.Help, "\n\n") {
		if strings.HasPrefix(paragraph, " ") || strings.Contains(paragraph, "\n ") { // laid out in columns
			fmt.Fprintf(&b, ".PP\n.nf\n%s\n.fi\n", escapeRoff(paragraph))
		} else {
			fmt.Fprintf(&b, ".PP\n%s\n", escapeRoff(paragraph))
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, f := range c.Flags {
		fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n%s\n", escapeRoff(f.Synopsis()), escapeRoff(f.Explanation()))
	}
	fmt.Fprintf(&b, ".SH EXAMPLES\n.nf\n%s\n.fi\n", escapeRoff(strings.Join(c.Examples, "\n")))
	b.WriteString(".SH EXIT STATUS\n0 if all input was handled, 1 for a failure of data or I/O, 2 for a usage error.\n")
	return b.String()
}
