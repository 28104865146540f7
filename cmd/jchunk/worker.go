package main

import (
	"cmp"
	"slices"
	"strconv"

	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
	"jsieve/internal/text/chunk"
	"jsieve/internal/text/locale"
)

// worker holds the chunker and buffers of one goroutine.
type worker struct {
	language           string // --lang
	chunker            *chunk.Chunker
	idPrefix, quotedID []byte
}

func (w *worker) process(d *stream.Doc) error {
	languageData := locale.Lookup(cmp.Or(d.Language(w.language), "en"))
	if languageData == nil {
		d.Note("cut without abbreviations: no data for the language")
	}
	var chunkCount int64
	err := w.chunker.Split(d.Text(), languageData.Language(), func(piece []byte) {
		if chunkCount == 0 {
			w.idPrefix = setParentID(d, w.idPrefix[:0])
		}
		w.quotedID = jsonl.AppendString(w.quotedID[:0], strconv.AppendInt(w.idPrefix, chunkCount, 10))
		d.Set(jsonl.TopLevel, "id", w.quotedID)
		d.SetInt("chunk", chunkCount)
		d.SetText(piece)
		d.Emit()
		chunkCount++
	})
	if err == nil && chunkCount == 0 {
		d.Reject("empty", stream.None, stream.None)
	}
	return err
}

// setParentID sets parent_id, and appends the prefix of the chunks' ids to id,
// with capacity for their numbers. A chunk that is cut again keeps its parent, so
// that a split by parent still holds the entire document.
func setParentID(d *stream.Doc, id []byte) []byte {
	parent := d.ID()
	if parent.Exists() {
		id = parent.AppendText(id)
	} else {
		id = strconv.AppendInt(id, d.Position(), 10)
		parent = id
	}
	if old := d.Metadata("parent_id"); !old.Exists() || !d.Metadata("chunk").Exists() {
		if old.Exists() {
			d.Set(jsonl.InMetadata, "source_parent_id", old)
		}
		d.Set(jsonl.InMetadata, "parent_id", parent)
	}
	return slices.Grow(append(id, '#'), 20)
}
