package model

import (
	"encoding/binary"
	"math/bits"

	"jsieve/internal/platform/swar"
)

const (
	// MaxDictionaryLetters is the length of the longest word that a Dictionary can hold.
	MaxDictionaryLetters = 16
	// BucketSize is the size of a bucket in bytes: one cache line.
	BucketSize = 64
	// BucketEntries is the number of entries in a bucket.
	BucketEntries = 16
)

// A Dictionary holds the costs of entire words in the languages where they are
// more frequent than their n-grams predict. It is a hash table of buckets and
// stores no words. A bucket is BucketEntries 16-bit fingerprints, then a lane
// and a cost for each. The entries of a word are adjacent, and an unused entry
// has the fingerprint 0.
type Dictionary []byte

// An Entry is the cost of a word in the language of a lane.
type Entry struct{ Lane, Cost uint8 }

// HashPrefix hashes the first length bytes of data. The constants contain
// bytes that no token has, so neither factor is zero.
func HashPrefix(data *[16]byte, length int) uint64 {
	mask := &swar.PrefixMasks[length]
	high, low := bits.Mul64(
		binary.LittleEndian.Uint64(data[:])&mask[0]^0x2d358dccaa6c78a5,
		binary.LittleEndian.Uint64(data[8:])&mask[1]^0x8bb84b93962eacc9)
	return (high ^ low) * 0x9e3779b97f4a7c15
}

// Locate returns the offset of the bucket, and the fingerprint, of a word with a hash from HashPrefix.
func (d Dictionary) Locate(hash uint64) (offset uint32, fingerprint uint16) {
	bucket := hash >> 32 * uint64(len(d)/BucketSize) >> 32
	return uint32(bucket) * BucketSize, max(1, uint16(hash>>16))
}

// Insert adds all entries of a word, or reports false if its bucket has too few
// free entries or already holds its fingerprint.
func (d Dictionary) Insert(hash uint64, entries []Entry) bool {
	offset, fingerprint := d.Locate(hash)
	bucket := d[offset:][:BucketSize]
	used := 0
	for ; used < BucketEntries; used++ {
		stored := binary.LittleEndian.Uint16(bucket[2*used:])
		if stored == fingerprint {
			return false
		}
		if stored == 0 {
			break
		}
	}
	if used+len(entries) > BucketEntries {
		return false
	}
	for i, entry := range entries {
		binary.LittleEndian.PutUint16(bucket[2*(used+i):], fingerprint)
		copy(bucket[2*(BucketEntries+used+i):], []byte{entry.Lane, entry.Cost})
	}
	return true
}
