package dircommit

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jsieve/internal/fileio"
)

// ErrLocked means that another process holds the lock.
var ErrLocked = errors.New("locked by another process")

// LockOptions configure AcquireLock.
type LockOptions struct {
	// Timeout is how long to wait for another holder to release the lock.
	Timeout time.Duration
	// Inheritable passes the lock to child processes, so that one which outlives
	// a killed parent still holds it. A lease cannot be inherited.
	Inheritable bool
}

// Lock is an exclusive lock. It ends with Release or with the process.
//
// It is a flock(2) where the file system has them. Elsewhere, as on Lustre
// mounted with noflock, it is a lease: a file named after the process and its
// host, whose modification time the holder renews. A contender creates its own
// lease, lists the others, and withdraws if one is live. No two processes share
// a name, so removing an expired lease cannot race with its replacement.
type Lock struct {
	descriptor int
	leasePath  string
	released   chan struct{}
}

const (
	leasePrefix        = ".jsieve-lease-"
	leaseRenewInterval = 10 * time.Second
	leaseTimeout       = 2 * time.Minute
	lockRetryInterval  = 20 * time.Millisecond
)

// flock is replaced in tests.
var flock = unix.Flock

// AcquireLock locks path, which is an existing directory or a file to create.
// Leases are kept in that directory, or beside that file. The error wraps
// ErrLocked if another process still holds the lock after options.Timeout.
func AcquireLock(path string, options LockOptions) (*Lock, error) {
	flags := unix.O_RDWR | unix.O_CREAT
	leaseDir := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		flags = unix.O_RDONLY
		leaseDir = path
	}
	if !options.Inheritable {
		flags |= unix.O_CLOEXEC
	}
	descriptor, err := unix.Open(path, flags, 0o666)
	if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	lock := &Lock{descriptor: descriptor, released: make(chan struct{})}
	deadline := time.Now().Add(options.Timeout)
	for {
		err := lock.tryLock(leaseDir)
		if err == nil {
			return lock, nil
		}
		if !errors.Is(err, ErrLocked) || time.Now().After(deadline) {
			lock.Release()
			return nil, fileio.WrapPathError(path, err)
		}
		time.Sleep(lockRetryInterval + rand.N(lockRetryInterval))
	}
}

// Release unlocks. It must be called at most once.
func (l *Lock) Release() {
	close(l.released)
	l.removeLease()
	_ = unix.Close(l.descriptor) // nothing was written
}

func (l *Lock) tryLock(leaseDir string) error {
	err := flock(l.descriptor, unix.LOCK_EX|unix.LOCK_NB)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return ErrLocked
	}
	// ENOSYS, ENOLCK or EOPNOTSUPP; or EBADF, from NFS for a directory.
	if err := l.tryLease(leaseDir); err != nil {
		l.removeLease()
		return err
	}
	go renewLease(l.leasePath, l.released)
	return nil
}

func (l *Lock) tryLease(dir string) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	host = url.PathEscape(host)
	name := fmt.Sprintf("%s%08x-%d-%s", leasePrefix, rand.Uint32(), os.Getpid(), host)
	l.leasePath = filepath.Join(dir, name)
	fileio.RegisterTempFile(l.leasePath)
	if err := os.WriteFile(l.leasePath, nil, 0o666); err != nil {
		return err
	}
	// The time of the new file is that of the file server, whose clock may differ from this host's.
	own, err := os.Stat(l.leasePath)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == name || !strings.HasPrefix(entry.Name(), leasePrefix) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case own.ModTime().Sub(info.ModTime()) > leaseTimeout || isHolderDead(entry.Name(), host):
			_ = os.Remove(path) // an expired lease is ignored even if it stays
		default:
			return fmt.Errorf("%w (the lease %s expires %v after its holder ends)", ErrLocked, path, leaseTimeout)
		}
	}
	return nil
}

// isHolderDead reports whether a lease belongs to a process of this host that has ended.
func isHolderDead(leaseName, host string) bool {
	parts := strings.SplitN(strings.TrimPrefix(leaseName, leasePrefix), "-", 3)
	if len(parts) < 3 || parts[2] != host {
		return false
	}
	pid, err := strconv.Atoi(parts[1])
	return err == nil && pid > 0 && errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}

func renewLease(path string, released <-chan struct{}) {
	ticker := time.NewTicker(leaseRenewInterval)
	defer ticker.Stop()
	for {
		select {
		case <-released:
			return
		case <-ticker.C:
			_ = unix.Utimes(path, nil) // a failure is retried at the next tick
		}
	}
}

func (l *Lock) removeLease() {
	if l.leasePath == "" {
		return
	}
	_ = os.Remove(l.leasePath) // a lease that stays expires
	fileio.UnregisterTempFile(l.leasePath)
	l.leasePath = ""
}
