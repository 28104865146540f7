package main

import (
	"bytes"
	"slices"

	"jsieve/internal/dedup"
	"jsieve/internal/dedup/sentence"
	"jsieve/internal/dedup/substring"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
	"jsieve/internal/text"
)

const (
	duplicateRule    = "duplicate"
	minWordsRule     = "min-doc-words"
	minSentencesRule = "min-num-sentences"
)

// evaluator cuts the repeats from a document, and drops it if too little remains.
type evaluator struct {
	opts        *options
	wordVersion dedup.WordVersion
	cutter      sentence.Cutter
	// substrings replaces cutter for hashing and cutting under --unit substring.
	substrings *substring.Cutter

	source, otherSources, cutList []byte // JSON
}

func (e *evaluator) getLanguage(doc *stream.Doc) *text.Language {
	return lookUpLanguage(doc.Language(e.opts.language), e.wordVersion)
}

func (e *evaluator) AppendHashes(hashes []uint64, doc *stream.Doc) []uint64 {
	return e.appendTextHashes(hashes, doc.Text(), e.getLanguage(doc))
}

func (e *evaluator) appendTextHashes(hashes []uint64, t []byte, language *text.Language) []uint64 {
	if e.substrings != nil {
		return e.substrings.AppendHashes(hashes, t)
	}
	return e.cutter.AppendHashes(hashes, t, language)
}

func (e *evaluator) cutText(t []byte, language *text.Language, result dedup.Document) (dedup.Edit, error) {
	if e.substrings != nil {
		return e.substrings.Cut(t, result.Matches)
	}
	return e.cutter.Cut(t, language, result)
}

func (e *evaluator) Apply(doc *stream.Doc, result dedup.Document, resolveID dedup.IDResolver) error {
	if len(result.Matches) == 0 {
		return nil
	}
	language := e.getLanguage(doc)
	edited, err := e.cutText(doc.Text(), language, result)
	if len(edited.Cuts) == 0 {
		return err
	}
	words := e.cutter.CountWords(edited.Text, language, e.opts.minWords)
	sentences := e.cutter.CountSentences(edited.Text, language, e.opts.minSentences)
	switch {
	case words < e.opts.minWords:
		doc.Reject(minWordsRule, words, e.opts.minWords)
	case sentences < e.opts.minSentences:
		doc.Reject(minSentencesRule, sentences, e.opts.minSentences)
	case len(bytes.TrimSpace(edited.Text)) == 0:
		doc.Reject(duplicateRule, stream.None, stream.None)
	}
	if doc.Rejected() {
		return e.explainDrop(doc, edited.Cuts, resolveID)
	}
	for _, cut := range edited.Cuts {
		if doc.Explains() {
			if err := e.findSources(cut, resolveID); err != nil {
				return err
			}
			doc.Detail(metrics.DuplicateOf, e.source)
			if len(e.otherSources) > 0 {
				doc.Detail(metrics.AlsoFrom, e.otherSources)
			}
		}
		doc.Cut(duplicateRule, cut.Of(doc.Text()), float64(cut.WordCount), stream.None)
	}
	doc.SetText(edited.Text)
	return nil
}

// explainDrop lists the cuts in the reason of a dropped document, which keeps its entire text.
func (e *evaluator) explainDrop(doc *stream.Doc, cuts []dedup.Cut, resolveID dedup.IDResolver) error {
	if !doc.Explains() {
		return nil
	}
	list := e.cutList[:0]
	for i, cut := range cuts {
		if err := e.findSources(cut, resolveID); err != nil {
			return err
		}
		if i == 0 {
			doc.Detail(metrics.DuplicateOf, e.source)
		}
		list = jsonl.AppendString(append(list, `,{"text":`...), cut.Of(doc.Text()))
		list = append(jsonl.AppendKey(list, metrics.DuplicateOf), e.source...)
		if len(e.otherSources) > 0 {
			list = append(jsonl.AppendKey(list, metrics.AlsoFrom), e.otherSources...)
		}
		list = append(list, '}')
	}
	e.cutList = closeArray(list)
	doc.Detail("cuts", e.cutList)
	return nil
}

// findSources sets e.source to the document in which the first hash of cut first
// occurred, and e.otherSources to an array of some further sources, if there are any.
func (e *evaluator) findSources(cut dedup.Cut, resolveID dedup.IDResolver) (err error) {
	const maxLookups = 16
	e.source, err = resolveID(e.source[:0], cut.Matches[0].First)
	if err != nil {
		return err
	}
	var listed [maxLookups][]byte
	list, lookupCount := e.otherSources[:0], 0
	for i := 1; i < len(cut.Matches) && lookupCount < maxLookups; i++ {
		if cut.Matches[i].First == cut.Matches[i-1].First+1 {
			continue // the same passage continues
		}
		start := len(list)
		list, err = resolveID(append(list, ','), cut.Matches[i].First)
		if err != nil {
			return err
		}
		id := list[start+1:]
		if bytes.Equal(id, e.source) || slices.ContainsFunc(listed[:], func(other []byte) bool { return bytes.Equal(other, id) }) {
			list = list[:start]
		} else {
			listed[lookupCount] = id
		}
		lookupCount++
	}
	e.otherSources = closeArray(list)
	return nil
}

// closeArray converts values, each of which follows a comma, to a JSON array.
func closeArray(values []byte) []byte {
	if len(values) == 0 {
		return values
	}
	values[0] = '['
	return append(values, ']')
}
