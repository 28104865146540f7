package dedupcmd

import (
	"jsieve/internal/dedup"
	"jsieve/internal/stream"
)

// Method is a kind of deduplication.
type Method struct {
	// Settings is the canonical form of the flags that affect the hashes.
	Settings string
	// WordVersion is that of the hashes, or 0 if they do not depend on words.
	WordVersion dedup.WordVersion
	// Chained is dedup.Options.Chained.
	Chained bool
	// ClusterHashCount is dedup.Options.ClusterHashCount.
	ClusterHashCount int
	// OnlyAgainst means that only matches in an index ever count.
	OnlyAgainst bool
	// Memory is what a worker needs for its Evaluator and its dedup.Batch.
	Memory stream.MemoryCost
	// HashText appends the hashes of a text, for the fingerprint of stored files.
	HashText func(hashes []uint64, text []byte) []uint64
	// VisitIndexHash, if set, receives the hashes of --against before any document is read.
	VisitIndexHash func(hash uint64, ordinal dedup.Ordinal)
	// NewEvaluator makes the Evaluator of one worker.
	NewEvaluator func() Evaluator
}

// Evaluator is the part of a command that interprets documents.
type Evaluator interface {
	// AppendHashes appends the hashes of doc.
	AppendHashes(hashes []uint64, doc *stream.Doc) []uint64
	// Apply rejects or edits doc according to result. It may call resolveID if doc.Explains.
	Apply(doc *stream.Doc, result dedup.Document, resolveID dedup.IDResolver) error
}

// selectMethod builds the method with the word version of the run's first stored
// file, so that an index or a signature keeps matching what it matched when it was
// written. Errors are ignored here: the run reports them when it reads the file.
func (opts *Options) selectMethod(buildMethod func(dedup.WordVersion) *Method) *Method {
	stored, _ := listIndexes(opts.Against)
	if opts.Mode != ModeStream {
		if dir, err := readStateDirectory(opts.stateDir); err == nil {
			stored = append(stored, dir.listSignatures()...)
		}
	}
	if len(stored) > 0 {
		scheme, err := stored[0].ReadScheme()
		if err == nil && scheme.WordVersion <= dedup.WordVersion1 {
			if method := buildMethod(dedup.WordVersion1); method.Settings == scheme.Settings {
				return method
			}
		}
	}
	return buildMethod(dedup.CurrentWordVersion)
}

// buildScheme fingerprints the method with a text that covers most paths of the segmenter.
func (m *Method) buildScheme() dedup.Scheme {
	const sample = "Dr. Čop didn’t pay 3.50 €, e.g. on 1. May! “Why?” Unconstitutionalities—ß.\n\nA line\nthat goes on.\n天気です。End."
	scheme := dedup.Scheme{Settings: m.Settings, WordVersion: m.WordVersion}
	for _, hash := range m.HashText(nil, []byte(sample)) {
		scheme.Fingerprint = scheme.Fingerprint*31 + hash
	}
	return scheme
}
