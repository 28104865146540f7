package main

import (
	"cmp"
	"fmt"

	"jsieve/internal/command/dedupcmd"
	"jsieve/internal/dedup"
	"jsieve/internal/dedup/shingle"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// unsearchableNotes count, in a run that saves an index, the items that it cannot find.
var unsearchableNotes = map[shingle.ItemKind]string{
	shingle.TooShort:    fmt.Sprintf("under %d words, so the index matches only a document of the same words", shingle.MinItemWords),
	shingle.Predictable: "mostly sequences of numbers or letters, so not indexed",
}

func (opts *options) buildOverlapMethod(version dedup.WordVersion) *dedupcmd.Method {
	words := cmp.Or(opts.ngramWords, defaultOverlapWords)
	savesIndex := opts.common.SaveIndex != ""
	isIndexing := savesIndex || opts.common.Mode == dedupcmd.ModeSign // a directory of signatures can be an index
	items := new(shingle.ItemSet)
	method := &dedupcmd.Method{
		Settings:    fmt.Sprintf("jdedup --overlap --ngrams %d", words),
		WordVersion: version,
		OnlyAgainst: true,
		// There is a hash for each word, so for every 3 to 6 bytes of a batch.
		Memory: stream.MemoryCost{PerWorker: 6 << 20, PerLineByte: 8, PerDocument: 2 * dedup.BytesPerDocument},
		HashText: func(hashes []uint64, text []byte) []uint64 {
			hasher := shingle.NewOverlapHasher(words, version, false)
			hasher.Load(text)
			hashes, _ = hasher.AppendNgrams(hashes)
			return hashes
		},
		NewEvaluator: func() dedupcmd.Evaluator {
			return &overlapEvaluator{rule: overlapRule, hasher: shingle.NewOverlapHasher(words, version, isIndexing), items: items, savesIndex: savesIndex}
		},
	}
	if version != dedup.WordVersion1 {
		method.VisitIndexHash = items.Add
	}
	return method
}

// overlapEvaluator drops a document that shares an n-gram with an index, or quotes
// one of its short items.
type overlapEvaluator struct {
	rejecter
	hasher     *shingle.OverlapHasher
	items      *shingle.ItemSet
	savesIndex bool

	findings      []overlapFinding // for each document of the batch
	hashes        []uint64
	ngram, quoted []byte
}

// overlapFinding is what segmenting a document shows besides its hashes.
type overlapFinding struct {
	kind  shingle.ItemKind
	items shingle.ItemMatches
}

func (e *overlapEvaluator) AppendHashes(hashes []uint64, doc *stream.Doc) []uint64 {
	e.hasher.Load(doc.Text())
	hashes, kind := e.hasher.AppendNgrams(hashes)
	e.findings = append(e.findings[:doc.Index()], overlapFinding{kind: kind, items: e.hasher.FindItems(e.items)})
	return hashes
}

// getFinding segments doc again if an earlier pass hashed it and the result matters.
func (e *overlapEvaluator) getFinding(doc *stream.Doc, result dedup.Document) (finding overlapFinding) {
	if len(result.Hashes) > 0 {
		return e.findings[doc.Index()]
	}
	if e.savesIndex || !e.items.IsEmpty() {
		e.hasher.Load(doc.Text())
		e.hashes, finding.kind = e.hasher.AppendNgrams(e.hashes[:0])
		finding.items = e.hasher.FindItems(e.items)
	}
	return finding
}

func (e *overlapEvaluator) Apply(doc *stream.Doc, result dedup.Document, resolveID dedup.IDResolver) error {
	finding := e.getFinding(doc, result)
	if e.savesIndex && finding.kind != shingle.Searchable {
		doc.Note(unsearchableNotes[finding.kind])
	}
	count, units, first := finding.items.Count, finding.items.Units, finding.items.First
	if len(result.Matches) > 0 {
		count, first = len(result.Matches), result.Matches[0].First
	}
	if count == 0 {
		return nil
	}
	if doc.Explains() {
		if len(result.Matches) > 0 {
			e.hasher.Load(doc.Text())
			units = e.hasher.LocateNgram(result.Matches[0].Index)
		}
		e.ngram = e.hasher.AppendUnits(e.ngram[:0], doc.Text(), units)
		e.quoted = jsonl.AppendString(e.quoted[:0], e.ngram)
		doc.Detail("ngram", e.quoted)
	}
	return e.rejectDocument(doc, count, first, resolveID)
}
