package build

// This file runs a pipeline in the shell interpreter: it defines the variables
// that docs/recipes.md lists, and intercepts each call to add the runner's flags.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
	"jsieve/internal/platform/timing"
	"jsieve/internal/recipe"
)

// shellVariables holds the process's environment and a task's variables. Users'
// paths and settings reach the shell only as values, so none can run as code.
type shellVariables map[string]expand.Variable

func (v shellVariables) Get(name string) expand.Variable { return v[name] }

func (v shellVariables) Each(yield func(string, expand.Variable) bool) {
	for name, variable := range v {
		if !yield(name, variable) {
			return
		}
	}
}

func (v shellVariables) set(name, value string) {
	v[name] = expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (v shellVariables) setList(name string, values []string) {
	v[name] = expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, values...)}
}

func (v shellVariables) export(name, value string) {
	v[name] = expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
}

// listExported returns the environment of a child process.
func listExported(variables expand.Environ) []string {
	var environment []string
	for name, variable := range variables.Each {
		if variable.Exported && variable.IsSet() {
			environment = append(environment, name+"="+variable.String())
		}
	}
	return environment
}

func (a *attempt) getEnvironment() shellVariables {
	variables := shellVariables{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, StagesVariablePrefix) { // a command has no use for the recipes' text
			variables.export(name, value)
		}
	}
	variables.export("TMPDIR", a.getPrivatePath("")) // /tmp is often too small for a corpus, or in memory
	if a.task.unit.variant.IsIntermediate {
		variables.export(fileio.FastGzipVariable, "1")
	}
	if os.Getenv(timing.Variable) != "" {
		variables.export(timing.StepVariable, a.task.unit.Stage+"."+strconv.Itoa(a.task.stepIndex))
	}
	return variables
}

func (a *attempt) getVariables() shellVariables {
	p, t, u := a.plan, a.task, a.task.unit
	variables := a.getEnvironment()
	for name, value := range p.Variables {
		variables.set(name, value)
	}
	compression := u.variant.Compression
	if a.isBatch() {
		compression = fileio.Plain // each task's part is compressed afterwards
	}
	sharedDir, _ := a.getSharedDir()
	variables.set("to", a.dir)
	variables.set("out", filepath.Join(a.dir, u.Directories[0]))
	variables.set("output", filepath.Join(a.dir, t.getOutputPath()))
	variables.set("build", p.Out)
	variables.set("shared", sharedDir)
	variables.set("recipe_dir", p.RecipeDir)
	variables.set("compression", string(compression))
	variables.set("suffix", ".jsonl"+compression.Suffix())
	variables.set("part", strconv.Itoa(t.index))
	variables.set("part_count", strconv.Itoa(t.partCount))
	variables.set("range", fmt.Sprintf("%d/%d", t.index, u.RangeCount))
	if u.Dataset != "" {
		variables.set("dataset", u.Dataset)
		variables.setList("sources", p.Datasets[u.DatasetIndex].Paths)
	}
	switch {
	case a.isBatch() && t.shard != "":
		variables.set("shard", a.batchInputs[0])
	case a.isBatch():
		variables.set("dataset", "") // jconvert names each dataset after its file
		variables.setList("sources", a.batchInputs)
		variables.setList("files", a.batchInputs)
	case t.shard != "":
		variables.set("shard", filepath.Join(p.Out, t.shard))
	case u.Upstream == nil:
		variables.setList("inputs", p.Inputs)
		variables.setList("files", a.listInputFiles())
	default:
		var shards []string
		for _, index := range u.Upstream {
			for _, shard := range p.Units[index].record.listShards() {
				shards = append(shards, filepath.Join(p.Out, shard))
			}
		}
		variables.setList("inputs", shards)
	}
	for _, call := range a.step.Calls {
		if call.Section != "" {
			variables.setList(call.Section, call.Args)
		}
	}
	return variables
}

// listInputFiles returns the files that a task of the first stage reads.
func (a *attempt) listInputFiles() (files []string) {
	runs := a.task.unit.InputRuns
	if a.step.Each == recipe.EachInput {
		return runs[a.task.index].Files
	}
	for _, run := range runs {
		files = append(files, run.Files...)
	}
	return files
}

func (a *attempt) runPipeline() error {
	u := a.task.unit
	for _, dir := range append(slices.Clone(u.Directories), filepath.Dir(a.task.getOutputPath())) {
		if err := os.MkdirAll(filepath.Join(a.dir, dir), 0o777); err != nil {
			return err
		}
	}
	var stdin io.Reader
	if u.Upstream == nil && slices.Contains(a.listInputFiles(), fileio.Stdio) {
		stdin = os.Stdin
	}
	shell, err := interp.New(
		interp.Env(a.getVariables()),
		interp.Dir(a.plan.WorkingDir),
		interp.Params("-e", "-u", "-o", "pipefail"),
		interp.StdIO(stdin, os.Stdout, a.stderr),
		interp.CallHandler(a.expandNextDataset),
		interp.ExecHandlers(a.newExecHandler),
	)
	if err != nil {
		return err
	}
	return shell.Run(a.ctx, a.step.pipeline.File)
}

// newExecHandler returns the handler for every call that is not a builtin of the shell.
func (a *attempt) newExecHandler(execute interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		shell := interp.HandlerCtx(ctx)
		index := slices.IndexFunc(a.step.Calls, func(call *Call) bool {
			return call.Offset == shell.Pos.Offset() && (call.Command == args[0] || call.Command == "")
		})
		var err error
		switch builtin := builtins[args[0]]; {
		case builtin != nil:
			err = builtin(a, shell, args[1:])
		case index < 0: // it comes from eval or source
			err = execute(ctx, args)
		case a.step.Calls[index].Kind == recipe.Command:
			err = a.runCommand(shell, a.step.Calls[index], args[1:])
		default:
			err = a.runProgram(ctx, a.step.Calls[index], args, execute)
		}
		// Any other kind of error would abort the shell without waiting for the rest of the pipe.
		if err == nil || errors.As(err, new(interp.ExitStatus)) || ctx.Err() != nil {
			return err
		}
		if errors.Is(err, syscall.EPIPE) {
			return interp.ExitStatus(128 + syscall.SIGPIPE)
		}
		fmt.Fprintf(shell.Stderr, "%s: %v\n", args[0], err)
		return interp.ExitStatus(1)
	}
}

// runCommand runs a jsieve command. The runner's flags come first, so that the
// pipeline and the config can override them.
func (a *attempt) runCommand(shell interp.HandlerContext, call *Call, args []string) error {
	flags := []string{"-q", "-j", strconv.Itoa(a.job.workers)}
	if call.hasFlag(memoryFlag) {
		flags = append(flags, fmt.Sprintf("--%s=%d", memoryFlag, a.job.memoryPerWeight*getMemoryWeight(call)))
	}
	if call.isCounted() && call.hasFlag(reportFlag) {
		reportPath, rejectsPath, err := a.createReportPaths(call)
		if err != nil {
			return err
		}
		flags = append(flags, "--report="+reportPath, "--rejects="+rejectsPath)
		if a.isBatch() {
			flags = append(flags, "--report-by-dataset")
		}
	}
	if call.hasFlag(skipHTMLFlag) && !a.task.unit.variant.ExtractsHTML {
		flags = append(flags, "--"+skipHTMLFlag)
	}
	if call.hasFlag(selectFilesFlag) && a.task.isOneOfSeveralRuns() && !a.step.pipeline.UsesVariable("files") {
		listPath := a.getPrivatePath("files")
		if err := writeFile(listPath, []byte(strings.Join(a.listInputFiles(), "\x00")+"\x00")); err != nil {
			return err
		}
		flags = append(flags, "--"+selectFilesFlag+"="+listPath)
	}
	command := a.newCommand(call.Command, append(flags, args...))
	command.Dir = cmp.Or(call.Dir, shell.Dir)
	command.Env = listExported(shell.Env)
	command.Stdin = shell.Stdin
	command.Stdout = shell.Stdout
	command.Stderr = shell.Stderr
	if call == a.step.Calls[0] && !a.isBatch() && !a.plan.readsPipe() {
		defer a.progress.watchCommand(a.job, command)()
	}
	return runProcess(command)
}

// runOwnCommand runs a jsieve command that is not part of the pipeline.
func (a *attempt) runOwnCommand(name string, args ...string) error {
	flags := []string{"-q", "-j", strconv.Itoa(a.job.workers), fmt.Sprintf("--%s=%d", memoryFlag, a.job.memoryPerWeight)}
	command := a.newCommand(name, append(flags, args...))
	command.Env = listExported(a.getEnvironment())
	command.Stderr = a.stderr
	return runProcess(command)
}

func (a *attempt) newCommand(name string, args []string) *exec.Cmd {
	command := exec.CommandContext(a.ctx, name, args...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// runProcess returns the exit status as the shell represents it. A process that
// a signal ends, as when memory runs out, cannot say so itself.
func runProcess(command *exec.Cmd) error {
	err := command.Run()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	if !hasExited {
		return err
	}
	status, _ := exit.Sys().(syscall.WaitStatus)
	if !status.Signaled() {
		return interp.ExitStatus(exit.ExitCode())
	}
	if !slices.Contains([]syscall.Signal{syscall.SIGPIPE, syscall.SIGTERM, syscall.SIGINT}, status.Signal()) {
		fmt.Fprintf(command.Stderr, "%s: %v\n", command.Args[0], exit)
	}
	return interp.ExitStatus(128 + status.Signal())
}

// getReportPaths returns the report and rejects of a call, relative to OUT and without a compression suffix.
func getReportPaths(call *Call, name string) (reportPath, rejectsPath string) {
	return filepath.Join(metrics.LogsDir, call.Label, name+".json"), filepath.Join(metrics.RejectsDir, call.Label, name+".jsonl")
}

// createReportPaths returns the absolute paths for one run of a counted call, and creates their directories.
func (a *attempt) createReportPaths(call *Call) (reportPath, rejectsPath string, err error) {
	a.mutex.Lock()
	name := a.task.getName()
	if call.InLoop {
		name = filepath.Join(a.loopDirectory, name)
	}
	key := filepath.Join(call.Label, name)
	a.runCounts[key]++
	if a.runCounts[key] > 1 {
		name += "-" + strconv.Itoa(a.runCounts[key])
	}
	a.mutex.Unlock()

	reportPath, rejectsPath = getReportPaths(call, name)
	reportPath = filepath.Join(a.dir, reportPath)
	rejectsPath = filepath.Join(a.dir, rejectsPath)
	if !a.isBatch() && !a.plan.MasksRejects { // both rewrite the file afterwards
		rejectsPath += a.plan.Compression.Suffix()
	}
	err = errors.Join(os.MkdirAll(filepath.Dir(reportPath), 0o777), os.MkdirAll(filepath.Dir(rejectsPath), 0o777))
	return reportPath, rejectsPath, err
}
