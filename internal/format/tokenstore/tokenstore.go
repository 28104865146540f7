// Package tokenstore writes token ids in the formats that trainers read. A store is a directory with
// a flat array of ids, an index of the documents' bounds, and a description.
package tokenstore

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"slices"
)

// Version is the version of the description.
const Version = 1

// The files of a store in the Native format. Every format has a DescriptionFile.
const (
	TokensFile      = "tokens.bin"  // the ids of all documents, each ending in one EOS
	OffsetsFile     = "offsets.bin" // where each document starts, in tokens, and then the total
	DescriptionFile = "store.json"
)

// Description is the content of DescriptionFile. The types are in NumPy's notation.
type Description struct {
	Version         int     `json:"version"`
	Format          Format  `json:"format,omitempty"` // omitted for Native
	Dtype           string  `json:"dtype"`
	OffsetsDtype    string  `json:"offsets_dtype,omitempty"` // only for Native
	Documents       int64   `json:"documents"`
	Tokens          int64   `json:"tokens"`
	VocabSize       int     `json:"vocab_size"`
	EOS             uint32  `json:"eos_id"`
	BOS             *uint32 `json:"bos_id,omitempty"`
	TokensSHA256    string  `json:"tokens_sha256"`
	TokenizerName   string  `json:"tokenizer_name,omitempty"`
	TokenizerSHA256 string  `json:"tokenizer_sha256,omitempty"` // omitted when tokens are bytes
}

// Options describe a new store.
type Options struct {
	Format          Format
	VocabSize       int
	EOS             uint32
	BOS             *uint32 // nil if documents have no begin token
	TokenizerName   string
	TokenizerSHA256 string
	// TokenizerReference is the Hub name or path by which a reader of Datatrove loads the tokenizer.
	TokenizerReference string
	// Create starts a file of the store, and compresses one whose name ends in ".gz".
	Create func(name string) (io.Writer, error)
	// CreateScratch returns a temporary file.
	CreateScratch func() (io.ReadWriteSeeker, error)
}

// Writer writes a store, a Batch at a time.
type Writer struct {
	options           Options
	description       Description
	idBytes           int
	descriptionOutput io.Writer
	tokens            io.Writer
	index             *bufio.Writer      // Megatron's goes to scratch first, because its header has the count
	scratch           io.ReadWriteSeeker // only for Megatron
	digest            hash.Hash
}

// NewWriter starts a store. The description is created first, so that it marks a complete store if
// the caller commits the files in reverse order.
func NewWriter(options Options) (*Writer, error) {
	w := &Writer{options: options, digest: sha256.New(), idBytes: options.Format.getIDBytes(options.VocabSize)}
	w.description = Description{
		Version:         Version,
		Format:          options.Format,
		Dtype:           fmt.Sprintf("<u%d", w.idBytes),
		VocabSize:       options.VocabSize,
		EOS:             options.EOS,
		BOS:             options.BOS,
		TokenizerName:   options.TokenizerName,
		TokenizerSHA256: options.TokenizerSHA256,
	}
	var err error
	w.descriptionOutput, err = options.Create(DescriptionFile)
	if err != nil {
		return nil, err
	}
	w.tokens, err = options.Create(options.Format.TokensFile())
	if err != nil {
		return nil, err
	}
	var index io.Writer
	if options.Format == Megatron {
		w.scratch, err = options.CreateScratch()
		index = w.scratch
	} else {
		index, err = options.Create(options.Format.IndexFile())
	}
	if err != nil {
		return nil, err
	}
	w.index = bufio.NewWriterSize(index, indexBufferBytes)
	if options.Format == Native {
		w.description.Format = ""
		w.description.OffsetsDtype = "<u8"
		_, err = w.index.Write(make([]byte, 8))
	}
	return w, err
}

const indexBufferBytes = 64 << 10

// Batch holds documents that one goroutine has encoded.
type Batch struct {
	idBytes int
	data    []byte
	counts  []int
}

// NewBatch returns an empty Batch for w.
func (w *Writer) NewBatch() *Batch { return &Batch{idBytes: w.idBytes} }

// Add adds a document.
func (b *Batch) Add(ids []uint32) {
	b.counts = append(b.counts, len(ids))
	data := slices.Grow(b.data, len(ids)*b.idBytes)
	switch b.idBytes {
	case 1:
		for _, id := range ids {
			data = append(data, byte(id))
		}
	case 2:
		for _, id := range ids {
			data = binary.LittleEndian.AppendUint16(data, uint16(id))
		}
	default:
		for _, id := range ids {
			data = binary.LittleEndian.AppendUint32(data, id)
		}
	}
	b.data = data
}

// Hash adds a batch to the checksum. It sees the batches in order, each before Write does, and may
// run concurrently with the Write of an earlier one.
func (w *Writer) Hash(b *Batch) { w.digest.Write(b.data) }

// Write appends a batch and empties it. It calls setOffset with the offset of each document, in tokens.
func (w *Writer) Write(b *Batch, setOffset func(index int, offset int64)) error {
	for index, count := range b.counts {
		start := w.description.Tokens
		setOffset(index, start)
		w.description.Documents++
		w.description.Tokens += int64(count)
		entry := w.options.Format.appendIndexEntry(w.index.AvailableBuffer(), start, w.description.Tokens)
		if _, err := w.index.Write(entry); err != nil {
			return err
		}
	}
	_, err := w.tokens.Write(b.data)
	b.data = b.data[:0]
	b.counts = b.counts[:0]
	return err
}

// Finish completes the index and writes the description.
func (w *Writer) Finish() error {
	err := w.index.Flush()
	switch {
	case err != nil:
	case w.options.Format == Megatron:
		err = w.writeMegatronIndex()
	case w.options.Format == Datatrove:
		err = w.writeDatatroveMetadata()
	}
	if err != nil {
		return err
	}
	w.description.TokensSHA256 = hex.EncodeToString(w.digest.Sum(nil))
	encoder := json.NewEncoder(w.descriptionOutput)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(w.description)
}
