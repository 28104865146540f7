package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
	"jsieve/internal/stream"
)

var errShowedUsage = errors.New("no input")

// Stream runs job over the JSONL files and directories in Args, or over stdin.
func (e *Env) Stream(job stream.Job) error {
	sources, err := e.ListSources()
	if err != nil {
		return err
	}
	return e.StreamSources(sources, job)
}

// StreamSources runs job over sources that the command has chosen itself.
func (e *Env) StreamSources(sources []*stream.Source, job stream.Job) error {
	stopProgress, err := e.prepareStream(sources, job.Consumes)
	if err != nil {
		return err
	}
	defer stopProgress()
	return stream.Run(sources, job, e.Options, &e.Report)
}

// StreamTwoPass is Stream for a job that may need a second pass. Each of its
// workers costs memory.
func (e *Env) StreamTwoPass(job stream.TwoPassJob, memory stream.MemoryCost) error {
	sources, err := e.ListSources()
	if err != nil {
		return err
	}
	stopProgress, err := e.prepareStream(sources, false)
	if err != nil {
		return err
	}
	defer stopProgress()
	return stream.RunTwoPass(sources, job, memory, e.Options, &e.Report)
}

// prepareStream checks the paths, creates the outputs and starts the progress bar.
func (e *Env) prepareStream(sources []*stream.Source, consumes bool) (stopProgress func(), err error) {
	total, err := e.checkPaths(sources)
	if err != nil {
		return nil, err
	}
	if _, err := e.Output(); err != nil {
		return nil, err
	}
	if e.rejectsPath != "" && e.Rejects == nil {
		if e.Rejects, err = e.Create(e.rejectsPath); err != nil {
			return nil, err
		}
	}
	e.streamed = true
	if e.Cores > 1 { // one core needs neither read-ahead nor a second worker
		e.MemoryBudget = e.getEngineMemory()
	}
	if total > 0 && !e.Quiet && StderrIsTerminal() && (consumes || !e.OutputIsTerminal()) {
		return showProgress(e.Tool, total), nil
	}
	if total > 0 {
		return sendProgress(), nil
	}
	return func() {}, nil
}

// ListSources returns the inputs that Stream reads.
func (e *Env) ListSources() ([]*stream.Source, error) {
	paths, err := e.InputPaths()
	if err != nil {
		return nil, err
	}
	var sources []*stream.Source
	for _, path := range paths {
		found, err := e.expandDirectory(path)
		if err != nil {
			return nil, err
		}
		sources = append(sources, stream.NewFileSources(found...)...)
	}
	return sources, nil
}

// InputPaths returns Args, or stdin if there are none. With a terminal there,
// it prints the usage and returns an error to pass on.
func (e *Env) InputPaths() ([]string, error) {
	if len(e.Args) > 0 {
		return e.Args, nil
	}
	if isTerminal(os.Stdin) {
		fmt.Fprint(os.Stderr, e.formatUsage())
		return nil, errShowedUsage
	}
	return []string{fileio.Stdio}, nil
}

// expandDirectory returns the JSONL files of a directory, and any other path as it is.
func (e *Env) expandDirectory(path string) ([]string, error) {
	if path == fileio.Stdio || !fileio.IsDir(path) {
		return []string{path}, nil
	}
	dir, err := fileio.ResolveCorpusDir(path)
	if err != nil {
		return nil, err
	}
	all, err := fileio.Walk(dir)
	if err != nil {
		return nil, err
	}
	other := slices.DeleteFunc(slices.Clone(all), fileio.IsJSONL)
	switch {
	case len(other) == 0:
	case len(other) == len(all):
		return nil, fmt.Errorf("%s: the directory contains no .jsonl file (jconvert reads other formats)", path)
	case len(other) == 1:
		e.Notef("skipped %s, which is not .jsonl", other[0])
	default:
		e.Notef("skipped %s and %d more files that are not .jsonl", other[0], len(other)-1)
	}
	return slices.DeleteFunc(all, func(path string) bool { return !fileio.IsJSONL(path) }), nil
}

// checkPaths fails before any work if an input is missing or an output would
// overwrite one. It returns the size of the input, or 0 if that is unknown.
func (e *Env) checkPaths(sources []*stream.Source) (total int64, err error) {
	type target struct {
		flag, path string
		info       fs.FileInfo
	}
	var targets []target
	for _, t := range []target{{flag: "-o", path: e.outputPath}, {flag: "--rejects", path: e.rejectsPath}, {flag: "--report", path: e.reportPath}} {
		if t.path == "" {
			continue
		}
		t.info, _ = statOutput(t.path) // nil for a new file
		if t.info != nil && !t.info.Mode().IsRegular() {
			continue
		}
		if t.path != fileio.Stdio {
			if _, err := os.Stat(filepath.Dir(t.path)); err != nil {
				return 0, fileio.WrapPathError(t.path, err)
			}
			t.path, _ = filepath.Abs(t.path)
		}
		for _, earlier := range targets {
			if t.path == earlier.path || os.SameFile(t.info, earlier.info) {
				return 0, Usagef("%s and %s name the same file", earlier.flag, t.flag)
			}
		}
		targets = append(targets, t)
	}
	isOutput := func(info fs.FileInfo) bool {
		return slices.ContainsFunc(targets, func(t target) bool { return os.SameFile(info, t.info) })
	}
	for _, flag := range e.buildDescription().Flags {
		if flag.Role != spec.RoleFile {
			continue
		}
		for _, path := range flag.Values {
			if info, err := os.Stat(path); err == nil && isOutput(info) {
				return 0, Usagef("%s is both --%s and an output", path, flag.Name)
			}
		}
	}
	sized := true
	for _, source := range sources {
		if source.Remote {
			total += source.Size
			sized = sized && source.Size > 0
			continue
		}
		info, err := source.Stat()
		if err != nil {
			return 0, fileio.WrapPathError(source.Name(), err)
		}
		if isOutput(info) {
			return 0, Usagef("%s is both an input and an output", source.Name())
		}
		total += info.Size()
		sized = sized && info.Mode().IsRegular()
	}
	if !sized {
		return 0, nil
	}
	return total, nil
}

func statOutput(path string) (fs.FileInfo, error) {
	if path == fileio.Stdio {
		return os.Stdout.Stat()
	}
	return os.Stat(path)
}
