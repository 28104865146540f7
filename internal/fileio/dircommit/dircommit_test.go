package dircommit

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func writeTree(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for path, content := range files {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func readTree(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func newTestCommit(t *testing.T) *Commit {
	t.Helper()
	dir := t.TempDir()
	writeTree(t, dir, map[string]string{
		"a/0": "old", "a/notes": "user", "obsolete/0": "old",
		"staging/a/0": "new", "staging/b/0": "new", "staging/7": "marker",
	})
	return &Commit{
		Dir:        dir,
		StagingDir: "staging",
		Entries: []Entry{
			{Path: "a", IsDir: true}, {Path: "a/0"}, {Path: "b", IsDir: true}, {Path: "b/0"}, {Path: "done", StagedPath: "7"},
		},
		Replaced: []string{"a/0", "obsolete/0"},
	}
}

func TestPublishResumesAfterEveryEntry(t *testing.T) {
	expected := map[string]string{"a/0": "new", "a/notes": "user", "b/0": "new", "done": "marker"}
	for publishedCount := range 6 {
		commit := newTestCommit(t)
		interrupted := *commit
		interrupted.Entries = commit.Entries[:publishedCount]
		if err := errors.Join(commit.Check(), interrupted.Publish(), commit.Publish()); err != nil {
			t.Fatal(err)
		}
		if actual := readTree(t, commit.Dir); !maps.Equal(actual, expected) {
			t.Errorf("after %d entries: actual %v, expected %v", publishedCount, actual, expected)
		}
		if _, err := os.Stat(filepath.Join(commit.Dir, "obsolete")); err == nil {
			t.Error("the empty directory was not removed")
		}
	}
}

func TestCheckFindsUnmanagedFile(t *testing.T) {
	commit := newTestCommit(t)
	commit.Replaced = nil
	unmanaged, ok := errors.AsType[*UnmanagedFileError](commit.Check())
	if !ok || unmanaged.Path != filepath.Join(commit.Dir, "a/0") {
		t.Errorf("actual %v, expected an error for a/0", unmanaged)
	}
}

func TestPublishChangesNothingIfStagedFileIsMissing(t *testing.T) {
	commit := newTestCommit(t)
	commit.Entries = append(commit.Entries, Entry{Path: "purged"})
	expected := readTree(t, commit.Dir)
	if err := commit.Publish(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("actual %v, expected ErrNotExist", err)
	}
	if actual := readTree(t, commit.Dir); !maps.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func disableFlock(t *testing.T) {
	flock = func(int, int) error { return unix.ENOSYS }
	t.Cleanup(func() { flock = unix.Flock })
}

func TestLockIsExclusive(t *testing.T) {
	for _, hasFlock := range []bool{true, false} {
		if !hasFlock {
			disableFlock(t)
		}
		for _, path := range []string{t.TempDir(), filepath.Join(t.TempDir(), "lock")} {
			first, err := AcquireLock(path, LockOptions{})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := AcquireLock(path, LockOptions{}); !errors.Is(err, ErrLocked) {
				t.Errorf("hasFlock=%v: actual %v, expected ErrLocked", hasFlock, err)
			}
			time.AfterFunc(10*time.Millisecond, first.Release)
			second, err := AcquireLock(path, LockOptions{Timeout: time.Minute})
			if err != nil {
				t.Fatal(err)
			}
			second.Release()
		}
	}
}

func TestLeaseOfEndedHolderIsRemoved(t *testing.T) {
	disableFlock(t)
	ended := exec.Command("true")
	host, err := os.Hostname()
	if err := errors.Join(err, ended.Run()); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		host     string
		age      time.Duration
		expected error
	}{
		{host: url.PathEscape(host)},
		{host: "other-node", age: 2 * leaseTimeout},
		{host: "other-node", expected: ErrLocked},
	} {
		dir := t.TempDir()
		name := fmt.Sprintf("%s0-%d-%s", leasePrefix, ended.Process.Pid, c.host)
		writeTree(t, dir, map[string]string{name: ""})
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-c.age)); err != nil {
			t.Fatal(err)
		}
		lock, err := AcquireLock(dir, LockOptions{})
		if !errors.Is(err, c.expected) {
			t.Fatalf("%+v: actual %v", c, err)
		}
		if err != nil {
			continue
		}
		lock.Release()
		if files := readTree(t, dir); len(files) > 0 {
			t.Errorf("%+v: files remain: %v", c, files)
		}
	}
}
