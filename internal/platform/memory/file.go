package memory

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// MapFile maps a regular file read-only, until UnmapFile. Processes that
// map the same file share its pages.
func MapFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() == 0:
		return nil, nil
	}
	return unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED)
}

// UnmapFile frees a result of MapFile, which may be nil.
func UnmapFile(data []byte) {
	_ = unix.Munmap(data) // it fails only for nil
}
