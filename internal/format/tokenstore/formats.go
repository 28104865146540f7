package tokenstore

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
)

// Format is the layout of a store's ids and index. All integers are little-endian.
type Format string

// The formats.
const (
	Native    Format = "numpy"     // two arrays for numpy.memmap
	Megatron  Format = "megatron"  // Megatron-LM's indexed dataset, with the prefix "tokens"
	Datatrove Format = "datatrove" // datatrove's and nanotron's
	OLMo      Format = "olmo"      // OLMo's: the .npy file has no NumPy header
)

// Formats lists the formats.
var Formats = []Format{Native, Megatron, Datatrove, OLMo}

// TokensFile returns the name of the file of ids.
func (f Format) TokensFile() string {
	switch f {
	case Datatrove:
		return "tokens.ds"
	case OLMo:
		return "tokens.npy"
	}
	return TokensFile
}

// IndexFile returns the name of the file of document bounds, which no other format has.
func (f Format) IndexFile() string {
	switch f {
	case Megatron:
		return "tokens.idx"
	case Datatrove:
		return "tokens.ds.index"
	case OLMo:
		return "tokens.csv.gz"
	}
	return OffsetsFile
}

// getIDBytes returns the size of an id. OLMo infers it from the vocabulary, as the smallest that fits.
func (f Format) getIDBytes(vocabSize int) int {
	switch {
	case vocabSize > 1<<16:
		return 4
	case vocabSize <= 1<<8 && f == OLMo:
		return 1
	}
	return 2
}

// appendIndexEntry appends the entry of the document that has the tokens [start, end).
func (f Format) appendIndexEntry(dst []byte, start, end int64) []byte {
	if f != OLMo {
		return binary.LittleEndian.AppendUint64(dst, uint64(end))
	}
	dst = append(strconv.AppendInt(dst, start, 10), ',')
	return append(strconv.AppendInt(dst, end, 10), '\n')
}

// writeMegatronIndex converts the document ends in w.scratch. Each document is one sequence. After
// the header come three arrays: each sequence's length in tokens, each sequence's start in bytes,
// and each document's first sequence, followed by the sequence count.
func (w *Writer) writeMegatronIndex() error {
	const version, uint16Code, int32Code = 1, 8, 4
	file, err := w.options.Create(Megatron.IndexFile())
	if err != nil {
		return err
	}
	output := bufio.NewWriterSize(file, indexBufferBytes)
	count := uint64(w.description.Documents)
	header := binary.LittleEndian.AppendUint64([]byte("MMIDIDX\x00\x00"), version)
	if w.idBytes == 2 {
		header = append(header, uint16Code)
	} else {
		header = append(header, int32Code)
	}
	header = binary.LittleEndian.AppendUint64(header, count)
	header = binary.LittleEndian.AppendUint64(header, count+1)
	if _, err := output.Write(header); err != nil {
		return err
	}
	err = w.forEachDocument(func(start, end uint64) error {
		if end-start > math.MaxInt32 {
			return fmt.Errorf("a document has %d tokens; the megatron format allows %d", end-start, math.MaxInt32)
		}
		_, err := output.Write(binary.LittleEndian.AppendUint32(output.AvailableBuffer(), uint32(end-start)))
		return err
	})
	if err != nil {
		return err
	}
	writeUint64 := func(value uint64) error {
		_, err := output.Write(binary.LittleEndian.AppendUint64(output.AvailableBuffer(), value))
		return err
	}
	err = w.forEachDocument(func(start, _ uint64) error { return writeUint64(start * uint64(w.idBytes)) })
	for sequence := uint64(0); sequence <= count && err == nil; sequence++ {
		err = writeUint64(sequence)
	}
	if err != nil {
		return err
	}
	return output.Flush()
}

// forEachDocument reads w.scratch from its start, and calls visit with each document's bounds in tokens.
func (w *Writer) forEachDocument(visit func(start, end uint64) error) error {
	if _, err := w.scratch.Seek(0, io.SeekStart); err != nil {
		return err
	}
	reader := bufio.NewReaderSize(w.scratch, indexBufferBytes)
	entry := make([]byte, 8)
	var start uint64
	for range w.description.Documents {
		if _, err := io.ReadFull(reader, entry); err != nil {
			return err
		}
		end := binary.LittleEndian.Uint64(entry)
		if err := visit(start, end); err != nil {
			return err
		}
		start = end
	}
	return nil
}

func (w *Writer) writeDatatroveMetadata() error {
	file, err := w.options.Create(Datatrove.TokensFile() + ".metadata")
	if err != nil {
		return err
	}
	tokenCount := w.description.Tokens
	_, err = fmt.Fprintf(file, "%s|%d\n%d\n%sT", w.options.TokenizerReference, w.idBytes, tokenCount, formatMetric(tokenCount))
	return err
}

// formatMetric formats count with three significant digits, a space and an SI prefix: "1.50 k".
func formatMetric(count int64) string {
	prefixes := []string{"", "k", "M", "G", "T", "P", "E"}
	thousands := (len(strconv.FormatInt(count, 10)) - 1) / 3
	value := float64(count) / math.Pow10(3*thousands)
	for decimals := 2; decimals >= 0; decimals-- {
		digits := strconv.FormatFloat(value, 'f', decimals, 64)
		if len(digits) == 3+min(decimals, 1) { // three digits, and a point if there are decimals
			return digits + " " + prefixes[thousands]
		}
	}
	return "1.00 " + prefixes[thousands+1] // the value rounds to 1000
}
