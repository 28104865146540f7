package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jsieve/internal/fileio"
	"jsieve/internal/humanize"
)

// document is a record of a test corpus. A web page has HTML instead of Text.
type document struct{ ID, Text, HTML, Source, Lang string }

type inputs struct {
	sl, en, pl *input
	// Slow peers get an eighth of a corpus.
	slSample, enSample    *input
	slDistinct, enTenfold *input // four and ten times the size
	enGrowing             *input

	pages, repeatedPages, warc *input
	twoLabels, twoLabelsText   *input

	web, short, shortOnce, books, cjk, growing *input
	escaped, gzip, zstd                        *input
	giant, oneWord, manyShort, longBooks       *input
	slDocuments                                []document

	// These have the size that the user asked for.
	largeLabel                                          string
	large, gzipFiles, zstdFiles, wetFiles, parquetFiles *input
	enGzipFiles, plGzipFiles                            *input
}

func prepareInputs(corpus string, largeSize int) *inputs {
	check(os.RemoveAll(dataDir))
	sl, en, pl := readCorpus(corpus, "sl"), readCorpus(corpus, "en"), readCorpus(corpus, "pl")
	pages := readCorpus(corpus, "html/crawl")
	cjk := slices.DeleteFunc(readCorpus(corpus, "labelled/web_hplt3"), func(d document) bool {
		return d.Lang != "cmn_Hans" && d.Lang != "jpn_Jpan"
	})
	var web, books, short []document
	for _, d := range sl {
		switch size := len(d.Text); {
		case size > 100e3:
			books = append(books, d)
		case size < 20e3:
			web = append(web, d)
			short = append(short, splitDocument(d, 200)...)
		}
	}
	twoLabels := slices.Clone(en)
	for i := range twoLabels {
		twoLabels[i].Source = strconv.FormatBool(en[i].Source == en[0].Source)
	}
	const typical = 30e6
	newFile := func(name string, documents []document) *input {
		return &input{name: name, documents: slices.Values(documents)}
	}
	newDirectory := func(name string, documents []document) *input {
		return &input{name: name, documents: generateDistinct(documents, largeSize), fileCount: 32}
	}
	return &inputs{
		slDocuments: sl,
		sl:          newFile("sl.jsonl", sl),
		en:          newFile("en.jsonl", en),
		pl:          newFile("pl.jsonl", pl),
		slSample:    newFile("sl-sample.jsonl", drawSample(sl)),
		enSample:    newFile("en-sample.jsonl", drawSample(en)),
		slDistinct:  &input{name: "distinct.jsonl", documents: generateDistinct(sl, 110e6)},
		enTenfold:   &input{name: "en10.jsonl", documents: generateDistinct(en, 373e6)},
		enGrowing:   &input{name: "en-growing.jsonl", documents: generateGrowing(en, 300e6)},

		pages:         newFile("pages.jsonl", pages),
		repeatedPages: newFile("repeated-pages.jsonl", slices.Repeat(pages, 8)),
		warc:          newFile("pages.warc.gz", slices.Repeat(pages, 8)),
		twoLabels:     newFile("two-labels.jsonl", twoLabels),
		twoLabelsText: newFile("two-labels.txt", twoLabels),

		web:       &input{name: "web.jsonl", documents: generateDistinct(web, typical)},
		short:     &input{name: "short.jsonl", documents: generateDistinct(short, typical)},
		shortOnce: newFile("short-once.jsonl", short),
		books:     &input{name: "books.jsonl", documents: generateDistinct(books, typical)},
		cjk:       &input{name: "cjk.jsonl", documents: generateDistinct(cjk, typical)},
		growing:   &input{name: "growing.jsonl", documents: generateGrowing(web, 4*typical)},
		escaped:   &input{name: "escaped.jsonl", documents: generateDistinct(web, typical), escaped: true},
		gzip:      &input{name: "web.jsonl.gz", documents: generateDistinct(web, typical)},
		zstd:      &input{name: "web.jsonl.zst", documents: generateDistinct(web, typical)},

		giant:     &input{name: "giant.jsonl", documents: joinDocuments(generateDistinct(sl, 100e6), 100e6)},
		oneWord:   newFile("oneword.jsonl", []document{{ID: "word", Text: strings.Repeat("beseda ", typical/10), Source: "word"}}),
		manyShort: &input{name: "manyshort.jsonl", documents: generateDistinct(short, 100e6)},
		longBooks: &input{name: "longbooks.jsonl", documents: joinDocuments(generateDistinct(sl, 400e6), 5e6)},

		largeLabel:   humanize.Bytes(int64(largeSize)),
		large:        &input{name: "large.jsonl", documents: generateDistinct(sl, largeSize)},
		gzipFiles:    newDirectory("large.jsonl.gz", sl),
		zstdFiles:    newDirectory("large.jsonl.zst", sl),
		wetFiles:     newDirectory("large.warc.wet.gz", sl),
		parquetFiles: newDirectory("large.parquet", sl),
		enGzipFiles:  newDirectory("en.jsonl.gz", en),
		plGzipFiles:  newDirectory("pl.jsonl.gz", pl),
	}
}

func readCorpus(dir, name string) (documents []document) {
	r := must(fileio.Open(filepath.Join(dir, name+".jsonl.zst")))
	defer r.Close()
	for decoder := json.NewDecoder(r); ; {
		var d document
		err := decoder.Decode(&d)
		if errors.Is(err, io.EOF) {
			return documents
		}
		check(err)
		documents = append(documents, d)
	}
}

// drawSample returns every eighth document in order of length, so that the
// sample has the corpus's distribution of lengths.
func drawSample(documents []document) (sample []document) {
	const step = 8
	sorted := slices.SortedStableFunc(slices.Values(documents), func(left, right document) int { return len(right.Text) - len(left.Text) })
	for i := step / 2; i < len(sorted); i += step {
		sample = append(sample, sorted[i])
	}
	return sample
}

// generateGrowing yields about size bytes whose vocabulary keeps growing: the
// documents, then copies that each permute the letters of the long words.
func generateGrowing(documents []document, size int) iter.Seq[document] {
	findWordEnd := func(text []byte, start int) (end int, isLong bool) {
		const minLength = 8
		end = start
		for end < len(text) && text[end]-'a' < 26 {
			end++
		}
		return end, end-start >= minLength
	}
	return func(yield func(document) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		alphabet := []byte("abcdefghijklmnopqrstuvwxyz")
		for i, total := 0, 0; total < size; i++ {
			if i > 0 && i%len(documents) == 0 {
				random.Shuffle(len(alphabet), func(a, b int) { alphabet[a], alphabet[b] = alphabet[b], alphabet[a] })
			}
			d := documents[i%len(documents)]
			text := []byte(d.Text)
			for start := 0; start < len(text); {
				end, isLong := findWordEnd(text, start)
				for ; isLong && start < end; start++ {
					text[start] = alphabet[text[start]-'a']
				}
				start = end + 1
			}
			d.ID, d.Text = fmt.Sprintf("%s/%d", d.ID, i/len(documents)), string(text)
			total += len(text)
			if !yield(d) {
				return
			}
		}
	}
}

// splitDocument splits a document at the first space after each size bytes.
func splitDocument(d document, size int) (pieces []document) {
	for text := d.Text; len(text) > size; {
		space := strings.IndexByte(text[size:], ' ')
		if space < 0 {
			break
		}
		pieces = append(pieces, document{ID: fmt.Sprint(len(pieces)), Text: text[:size+space], Source: d.Source})
		text = text[size+space+1:]
	}
	return pieces
}

// joinDocuments concatenates documents into ones of at least size bytes.
func joinDocuments(documents iter.Seq[document], size int) iter.Seq[document] {
	return func(yield func(document) bool) {
		var text []byte
		for d := range documents {
			text = append(append(text, d.Text...), '\n')
			if len(text) < size {
				continue
			}
			if !yield(document{ID: d.ID, Text: string(text), Source: "joined"}) {
				return
			}
			text = text[:0]
		}
	}
}

// generateWord returns a different pronounceable word for each number.
func generateWord(number int) string {
	const onsets, vowels, codas = "bdgklmnprstvz", "aeiou", "lnrs"
	syllable := string([]byte{onsets[number%13], vowels[number/13%5], codas[number/65%4]})
	if number >= 13*5*4 {
		return syllable + generateWord(number/(13*5*4))
	}
	return syllable
}

// generateDistinct yields about size bytes of text with no duplicates: the
// documents, then copies that each insert their own word at every eighth space.
func generateDistinct(documents []document, size int) iter.Seq[document] {
	return func(yield func(document) bool) {
		for i, total := 0, 0; total < size; i++ {
			d := documents[i%len(documents)]
			if round := i / len(documents); round > 0 {
				words := strings.Split(d.Text, " ")
				for j := round % 8; j < len(words); j += 8 {
					words[j] += " " + generateWord(round)
				}
				d.ID, d.Text = fmt.Sprintf("%s/%d", d.ID, round), strings.Join(words, " ")
			}
			total += len(d.Text)
			if !yield(d) {
				return
			}
		}
	}
}
