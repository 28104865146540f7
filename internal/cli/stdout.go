package cli

import (
	"errors"
	"io"
	"sync/atomic"
	"syscall"

	"jsieve/internal/fileio"
)

// stdout notices when the reader of the pipe has gone, so that Main can end by SIGPIPE.
type stdout struct{ io.Writer }

var stdoutClosed atomic.Bool

func (s stdout) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	return n, detectClosedPipe(err)
}

// stdoutFile is stdout with the method that lets the engine avoid a copy.
type stdoutFile struct {
	stdout
	output *fileio.Output
}

func (s stdoutFile) WriteBuffer(buffer []byte) (free []byte, err error) {
	free, err = s.output.WriteBuffer(buffer)
	return free, detectClosedPipe(err)
}

func detectClosedPipe(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		stdoutClosed.Store(true)
	}
	return err
}
