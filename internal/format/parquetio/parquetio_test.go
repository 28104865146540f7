package parquetio

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"jsieve/internal/jsonl"
)

type fataler interface{ Fatal(...any) }

func must[T any](t fataler, value T, err error) T {
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func parseMembers(row string) []Member {
	var d jsonl.Doc
	if err := (&jsonl.Parser{TextField: "text"}).Parse(&d, []byte(row)); err != nil {
		panic(err)
	}
	return AppendMembers(nil, &d, "text")
}

func inferColumns(rows []string) ([]Column, error) {
	var in Inference
	for i, row := range rows {
		if _, err := in.Observe(parseMembers(row), int64(i)); err != nil {
			return nil, err
		}
	}
	return in.Columns()
}

func writeFile(t fataler, rows ...string) []byte {
	columns, err := inferColumns(rows)
	encoder, err := NewRowGroupEncoder(must(t, columns, err), "")
	encoder = must(t, encoder, err)
	for _, row := range rows {
		must(t, row, encoder.AddRow([]byte(row)))
	}
	group, err := encoder.Finish(ColumnChunk{})
	file := []byte(Magic)
	for _, chunk := range must(t, group, err).Chunks {
		file = append(file, chunk.Pages...)
	}
	file, err = AppendFooter(file, columns, []RowGroup{group})
	return must(t, file, err)
}

// readFile takes many parts before it decodes any, and decodes them last first, as concurrent workers may.
func readFile(file []byte, maxBytes int) (rows []string, _ error) {
	const maxParts, maxRows = 2000, 50_000
	reader, err := Open(bytes.NewReader(file), int64(len(file)), maxBytes)
	var parts []jsonl.RecordReader
	for err == nil && len(parts) < maxParts {
		var next jsonl.RecordReader
		next, err = reader.NextPart()
		if err == nil {
			parts = append(parts, next)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, next := range slices.Backward(parts) {
		var partRows []string
		for len(rows)+len(partRows) < maxRows {
			row, err := next.Next(nil)
			if errors.Is(err, io.EOF) {
				break
			}
			if err != nil {
				return nil, err
			}
			partRows = append(partRows, string(row))
		}
		next.(io.Closer).Close()
		rows = append(partRows, rows...)
	}
	return rows, nil
}

// The library writes pages of a few entries in every encoding, version and codec.
// The rows must be what encoding/json gives, wherever the parts end.
func TestPartsAgreeWithTheLibrarysWriter(t *testing.T) {
	type row struct {
		Plain      string    `parquet:"plain,plain"        json:"plain"`
		Dictionary *string   `parquet:"dictionary,dict"    json:"dictionary"`
		Delta      string    `parquet:"delta,delta"        json:"delta"`
		Flag       *bool     `parquet:"flag"               json:"flag"`
		Lists      [][]int64 `parquet:"lists,list"         json:"lists"`
	}
	text := rapid.StringMatching(`[a-c]{0,9}`)
	rowGenerator := rapid.Custom(func(t *rapid.T) row {
		return row{
			Plain:      text.Draw(t, "plain"),
			Dictionary: rapid.Ptr(text, true).Draw(t, "dictionary"),
			Delta:      text.Draw(t, "delta"),
			Flag:       rapid.Ptr(rapid.Bool(), true).Draw(t, "flag"),
			Lists:      rapid.SliceOfN(rapid.SliceOfN(rapid.Int64(), 0, 5), 0, 3).Draw(t, "lists"),
		}
	})
	defer func(size, rowCount int64) { minPartBytes, maxPartRows = size, rowCount }(minPartBytes, maxPartRows)
	rapid.Check(t, func(t *rapid.T) {
		minPartBytes = rapid.Int64Range(1, 200).Draw(t, "minPartBytes")
		maxPartRows = rapid.Int64Range(1, 20).Draw(t, "maxPartRows")
		codec := rapid.SampledFrom([]compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw, &parquet.Brotli})
		var file bytes.Buffer
		writer := parquet.NewGenericWriter[row](&file, parquet.Compression(codec.Draw(t, "codec")), parquet.MaxRowsPerRowGroup(25),
			parquet.PageBufferSize(rapid.IntRange(1, 100).Draw(t, "pageSize")), parquet.DataPageVersion(rapid.IntRange(1, 2).Draw(t, "version")))
		var expected []string
		for _, r := range rapid.SliceOfN(rowGenerator, 0, 60).Draw(t, "rows") {
			_, writeErr := writer.Write([]row{r})
			line, err := json.Marshal(r)
			expected = append(expected, string(must(t, line, errors.Join(writeErr, err))))
		}
		must(t, writer, writer.Close())
		if actual, err := readFile(file.Bytes(), 1<<20); err != nil || !slices.Equal(actual, expected) {
			t.Fatalf("actual %s, %v\nexpected %s", actual, err, expected)
		}
	})
}

func TestColumnsWidenWithoutLoss(t *testing.T) {
	for _, c := range []struct{ in, expected string }{
		{`1 2`, `1 2`},
		{`1 2.5 NaN Infinity -Infinity`, `1.0 2.5 null null null`},
		{`0.1 9007199254740993`, `"0.1" "9007199254740993"`},
		{`1 12345678901234567890`, `"1" "12345678901234567890"`},
		{`null true "x" 1.50`, `null "true" "x" "1.50"`},
		{`"\ud83d\u010d" "\u0001"`, "\"\ufffdč\" \"\\u0001\""},
		{`[] null [null,1] [2]`, `[] null [null,1] [2]`},
		{`[[1],[]] [null,[2,3]]`, `[[1],[]] [null,[2,3]]`},
		{`{"z":1} {"a":[{"b":true}]} {} {"z":1,"z":2}`, `{"z":1,"a":null} {"z":null,"a":[{"b":true}]} {"z":null,"a":null} {"z":2,"a":null}`},
		{`{} {}`, `{} {}`},
		{`"\u0007" [1] {"k\u0007":NaN}`, `"\u0007" [1] {"k\u0007":null}`},
	} {
		rows := func(values string) (rows []string) {
			for value := range strings.FieldsSeq(values) {
				rows = append(rows, `{"v":`+value+`}`)
			}
			return rows
		}
		if actual, err := readFile(writeFile(t, rows(c.in)...), 1<<20); err != nil || !reflect.DeepEqual(actual, rows(c.expected)) {
			t.Errorf("%s was read as %s, %v; expected %s", c.in, actual, err, c.expected)
		}
	}
}

// drawValue draws JSON in which each key holds one type, so that only nulls can be added to it.
func drawValue(key byte, depth int) *rapid.Generator[any] {
	return rapid.Custom(func(t *rapid.T) any {
		switch {
		case rapid.IntRange(0, 5).Draw(t, "null") == 0:
			return nil
		case key == 's' || depth == 4:
			return rapid.String().Draw(t, "string")
		case key == 'f':
			return rapid.Float64Range(-1e15, 1e15).Draw(t, "float")
		case key == 'l' || key == 'm':
			return append([]any{}, rapid.SliceOfN(drawValue(map[byte]byte{'l': 'o', 'm': 'l'}[key], depth+1), 0, 3).Draw(t, "list")...)
		}
		object := map[string]any{}
		for _, k := range rapid.SliceOfN(rapid.SampledFrom([]byte("sflmo")), 0, 4).Draw(t, "keys") {
			object[string(k)] = drawValue(k, depth+1).Draw(t, "member")
		}
		return object
	})
}

func removeNulls(v any) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = removeNulls(member)
			if member == nil {
				delete(v, key)
			}
		}
	case []any:
		for i := range v {
			v[i] = removeNulls(v[i])
		}
	}
	return v
}

func TestNestedRowsSurviveAndInferencesMerge(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []string
		var partitions [3]Inference
		for i, v := range rapid.SliceOfN(drawValue('o', 0), 1, 8).Draw(t, "rows") {
			row, err := json.Marshal(map[string]any{"o": v})
			rows = append(rows, string(must(t, row, err)))
			_, err = partitions[rapid.IntRange(0, 2).Draw(t, "partition")].Observe(parseMembers(string(row)), int64(i))
			must(t, row, err)
		}
		partitions[2].Merge(&partitions[0])
		partitions[2].Merge(&partitions[1])
		merged, _ := partitions[2].Columns()
		if unpartitioned, _ := inferColumns(rows); !reflect.DeepEqual(merged, unpartitioned) {
			t.Fatalf("merged %v, unpartitioned %v", merged, unpartitioned)
		}
		decoded, err := readFile(writeFile(t, rows...), 1<<20)
		for i, row := range rows {
			var actual, expected any
			must(t, row, errors.Join(err, json.Unmarshal([]byte(decoded[i]), &actual), json.Unmarshal([]byte(row), &expected)))
			if !reflect.DeepEqual(removeNulls(actual), removeNulls(expected)) {
				t.Fatalf("%s was read as %s", row, decoded[i])
			}
		}
	})
}

func TestKeysThatAreDataBecomeJSON(t *testing.T) {
	var rows []string
	for i := range MaxFields + 1 {
		rows = append(rows, fmt.Sprintf(`{"counts":{"word%d":1}}`, i))
	}
	if actual, err := readFile(writeFile(t, rows...), 1<<20); err != nil || !reflect.DeepEqual(actual, rows) {
		t.Errorf("actual %.200s, %v", actual, err)
	}
}

func writeTypedFile(t fataler) []byte {
	type row struct {
		Day   int32           `parquet:"day,date"`
		At    time.Time       `parquet:"at,timestamp(millisecond)"`
		Price int64           `parquet:"price,decimal(2:10)"`
		Big   uint64          `parquet:"big"`
		Bytes []byte          `parquet:"bytes"`
		Map   map[int32]int32 `parquet:"map"`
		Bare  []string        `parquet:"bare,dict"`
		Span  [12]byte        `parquet:"span,interval"`
	}
	var file bytes.Buffer
	rows := []row{{
		Day: 19_000, At: time.UnixMilli(-1500), Price: -5, Big: 1 << 63, Bytes: []byte{0xff},
		Map: map[int32]int32{1: 2}, Bare: []string{"a", "b"}, Span: [12]byte{0: 1, 4: 2, 8: 0xbc, 9: 0x0b},
	}}
	must(t, rows, parquet.Write(&file, rows))
	return file.Bytes()
}

func TestLogicalTypes(t *testing.T) {
	const expected = `{"day":"2022-01-08","at":"1969-12-31T23:59:58.5Z","price":-0.05,"big":9223372036854775808,` +
		`"bytes":{"base64":"/w=="},"map":{"1":2},"bare":["a","b"],"span":"P1M2DT3.004S"}`
	if actual, err := readFile(writeTypedFile(t), 1<<20); err != nil || actual[0] != expected {
		t.Errorf("actual %s, %v", actual, err)
	}
}

// DuckDB's deltas of 32-bit values are those of 64-bit ones; other writers' wrap around.
func TestDeltasOf32BitColumns(t *testing.T) {
	type wide struct {
		N int64 `parquet:"n,delta"`
	}
	type narrow struct {
		N int32 `parquet:"n,delta"`
	}
	var wides []wide
	var narrows []narrow
	var expected []string
	for i := range uint32(500) {
		n := int32(i * i * i * 2654435761)
		wides = append(wides, wide{N: int64(n)})
		narrows = append(narrows, narrow{N: n})
		expected = append(expected, fmt.Sprintf(`{"n":%d}`, n))
	}
	var unwrapped, wrapped bytes.Buffer
	must(t, expected, errors.Join(parquet.Write(&unwrapped, wides), parquet.Write(&wrapped, narrows)))
	unwrapped.Write(buildChangedFooter(t, unwrapped.Bytes(), func(metadata *format.FileMetaData) {
		metadata.Schema[1] = format.SchemaElement{Name: "n", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Required)}
	}))
	for _, file := range [][]byte{unwrapped.Bytes(), wrapped.Bytes()} {
		if actual, err := readFile(file, 1<<20); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("actual %s, %v", actual[:min(len(actual), 9)], err)
		}
	}
}

// buildChangedFooter returns a second footer for file, which supersedes the first.
func buildChangedFooter(t fataler, file []byte, change func(*format.FileMetaData)) []byte {
	opened, err := parquet.OpenFile(bytes.NewReader(file), int64(len(file)))
	metadata := must(t, opened, err).Metadata()
	change(metadata)
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), metadata)
	return append(binary.LittleEndian.AppendUint32(must(t, footer, err), uint32(len(footer))), Magic...)
}

// Old versions of parquet-mr leave the dictionary's header out of the size of a chunk.
func TestChunkSizeMayBeUnderstated(t *testing.T) {
	file := writeFile(t, `{"text":"a"}`)
	file = append(file, buildChangedFooter(t, file, func(metadata *format.FileMetaData) {
		metadata.RowGroups[0].Columns[0].MetaData.TotalCompressedSize -= 13
	})...)
	if actual, err := readFile(file, 1<<20); err != nil || !slices.Equal(actual, []string{`{"text":"a"}`}) {
		t.Errorf("actual %s, %v", actual, err)
	}
}

func TestEmptyVersion2PageIsNotDecompressed(t *testing.T) {
	oneNull := []byte{1 << 1, 0} // a run of one definition level 0
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type: format.DataPageV2, UncompressedPageSize: 2, CompressedPageSize: 2,
		DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{NumValues: 1, NumNulls: 1, NumRows: 1, DefinitionLevelsByteLength: 2}),
	})
	template := writeFile(t, `{"text":null}`)
	footer := buildChangedFooter(t, template, func(metadata *format.FileMetaData) {
		metadata.RowGroups[0].Columns[0].MetaData.Codec = format.Snappy
		metadata.RowGroups[0].Columns[0].MetaData.DataPageOffset = int64(len(template))
	})
	file := slices.Concat(template, must(t, header, err), oneNull, footer)
	if actual, err := readFile(file, 1<<20); err != nil || !slices.Equal(actual, []string{`{"text":null}`}) {
		t.Errorf("actual %s, %v", actual, err)
	}
}

func TestObservedSizeCountsDecodedText(t *testing.T) {
	bits, err := new(Inference).Observe(parseMembers(`{"text":"a\n\u010d","o":{"s":"\"","l":[1,true,null]}}`), 0)
	if expected := int64(32 + 4*8 + 32 + 8 + 32 + 64 + 1); bits != expected || err != nil {
		t.Errorf("actual %d bits, %v; expected %d", bits, err, expected)
	}
}

func TestOversizedPageIsRejected(t *testing.T) {
	small := make([]string, 3000) // together, but not in one page, past the limit
	for i := range small {
		small[i] = `{"text":"` + strings.Repeat("a", 1000) + `"}`
	}
	if actual, err := readFile(writeFile(t, small...), 2<<20); err != nil || len(actual) != len(small) {
		t.Errorf("%d rows, %v", len(actual), err)
	}
	if _, err := readFile(writeFile(t, `{"text":"`+strings.Repeat("a", 3<<20)+`"}`), 2<<20); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "page") {
		t.Errorf("actual %v", err)
	}
}

func FuzzReader(f *testing.F) {
	f.Add(writeTypedFile(f))
	f.Add(writeFile(f, `{"text":"a","l":[{"x":1.5},null],"j":1}`, `{"j":[],"b":true}`))
	f.Fuzz(func(t *testing.T, file []byte) {
		rows, _ := readFile(file, 1<<16)
		for _, row := range rows {
			if !json.Valid([]byte(row)) {
				t.Fatalf("not JSON: %q", row)
			}
		}
	})
}

func FuzzWriter(f *testing.F) {
	f.Add(`{"a":[{"b":1},{"c":"\ud83d"}],"d":NaN}`, `{"a":[[]],"d":{"":-0.0}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, row := range []string{first, second} {
			if jsonl.CheckUTF8([]byte(row)) != nil || new(jsonl.Parser).Parse(new(jsonl.Doc), []byte(row)) != nil {
				return
			}
		}
		rows, err := readFile(writeFile(t, first, second, `{"text":""}`), 1<<24)
		if err != nil || len(rows) != 3 || !json.Valid([]byte(rows[0])) || !json.Valid([]byte(rows[1])) {
			t.Fatalf("%q, %v", rows, err)
		}
	})
}
