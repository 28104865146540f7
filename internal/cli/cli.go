// Package cli is the framework of every command: the shared flags, the messages,
// the progress bar and the exit status.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"jsieve/internal/cli/spec"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
	"jsieve/internal/stream"
)

// Kind selects the shared flags that a command takes.
type Kind int

const (
	// Rewriter reads documents and has no rules to drop them by.
	Rewriter Kind = iota
	// Filter drops documents, and so also takes -v and --tag.
	Filter
	// MeasuringFilter is a Filter that calls Doc.Measure, and so also takes --signals.
	MeasuringFilter
	// Tool reads no documents, and takes only -j, -q, --help and --version.
	Tool
)

// Command describes one binary. Its help, man page and completions all come from here.
type Command struct {
	Name     string
	Summary  string   // one line, in lower case, with no full stop
	Args     string   // after "[flags]" in the usage; "[file...]" if empty
	Help     string   // paragraphs, wrapped at 80 columns
	Examples []string // shell lines
	Kind     Kind
	// Behavior is incremented whenever the same settings and input can give other
	// output than in the last release, so that recipes rebuild the stage.
	Behavior int

	Flags func(*Flags)
	// Check, if set, validates the flags before any file is touched; recipes run it
	// when they load a config. Its error is a usage error.
	Check func(*Env) error
	Run   func(*Env) error
}

func (c *Command) execute(args []string) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = stream.NewPanicError(value)
		}
	}()
	env := newEnv(c)
	flags := env.Flags
	if err := flags.Parse(args); err != nil {
		return usageError{flags.addSuggestion(err)}
	}
	env.Args = flags.Args()
	switch {
	case env.help:
		_, err := fmt.Fprint(stdout{os.Stdout}, env.formatUsage())
		return err
	case env.version:
		_, err := fmt.Fprintln(stdout{os.Stdout}, c.Name, spec.Version)
		return err
	}
	if err := env.checkSharedFlags(); err != nil {
		return err
	}
	if c.Check != nil && (!env.describe || flags.NFlag() > 1) {
		if err := c.Check(env); err != nil {
			return usageError{err}
		}
	}
	if env.describe {
		return json.NewEncoder(stdout{os.Stdout}).Encode(env.buildDescription())
	}
	runtime.GOMAXPROCS(env.Cores)
	if os.Getenv("GOMEMLIMIT") == "" {
		// Otherwise garbage may grow to the size of the live data, and exceed a limit that the job fits in.
		debug.SetMemoryLimit(max(2*DefaultMemory(), env.getTotalMemory()))
	}
	if env.HasManyCores() {
		memory.ReduceBufferPadding()
	}
	if env.Cores == 1 {
		coarsenTimers()
	}
	if err := c.Run(env); err != nil {
		return err
	}
	if err := env.commitOutputs(); err != nil {
		return err
	}
	return timing.WriteResult(c.Name)
}

// addSuggestion adds the nearest flag to pflag's error for an unknown one.
func (f *Flags) addSuggestion(err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var names []string
	f.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return fmt.Errorf("%w (the nearest is --%s)", err, spec.Nearest(unknown.GetSpecifiedName(), names))
}
