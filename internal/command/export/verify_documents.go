package export

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"

	"jsieve/internal/dataset/split"
	"jsieve/internal/stream"
)

// rowInfo is what the checks across documents need of one row.
type rowInfo struct {
	split    split.Split
	group    split.Group
	textHash [16]byte
	tokens   tokenRange
}

// verifyDocuments checks each document and the separation of the splits. It fills v.catalog and v.tokenRanges.
func (v *verifier) verifyDocuments() (string, error) {
	splitsByGroup := map[split.Group]split.Split{}
	splitsByText := map[[16]byte]split.Split{}
	addRow := func(doc *stream.Doc, row rowInfo) error {
		if other, ok := splitsByGroup[row.group]; ok && other != row.split {
			return fmt.Errorf("%s: group %s is in both %s and %s", doc.Location(), doc.Field("group_id"), other, row.split)
		}
		if other, ok := splitsByText[row.textHash]; ok {
			return fmt.Errorf("%s: its text is also in %s", doc.Location(), other)
		}
		if doc.Rejected() {
			return fmt.Errorf("%s: a quarantined document", doc.Location())
		}
		splitsByGroup[row.group] = row.split
		splitsByText[row.textHash] = row.split
		v.tokenRanges = append(v.tokenRanges, row.tokens)
		return nil
	}
	newWorker := func() stream.Worker {
		catalogWorker := newCatalogWorker(&v.catalog)
		var rows []rowInfo
		return stream.Worker{
			Process: func(doc *stream.Doc) error {
				row, err := verifyRow(doc)
				if err != nil {
					return err
				}
				rows = append(rows[:doc.Index()], row)
				return catalogWorker.Process(doc)
			},
			Decide: func(docs []*stream.Doc) error {
				for i, doc := range docs {
					if err := addRow(doc, rows[i]); err != nil {
						return err
					}
				}
				return catalogWorker.Decide(docs)
			},
		}
	}
	if err := v.consume(v.listSources(v.data, v.data.Files), stream.Job{NewWorker: newWorker}); err != nil {
		return "", err
	}
	return fmt.Sprintf("ok: %s documents match their hashes; no id or text occurs twice, and none of %s groups is in two splits",
		formatCount(v.data.Rows), formatCount(int64(len(splitsByGroup)))), v.catalog.CheckIDs()
}

// verifyRow checks that a document's columns agree with its text and its directory.
func verifyRow(doc *stream.Doc) (rowInfo, error) {
	source, _ := doc.Source()
	rowSplit, isValidSplit := split.Parse(doc.Field("split").Text())
	if !isValidSplit || filepath.Base(filepath.Dir(source.Path)) != rowSplit.String() {
		return rowInfo{}, fmt.Errorf("its split is %s, but it is in another directory", doc.Field("split"))
	}
	sum := sha256.Sum256(doc.Text())
	var hexSum [2 * len(sum)]byte
	if !bytes.Equal(doc.Field("text_sha256").Text(), hex.AppendEncode(hexSum[:0], sum[:])) {
		return rowInfo{}, errors.New("the text does not have its text_sha256")
	}
	for _, name := range [...]string{"group_id", "upstream_file", "upstream_row", "license_expression"} {
		if !doc.Field(name).Exists() {
			return rowInfo{}, fmt.Errorf("it has no %s", name)
		}
	}
	tokenOffset, _ := doc.Field("token_offset").Float()
	tokenCount, _ := doc.Field("token_count").Float()
	return rowInfo{
		split:    rowSplit,
		group:    split.NewGroup(doc.Field("group_id").Text()),
		textHash: [16]byte(sum[:16]),
		tokens:   tokenRange{start: uint64(tokenOffset), end: uint64(tokenOffset + tokenCount)},
	}, nil
}
