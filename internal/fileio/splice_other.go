//go:build !linux

package fileio

import "os"

func declareCopyingReader(*os.File) {}

// splicer does nothing: only Linux has vmsplice(2).
type splicer struct{}

func (*splicer) splice(_ *os.File, buffer []byte) (length int, free []byte) {
	return 0, buffer
}
