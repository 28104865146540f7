package main

import (
	"cmp"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/command/dedupcmd"
	"jsieve/internal/dedup"
	"jsieve/internal/dedup/shingle"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

const (
	duplicateRule = "duplicate"
	nearRule      = "near"
	overlapRule   = "overlap"

	// clusterSizeKey is the name that datatrove and FineWeb-2 use.
	clusterSizeKey = "minhash_cluster_size"
)

func (opts *options) buildMethod(version dedup.WordVersion) *dedupcmd.Method {
	switch opts.comparison {
	case compareNear:
		return opts.buildNearMethod(version)
	case compareOverlap:
		return opts.buildOverlapMethod(version)
	case compareField:
		return &dedupcmd.Method{
			Settings:     "jdedup --key-field " + opts.keyPath.String(),
			HashText:     appendExactHash,
			Memory:       getDocumentCost(1),
			NewEvaluator: func() dedupcmd.Evaluator { return &fieldEvaluator{rule: duplicateRule, path: &opts.keyPath} },
		}
	default:
		return &dedupcmd.Method{
			Settings:     "jdedup",
			HashText:     appendExactHash,
			Memory:       getDocumentCost(1),
			NewEvaluator: func() dedupcmd.Evaluator { return &textEvaluator{rule: duplicateRule, hashText: appendExactHash} },
		}
	}
}

// getDocumentCost returns the memory of a method with hashCount hashes for each document.
func getDocumentCost(hashCount int) stream.MemoryCost {
	return stream.MemoryCost{PerDocument: int64(dedup.BytesPerDocument + hashCount*dedup.BytesPerHash)}
}

func appendExactHash(hashes []uint64, text []byte) []uint64 {
	return append(hashes, xxhash.Sum64(text))
}

func (opts *options) buildNearMethod(version dedup.WordVersion) *dedupcmd.Method {
	words, banding := cmp.Or(opts.ngramWords, defaultNearWords), opts.banding
	if opts.threshold > 0 {
		banding = shingle.ForThreshold(opts.threshold)
	}
	method := &dedupcmd.Method{
		Settings:    fmt.Sprintf("jdedup --near --ngrams %d --bands %d --rows %d", words, banding.Bands, banding.Rows),
		WordVersion: version,
		Chained:     true,
		Memory:      getDocumentCost(banding.Bands),
		HashText:    shingle.NewMinHasher(words, banding, version).Append,
		NewEvaluator: func() dedupcmd.Evaluator {
			return &textEvaluator{rule: nearRule, hashText: shingle.NewMinHasher(words, banding, version).Append}
		},
	}
	if opts.writesClusterSize {
		method.ClusterHashCount = banding.Bands
	}
	return method
}

// rejecter drops duplicates under one rule.
type rejecter struct {
	rule string
	id   []byte
}

// rejectDocument drops doc as a duplicate of the document at first. The reason's
// value is matchCount.
func (r *rejecter) rejectDocument(doc *stream.Doc, matchCount int, first dedup.Ordinal, resolveID dedup.IDResolver) (err error) {
	doc.Reject(r.rule, float64(matchCount), 0)
	if doc.Explains() {
		r.id, err = resolveID(r.id[:0], first)
		doc.Detail(metrics.DuplicateOf, r.id)
	}
	return err
}

// textEvaluator drops a document if any hash of its text matches.
type textEvaluator struct {
	rejecter
	hashText func(hashes []uint64, text []byte) []uint64
}

func (e *textEvaluator) AppendHashes(hashes []uint64, doc *stream.Doc) []uint64 {
	return e.hashText(hashes, doc.Text())
}

func (e *textEvaluator) Apply(doc *stream.Doc, result dedup.Document, resolveID dedup.IDResolver) error {
	if len(result.Matches) > 0 {
		return e.rejectDocument(doc, len(result.Matches), result.Matches[0].First, resolveID)
	}
	if result.ClusterSize > 0 {
		doc.SetInt(clusterSizeKey, int64(result.ClusterSize))
		doc.KeepOriginal(clusterSizeKey)
	}
	return nil
}

// fieldEvaluator drops a document whose field has the value of an earlier one.
type fieldEvaluator struct {
	rejecter
	path  *query.Path
	value []byte
}

// readValue returns the text of the field, which is empty if it is missing or null.
func (e *fieldEvaluator) readValue(doc *stream.Doc) []byte {
	e.value = e.path.Get(&doc.Doc).AppendText(e.value[:0])
	return e.value
}

func (e *fieldEvaluator) AppendHashes(hashes []uint64, doc *stream.Doc) []uint64 {
	if value := e.readValue(doc); len(value) > 0 {
		return appendExactHash(hashes, value)
	}
	return hashes
}

func (e *fieldEvaluator) Apply(doc *stream.Doc, result dedup.Document, resolveID dedup.IDResolver) error {
	if len(result.Matches) > 0 {
		return e.rejectDocument(doc, len(result.Matches), result.Matches[0].First, resolveID)
	}
	if len(result.Hashes) == 0 && len(e.readValue(doc)) == 0 {
		doc.Note("kept without comparison: the --key-field is missing or empty")
	}
	return nil
}
