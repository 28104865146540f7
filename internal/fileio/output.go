package fileio

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Output is a file that appears atomically at Commit. It is not buffered, and its
// errors name the file.
type Output struct {
	name      string
	target    string // name, with symbolic links followed
	temporary string // empty when the target is written in place
	replaces  bool   // the target exists, and is not written in place
	isPipe    bool
	file      *os.File
	content   io.WriteCloser
}

const temporaryPrefix = ".jsieve-"

// IsTempFile reports whether a file name is that of an Output that was never committed.
func IsTempFile(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// IsWrittenInPlace reports whether path is a stream or device, which Create cannot replace.
func IsWrittenInPlace(path string) bool {
	if path == Stdio || path == "/dev/stdout" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/"))
}

// Create starts path, compressed as its suffix says. Stdio, a device and a
// named pipe cannot be replaced, so they are written in place.
func Create(path string) (*Output, error) {
	o := &Output{name: path, target: path}
	info, err := os.Stat(path)
	exists := err == nil
	switch {
	case path == Stdio || path == "/dev/stdout":
		o.name, o.file, err = "stdout", os.Stdout, nil
		growPipe(os.Stdout)
	case IsWrittenInPlace(path):
		o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	default:
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			o.target = resolved
		}
		o.temporary = filepath.Join(filepath.Dir(o.target), fmt.Sprintf("%s%016x.tmp", temporaryPrefix, rand.Uint64()))
		o.replaces = exists
		RegisterTempFile(o.temporary)
		o.file, err = os.OpenFile(o.temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil && exists {
			err = o.file.Chmod(info.Mode().Perm())
		}
	}
	if err != nil {
		return nil, WrapPathError(path, err)
	}
	o.isPipe = o.temporary == "" && IsPipe(o.file)
	if o.isPipe {
		outputPipes.Store(o.file, nil)
	}
	o.content, err = CompressionOf(path).NewWriter(o.file)
	return o, err
}

func (o *Output) Write(p []byte) (int, error) {
	n, err := o.content.Write(p)
	return n, WrapPathError(o.name, err)
}

// stdoutSplicer is never freed, as the pipe may refer to its buffers until the process exits.
var stdoutSplicer splicer

// WriteBuffer is Write for a buffer that the Output may keep, to avoid a copy.
// The caller continues with free instead, which may be nil.
func (o *Output) WriteBuffer(buffer []byte) (free []byte, err error) {
	splicedLength, free := 0, buffer
	if o.isPipe && o.IsStdout() {
		splicedLength, free = stdoutSplicer.splice(o.file, buffer)
	}
	if splicedLength < len(buffer) {
		_, err = o.Write(buffer[splicedLength:])
	}
	return free, err
}

// IsStdout reports whether the output is the standard output.
func (o *Output) IsStdout() bool { return o.file == os.Stdout }

// ReplacesFile reports whether Commit would replace an existing file.
func (o *Output) ReplacesFile() bool { return o.replaces }

// Close finishes writing without making the file appear. Closing several
// outputs before committing any keeps a full disk from publishing only some.
func (o *Output) Close() error {
	if o.content == nil {
		return nil
	}
	err := o.content.Close()
	o.content = nil
	if err == nil && !o.IsStdout() {
		outputPipes.Delete(o.file)
		err = o.file.Close()
	}
	return WrapPathError(o.name, err)
}

// Commit closes the file and renames it to its target.
func (o *Output) Commit() error {
	if err := o.Close(); err != nil || o.temporary == "" {
		return err
	}
	if err := os.Rename(o.temporary, o.target); err != nil {
		return WrapPathError(o.name, err)
	}
	UnregisterTempFile(o.temporary)
	return nil
}

// WriteFile writes an entire file through Create.
func WriteFile(path string, data []byte) error {
	o, err := Create(path)
	if err != nil {
		return err
	}
	if _, err := o.Write(data); err != nil {
		return err
	}
	return o.Commit()
}

// CreateScratch returns a new file in dir, or in $TMPDIR if dir is empty. The file
// has no name, so not even a killed process leaves it behind.
func CreateScratch(dir string) (*os.File, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	f, err := os.CreateTemp(dir, "jsieve-scratch-")
	if err == nil {
		err = os.Remove(f.Name())
	}
	return f, WrapPathError("scratch directory "+dir, err)
}
