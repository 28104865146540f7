package fileio

import (
	"os"

	"golang.org/x/sys/unix"
)

// Between two of our commands, a batch enters the pipe by vmsplice(2): the pipe
// then refers to the writer's pages instead of a copy. The writer must not reuse
// those until the reader has copied them. A program that splices its input
// onward, such as pv, keeps the pages even after they have left the pipe. So a
// reader that only calls read(2) says so with a lock on the pipe, and any other
// reader gets ordinary writes.

// A smaller batch is not worth holding its buffer for, and a larger buffer would
// double the memory that a long line takes.
const (
	minSplicedLength   = 256 << 10
	maxSplicedCapacity = 4 << 20
)

// declareCopyingReader takes the lock, which lasts until the process closes the pipe.
func declareCopyingReader(pipe *os.File) {
	_ = unix.FcntlFlock(pipe.Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}) // without it, the writer copies
}

func hasCopyingReader(pipe *os.File) bool {
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	err := unix.FcntlFlock(pipe.Fd(), unix.F_GETLK, &lock)
	return err == nil && lock.Type == unix.F_RDLCK
}

// splicer holds the buffers that a pipe may still refer to.
type splicer struct {
	held         []heldBuffer // in the order of their writes
	splicedBytes int64
}

type heldBuffer struct {
	data []byte
	end  int64 // splicer.splicedBytes after it
}

// splice puts a prefix of buffer into the pipe, and returns its length. If that is
// not 0, s keeps buffer, and free is an earlier one that the reader has consumed, or nil.
func (s *splicer) splice(pipe *os.File, buffer []byte) (length int, free []byte) {
	if len(buffer) < minSplicedLength || cap(buffer) > maxSplicedCapacity || !hasCopyingReader(pipe) {
		return 0, buffer
	}
	for length < len(buffer) {
		vector := unix.Iovec{Base: &buffer[length]}
		vector.SetLen(len(buffer) - length)
		n, err := unix.Vmsplice(int(pipe.Fd()), []unix.Iovec{vector}, 0)
		if err != nil {
			break // the caller writes the rest, and so gets any lasting error
		}
		length += n
	}
	if length == 0 {
		return 0, buffer
	}
	s.splicedBytes += int64(length)
	s.held = append(s.held, heldBuffer{data: buffer, end: s.splicedBytes})
	// Bytes from ordinary writes only make unread larger. The lock is tested last,
	// since a reader that took over from the holder may have spliced the pages.
	unread, err := unix.IoctlGetInt(int(pipe.Fd()), unix.TIOCINQ)
	oldest := s.held[0]
	if err != nil || oldest.end > s.splicedBytes-int64(unread) || !hasCopyingReader(pipe) {
		return length, nil
	}
	s.held = s.held[1:]
	return length, oldest.data
}
