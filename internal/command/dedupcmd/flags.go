// Package dedupcmd connects package dedup to the stream engine, for jdedup and
// jsentdedup. It has their common flags, and runs a Method in one of four modes:
// streaming, or the sign, find and filter steps for a corpus in parts.
package dedupcmd

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jsieve/internal/cli"
	"jsieve/internal/cli/spec"
	"jsieve/internal/dedup"
	"jsieve/internal/fileio"
)

// Help is the part of the help that both commands share.
const Help = `Past --memory the rest of the input is spilled to disk, with the same output.
--save-index saves the hashes, and --against checks new data against them.

A corpus in parts can run on many machines, in three steps that share a
directory and their settings: --sign each part, --find each range of hashes, and
--filter each part. The result is that of one run over the parts in order.`

// Mode specifies which step a run performs. Except for ModeStream, its value is the
// name of the flag that selects it.
type Mode string

// The modes.
const (
	ModeStream Mode = ""
	ModeSign   Mode = "sign"
	ModeFind   Mode = "find"
	ModeFilter Mode = "filter"
)

// Options are the settings that both commands share.
type Options struct {
	// Mode is set by Check.
	Mode      Mode
	Against   []string
	SaveIndex string

	onlyAgainst bool
	stateDir    string // the argument of --sign, --find or --filter
	part        partValue
	hashRange   rangeValue
}

// AddFlags defines the flags that set the options.
func (opts *Options) AddFlags(flags *cli.Flags) {
	flags.Files(&opts.Against, "against", "count what is in this `index`, or directory of signatures, as seen (repeatable)")
	flags.BoolVar(&opts.onlyAgainst, "only-dedup-in-index", false, "with --against, keep duplicates within the input")
	flags.StringVar(&opts.SaveIndex, "save-index", "", "save the hashes first seen in this run in this `file`")
	flags.Spilling()
	flags.String("sign", "", "step 1: write the signature of one --part into this `directory`")
	flags.String("find", "", "step 2: find the duplicates in one --range of the signatures in this `directory`")
	flags.String("filter", "", "step 3: filter one --part by the results in this `directory`")
	flags.Var(&opts.part, "part", "the input's position in the corpus, from 0; gaps are allowed")
	flags.Var(&opts.hashRange, "range", "search range R, from 0, of N")
	flags.Mark(spec.RoleRecipeOwned, "save-index", "sign", "find", "filter", "part", "range")
}

// Check validates the flags and sets Mode.
func (opts *Options) Check(env *cli.Env) error {
	if err := opts.selectMode(env.Flags); err != nil {
		return err
	}
	isGiven := env.Flags.Changed
	switch {
	case isGiven("part") != (opts.Mode == ModeSign || opts.Mode == ModeFilter):
		return errors.New("--sign and --filter require --part, and --part requires one of them")
	case isGiven("range") != (opts.Mode == ModeFind):
		return errors.New("--find and --range require each other")
	case opts.Mode == ModeFind && len(env.Args) > 0:
		return errors.New("--find reads signatures, and takes no input files")
	case opts.Mode != ModeStream && opts.SaveIndex != "":
		return fmt.Errorf("--save-index cannot be combined with --%s; --against accepts the directory of signatures", opts.Mode)
	case opts.SaveIndex == fileio.Stdio || fileio.CompressionOf(opts.SaveIndex) != fileio.CompressionOf(""):
		return errors.New("--save-index requires an uncompressed file, because an index is read by random access")
	}
	for _, name := range []string{"output", "rejects", "invert"} {
		if isGiven(name) && (opts.Mode == ModeSign || opts.Mode == ModeFind) {
			return fmt.Errorf("--%s cannot be combined with --%s, which writes no documents", name, opts.Mode)
		}
	}
	return nil
}

func (opts *Options) selectMode(flags *cli.Flags) error {
	opts.Mode = ModeStream
	for _, mode := range []Mode{ModeSign, ModeFind, ModeFilter} {
		flag := flags.Lookup(string(mode))
		switch {
		case !flag.Changed:
			continue
		case flag.Value.String() == "":
			return fmt.Errorf("--%s requires a directory", mode)
		case opts.Mode != ModeStream:
			return errors.New("--sign, --find and --filter are separate runs")
		}
		opts.Mode, opts.stateDir = mode, flag.Value.String()
	}
	return nil
}

// checkIndexPaths prevents an index from replacing another file of the run, and
// an output from replacing an index.
func (opts *Options) checkIndexPaths(env *cli.Env) error {
	outputs := []string{opts.stateDir}
	for _, name := range []string{"output", "rejects", "report"} {
		outputs = append(outputs, env.Flags.Lookup(name).Value.String())
	}
	for _, path := range opts.Against {
		if containsFile(outputs, path) {
			return cli.Usagef("%s is both an index and an output", path)
		}
	}
	inUse := slices.Concat(env.Args, opts.Against, outputs, []string{"/dev/stdin", "/dev/stdout"})
	if opts.SaveIndex != "" && containsFile(inUse, opts.SaveIndex) {
		return cli.Usagef("--save-index would replace %s, which this run also uses", opts.SaveIndex)
	}
	return nil
}

// containsFile reports whether one of paths names the same file as path.
func containsFile(paths []string, path string) bool {
	info, _ := os.Stat(path)
	return slices.ContainsFunc(paths, func(other string) bool {
		otherInfo, _ := os.Stat(other)
		return other != "" && filepath.Clean(other) == filepath.Clean(path) || os.SameFile(info, otherInfo)
	})
}

type partValue uint64

func (p *partValue) Type() string   { return "number" }
func (p *partValue) String() string { return strconv.FormatUint(uint64(*p), 10) }

// Set parses base 10, where pflag would parse a shard's 00010 as octal.
func (p *partValue) Set(text string) error {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return errors.New("expected a non-negative integer")
	}
	*p = partValue(number)
	return nil
}

type rangeValue dedup.Range

func (r *rangeValue) Type() string { return "R/N" }

func (r *rangeValue) String() string {
	if r.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", r.Number, r.Count)
}

func (r *rangeValue) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	number, numberErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if numberErr != nil || countErr != nil || number < 0 || number >= count || count > dedup.MaxRanges {
		return fmt.Errorf("expected R/N with R from 0 to N-1, and N at most %d", dedup.MaxRanges)
	}
	*r = rangeValue{Number: number, Count: count}
	return nil
}
