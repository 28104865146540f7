package fileio

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A command cannot tell the failure of an earlier command in its pipe from the
// end of the input. So a failing command writes an abort line to every pipe
// that it feeds, and a command that reads one fails too.

// ErrUpstreamFailed is the error of an input that contains an abort line.
var ErrUpstreamFailed = errors.New("an earlier command of the pipe failed")

const (
	abortPrefix = "jsieve: pipeline aborted: "
	// crashPrefix starts a line of every stack dump of a command. After a fatal
	// runtime error, that dump is all that a process can write.
	crashPrefix = "jsieve/internal/cli.Main("
	// commonPrefix starts both, with the end of the previous line.
	commonPrefix = "\njsieve"
)

// IsAbortLine reports whether line starts with the mark of a failed command.
func IsAbortLine(line []byte) bool {
	return bytes.HasPrefix(line, []byte(abortPrefix)) || bytes.HasPrefix(line, []byte(crashPrefix))
}

// outputPipes is the set of *os.File that AbortPipes writes to.
var outputPipes sync.Map

// IsPipe reports whether file is a pipe, or a socket as some shells use instead.
func IsPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}

// GuardStdout makes AbortPipes, or a crash, mark stdout if it is a pipe.
func GuardStdout() {
	if IsPipe(os.Stdout) {
		outputPipes.Store(os.Stdout, nil)
		debug.SetTraceback("all")
		_ = debug.SetCrashOutput(os.Stdout, debug.CrashOptions{}) // fails only without a free descriptor
	}
}

// AbortPipes writes an abort line that names tool to each output pipe. It
// returns promptly even if a pipe is full.
func AbortPipes(tool string) {
	// The first line break ends a partially written line.
	line := "\n" + abortPrefix + tool + " failed\n"
	for key := range outputPipes.Range {
		pipe := key.(*os.File)
		if !tryWrite(pipe, line) {
			// A child process holds the pipe open, and writes when the reader catches up.
			child := exec.Command("/bin/sh", "-c", `printf %s "$0"`, line)
			child.Stdout = pipe
			_ = child.Start() // there is no other way left
		}
	}
}

// tryWrite reports whether the write finished in time, or the pipe has no
// reader. It bypasses the lock of os.File, which a blocked worker may hold. A
// write of under PIPE_BUF bytes is atomic.
func tryWrite(pipe *os.File, line string) bool {
	const timeout = 200 * time.Millisecond
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		descriptor := int(pipe.Fd())
		for {
			_, err := unix.Write(descriptor, []byte(line))
			if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	select {
	case <-finished:
		return true
	case <-time.After(timeout):
		return false
	}
}

// abortScanner finds an abort line in a stream of any format.
type abortScanner struct {
	tail []byte // the last bytes scanned, for a mark that spans two reads
}

// scan returns the length of the prefix of data that precedes an abort line,
// and whether there is such a line.
func (s *abortScanner) scan(data []byte) (length int, found bool) {
	const overlap = len(abortPrefix) + 1
	if s.tail == nil {
		s.tail = []byte{'\n'}
	}
	tailLength := len(s.tail)
	s.tail = append(s.tail, data[:min(len(data), overlap)]...)
	if index := indexAbortLine(s.tail); index >= 0 {
		return max(0, index+1-tailLength), true
	}
	if index := indexAbortLine(data); index >= 0 {
		return index + 1, true
	}
	last := s.tail
	if len(data) > overlap {
		last = data
	}
	s.tail = append(s.tail[:0], last[max(0, len(last)-overlap):]...)
	return len(data), false
}

// indexAbortLine returns the index of the line break before an abort line, or -1.
func indexAbortLine(data []byte) int {
	for offset := 0; ; offset++ {
		index := bytes.Index(data[offset:], []byte(commonPrefix))
		if index < 0 {
			return -1
		}
		offset += index
		if IsAbortLine(data[offset+1:]) {
			return offset
		}
	}
}
