package fileio

import (
	"bytes"
	"io"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// newPipe returns a pipe, if isLocked with the lock of a copying reader. A lock of the
// open file stands in for that of another process.
func newPipe(t *testing.T, isLocked bool, flags int) (reader, writer *os.File) {
	var descriptors [2]int
	if err := unix.Pipe2(descriptors[:], unix.O_CLOEXEC|flags); err != nil {
		t.Fatal(err)
	}
	reader = os.NewFile(uintptr(descriptors[0]), "reader")
	writer = os.NewFile(uintptr(descriptors[1]), "writer")
	t.Cleanup(func() { reader.Close() })
	growPipe(writer)
	if isLocked {
		if err := unix.FcntlFlock(reader.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}); err != nil {
			t.Fatal(err)
		}
	}
	return reader, writer
}

func TestSplicedBuffersAreReusedOnlyOnceRead(t *testing.T) {
	t.Run("blocking", func(t *testing.T) { checkSplicing(t, 0) })
	t.Run("non-blocking", func(t *testing.T) { checkSplicing(t, unix.O_NONBLOCK) })
}

func checkSplicing(t *testing.T, pipeFlags int) {
	reader, writer := newPipe(t, true, pipeFlags)
	var writing sync.WaitGroup
	var expected bytes.Buffer
	reusedCount := 0
	writing.Go(func() {
		defer writer.Close()
		var s splicer
		var buffer []byte
		for i := range 20 {
			// Every fifth batch is too small to be spliced.
			buffer = append(buffer[:0], bytes.Repeat([]byte{byte(i)}, minSplicedLength-1+i%5*200_000)...)
			expected.Write(buffer)
			length, free := s.splice(writer, buffer)
			if _, err := writer.Write(buffer[length:]); err != nil {
				t.Error(err)
			}
			if length > 0 && free != nil {
				reusedCount++
			}
			clear(free)
			buffer = free
		}
	})
	actual, err := io.ReadAll(reader)
	writing.Wait()
	if err != nil || !bytes.Equal(actual, expected.Bytes()) || reusedCount == 0 {
		t.Fatalf("read %d of %d bytes, reused %d buffers: %v", len(actual), expected.Len(), reusedCount, err)
	}
}

func TestNothingIsSplicedForAnUnknownReader(t *testing.T) {
	_, writer := newPipe(t, false, 0)
	defer writer.Close()
	if length, free := new(splicer).splice(writer, make([]byte, minSplicedLength)); length != 0 || free == nil {
		t.Fatalf("spliced %d bytes, expected 0", length)
	}
}
