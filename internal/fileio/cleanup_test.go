package fileio

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCleanupWaitsForACommit(t *testing.T) {
	running, done := t.TempDir(), filepath.Join(t.TempDir(), "done")
	if err := os.WriteFile(filepath.Join(running, "shard"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	RegisterTempFile(running)
	removed := make(chan struct{})
	err := WithCleanupLock(func() error {
		go func() { RemoveTempFiles(); close(removed) }()
		time.Sleep(20 * time.Millisecond) // time for RemoveTempFiles to run if the lock does not block it
		return os.Rename(running, done)
	})
	<-removed
	if _, statErr := os.Stat(filepath.Join(done, "shard")); errors.Join(err, statErr) != nil {
		t.Error(err, statErr)
	}
	if cleanupLock.TryLock() {
		t.Error("a commit could still begin after the cleanup")
	}
	cleanupLock.Unlock()
}
