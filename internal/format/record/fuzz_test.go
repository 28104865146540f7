package record

import (
	"bytes"
	"testing"
)

func FuzzXZIndex(f *testing.F) {
	header := []byte(xzMagic + "\x00\x01\x00\x00\x00\x00")
	ending := buildXZEnding(header, xzBlock{unpaddedSize: 7, uncompressedSize: 300}, xzBlock{unpaddedSize: 4, uncompressedSize: 1})
	f.Add(bytes.Join([][]byte{header, make([]byte, 12), ending}, nil))
	f.Fuzz(func(t *testing.T, file []byte) {
		_, blocks := readXZIndex(bytes.NewReader(file), int64(len(file)))
		for _, block := range blocks {
			if block.offset < xzHeaderSize || block.offset+block.getPaddedSize() > int64(len(file)) {
				t.Fatalf("block %+v is outside the %d bytes of the file", block, len(file))
			}
		}
	})
}
