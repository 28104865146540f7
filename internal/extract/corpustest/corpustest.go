// Package corpustest reads the web pages of the test corpus, for tests and benchmarks.
package corpustest

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// ReadPages returns up to maxCount pages of a file in $JSIEVE_CORPUS/html.
// It skips the test if the variable is not set.
func ReadPages(tb testing.TB, name string, maxCount int) (pages [][]byte) {
	corpus := os.Getenv("JSIEVE_CORPUS")
	if corpus == "" {
		tb.Skip("JSIEVE_CORPUS is not set")
	}
	file, err := os.Open(filepath.Join(corpus, "html", name))
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := zstd.NewReader(file)
	if err != nil {
		tb.Fatal(err)
	}
	defer reader.Close()
	decoder := jsontext.NewDecoder(reader)
	for len(pages) < maxCount {
		var page struct {
			HTML string `json:"html"`
		}
		err := json.UnmarshalDecode(decoder, &page)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			tb.Fatal(err)
		}
		pages = append(pages, []byte(page.HTML))
	}
	return pages
}
