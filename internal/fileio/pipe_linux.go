package fileio

import (
	"os"

	"golang.org/x/sys/unix"
)

// growPipe lets a pipe hold an entire batch, so that the commands at its ends
// seldom block. It has no effect on other files.
func growPipe(f *os.File) {
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETPIPE_SZ, 1<<20)
}

// WaitUntilRead blocks until the reader of pipe has consumed all that was
// written to it. It reports false if the reader exited first.
func WaitUntilRead(pipe *os.File) (consumed bool) {
	const pollMilliseconds = 2
	for readerExited := false; ; {
		unread, err := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
		if err != nil || unread == 0 {
			return true
		}
		if readerExited {
			return false
		}
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(pipe.Fd())}}, pollMilliseconds) // only POLLERR can be reported
		readerExited = ready > 0
	}
}
