package memory

import "sync"

// FreeList recycles large objects between goroutines. Unlike sync.Pool, which
// caches for each core, it holds no more than were ever in use at once.
type FreeList[T any] struct {
	// New creates an object when the list is empty.
	New func() T

	mu   sync.Mutex
	free []T
}

// Get returns the most recently freed object, or a new one.
func (l *FreeList[T]) Get() T {
	l.mu.Lock()
	last := len(l.free) - 1
	if last < 0 {
		l.mu.Unlock()
		return l.New()
	}
	defer l.mu.Unlock()
	object := l.free[last]
	clear(l.free[last:])
	l.free = l.free[:last]
	return object
}

// Put frees an object.
func (l *FreeList[T]) Put(object T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, object)
}
