package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/ulikunitz/xz"
)

func TestXZBlocksAreDecompressedInOrderOrFail(t *testing.T) {
	var expected []byte
	for i := range 40 {
		expected = fmt.Appendf(expected, "line %d\n", i)
	}
	var file bytes.Buffer
	writer, err := xz.WriterConfig{BlockSize: 100, DictCap: 4096}.NewWriter(&file)
	if err != nil {
		t.Fatal(err)
	}
	_, err = writer.Write(expected)
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	for _, memoryBudget := range []int64{0, 300, 1 << 20} {
		reader := NewXZPool(2, memoryBudget).NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		if actual, err := io.ReadAll(reader); err != nil || !bytes.Equal(actual, expected) {
			t.Errorf("memoryBudget=%d: actual %q, %v", memoryBudget, actual, err)
		}
	}
	for offset := 0; offset < file.Len(); offset += 7 {
		corrupt := bytes.Clone(file.Bytes())
		corrupt[offset] ^= 0x10
		reader := NewXZPool(2, 1<<20).NewReader(bytes.NewReader(corrupt), int64(len(corrupt)))
		if reader == nil { // left to the library
			continue
		}
		if actual, err := io.ReadAll(reader); err == nil && !bytes.Equal(actual, expected) {
			t.Errorf("a changed byte at %d gave other content and no error", offset)
		}
	}
}
