package main

import (
	"fmt"
	"strings"

	"jsieve/internal/cli/spec"
	"jsieve/internal/recipe"
)

// listChoices returns the values that a flag takes, with spaces between, if it is an enumeration.
func listChoices(f spec.FlagDescription) string {
	if !strings.Contains(f.Type, "|") {
		return ""
	}
	return strings.ReplaceAll(f.Type, "|", " ")
}

func renderBashCompletion(c spec.Description) string {
	var cases, names string
	for _, f := range c.Flags {
		names += " --" + f.Name
		if values := listChoices(f); values != "" {
			cases += fmt.Sprintf("    --%s,*) words=%s ;;\n", f.Name, recipe.Quote(values))
		}
	}
	return fmt.Sprintf(`_%s() {
  local words
  case $3,$2 in
%s    *,-*) words=%s ;;
    *) return ;;
  esac
  COMPREPLY=($(compgen -W "$words" -- "$2"))
}
complete -o default -F _%[1]s %[1]s
`, c.Name, cases, recipe.Quote(names[1:]))
}

func renderZshCompletion(c spec.Description) string {
	bracketEscaper := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	script := fmt.Sprintf("#compdef %s\n_arguments -s", c.Name)
	for _, f := range c.Flags {
		spec := "[" + bracketEscaper.Replace(f.Usage) + "]"
		if values := listChoices(f); values != "" {
			spec += ":value:(" + values + ")"
		} else if f.Placeholder != "" {
			spec += ":value:_files"
		}
		script += " \\\n  " + recipe.Quote("*--"+f.Name+spec)
		if f.Shorthand != "" {
			script += " " + recipe.Quote("*-"+f.Shorthand+spec)
		}
	}
	return script + " \\\n  '*:file:_files'\n"
}

func renderFishCompletion(c spec.Description) string {
	quoteEscaper := strings.NewReplacer(`\`, `\\`, "'", `\'`)
	var b strings.Builder
	for _, f := range c.Flags {
		fmt.Fprintf(&b, "complete -c %s -l %s -d '%s'", c.Name, f.Name, quoteEscaper.Replace(f.Usage))
		if f.Shorthand != "" {
			b.WriteString(" -s " + f.Shorthand)
		}
		if values := listChoices(f); values != "" {
			fmt.Fprintf(&b, " -x -a '%s'", values)
		} else if f.Placeholder != "" {
			b.WriteString(" -r")
		}
		b.WriteString("\n")
	}
	return b.String()
}
