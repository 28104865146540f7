// Package dedup finds repeated hashes, for every kind of deduplication. Each
// document yields a list of 64-bit hashes, and each hash is either the first
// occurrence of its value or a repeat of an earlier one.
//
// Terms:
//
//   - The ordinal of a hash is its position among all hashes of the corpus.
//   - A match is a repeat, with the ordinal of the first occurrence.
//   - A partition is the hashes that share their top bits. Partitions are
//     independent, so that several workers can update them at once.
//   - An index stores the first occurrences of one run, and its document IDs.
//   - A signature stores all hashes of one part of a corpus, and its document IDs.
//   - A repeats file stores the matches in one hash range of all signatures.
//
// A Stream finds matches in a hash table, and by external sorting once the table
// exceeds the memory budget. A Signer, Find and a Filter find the same matches in
// a corpus that is split into parts.
package dedup

import "jsieve/internal/extsort"

// Ordinal numbers the hashes of a corpus in order, after those of the indexes
// that it is checked against.
type Ordinal uint64

// NoHash takes an ordinal, but matches nothing.
const NoHash = 0

// Match records that hash number Index of a document first occurred at First.
// First is meaningful only under Options.KeepIDs.
type Match struct {
	Index int
	First Ordinal
}

// WordVersion numbers the definitions of words and sentences that hashes were
// computed with. A run uses the version of the stored files that it is given.
type WordVersion int

const (
	// WordVersion1 lower-cases the text, and splits only Chinese and Japanese into characters.
	WordVersion1 WordVersion = 1
	// CurrentWordVersion uses the segmenter's comparison form and n-gram units.
	CurrentWordVersion WordVersion = 2
)

// Scheme specifies how hashes are computed. Stored files must agree with it.
type Scheme struct {
	// Settings is the canonical form of the flags that affect the hashes.
	Settings string
	// Fingerprint combines the hashes of a fixed text, to detect a file from a
	// program that computes other hashes under the same Settings.
	Fingerprint uint64
	// WordVersion is 0 if the hashes do not depend on words, and in the first
	// release's files, which have WordVersion1.
	WordVersion WordVersion `json:",omitempty"`
}

// Options are the settings of a Stream, a Signer, Find and a Filter.
type Options struct {
	Scheme
	// Memory is the budget in bytes for the hash tables and for sorting.
	Memory int64
	// Cores bounds the goroutines that work on partitions. Zero means 1.
	Cores         int
	CreateScratch func() (extsort.File, error)
	// Against lists the indexes whose hashes precede those of the input.
	Against []Source
	// OnlyAgainst ignores repeats of the input's own hashes.
	OnlyAgainst bool
	// KeepIDs records document IDs, which an IDResolver requires.
	KeepIDs bool
	// Chained means that any match drops a document, while its other hashes remain
	// in the table. An IDResolver then follows first matches back to a kept document.
	Chained bool
	// ClusterHashCount, if not 0, requests Document.ClusterSize. It is the number of
	// hashes of every document, and requires Chained. A Stream then defers all batches.
	ClusterHashCount int
}

// isMatch reports whether a repeat of the hash at first is a match, for an input
// whose ordinals start at base.
func (o *Options) isMatch(first, base Ordinal) bool { return first < base || !o.OnlyAgainst }

// Step is one stage in the processing of a Batch. Each batch takes the steps in
// sequence. An Ordered step must receive the batches one at a time, in input
// order. Different steps may run concurrently on different batches.
type Step struct {
	Name    string // for timing reports
	Ordered bool
	Run     func(*Batch) error
}

// IDResolver appends the ID, as JSON, of the document that contains the ordinal
// first of a Match. It serves one goroutine.
type IDResolver func(dst []byte, first Ordinal) ([]byte, error)
