package fileio

import (
	"os"
	"sync"
)

var (
	tempFiles   sync.Map   // a set of paths
	cleanupLock sync.Mutex // never released once RemoveTempFiles has taken it
)

// RegisterTempFile marks a file or directory for RemoveTempFiles.
func RegisterTempFile(path string) { tempFiles.Store(path, nil) }

// UnregisterTempFile undoes RegisterTempFile.
func UnregisterTempFile(path string) { tempFiles.Delete(path) }

// RemoveTempFiles deletes every output that was not committed. It runs when
// a command exits or is interrupted, and the process must exit after it.
func RemoveTempFiles() {
	cleanupLock.Lock()
	for path := range tempFiles.Range {
		_ = os.RemoveAll(path.(string)) // best effort: the process is exiting
	}
}

// WithCleanupLock runs a commit of several files either entirely before
// RemoveTempFiles or not at all. A signal could otherwise delete some of the
// files while the rest are published.
func WithCleanupLock(commit func() error) error {
	cleanupLock.Lock()
	defer cleanupLock.Unlock()
	return commit()
}
