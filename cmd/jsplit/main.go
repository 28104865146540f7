// Jsplit assigns documents to train, validation and test by group.
package main

import (
	"fmt"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/dataset/split"
)

const help = `Writes metadata.split and metadata.group_id; a differing earlier value is kept as
original_split or original_group_id. The split is a seeded hash of the group, so
a group is never in two splits and adding documents moves no other document.

A document's group is its --family key if a rule finds one, else the values of
the --group-by fields, else the document itself (with all of its chunks). A rule
is SELECTOR=KEY. SELECTOR is a source pattern (* and ?) or domain:NAME. KEY is
FIELD, FIELD:day (the calendar day in it) or FIELD:REGEXP (the first submatch, or
the match). Sources that match one rule share their groups. A field is a path,
such as url or tags.0. A field that no document has is an error, unless its name
is followed by ?.

--copies takes the rejects of jdedup: groups that held copies of one text are
merged, and a union of over 100 groups goes to the largest split. With --copies,
or with both --pin and --family, all unions must be known first: files are read
twice, and other input is spooled to a scratch file.`

type options struct {
	fractions               split.Fractions
	groupBy, families, pins []string
	copiesFiles             []string
	tempDir                 string
	rules                   *groupRules // parsed by validate
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jsplit",
		Summary: "assign train, validation and test splits by group",
		Help:    help,
		Examples: []string{
			"jsplit --group-by url corpus.jsonl | jshard --dir out --by split",
			"jsplit --family 'domain:parliamentary=created:day' --pin chemistry=test --copies duplicates.jsonl kept.jsonl",
		},
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.validate,
		Run:      func(env *cli.Env) error { return runSplit(env, &opts) },
	})
}

// AddFlags registers the command's flags.
func (o *options) AddFlags(f *cli.Flags) {
	f.Uint64Var(&o.fractions.Seed, "seed", 20261103, "the `number` that seeds the assignment")
	f.Float64Var(&o.fractions.Validation, "validation", 0.02, "`fraction` of the groups held out for validation")
	f.Float64Var(&o.fractions.Test, "test", 0.02, "`fraction` of the groups held out for testing")
	f.StringSliceVar(&o.groupBy, "group-by", nil, "`fields` whose values make a group")
	f.StringArrayVar(&o.families, "family", nil, "group related documents by the rule `SELECTOR=KEY` (repeatable)")
	f.StringArrayVar(&o.pins, "pin", nil, "make each matching source one group, in a given split: `SOURCE=SPLIT` (repeatable)")
	f.StringArrayVar(&o.copiesFiles, "copies", nil, "merge groups by the copies in this `file` from jdedup --rejects (repeatable)")
	f.StringVar(&o.tempDir, "temp-dir", "", "keep the scratch file in this `directory` (default $TMPDIR)")
	f.Mark(spec.RoleRecipeOwned, "copies")
	f.Mark(spec.RoleUnkeyed, "temp-dir")
}

func (o *options) validate(*cli.Env) (err error) {
	validation, test := o.fractions.Validation, o.fractions.Test
	if !(validation >= 0 && test >= 0 && validation+test <= 1) {
		return fmt.Errorf("--validation %v and --test %v must be fractions from 0 to 1 whose sum is at most 1", validation, test)
	}
	o.rules, err = parseGroupRules(o.groupBy, o.families, o.pins)
	return err
}

func runSplit(env *cli.Env, opts *options) error {
	env.TempDir = opts.tempDir
	s := &splitter{options: opts, env: env, unions: split.NewUnionFind()}
	if err := s.run(); err != nil {
		return err
	}
	if err := opts.rules.checkFieldsExist(); err != nil {
		return err
	}
	counts := s.sumCounts()
	env.Notef("%d train, %d validation, %d test", counts[split.Train], counts[split.Validation], counts[split.Test])
	if unmatched := opts.rules.listUnmatchedPins(); unmatched != nil {
		env.Notef("--pin %s matched no source", strings.Join(unmatched, ", "))
	}
	return nil
}
