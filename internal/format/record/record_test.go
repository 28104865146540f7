package record

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"jsieve/internal/dataset"
	"jsieve/internal/jsonl"
)

func newTestOptions(unit Unit) *Options {
	return &Options{TextField: "text", MaxBytes: 4 << 20, MaxPageBytes: 2 << 20, Unit: unit, Note: func(string) {}, CountSkipped: func(string) {}}
}

// result is what a reader yields. A bad record is "bad".
type result struct {
	records []string
	lines   []int64
	err     error
}

func (r *result) addRecords(reader jsonl.RecordReader) {
	for {
		record, err := reader.Next([]byte("x"))
		switch {
		case err == nil:
			r.records = append(r.records, string(record[1:]))
		case isBadRecord(err):
			r.records = append(r.records, "bad")
		case errors.Is(err, io.EOF):
			return
		default:
			r.err = err
			return
		}
		r.lines = append(r.lines, reader.Line())
	}
}

// readAll takes all parts before it decodes any, as concurrent workers may.
func readAll(format dataset.Format, input io.Reader, isLive bool, options *Options) (r result) {
	reader, err := NewReader(format, Input{Reader: bufio.NewReader(input), IsLive: isLive}, options)
	var parts []jsonl.RecordReader
	if reader.Records != nil {
		parts = append(parts, reader.Records)
	}
	for reader.Parts != nil && err == nil {
		var part jsonl.RecordReader
		part, err = reader.Parts.NextPart()
		if err == nil {
			parts = append(parts, part)
		}
	}
	for _, part := range parts {
		r.addRecords(part)
		if r.err != nil {
			return r
		}
		if closer, isCloser := part.(io.Closer); isCloser {
			closer.Close()
		}
	}
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	return r
}

func readString(format dataset.Format, input string, unit Unit) result {
	return readAll(format, strings.NewReader(input), false, newTestOptions(unit))
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// readInAllChunkings checks that the result is the same when the input is one
// chunk, and when it arrives byte by byte and so has a chunk for each record.
func readInAllChunkings(t fataler, format dataset.Format, input string, unit Unit) result {
	t.Helper()
	expected := readString(format, input, unit)
	defer func(size int) { chunkSize = size }(chunkSize)
	for _, isLive := range []bool{true, false} {
		actual := readAll(format, iotest.OneByteReader(strings.NewReader(input)), isLive, newTestOptions(unit))
		if !slices.Equal(actual.records, expected.records) || !slices.Equal(actual.lines, expected.lines) || fmt.Sprint(actual.err) != fmt.Sprint(expected.err) {
			t.Fatalf("input %q\nin one chunk: %v\nin many, isLive=%v: %v", input, expected, isLive, actual)
		}
		chunkSize = 16
	}
	return expected
}

func requireRecords(t fataler, actual result, expected ...string) {
	t.Helper()
	if actual.err != nil || !slices.Equal(actual.records, expected) {
		t.Fatalf("actual %s, %v\nexpected %s", actual.records, actual.err, expected)
	}
}

// fuzzFormat checks that a reader terminates, is independent of chunking and,
// if it builds the records itself, yields valid JSON.
func fuzzFormat(f *testing.F, format dataset.Format, seeds ...string) {
	for i, seed := range seeds {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, input string, unit uint8) {
		for _, record := range readInAllChunkings(t, format, input, []Unit{File, Paragraph, Line}[unit%3]).records {
			isValid := record == "bad" || format == dataset.JSON || json.Valid([]byte(record)) && jsonl.CheckUTF8([]byte(record)) == nil
			if strings.Contains(record, "\n") || !isValid {
				t.Fatalf("not one line of JSON: %q", record)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	fuzzFormat(f, dataset.Text, "a\r\nb\n\n c\r", "\n\na\n \nb", "a\nb", "\na\n\n b \n\u00a0\n\n")
}

func FuzzJSON(f *testing.F) {
	fuzzFormat(f, dataset.JSON, "[\n{\"a\": [1, {}], \"b\": \"\\\\\\\"]\"},\r\n\"s\", 12, null]", "{\n}{\"a\":NaN}\n[]")
}

var textWithSyntaxCharacters = rapid.StringOf(rapid.RuneFrom([]rune("ač ,;\t\"\\\n]}")))

func TestJSONReadsWhatEncodingJSONWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := []any{}
		for _, text := range rapid.SliceOf(textWithSyntaxCharacters).Draw(t, "texts") {
			expected = append(expected, map[string]any{"text": text, text: []any{text, map[string]any{}}})
		}
		file, err := json.MarshalIndent(expected, "", "\t")
		if err != nil {
			t.Fatal(err)
		}
		requireValues(t, dataset.JSON, string(file), expected)
	})
}

func requireValues(t *rapid.T, format dataset.Format, file string, expected []any) {
	read := readInAllChunkings(t, format, file, File)
	if read.err != nil || len(read.records) != len(expected) {
		t.Fatalf("%q gave %q, %v", file, read.records, read.err)
	}
	for i, record := range read.records {
		var actual any
		if err := json.Unmarshal([]byte(record), &actual); err != nil || !reflect.DeepEqual(actual, expected[i]) {
			t.Fatalf("%q gave %s, expected %q", file, record, expected[i])
		}
	}
}

// repeatingReader yields its string without end.
type repeatingReader string

func (r repeatingReader) Read(p []byte) (n int, _ error) {
	for n+len(r) <= len(p) {
		n += copy(p[n:], r)
	}
	if n == 0 {
		n = copy(p, r)
	}
	return n, nil
}

func TestUnterminatedRecordsAreRejected(t *testing.T) {
	for _, c := range []struct {
		format           dataset.Format
		prefix, repeated string
	}{
		{format: dataset.Text, repeated: "a"},
		{format: dataset.Text, repeated: "a\n"},
		{format: dataset.CSV, prefix: "text\n", repeated: "a"},
		{format: dataset.CSV, prefix: "text\n\"", repeated: "a\n"},
		{format: dataset.JSON, prefix: `["`, repeated: "a"},
		{format: dataset.JSON, prefix: `[{"a":`, repeated: "["},
		{format: dataset.WET, prefix: "WARC/1.0\nWARC-Type: conversion\nContent-Length: 99999999999\n\n", repeated: "a"},
		{format: dataset.CoNLLU, repeated: "# text = a b c d e f g\n\n"},
		{format: dataset.TEI, prefix: "<TEI><text>", repeated: "a"},
		{format: dataset.TEI, prefix: "<TEI><text>", repeated: "<p>a b c d e f g h i j k l m n</p>"},
	} {
		options := newTestOptions(File)
		options.MaxBytes = 100_000
		actual := readAll(c.format, io.MultiReader(strings.NewReader(c.prefix), repeatingReader(c.repeated)), false, options)
		if !errors.Is(actual.err, ErrTooLarge) {
			t.Errorf("%+v: actual %v, expected ErrTooLarge", c, actual.err)
		}
	}
}
