package fasttext

import (
	"bufio"
	"encoding/binary"
	"io"
	"unsafe"
)

// Write writes the model as a .bin file.
func (t *Trained) Write(w io.Writer) error {
	out := bufio.NewWriterSize(w, 1<<20) // its errors are sticky until Flush
	_ = binary.Write(out, binary.LittleEndian, &t.header)
	writeEntry := func(name []byte, count int64, entryType byte) {
		entry := append(append(out.AvailableBuffer(), name...), 0)
		_, _ = out.Write(append(binary.LittleEndian.AppendUint64(entry, uint64(count)), entryType))
	}
	for _, id := range t.wordsByRow {
		writeEntry(t.examples.getWord(id), t.examples.words[id].count, 0)
	}
	for _, id := range t.labelsByRow {
		label := t.examples.labels[id]
		writeEntry([]byte(labelPrefix+label.name), label.count, entryLabel)
	}
	for _, m := range []matrix{t.input, t.output} {
		_ = out.WriteByte(0) // not quantized
		_ = binary.Write(out, binary.LittleEndian, [2]int64{int64(m.rowCount()), int64(m.width)})
		_, _ = out.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(m.values))), 4*len(m.values)))
	}
	return out.Flush()
}
