package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"jsieve/internal/filter/tier"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// idBytes is the length of the prefix of a SHA-256 that makes an id.
const idBytes = 12

// overwrittenKeys are the tags whose earlier values are kept as original_NAME.
var overwrittenKeys = []string{
	"domain", "license_expression", "license_components", "license_basis", "license_urls",
	"quality_flaw", "quality_score", "quality_tier",
}

// A worker writes the results of a tier.Classifier to documents.
type worker struct {
	opts       *options
	classifier *tier.Classifier
	scratch    []byte

	// The last rights and their encoded forms, cached because most documents repeat the previous label.
	rights                   *tier.Rights
	componentsJSON, urlsJSON jsonl.Value
	rightsNote               string
}

func newWorker(opts *options) *worker {
	return &worker{opts: opts, classifier: tier.NewClassifier(&opts.policy)}
}

func (w *worker) process(doc *stream.Doc) error {
	source := doc.SourceName()
	if !bytes.Equal(source, doc.Field("source").Text()) {
		doc.SetBytes("source", source)
	}
	result := w.classifier.Classify(tier.Record{
		Text:    doc.Text(),
		Source:  source,
		Domain:  doc.Field("domain").Text(),
		License: doc.Field("license").Text(),
	})
	if w.opts.identify {
		w.assignID(doc, source)
	}
	w.writeTags(doc, result)

	for _, check := range result.MaxChecks {
		doc.Measure(check.Rule[len("max-"):], check.Value, check.Limit)
	}
	doc.Measure("quality-score", result.Score, w.opts.policy.MinScore, w.opts.policy.MinHighScore)

	if result.Tier == tier.Quarantine {
		doc.Reject(result.Violation.Rule, result.Violation.Value, result.Violation.Limit)
		for _, detail := range result.Details {
			w.scratch = jsonl.AppendString(w.scratch[:0], detail.Value)
			doc.Detail(detail.Key, w.scratch)
		}
		return nil
	}
	if result.Rights.Warning != "" {
		doc.Note(w.rightsNote)
	}
	if result.Domain == tier.Unclassified {
		doc.Note("kept with no domain (--domain gives one)")
	}
	return nil
}

func (w *worker) writeTags(doc *stream.Doc, result *tier.Result) {
	if rights := result.Rights; rights != w.rights {
		w.rights = rights
		w.componentsJSON = jsonl.AppendStrings(w.componentsJSON[:0], rights.ComponentIDs)
		w.urlsJSON = jsonl.AppendStrings(w.urlsJSON[:0], rights.URLs)
		if rights.Warning != "" {
			w.rightsNote = "kept with " + rights.Warning
		}
	}
	doc.SetString("domain", result.Domain)
	doc.SetString("license_expression", w.rights.Expression)
	doc.Set(jsonl.InMetadata, "license_components", w.componentsJSON)
	doc.SetString("license_basis", w.rights.Basis)
	doc.Set(jsonl.InMetadata, "license_urls", w.urlsJSON)
	if result.LargestPenalty != "" {
		doc.SetString("quality_flaw", result.LargestPenalty)
	}
	// Three decimals even for 1, which would otherwise make a column of integers.
	w.scratch = strconv.AppendFloat(w.scratch[:0], result.Score, 'f', 3, 64)
	doc.Set(jsonl.InMetadata, "quality_score", w.scratch)
	doc.SetString("quality_tier", result.Tier)
	for _, key := range overwrittenKeys {
		doc.KeepOriginal(key)
	}
}

// assignID sets an id that is the same in every build, and differs for different texts.
func (w *worker) assignID(doc *stream.Doc, source []byte) {
	oldID := doc.ID().Text()
	sourceID := doc.Field("source_id").Text()
	isAlreadyIdentified := sourceID != nil && doc.Field("text_sha256").Exists()
	if !isAlreadyIdentified {
		sourceID = oldID
	}
	doc.SetBytes("source_id", sourceID)
	doc.KeepOriginal("source_id")

	textSum := sha256.Sum256(doc.Text())
	w.scratch = hex.AppendEncode(w.scratch[:0], textSum[:])
	doc.SetBytes("text_sha256", w.scratch)
	doc.KeepOriginal("text_sha256")

	w.scratch = append(w.scratch, source...)
	w.scratch = append(w.scratch, 0)
	w.scratch = append(w.scratch, sourceID...)
	idSum := sha256.Sum256(w.scratch)
	var newID [2 * idBytes]byte
	hex.Encode(newID[:], idSum[:idBytes])
	if len(oldID) > 0 && !bytes.Equal(oldID, sourceID) && !bytes.Equal(oldID, newID[:]) {
		doc.SetBytes(jsonl.OriginalPrefix+"id", oldID)
		doc.KeepOriginal(jsonl.OriginalPrefix + "id")
	}
	w.scratch = jsonl.AppendString(w.scratch[:0], newID[:])
	doc.Set(jsonl.TopLevel, "id", w.scratch)
}
