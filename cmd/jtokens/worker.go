package main

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"

	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
	"jsieve/internal/tokenizer"
)

// worker holds the encoder and buffers of one goroutine.
type worker struct {
	*job
	encoder    *tokenizer.Encoder
	ids        []uint32
	json       []byte
	tokenCount int64
}

func (w *worker) newCountWorker() stream.Worker {
	if w.idTable != nil {
		return stream.Worker{Process: func(doc *stream.Doc) error {
			w.encodeAndTag(doc)
			return nil
		}}
	}
	return stream.Worker{Process: func(doc *stream.Doc) error {
		count := int64(len(w.prefix) + w.encoder.Count(doc.Text()) + len(w.suffix))
		w.tokenCount += count
		doc.SetInt("token_count", count)
		doc.KeepOriginal("token_count")
		return nil
	}}
}

// appendIDs appends the ids of text to w.ids, with the BOS and EOS.
func (w *worker) appendIDs(text []byte) {
	start := len(w.ids)
	w.ids = append(w.ids, w.prefix...)
	w.ids = w.encoder.Append(w.ids, text)
	w.ids = append(w.ids, w.suffix...)
	w.tokenCount += int64(len(w.ids) - start)
}

// encodeAndTag sets w.ids to the ids of doc, and writes token_count and, if requested, token_ids.
func (w *worker) encodeAndTag(doc *stream.Doc) {
	w.ids = w.ids[:0]
	w.appendIDs(doc.Text())
	doc.SetInt("token_count", int64(len(w.ids)))
	doc.KeepOriginal("token_count")
	if w.idTable != nil {
		w.json = w.idTable.appendArray(w.json[:0], nil, w.ids)
		doc.Set(jsonl.InMetadata, "token_ids", w.json)
	}
}

// idTable holds the decimal digits of each id and a comma, padded with zero bytes. Formatting the
// ids one by one would take longer than encoding the text.
type idTable []uint64

func newIDTable(size int) idTable {
	table := make(idTable, size)
	for id := range table {
		var text [8]byte // ids have at most seven digits
		text[len(strconv.AppendInt(text[:0], int64(id), 10))] = ','
		table[id] = binary.LittleEndian.Uint64(text[:])
	}
	return table
}

// appendArray appends the ids of head and then tail as one JSON array.
func (t idTable) appendArray(dst []byte, head, tail []uint32) []byte {
	if len(head)+len(tail) == 0 {
		return append(dst, "[]"...)
	}
	dst = slices.Grow(append(dst, '['), 8*(len(head)+len(tail)))
	for _, ids := range [...][]uint32{head, tail} {
		for _, id := range ids {
			binary.LittleEndian.PutUint64(dst[len(dst):len(dst)+8], t[id])
			dst = dst[:len(dst)+(bits.Len64(t[id])+7)/8]
		}
	}
	dst[len(dst)-1] = ']'
	return dst
}
