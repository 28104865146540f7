// Command jgrep finds and reads documents.
package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/text/regex"
)

const help = `Prints the documents whose text matches PATTERN and that meet every --where,
each line as it came. With -e, -f or --where, every argument is a file.

PATTERN is a regular expression in RE2's syntax, which is close to grep -E's.
It sees the decoded text, so č finds \u010d. ^ and $ match at each line of the
text, and \w, \s, \b, -i and -w know Unicode.

A condition is PATH, !PATH, or a path, one of = != < <= > >= ~ !~ and a value.
~ takes a regular expression, and a=1|b=2 holds if either condition does. A path
is gjson's; its first name is looked up under metadata, then at the top level.
It may end in .@host, .@year or .@length.

Unlike grep's, -o names the output, -q silences the summary, and the exit status
is 0 also when nothing matches.`

type options struct {
	regex.Options
	expressions, patternFiles, where, fieldLists []string
	invert, count, show                          bool
	maxCount                                     int64
	topCount                                     int
	topBy                                        string
	context                                      int
	maxChars                                     float64
	color                                        string

	conditions [][]*query.Condition // one of each list must hold
	topPath    query.Path
	fields     []query.Path
}

func main() {
	opts := &options{color: "auto"}
	cli.Main(&cli.Command{
		Name: "jgrep", Summary: "find and read documents", Args: "PATTERN [file...]", Help: help, Behavior: 2,
		Examples: []string{
			`jgrep --show -iw 'ljubljan\w*' corpus.jsonl`,
			`jgrep --where rejected.rule=min-doc-words --where 'rejected.value>=30' -c rejects.jsonl`,
			`jgrep --top 10 --fields id,text.@length corpus.jsonl`,
			`jgrep --where 'url~\.si/' --fields id,url corpus.jsonl`,
		},
		Flags: opts.AddFlags,
		Check: opts.check,
		Run:   func(env *cli.Env) error { return runGrep(env, opts) },
	})
}

func (opts *options) AddFlags(f *cli.Flags) {
	f.StringArrayVarP(&opts.expressions, "regexp", "e", nil, "a `pattern`; give several to match any")
	f.StringArrayVarP(&opts.patternFiles, "file", "f", nil, "take patterns from this `file`, one a line; empty lines are skipped")
	f.Mark(spec.RoleFile, "file")
	f.BoolVarP(&opts.Fixed, "fixed-strings", "F", false, "take patterns as plain text")
	f.BoolP("extended-regexp", "E", false, "changes nothing: patterns are always extended")
	f.BoolVarP(&opts.IgnoreCase, "ignore-case", "i", false, "let patterns match in any case")
	f.BoolVarP(&opts.Word, "word-regexp", "w", false, "let patterns match only entire words")
	f.StringArrayVar(&opts.where, "where", nil, "a `condition` on a field; give several to require all")
	f.BoolVarP(&opts.invert, "invert-match", "v", false, "select exactly the other documents")
	f.Int64VarP(&opts.maxCount, "max-count", "m", -1, "stop after this `number` of documents, over all the files; -1 is no limit")
	f.IntVar(&opts.topCount, "top", 0, "print only this `number` of the selected documents: those with the highest --by, highest first")
	f.StringVar(&opts.topBy, "by", "", "with --top, the `path` of the number to rank by (default the characters of the text)")
	f.BoolVarP(&opts.count, "count", "c", false, "print how many documents are selected, over all the files")
	f.StringArrayVar(&opts.fieldLists, "fields", nil, "print these `paths`, separated by commas, as TSV")
	f.BoolVar(&opts.show, "show", false, "print documents for reading, with matches in context")
	f.IntVar(&opts.context, "context-chars", 80, "with --show, the `characters` on each side of a match")
	f.Max(&opts.maxChars, "max-chars", 2000, "with --show, the most characters of one text")
	cli.Choice(f, &opts.color, "color", []string{"auto", "always", "never"}, "with --show, whether to use color; auto is on a terminal without $NO_COLOR")
}

func (opts *options) check(env *cli.Env) (err error) {
	switch output := env.Flags.Lookup("output").Value.String(); {
	case len(output) > 1 && output[0] == '-', slices.Contains([]string{"E", "F", "P", "i", "w", "iE", "Ei"}, output): // -o -i, -oE
		return fmt.Errorf("unlike grep's, -o names the output; --show prints the matches, and -o ./%s writes that file", output)
	case opts.show && opts.fieldLists != nil:
		return errors.New("--show and --fields cannot be combined")
	case opts.topCount < 0 || opts.topCount > maxTopCount:
		return fmt.Errorf("--top is %d, expected 1 to %d", opts.topCount, maxTopCount)
	case opts.topCount == 0 && opts.topBy != "":
		return errors.New("--by requires --top")
	case opts.topCount > 0 && (opts.count || opts.maxCount >= 0):
		return errors.New("--top cannot be combined with -c or -m")
	case opts.context < 0 || opts.maxChars < 0:
		return errors.New("--context-chars and --max-chars cannot be negative")
	}
	opts.maxChars = min(opts.maxChars, math.MaxInt32)
	for _, source := range opts.where {
		condition, err := query.ParseAlternatives(source)
		if err != nil {
			return fmt.Errorf("--where: %w", err)
		}
		opts.conditions = append(opts.conditions, condition)
	}
	if opts.topBy != "" {
		opts.topPath, err = query.ParsePath(opts.topBy)
		if err != nil {
			return fmt.Errorf("--by: %w", err)
		}
	}
	opts.fields, err = query.ParsePaths(opts.fieldLists)
	if err != nil {
		return fmt.Errorf("--fields: %w", err)
	}
	return nil
}
