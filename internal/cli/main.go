package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"jsieve/internal/fileio"
)

// The exit statuses.
const (
	statusFailure = 1
	statusUsage   = 2
)

// usageError ends a command with statusUsage.
type usageError struct{ error }

// Usagef returns an error in the command line.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// ErrReported fails a command that has already printed the cause.
var ErrReported = errors.New("failed")

// Main runs the command and exits. fileio recognizes a crash by this function's
// name in the stack dump.
func Main(c *Command) {
	if c.Kind != Tool {
		fileio.GuardStdout()
	}
	c.handleSignals()
	err := c.execute(os.Args[1:])
	fileio.RemoveTempFiles()
	if err == nil {
		os.Exit(0)
	}
	if stdoutClosed.Load() {
		fileio.AbortPipes(c.Name)
		// Once SIGPIPE is not caught, the runtime raises it on the next write.
		signal.Reset(syscall.SIGPIPE)
		_, _ = os.Stdout.WriteString("\n")
	}
	// The cause is printed first, so that it precedes the messages of later commands.
	status := statusFailure
	switch {
	case errors.As(err, new(usageError)):
		fmt.Fprintf(os.Stderr, "%s: %v\nTry '%s --help'.\n", c.Name, err, c.Name)
		status = statusUsage
	case errors.Is(err, errShowedUsage):
		status = statusUsage
	case !errors.Is(err, ErrReported):
		fmt.Fprintf(os.Stderr, "%s: %v\n", c.Name, err)
	}
	fileio.AbortPipes(c.Name)
	os.Exit(status)
}

var onSignal atomic.Pointer[func()]

// OnSignal sets what to do when a signal is about to end the command.
func OnSignal(stop func()) { onSignal.Store(&stop) }

// handleSignals removes uncommitted outputs, and fails the rest of the pipe,
// before a signal ends the command.
func (c *Command) handleSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the write fails with EPIPE instead
	received := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(received, s)
		}
	}
	go func() {
		s := <-received
		if stop := onSignal.Load(); stop != nil {
			(*stop)()
		}
		fileio.RemoveTempFiles()
		fileio.AbortPipes(c.Name)
		signal.Reset(s)
		_ = syscall.Kill(os.Getpid(), s.(syscall.Signal))
	}()
}
