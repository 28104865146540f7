//go:build !linux

package fileio

import "os"

func growPipe(*os.File) {}

// WaitUntilRead reports true: only Linux tells a writer how much of a pipe is unread.
func WaitUntilRead(*os.File) (consumed bool) { return true }
