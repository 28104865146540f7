package cli

import (
	"cmp"
	"fmt"
	"strings"

	"jsieve/internal/cli/spec"

	"github.com/spf13/pflag"
)

func (e *Env) buildDescription() spec.Description {
	c := e.command
	d := spec.Description{Name: c.Name, Summary: c.Summary, Help: strings.TrimSpace(c.Help), Examples: c.Examples, Behavior: c.Behavior}
	d.Usage = fmt.Sprintf("%s [flags] %s", c.Name, cmp.Or(c.Args, "[file...]"))
	e.Flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		flag := spec.FlagDescription{Name: f.Name, Shorthand: f.Shorthand, Type: f.Value.Type(), Default: f.DefValue,
			Role: spec.RoleSetting, Shared: e.shared.Lookup(f.Name) == f, Values: []string{f.Value.String()}}
		flag.Placeholder, flag.Usage = pflag.UnquoteUsage(f)
		if flag.Type == "bool" {
			flag.Placeholder = ""
		}
		if role := f.Annotations[roleAnnotation]; role != nil {
			flag.Role = spec.Role(role[0])
		}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			flag.IsList, flag.Values, flag.Default = true, list.GetSlice(), strings.Trim(f.DefValue, "[]")
		}
		d.Flags = append(d.Flags, flag)
	})
	return d
}

func (e *Env) formatUsage() string {
	d := e.buildDescription()
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\nUsage: %s\n\n%s\n", d.Name, d.Summary, d.Usage, d.Help)
	if len(d.Examples) > 0 {
		fmt.Fprintf(&b, "\nExamples:\n  %s\n", strings.Join(d.Examples, "\n  "))
	}
	for i, f := range d.Flags {
		if i == 0 || f.Shared != d.Flags[i-1].Shared {
			b.WriteString(map[bool]string{false: "\nFlags:\n", true: "\nShared flags:\n"}[f.Shared])
		}
		writeColumns(&b, "  "+f.Synopsis(), f.Explanation())
	}
	return b.String()
}

// writeColumns wraps right in a column beside left.
func writeColumns(b *strings.Builder, left, right string) {
	const indent, width = 30, 80
	line := left
	for i, word := range strings.Fields(right) {
		if i == 0 && len(line) >= indent || i > 0 && len(line)+1+len(word) > width {
			b.WriteString(line + "\n")
			line = ""
		}
		line = fmt.Sprintf("%-*s %s", indent, line, word)
	}
	b.WriteString(line + "\n")
}
