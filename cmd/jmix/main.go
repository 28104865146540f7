// Jmix plans curriculum stages over a pool of documents, and verifies an export.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/command/export"
	"jsieve/internal/dataset/mix"
	"jsieve/internal/fileio"
)

const help = `Reads documents and prints each stage's sequences, in training order, as
{stage, split, sequence_index, doc_id, offset_in_document, token_count,
target_count}. A sequence lies in one document, has at most the stage's context
length in targets, and shares one token with its neighbor. Validation and test
are covered completely in every stage. The same documents and recipe always give
the same sequences, so --from resumes a stage.

A document needs an id, a split (jsplit) and a token_count that includes its end
marker (jtokens --eos). Its domain, source, quality_tier and quality_score
(jtier) determine the selection. The text is not needed.`

// Mode is the operation that the flags select.
type Mode int

// The modes.
const (
	ModePlan Mode = iota
	ModePrintRecipe
	ModeCard
	ModeVerify
)

// planOnlyFlags select or save the output of ModePlan.
var planOnlyFlags = []string{"stage", "split", "from", "summary", "tables"}

type options struct {
	recipePath string
	seed       uint64
	poolDir    string

	stage, split            string
	fromIndex               uint64
	summaryPath, tablesPath string

	printRecipe bool
	verifyDir   string

	cardSequencesDir string
	card             export.CardOptions
	cardSourceTerms  []string

	// Set by validate.
	mode   Mode
	recipe *mix.Recipe
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:    "jmix",
		Summary: "plan curriculum stages as indexes of token sequences",
		Help:    help,
		Examples: []string{
			"jtier --identify corpus.jsonl | jsplit | jtokens --eos | jmix --tables mix.md -o sequences.jsonl",
			"jmix --stage C2048 --split train --from 120000 --pool out --recipe out/mixtures/summary.json",
			"jmix --verify out",
		},
		Behavior: 2,
		Flags:    opts.AddFlags,
		Check:    opts.validate,
		Run:      func(env *cli.Env) error { return runMix(env, &opts) },
	})
}

// AddFlags registers the command's flags.
func (o *options) AddFlags(f *cli.Flags) {
	f.File(&o.recipePath, "recipe", "read the stages from this YAML `file`, or from a --summary (default that of --print-recipe)")
	f.Uint64Var(&o.seed, "seed", 0, "the `number` that seeds the selection and order (default the recipe's)")
	f.BoolVar(&o.printRecipe, "print-recipe", false, "print the default recipe")
	f.StringVar(&o.stage, "stage", "", "print only the stage with this `name`")
	cli.Choice(f, &o.split, "split", []string{"train", "validation", "test"}, "print only this split")
	f.Uint64Var(&o.fromIndex, "from", 0, "start at this `sequence_index`")
	f.StringVar(&o.summaryPath, "summary", "", "write sizes, composition, coverage and the recipe to this JSON `file`")
	f.StringVar(&o.tablesPath, "tables", "", "write the summary as Markdown tables to this `file`")
	f.StringVar(&o.poolDir, "pool", "", "read the documents from the Parquet export in this `directory`")
	f.StringVar(&o.cardSequencesDir, "card", "", "print the dataset card of --pool and the mixtures in this `directory`")
	f.StringVar(&o.card.Title, "card-title", "Pretraining mix", "the card's `title`")
	f.StringSliceVar(&o.card.Languages, "card-languages", nil, "the `languages` that the card declares")
	f.StringVar(&o.card.TokenizerName, "card-tokenizer", "", "the tokenizer's `name` in the card, such as its Hub repository (default its file name)")
	f.StringVar(&o.card.CollectionLicense, "card-license", "", "the `license` of the collection's selection, arrangement and metadata (default none)")
	f.StringArrayVar(&o.cardSourceTerms, "card-source-terms", nil, "state a condition of matching sources in the card: `SOURCE=TEXT` (repeatable)")
	f.StringVar(&o.verifyDir, "verify", "", "check the export in this `directory` from its files alone")
	f.Mark(spec.RoleRecipeOwned, "print-recipe", "pool", "card", "verify")
	f.Mark(spec.RoleRecipeOwned, planOnlyFlags...)
}

func (o *options) validate(env *cli.Env) error {
	if err := o.selectMode(env.Flags); err != nil {
		return err
	}
	if (o.mode == ModeVerify || o.poolDir != "") && len(env.Args) > 0 {
		return errors.New("--verify and --pool take no files")
	}
	if o.mode == ModeCard && o.poolDir == "" {
		return errors.New("--card requires --pool")
	}
	o.card.SourceTerms = map[string]string{}
	for _, argument := range o.cardSourceTerms {
		source, terms, _ := strings.Cut(argument, "=")
		if source == "" || terms == "" {
			return fmt.Errorf("--card-source-terms %s: expected SOURCE=TEXT", argument)
		}
		o.card.SourceTerms[source] = terms
	}
	if err := o.loadRecipe(); err != nil {
		return err
	}
	if env.Flags.Changed("seed") {
		o.recipe.Seed = o.seed
	}
	if names := o.recipe.StageNames(); o.stage != "" && !slices.Contains(names, o.stage) {
		return fmt.Errorf("the recipe has no stage %q (the nearest is %s)", o.stage, spec.Nearest(o.stage, names))
	}
	return nil
}

func (o *options) selectMode(flags *cli.Flags) error {
	var modeFlag string
	for _, choice := range []struct {
		flag       string
		isSelected bool
		mode       Mode
	}{
		{flag: "print-recipe", isSelected: o.printRecipe, mode: ModePrintRecipe},
		{flag: "card", isSelected: o.cardSequencesDir != "", mode: ModeCard},
		{flag: "verify", isSelected: o.verifyDir != "", mode: ModeVerify},
	} {
		if !choice.isSelected {
			continue
		}
		if modeFlag != "" {
			return fmt.Errorf("--%s cannot be combined with --%s", choice.flag, modeFlag)
		}
		o.mode, modeFlag = choice.mode, choice.flag
	}
	if i := slices.IndexFunc(planOnlyFlags, flags.Changed); i >= 0 && o.mode != ModePlan {
		return fmt.Errorf("--%s cannot be combined with --%s", planOnlyFlags[i], modeFlag)
	}
	return nil
}

func (o *options) loadRecipe() (err error) {
	data := mix.DefaultRecipe
	if o.recipePath != "" {
		data, err = os.ReadFile(o.recipePath)
		if err != nil {
			return fileio.WrapPathError(o.recipePath, err)
		}
	}
	o.recipe, err = mix.ParseRecipe(data)
	if err != nil {
		return fmt.Errorf("%s: %w", o.recipePath, err)
	}
	return nil
}
