package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"jsieve/internal/cli/spec"
)

const referenceIntroduction = `# Commands

<!-- Generated from the flag definitions by ` + "`make generate`" + `. -->

This page lists every flag and its default. A command's ` + "`--help`" + ` and man page add a description and examples.

| Command | Job | Described in |
|---|---|---|
`

// topicLinks maps each command to the page that describes it, so that the reference need not repeat its help.
var topicLinks = map[string]string{
	"jchunk":     "[Chunking](tokens.md#chunking)",
	"jclassify":  "[Classifiers](classifiers.md)",
	"jconvert":   "[Formats](formats.md)",
	"jdedup":     "[Deduplication](dedup.md)",
	"jextract":   "[Extraction](extraction.md)",
	"jgrep":      "[Inspection](inspect.md#jgrep)",
	"jlang":      "[Languages](language.md)",
	"jmix":       "[Curriculum](curriculum.md#stages)",
	"jnorm":      "[Normalization](normalization.md)",
	"jpii":       "[Personal data](personal-data.md)",
	"jquality":   "[Quality](rules.md#jquality)",
	"jrepeat":    "[Repetition](rules.md#jrepeat)",
	"jsentdedup": "[Deduplication](dedup.md#repeated-passages)",
	"jshard":     "[Shards](formats.md#shards)",
	"jshuf":      "[Shuffling](tokens.md#shuffling-and-sampling)",
	"jspam":      "[Spam](spam.md)",
	"jsplit":     "[Splits](curriculum.md#splits)",
	"jstage":     "[Builds](builds.md)",
	"jstats":     "[Inspection](inspect.md#jstats)",
	"jtier":      "[Tiers](curriculum.md#tiers)",
	"jtokens":    "[Tokens](tokens.md)",
}

// minCommonFlags is the number of flags that two commands must have in common for them to be listed only once.
const minCommonFlags = 5

var tableEscaper = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`)

// writeReference writes docs/commands.md.
func writeReference(w io.Writer, commands []spec.Description) error {
	var b strings.Builder
	b.WriteString(referenceIntroduction)
	var shared []spec.FlagDescription
	for _, c := range commands {
		fmt.Fprintf(&b, "| [`%s`](#%[1]s) | %s | %s |\n", c.Name, c.Summary, topicLinks[c.Name])
		if flags := selectFlags(c, true); len(flags) > len(shared) { // a measuring filter has them all
			shared = flags
		}
	}
	b.WriteString("\n## Shared flags\n\n[The contract](contract.md) explains these. Filters take `-v` and `--tag`, and those that measure take `--signals`.\n")
	writeFlagTable(&b, shared)
	for i, c := range commands {
		fmt.Fprintf(&b, "\n## %s\n\n    %s\n", c.Name, c.Usage)
		flags := selectFlags(c, false)
		for _, earlier := range commands[:i] {
			flags = referToCommonFlags(&b, flags, earlier)
		}
		writeFlagTable(&b, flags)
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func selectFlags(c spec.Description, shared bool) []spec.FlagDescription {
	return slices.DeleteFunc(slices.Clone(c.Flags), func(f spec.FlagDescription) bool { return f.Shared != shared })
}

// referToCommonFlags names the flags that other has too, if there are minCommonFlags, and returns those that remain to be listed.
func referToCommonFlags(b *strings.Builder, flags []spec.FlagDescription, other spec.Description) []spec.FlagDescription {
	var commonNames []string
	var remaining []spec.FlagDescription
	for _, f := range flags {
		isSame := func(g spec.FlagDescription) bool { return formatFlagRow(g) == formatFlagRow(f) }
		if slices.ContainsFunc(other.Flags, isSame) {
			commonNames = append(commonNames, "`--"+f.Name+"`")
		} else {
			remaining = append(remaining, f)
		}
	}
	if len(commonNames) < minCommonFlags {
		return flags
	}
	fmt.Fprintf(b, "\nIt also takes these flags of [`%s`](#%[1]s): %s.\n", other.Name, strings.Join(commonNames, ", "))
	return remaining
}

func writeFlagTable(b *strings.Builder, flags []spec.FlagDescription) {
	b.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	for _, f := range flags {
		b.WriteString(formatFlagRow(f))
	}
}

func formatFlagRow(f spec.FlagDescription) string {
	return fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(f.Synopsis(), "|", `\|`), tableEscaper.Replace(f.Explanation()))
}
