package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// Env is a running command's view of its command line and its outputs.
type Env struct {
	stream.Options
	Flags *Flags
	// Args are the arguments after the flags. Stream reads them as files.
	Args  []string
	Quiet bool
	// Report holds the counts of every Stream so far.
	Report metrics.Report

	command *Command
	shared  *pflag.FlagSet

	help, version, describe             bool
	invert, tag, allowEmpty             bool
	outputPath, rejectsPath, reportPath string
	maxLineBytes, memory                int64

	commandUsesMemory bool // the command takes a part of --memory
	streamed          bool
	reportOutput      *fileio.Output   // the member of outputs with the latest report
	replacesData      bool             // an output other than --rejects and --report exists already
	outputs           []*fileio.Output // in the order of their commits
}

func newEnv(c *Command) *Env {
	e := &Env{command: c, shared: pflag.NewFlagSet(c.Name, pflag.ContinueOnError)}
	e.Tool = c.Name
	e.Report = metrics.Report{Version: metrics.ReportVersion, Tool: c.Name}
	e.Flags = &Flags{FlagSet: pflag.NewFlagSet(c.Name, pflag.ContinueOnError), env: e}
	e.Flags.SortFlags, e.shared.SortFlags = false, false
	e.Flags.SetOutput(io.Discard)
	if c.Flags != nil {
		c.Flags(e.Flags)
	}
	e.defineSharedFlags(&Flags{FlagSet: e.shared, env: e})
	e.Flags.AddFlagSet(e.shared)
	return e
}

func (e *Env) defineSharedFlags(f *Flags) {
	kind := e.command.Kind
	if kind == Filter || kind == MeasuringFilter {
		f.BoolVarP(&e.invert, "invert", "v", false, "print what is dropped instead of what is kept")
		f.BoolVar(&e.tag, "tag", false, "keep everything, and mark what would be dropped")
		f.Mark(spec.RoleRecipeOwned, "invert", "tag")
	}
	if kind == MeasuringFilter {
		f.BoolVar(&e.Signals, "signals", false, "write every measured value under metadata.signals")
	}
	if kind != Tool {
		f.StringVarP(&e.outputPath, "output", "o", fileio.Stdio, "write to this `file`, atomically; .gz and .zst compress")
		f.StringVar(&e.rejectsPath, "rejects", "", "save what is dropped or bad, with the reason, in this `file`")
		f.StringVar(&e.reportPath, "report", "", "write the counts, by rule and dataset, to this JSON `file`")
		f.StringVar(&e.TextField, "text-field", "text", "the `field` that holds the text")
		f.BoolVar(&e.SkipBad, "skip-bad", false, "count invalid lines and skip them")
		f.Max(&e.MaxBadFraction, "max-bad-fraction", math.Inf(1), "with --skip-bad, fail if more than this fraction of a file is invalid")
		f.Int64Var(&e.BadLineAllowance, "bad-line-allowance", 0, "exempt this `number` of invalid lines from --max-bad-fraction, unless they are the majority")
		f.BoolVar(&e.allowEmpty, "allow-empty", false, "let an input with no documents replace a non-empty output")
		f.Size(&e.maxLineBytes, "max-line-bytes", 256<<20, "fail on a longer line")
		f.Mark(spec.RoleRecipeOwned, "output", "rejects", "report", "skip-bad", "allow-empty")
		f.Size(&e.memory, "memory", 0, "use about this much memory, plus 6 MB a core (default a quarter of what the machine or job allows)")
		f.BoolVar(&e.ReportByDataset, "report-by-dataset", false, "also split the report's signals and notes by dataset")
		f.Lookup("report-by-dataset").Hidden = true
		f.Mark(spec.RoleUnkeyed, "max-line-bytes", "memory")
	}
	f.IntVarP(&e.Cores, "jobs", "j", 0, "use this many `cores` (default all)")
	f.BoolVarP(&e.Quiet, "quiet", "q", false, "print no summary or progress")
	f.BoolVarP(&e.help, "help", "h", false, "print this help")
	f.BoolVar(&e.version, "version", false, "print the version")
	f.BoolVar(&e.describe, "describe", false, "check the flags and print the command's description as JSON")
	f.Lookup("describe").Hidden = true
	f.Mark(spec.RoleRecipeOwned, "jobs", "quiet", "help", "version", "describe")
}

func (e *Env) checkSharedFlags() error {
	const maxCores = 1024
	switch {
	case e.Cores < 0 || e.Cores > maxCores:
		return Usagef("-j must be from 1 to %d", maxCores)
	case e.maxLineBytes >= 2<<30:
		return Usagef("--max-line-bytes must be under 2GiB")
	case e.invert && e.tag:
		return Usagef("-v and --tag cannot be combined")
	case e.invert:
		e.Mode = stream.Dropped
	case e.tag:
		e.Mode = stream.Tagged
	}
	e.Cores = cmp.Or(e.Cores, runtime.GOMAXPROCS(0))
	e.MaxLineBytes = int(e.maxLineBytes)
	e.Detailed = e.reportPath != ""
	e.Explains = e.Mode != stream.Kept || e.rejectsPath != ""
	for _, path := range []string{e.outputPath, e.rejectsPath} {
		if suffix := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".parquet", ".xz", ".bz2"}, suffix) {
			return Usagef("%s: a %s file cannot be written here, only JSONL, plain or as .gz or .zst (jshard writes Parquet)", path, suffix)
		}
	}
	return nil
}

// Memory returns the part of --memory for the command's own tables and buffers.
// A command that calls it must do so before Stream, unless it is Spilling.
func (e *Env) Memory() int64 {
	e.commandUsesMemory = true
	total := e.getTotalMemory()
	return total - total/4
}

func (e *Env) getTotalMemory() int64 {
	if e.memory == 0 {
		e.memory = DefaultMemory()
	}
	return e.memory
}

// getEngineMemory returns the part of --memory for read-ahead and for workers.
func (e *Env) getEngineMemory() int64 {
	if e.commandUsesMemory {
		return e.getTotalMemory() / 4
	}
	return e.getTotalMemory()
}

// Scratch returns an unlinked file under --temp-dir.
func (e *Env) Scratch() (*os.File, error) { return fileio.CreateScratch(e.TempDir) }

// Notef adds a note about the entire run to the summary and the report.
func (e *Env) Notef(format string, args ...any) { e.Report.Note(fmt.Sprintf(format, args...), 0) }

// OutputIsTerminal reports whether the output is a terminal.
func (e *Env) OutputIsTerminal() bool {
	return cmp.Or(e.outputPath, fileio.Stdio) == fileio.Stdio && isTerminal(os.Stdout)
}

// StderrIsTerminal reports whether stderr is a terminal.
func StderrIsTerminal() bool { return isTerminal(os.Stderr) }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Output returns stdout or the -o file, unbuffered, for what a command writes
// itself, outside Stream.
func (e *Env) Output() (io.Writer, error) {
	if e.Out != nil {
		return e.Out, nil
	}
	out, err := e.Create(cmp.Or(e.outputPath, fileio.Stdio))
	e.Out = out
	return out, err
}

// Create starts a file that appears, with -o and the rest, only if the command succeeds.
func (e *Env) Create(path string) (io.Writer, error) {
	out, err := fileio.Create(path)
	if err != nil {
		return nil, err
	}
	if out.ReplacesFile() && path != e.rejectsPath && path != e.reportPath {
		e.replacesData = true
	}
	e.outputs = append([]*fileio.Output{out}, e.outputs...) // -o is created first and appears last
	if out.IsStdout() {
		return stdoutFile{stdout: stdout{out}, output: out}, nil
	}
	return out, nil
}
