package cli

import (
	"fmt"
	"os"
	"slices"
	"syscall"

	"jsieve/internal/fileio"
	"jsieve/internal/metrics"
)

// PrepareCommit writes the report and closes every output, without publishing
// any. A command that publishes a directory itself calls it first, so that a
// failed write leaves the old directory. Later notes still reach a report that
// is a regular file.
func (e *Env) PrepareCommit() error {
	if err := e.CheckEmptyInputFile(e.outputPath); err != nil {
		return err
	}
	if err := e.writeReport(); err != nil {
		return err
	}
	for _, out := range e.outputs {
		if err := out.Close(); err != nil {
			return err
		}
	}
	return nil
}

// writeReport supersedes the report of an earlier call, if that is possible.
func (e *Env) writeReport() error {
	if e.reportPath == "" || e.reportOutput != nil && fileio.IsWrittenInPlace(e.reportPath) {
		return nil
	}
	e.outputs = slices.DeleteFunc(e.outputs, func(out *fileio.Output) bool { return out == e.reportOutput })
	out, err := e.Create(e.reportPath)
	if err != nil {
		return err
	}
	e.reportOutput = e.outputs[0]
	data, err := e.Report.JSON()
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return err
}

// WaitForNextCommand blocks until the next command of a pipe has read all the
// output, and fails if that command exits first. A short output fits in the pipe,
// so writing it does not detect such a failure. Call it before replacing stored data.
func (e *Env) WaitForNextCommand() error {
	if e.outputPath != fileio.Stdio || !fileio.IsPipe(os.Stdout) || fileio.WaitUntilRead(os.Stdout) {
		return nil
	}
	stdoutClosed.Store(true)
	return fileio.WrapPathError("stdout", syscall.EPIPE)
}

// commitOutputs publishes the outputs of a command that succeeded.
func (e *Env) commitOutputs() error {
	err := e.PrepareCommit()
	if err == nil && e.replacesData {
		err = e.WaitForNextCommand()
	}
	if err != nil {
		return err
	}
	err = fileio.WithCleanupLock(func() error {
		for _, out := range e.outputs {
			if err := out.Commit(); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if summary := metrics.FormatSummary(&e.Report, e.streamed); summary != "" && !e.Quiet {
		fmt.Fprintf(os.Stderr, "%s: %s\n", e.Tool, summary)
	}
	return nil
}
