package tokenizer

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"runtime"
	"unicode/utf8"
	"unsafe"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/cpu"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
)

// key identifies a chunk. Up to 16 bytes it holds them, padded with 0xFF, which UTF-8 never uses. A
// longer chunk, or one that starts a text, is known by its first 7 bytes and a seeded 64-bit hash.
type key struct{ lo, hi uint64 }

const (
	maxInline = 16
	maxCached = 255 // bytes in a chunk, and ids

	// The top byte of a hashed key is not in UTF-8 either.
	longMark  = 0xfe << 56
	startMark = 0xfd << 56
)

// paddings holds the padding of a key of each size. The last, for a chunk that does not fit, makes
// a key that is never stored.
var paddings = func() (all [maxInline + 2]key) {
	for n := range all {
		size := n % (maxInline + 1)
		all[n] = key{lo: ^uint64(0) << (8 * size), hi: ^uint64(0) << (8 * max(size-8, 0))}
	}
	return all
}()

func inlineKey(bytes *[maxInline]byte, size int) key {
	padding := &paddings[min(size, maxInline+1)]
	return key{lo: binary.LittleEndian.Uint64(bytes[:]) | padding.lo, hi: binary.LittleEndian.Uint64(bytes[8:]) | padding.hi}
}

// isPlainWord reports whether k holds a space, an ASCII letter, and then only lowercase ASCII letters.
func (k key) isPlainWord() bool {
	// findOthers returns 0 if each byte is a lowercase letter or padding.
	findOthers := func(bytes uint64) uint64 {
		low := bytes &^ swar.HighBits
		isLetter := swar.MatchRange(bytes, 'a', 'z')
		isPadding := (low + swar.Ones) & bytes
		return swar.HighBits &^ (isLetter | isPadding)
	}
	const spaceToLetter, secondToLowercase = 'a', 0x20 << 8
	return byte(k.lo) == ' ' && byte(k.lo>>8) < utf8.RuneSelf && findOthers(k.lo|spaceToLetter|secondToLowercase)|findOthers(k.hi) == 0
}

var keySeed = maphash.MakeSeed()

func newHashedKey(chunk []byte, mark uint64) key {
	var first [8]byte
	copy(first[:7], chunk)
	return key{lo: maphash.Bytes(keySeed, chunk), hi: binary.LittleEndian.Uint64(first[:]) | mark}
}

const (
	bucketBits         = 18 // for the largest cache
	ways               = 3
	factorLo, factorHi = 0x1e3779b97f4a7c15, 0x36e8feb86659fd93
)

// hash returns bucketBits bits. lookUpAVX2 computes the same.
func (k key) hash() uint32 { return uint32((k.lo*factorLo + k.hi*factorHi) >> (64 - bucketBits)) }

// entry is an offset into the cache's ids, shifted left by 8, plus their number. 0 is none.
type entry uint32

func (e entry) count() int { return int(e & 0xff) }

// bucket fills one cache line. Its last entry stays 0, for the keys that it does not hold.
type bucket struct {
	lo, hi  [ways]uint64
	entries [ways + 1]entry
}

func (b *bucket) find(k key) entry {
	for way := range ways {
		if b.lo[way] == k.lo && b.hi[way] == k.hi {
			return b.entries[way]
		}
	}
	return 0
}

func (b *bucket) isFull() bool { return b.entries[ways-1] != 0 }

// The sizes of an Encoder's cache. Half is for the buckets and half for the ids.
const (
	MinCacheBytes = 2 << 20
	MaxCacheBytes = 2 * bucketBytes << bucketBits

	bucketBytes = 64
)

// cache is a set-associative hash table from chunks to their ids.
type cache struct {
	buckets []bucket // a power of two
	ids     []uint32 // the last copyStep are padding
	used    int      // the number of ids
}

// newCache returns a cache of the largest power of two bytes that is at most maxBytes, within the limits.
// It is valid while owner is reachable.
func newCache(owner *Encoder, maxBytes int64) cache {
	halfSize := 1 << bits.Len64(uint64(min(max(maxBytes, MinCacheBytes), MaxCacheBytes))) / 4
	// One allocation holds both halves, so that the smallest cache is one huge page.
	bucketCount := halfSize / bucketBytes
	// It is outside the heap, where the runtime may zero it in small pages before it can be advised.
	table, err := memory.Map[bucket](2 * bucketCount)
	if err == nil {
		runtime.AddCleanup(owner, memory.Unmap[bucket], table)
	} else {
		table = newTable[bucket](2 * bucketCount)
	}
	ids := unsafe.Slice((*uint32)(unsafe.Pointer(&table[bucketCount])), halfSize/4)
	return cache{buckets: table[:bucketCount], ids: ids, used: 1}
}

func (c *cache) getBucketIndex(k key) uint32 { return k.hash() & uint32(len(c.buckets)-1) }

// find looks in the key's bucket and then in its neighbor, which takes the overflow.
func (c *cache) find(k key) entry {
	i := c.getBucketIndex(k)
	if found := c.buckets[i].find(k); found != 0 || !c.buckets[i].isFull() {
		return found
	}
	return c.buckets[i^1].find(k)
}

// prefetchBuckets starts to fetch the key's bucket and its neighbor.
func (c *cache) prefetchBuckets(k key) {
	cpu.Prefetch(unsafe.Pointer(&c.buckets[c.getBucketIndex(k)&^1]))
}

func (c *cache) isFull() bool { return c.used+maxCached+copyStep >= len(c.ids) }

// resetIfFull empties a full cache, so that it adapts as the corpus changes. It invalidates all entries.
func (c *cache) resetIfFull() {
	if c.isFull() {
		clear(c.buckets)
		c.used = 1
	}
}

// add stores ids under k. If both buckets are full it replaces the last entry: those that came
// first are likely the commonest.
func (c *cache) add(k key, ids []uint32) {
	if len(ids) > maxCached || c.isFull() {
		return
	}
	b := &c.buckets[c.getBucketIndex(k)]
	if neighbor := &c.buckets[c.getBucketIndex(k)^1]; b.isFull() && !neighbor.isFull() {
		b = neighbor
	}
	way := branchless.BoolToInt(b.entries[0] != 0) + branchless.BoolToInt(b.entries[1] != 0)
	b.lo[way] = k.lo
	b.hi[way] = k.hi
	b.entries[way] = entry(c.used<<8 | len(ids))
	c.used += copy(c.ids[c.used:], ids)
}
