package main

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strconv"

	"jsieve/internal/cli"
	"jsieve/internal/command/export"
	"jsieve/internal/dataset/mix"
	"jsieve/internal/dataset/split"
	"jsieve/internal/jsonl"
)

func runMix(env *cli.Env, opts *options) error {
	switch opts.mode {
	case ModePrintRecipe:
		return writeOutput(env, mix.DefaultRecipe)
	case ModeCard:
		card, err := export.NewReader(env.Options).RenderCard(opts.poolDir, opts.cardSequencesDir, opts.card)
		if err != nil {
			return err
		}
		return writeOutput(env, card)
	case ModeVerify:
		out, err := env.Output()
		if err != nil {
			return err
		}
		if env.Quiet {
			out = io.Discard
		}
		return export.NewReader(env.Options).Verify(out, opts.verifyDir)
	default:
		return planStages(env, opts)
	}
}

func writeOutput(env *cli.Env, data []byte) error {
	out, err := env.Output()
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return err
}

func planStages(env *cli.Env, opts *options) error {
	catalog := new(mix.Catalog)
	if err := readCatalog(env, opts.poolDir, catalog); err != nil {
		return err
	}
	if err := catalog.CheckIDs(); err != nil {
		return fmt.Errorf("%w, so doc_id would be ambiguous (jtier --identify gives unique ids)", err)
	}
	plan := mix.NewPlan(catalog, opts.recipe, env.Cores)
	summary := plan.Summarize()
	env.Notef("%s", summary.FormatBrief())
	if err := saveFile(env, opts.summaryPath, summary.JSON()); err != nil {
		return err
	}
	if err := saveFile(env, opts.tablesPath, []byte(export.FormatTables(summary))); err != nil {
		return err
	}
	return printSequences(env.Out, opts, plan, catalog)
}

// readCatalog reads the export in poolDir, or the command's input if that is empty.
func readCatalog(env *cli.Env, poolDir string, catalog *mix.Catalog) error {
	if poolDir == "" {
		return env.Stream(export.NewCatalogJob(catalog))
	}
	sources, err := export.NewReader(env.Options).ListPoolSources(poolDir)
	if err != nil {
		return err
	}
	return env.StreamSources(sources, export.NewCatalogJob(catalog))
}

// saveFile writes data to path, unless path is empty.
func saveFile(env *cli.Env, path string, data []byte) error {
	if path == "" {
		return nil
	}
	out, err := env.Create(path)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return err
}

func printSequences(w io.Writer, opts *options, plan *mix.Plan, catalog *mix.Catalog) error {
	out := bufio.NewWriterSize(w, 1<<18)
	fromIndex := int64(min(opts.fromIndex, math.MaxInt64))
	for stageIndex, stage := range opts.recipe.StageNames() {
		for part := range split.Count {
			if opts.stage != "" && opts.stage != stage || opts.split != "" && opts.split != part.String() {
				continue
			}
			linePrefix := fmt.Sprintf(`{"stage":%q,"split":%q,"sequence_index":`, stage, part)
			for index, sequence := range plan.Sequences(stageIndex, part, fromIndex) {
				line := strconv.AppendInt(append(out.AvailableBuffer(), linePrefix...), index, 10)
				line = jsonl.AppendString(append(line, `,"doc_id":`...), catalog.ID(part, sequence))
				line = strconv.AppendInt(append(line, `,"offset_in_document":`...), int64(sequence.Offset), 10)
				line = strconv.AppendInt(append(line, `,"token_count":`...), int64(sequence.Tokens), 10)
				line = strconv.AppendInt(append(line, `,"target_count":`...), sequence.Targets(), 10)
				if _, err := out.Write(append(line, "}\n"...)); err != nil {
					return err
				}
			}
		}
	}
	return out.Flush()
}
