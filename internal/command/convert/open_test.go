package convert

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ulikunitz/xz"

	"jsieve/internal/dataset/remote"
	"jsieve/internal/fileio"
	"jsieve/internal/format/record"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

func convertFile(path string) (documents int64, err error) {
	c, err := New([]string{path}, Options{TextField: "text", MaxBytes: 1 << 20, Unit: record.Line, Note: func(string) {}, Remote: remote.NewClient("", 0)})
	if err != nil {
		return 0, err
	}
	var report metrics.Report
	// Not even --skip-bad may turn a truncated file into a success.
	options := stream.Options{Cores: 1, TextField: "text", MaxLineBytes: 1 << 20, SkipBad: true, MaxBadFraction: 1, Out: io.Discard}
	err = stream.Run(c.Sources(), c.Job(), options, &report)
	return report.Out.Documents, err
}

func TestEveryTruncationOfACompressedFileFails(t *testing.T) {
	var plain []byte
	for i := range 4 {
		plain = fmt.Appendf(plain, "{\"text\":\"line %d\"}\n", i)
	}
	compress := func(newWriter func(io.Writer) (io.WriteCloser, error)) []byte {
		var out bytes.Buffer
		w, err := newWriter(&out)
		if err == nil {
			_, err = w.Write(plain)
		}
		if err != nil || w.Close() != nil {
			t.Fatal("cannot compress:", err)
		}
		return out.Bytes()
	}
	// Go has no bzip2 writer, so this is plain as the bzip2 command writes it.
	bzip2, _ := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWdHq9B0AACBZgAAQUAB4EAIlBEogAFCmAAmgVVGgPJNlLINElmYnMmSiCjgoswaLMH4u5IpwoSGj1eg6")
	// An xz block for each line allows truncations that leave only complete lines.
	blocks := xz.WriterConfig{BlockSize: int64(len(plain) / 4), DictCap: 4096}
	for suffix, complete := range map[string][]byte{
		".gz": compress(fileio.Gzip.NewWriter), ".zst": compress(fileio.Zstd.NewWriter), ".bz2": bzip2,
		".xz": compress(func(w io.Writer) (io.WriteCloser, error) { return blocks.NewWriter(w) }),
	} {
		for _, format := range []string{".jsonl", ".txt"} {
			path := filepath.Join(t.TempDir(), "truncated"+format+suffix)
			convertData := func(data []byte) (int64, error) {
				if err := os.WriteFile(path, data, 0o666); err != nil {
					t.Fatal(err)
				}
				return convertFile(path)
			}
			if n, err := convertData(append(complete[:len(complete):len(complete)], complete...)); n != 8 || err != nil {
				t.Errorf("two copies of %s: %d documents, %v", path, n, err)
			}
			for size := range len(complete) {
				if _, err := convertData(complete[:size]); err == nil || strings.Count(err.Error(), path) != 1 {
					t.Errorf("%d of the %d bytes of %s: %v", size, len(complete), path, err)
				}
			}
		}
	}
}
