package export

import (
	"math"

	"jsieve/internal/dataset/mix"
	"jsieve/internal/dataset/split"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// catalogColumns are the fields that parseRecord reads. They exclude the text, which is nearly all of a pool.
var catalogColumns = []string{"id", "source", "dataset", "domain", "split", "token_count", "quality_tier", "quality_score", "license_expression"}

// NewCatalogJob returns a job that adds documents to catalog in input order.
func NewCatalogJob(catalog *mix.Catalog) stream.Job {
	return stream.Job{Consumes: true, TextOptional: true, NewWorker: func() stream.Worker { return newCatalogWorker(catalog) }}
}

func newCatalogWorker(catalog *mix.Catalog) stream.Worker {
	var records []mix.Record
	return stream.Worker{
		Process: func(doc *stream.Doc) error {
			records = append(records[:doc.Index()], mix.Record{})
			return parseRecord(doc, &records[doc.Index()])
		},
		Decide: func(docs []*stream.Doc) error {
			for i, doc := range docs {
				if !doc.Rejected() {
					catalog.Add(&records[i])
				}
			}
			return nil
		},
	}
}

// parseRecord fills record from doc, or rejects doc if it is quarantined.
func parseRecord(doc *stream.Doc, record *mix.Record) error {
	*record = mix.Record{
		ID:      doc.ID().Text(),
		Source:  doc.SourceName(),
		Domain:  doc.Field("domain").Text(),
		Tier:    doc.Field("quality_tier").Text(),
		License: doc.Field("license_expression").Text(),
		Score:   1,
	}
	if doc.Metadata(metrics.RejectedKey).Exists() || string(record.Tier) == "quarantine" {
		doc.Reject("quarantined", stream.None, stream.None)
		return nil
	}
	if len(record.ID) == 0 || len(record.ID) > mix.MaxIDBytes {
		return jsonl.Badf("sequences need an id of 1 to %d bytes to refer to; jconvert gives one", mix.MaxIDBytes)
	}
	var ok bool
	record.Split, ok = split.Parse(doc.Field("split").Text())
	if !ok {
		return jsonl.Badf(`field "split" is not train, validation or test; jsplit writes it`)
	}
	tokenCount, ok := doc.Field("token_count").Float()
	if !ok || !(tokenCount >= 1 && tokenCount <= math.MaxUint32) || tokenCount != math.Trunc(tokenCount) {
		return jsonl.Badf(`field "token_count" is not a positive integer; jtokens --eos writes it`)
	}
	record.Tokens = uint32(tokenCount)
	if score := doc.Field("quality_score"); score.Exists() {
		record.Score, ok = score.Float()
		if !ok || !(record.Score >= 0 && record.Score <= 1) {
			return jsonl.Badf(`field "quality_score" is not a number from 0 to 1; jtier writes it`)
		}
	}
	return nil
}
