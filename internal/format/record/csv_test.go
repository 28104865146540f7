package record

import (
	"encoding/csv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jsieve/internal/dataset"
)

func FuzzCSV(f *testing.F) {
	fuzzFormat(f, dataset.CSV, "id,text\r\n1,\"a\r\n\"\"b\"\"\"\r\n", "Title;\n\nText;;n\na;;2\n", "text\ta\n\"x\ty\n", "text\na, b\n")
}

func TestCSVReadsWhatEncodingCSVWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file strings.Builder
		writer := csv.NewWriter(&file)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		writer.UseCRLF = rapid.Bool().Draw(t, "crlf")
		rows := [][]string{{"n", "text", "note"}}
		var expected []any
		for _, cells := range rapid.SliceOf(rapid.SliceOfN(textWithSyntaxCharacters, 2, 2)).Draw(t, "rows") {
			rows = append(rows, []string{"1", cells[0], cells[1]})
			expected = append(expected, map[string]any{"n": "1", "text": cells[0], "note": cells[1]})
		}
		if err := writer.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		requireValues(t, dataset.CSV, file.String(), expected)
	})
}

// The chunker looks only at quotation marks. It must agree with the row scanner on invalid rows too.
func TestChunksEndWhereRowsEnd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SampledFrom([]string{"id,text\n", "id, text\n", "id\ttext\n", "text\nx\n"}).Draw(t, "header")
		body := rapid.StringOfN(rapid.RuneFrom([]rune("a ,\t\"\"\n")), 0, 80, -1).Draw(t, "body")
		readInAllChunkings(t, dataset.TSV, header+body, File)
	})
}

func TestATitleThatSaysTextIsNoHeader(t *testing.T) {
	for file, expected := range map[string][]string{
		"Text\nid,text\n1,a\n":          {`{"id":"1","text":"a"}`},
		"Text\n\nid;text\n1;a\n":        {`{"id":"1","text":"a"}`},
		"Text;\nid;text\n1;a\n":         {`{"id":"1","text":"a"}`},
		"text\na, b\nsome, text, too\n": {`{"text":"a, b"}`, `{"text":"some, text, too"}`},
		"text\ntext\n":                  {`{"text":"text"}`},
		"id;text\ntext;\n":              {`{"id":"text","text":""}`},
	} {
		requireRecords(t, readInAllChunkings(t, dataset.CSV, file, File), expected...)
	}
}
