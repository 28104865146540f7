// Command gen trains the model of package extract, from labeled pages as JSONL on stdin:
//
//	go run ./internal/extract/gen -o internal/extract/model/model.bin < pages.jsonl
//
// A page has id, url and html, and either expected_text, or must_contain and
// must_not_contain. An optional weight, 1 by default, is its importance. The built-in
// model gives the news articles of Fundus the weight 2. The same pages give the same
// bytes, in any order. Retrain after any change to the tags or the features.
//
// Two groups of hosts are never trained on. Reserved hosts (see isReserved) are
// for independent checks. With -holdout, one fold of the other hosts is left out
// as well, for measurements.
package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"slices"
	"strings"

	"jsieve/internal/extract"
	"jsieve/internal/extract/model"
)

// holdoutFoldCount is the number of folds that -holdout chooses from.
const holdoutFoldCount = 4

type options struct {
	outputPath      string
	predictionsPath string
	holdoutFold     int
}

// labeledPage is one line of the input.
type labeledPage struct {
	ID             string   `json:"id"`
	URL            string   `json:"url"`
	Source         string   `json:"source"`
	Weight         float64  `json:"weight"`
	HTML           string   `json:"html"`
	ExpectedText   string   `json:"expected_text"`
	MustContain    []string `json:"must_contain"`
	MustNotContain []string `json:"must_not_contain"`
}

func main() {
	var opts options
	flag.StringVar(&opts.outputPath, "o", "model.bin", "the model file to write")
	flag.IntVar(&opts.holdoutFold, "holdout", -1, "leave out the hosts of this fold, from 0 to 3")
	flag.StringVar(&opts.predictionsPath, "predictions", "", "write the text of each page of the -holdout fold to this file")
	flag.Parse()
	if err := runTraining(os.Stdin, &opts); err != nil {
		log.Fatal(err)
	}
}

func runTraining(input io.Reader, opts *options) error {
	examples, heldOut, err := readPages(input, opts.holdoutFold)
	if err != nil {
		return err
	}
	if len(examples) == 0 {
		return errors.New("the input has no page to train on")
	}
	trained := trainModel(examples)
	encoded, err := trained.Encode()
	if err != nil {
		return err
	}
	if err := os.WriteFile(opts.outputPath, encoded, 0o644); err != nil {
		return err
	}
	if opts.predictionsPath == "" {
		return nil
	}
	return writePredictions(opts.predictionsPath, trained, heldOut)
}

// hostHash is the SHA-256 of a host name in lowercase and without "www.".
type hostHash [sha256.Size]byte

func hashHost(address string) (hostHash, error) {
	if !strings.Contains(address, "//") {
		address = "//" + address
	}
	scheme, rest, _ := strings.Cut(address, "//")
	authority, _, _ := strings.Cut(rest, "/") // real paths have invalid escapes
	parsed, err := url.Parse(scheme + "//" + authority)
	if err != nil {
		return hostHash{}, err
	}
	if parsed.Hostname() == "" {
		return hostHash{}, fmt.Errorf("url %q has no host", address)
	}
	return sha256.Sum256([]byte(strings.TrimPrefix(strings.ToLower(parsed.Hostname()), "www."))), nil
}

// getWord returns 32 bits of the hash. Each use takes other bits, so they are independent.
func (h hostHash) getWord(index int) uint32 { return binary.BigEndian.Uint32(h[4*index:]) }

// isReserved selects a third of the hosts: those whose SHA-256, in lower case and
// without "www.", starts with 32 bits that are divisible by 3.
func (h hostHash) isReserved() bool { return h.getWord(0)%3 == 0 }

func (h hostHash) getHoldoutFold() int { return int(h.getWord(1) % holdoutFoldCount) }

func (h hostHash) getStackingFold() int { return int(h.getWord(2) % stackingFoldCount) }

func readPages(input io.Reader, holdoutFold int) (examples []*example, heldOut []*labeledPage, err error) {
	decoder := jsontext.NewDecoder(bufio.NewReaderSize(input, 1<<20), jsontext.AllowInvalidUTF8(true))
	var loader exampleLoader
	reservedCount := 0
	for number := 1; ; number++ {
		page := new(labeledPage)
		err := json.UnmarshalDecode(decoder, page)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, nil, fmt.Errorf("page %d: %w", number, err)
		}
		host, err := hashHost(page.URL)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("page %d: %w", number, err)
		case page.Source == "daniel":
			// Its license, GPL-3.0, does not cover an embedded model.
			reservedCount++
		case host.isReserved():
			reservedCount++
		case host.getHoldoutFold() == holdoutFold:
			heldOut = append(heldOut, page)
		default:
			examples = append(examples, loader.loadExamples(page, host)...)
		}
	}
	slices.SortStableFunc(examples, func(a, b *example) int { return cmp.Compare(a.id, b.id) })
	log.Printf("%d examples; %d pages reserved, %d held out", len(examples), reservedCount, len(heldOut))
	return examples, heldOut, nil
}

func writePredictions(path string, trained *model.Model, pages []*labeledPage) error {
	extractor := extract.NewExtractor(trained, extract.Options{Format: extract.Text, Threshold: extract.DefaultThreshold})
	var output []byte
	for _, page := range pages {
		result, _ := extractor.Extract([]byte(page.HTML)) // a rejected page is scored as empty
		line, err := json.Marshal(map[string]string{"id": page.ID, "text": string(result.Text)}, json.Deterministic(true))
		if err != nil {
			return err
		}
		output = append(append(output, line...), '\n')
	}
	return os.WriteFile(path, output, 0o644)
}
