// Package split assigns groups of documents to train, validation and test.
//
// A group is a set of related documents that must be in one split. A union is a
// set of groups that were merged, for example because they hold copies of one text.
// A pinned group has a split that the user chose.
package split

import (
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A Split is one of the three partitions.
type Split uint8

// The partitions, and their number.
const (
	Train Split = iota
	Validation
	Test
	Count
)

var splitNames = [Count]string{"train", "validation", "test"}

func (s Split) String() string { return splitNames[s] }

// Parse returns the split with the given name.
func Parse(name []byte) (Split, bool) {
	for s := range Count {
		if string(name) == splitNames[s] {
			return s, true
		}
	}
	return 0, false
}

// A Group identifies documents that belong in one split. It does not depend on the seed.
type Group [16]byte

// NewGroup returns the group with the given key. The hash need not resist
// forgery, since two groups that collide merely share a split.
func NewGroup(key []byte) (g Group) {
	var second xxhash.Digest
	second.ResetWithSeed(1)
	_, _ = second.Write(key) // it cannot fail
	binary.BigEndian.PutUint64(g[:], xxhash.Sum64(key))
	binary.BigEndian.PutUint64(g[8:], second.Sum64())
	return g
}

// AppendKeyPart adds one value to a group key, so that no two lists of values give the same key.
func AppendKeyPart[S string | []byte](key []byte, value S) []byte {
	return append(binary.AppendUvarint(key, uint64(len(value))), value...)
}

// AppendID appends the group as 32 hexadecimal digits.
func (g Group) AppendID(dst []byte) []byte { return hex.AppendEncode(dst, g[:]) }

// Fractions are the fractions of groups to hold out.
type Fractions struct {
	Seed             uint64
	Validation, Test float64
}

// AssignSplit returns the group's split, which depends on no other group. Validation
// and test take opposite ends of the range, so changing one does not affect the other.
func (f Fractions) AssignSplit(g Group) Split {
	var key [8 + len(g)]byte
	binary.BigEndian.PutUint64(key[:], f.Seed)
	copy(key[8:], g[:])
	uniform := float64(xxhash.Sum64(key[:])>>11) / (1 << 53)
	switch {
	case uniform < f.Validation:
		return Validation
	case uniform >= 1-f.Test:
		return Test
	}
	return Train
}

func (f Fractions) findLargestSplit() Split {
	fractions := []float64{Train: 1 - f.Validation - f.Test, Validation: f.Validation, Test: f.Test}
	return Split(slices.Index(fractions, slices.Max(fractions)))
}
