package quality

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func readCorpusTexts(b *testing.B, language string) (texts [][]byte) {
	corpus := os.Getenv("JSIEVE_CORPUS")
	if corpus == "" {
		b.Skip("JSIEVE_CORPUS is not set")
	}
	packed, err := os.ReadFile(filepath.Join(corpus, language+".jsonl.zst"))
	if err != nil {
		b.Fatal(err)
	}
	lines, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		b.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(lines)); ; {
		var doc struct{ Text string }
		if err := decoder.Decode(&doc); err == io.EOF {
			return texts
		} else if err != nil {
			b.Fatal(err)
		}
		texts = append(texts, []byte(doc.Text))
	}
}

func BenchmarkEvaluate(b *testing.B) {
	for _, language := range []string{"sl", "en", "pl"} {
		texts := readCorpusTexts(b, language)
		for _, rules := range []string{"default", "datatrove"} {
			b.Run(language+"/"+rules, func(b *testing.B) {
				settings := DefaultSettings()
				settings.Datatrove = rules == "datatrove"
				filter := NewFilter(settings)
				b.SetBytes(int64(len(bytes.Join(texts, nil))))
				for b.Loop() {
					for _, doc := range texts {
						filter.Evaluate(doc, language)
					}
				}
			})
		}
	}
}
