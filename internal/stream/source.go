package stream

import (
	"io"
	"os"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

// Source is one input.
type Source struct {
	Path string
	// Open, if set, replaces reading Path as JSONL. It may be called ahead of
	// time, and concurrently with the Open of other sources.
	Open func() (Input, error)
	// Remote means that Path is not a local file. Size is then its length in
	// bytes, or 0 if that is unknown.
	Remote bool
	Size   int64

	// Updated in the write step.
	recordCount, badCount int64
	firstErr              error
}

// Input is an open source. Exactly one of Lines, Records and Parts is set. The
// engine adds the source's name and the line to an error that lacks them.
type Input struct {
	// Lines is JSONL.
	Lines   io.Reader
	Records jsonl.RecordReader
	Parts   jsonl.PartReader
	// File, if set, is the file under the content. The engine enables its parallel decompression.
	File *fileio.Reader
	// Close, if set, is called after the last record.
	Close func() error
}

// Name is how messages name the source.
func (s *Source) Name() string { return fileio.DisplayName(s.Path) }

func (s *Source) open() (Input, error) {
	if s.Open != nil {
		return s.Open()
	}
	file, err := fileio.Open(s.Path)
	if err != nil {
		return Input{}, err
	}
	return Input{Lines: file, File: file, Close: file.Close}, nil
}

// isLive reports whether the source is a pipe or a terminal, where a read can block indefinitely.
func (s *Source) isLive() bool {
	if s.Remote {
		return false
	}
	info, err := s.Stat()
	return err == nil && !info.Mode().IsRegular()
}

// Stat describes the local file of the source, which may be standard input.
func (s *Source) Stat() (os.FileInfo, error) {
	if s.Path == fileio.Stdio {
		return os.Stdin.Stat()
	}
	return os.Stat(s.Path)
}
