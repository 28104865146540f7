package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"jsieve/internal/dataset"
	"jsieve/internal/jsonl"
)

func formatWARCRecord(recordType, block string, headers ...string) string {
	headers = append(headers, "WARC-Type: "+recordType, fmt.Sprint("Content-Length: ", len(block)))
	return "WARC/1.1\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n" + block + "\r\n\r\n"
}

func formatResponse(body string, headers ...string) string {
	return formatWARCRecord("response", strings.Join(append([]string{"HTTP/1.1 200 OK"}, headers...), "\r\n")+"\r\n\r\n"+body)
}

func formatPageRecord(html string) string {
	return `{"html":` + string(jsonl.AppendString(nil, html)) + "}"
}

func compress(coding, data string) string {
	var out bytes.Buffer
	var writer io.WriteCloser
	switch coding {
	case "gzip":
		writer = gzip.NewWriter(&out)
	case "zlib":
		writer = zlib.NewWriter(&out)
	case "flate":
		writer, _ = flate.NewWriter(&out, 5)
	case "br":
		writer = brotli.NewWriterLevel(&out, 4)
	case "zstd":
		writer, _ = zstd.NewWriter(&out)
	}
	_, err := io.WriteString(writer, data)
	if err := errors.Join(err, writer.Close()); err != nil {
		panic(err)
	}
	return out.String()
}

func formatChunks(data string) string {
	half := len(data) / 2
	return fmt.Sprintf("%x;name=value\r\n%s\r\n%X\r\n%s\r\n0\r\nTrailer: x\r\n\r\n", half, data[:half], len(data)-half, data[half:])
}

const (
	htmlType = "Content-Type: text/html"
	testPage = "<!DOCTYPE html><p>Čaj, čaj in še čaj.</p>"
)

func FuzzWARC(f *testing.F) {
	fuzzFormat(f, dataset.WARC,
		formatWARCRecord("warcinfo", "x")+formatWARCRecord("conversion", "a\nb", "WARC-Target-URI:\r\n <u>"),
		formatResponse(formatChunks(compress("gzip", testPage)), htmlType, "Transfer-Encoding: chunked", "Content-Encoding: gzip"),
		formatResponse("<!-- c --><meta charset=latin2>\xe8", htmlType)+"junk\n"+formatWARCRecord("revisit", ""),
		formatWARCRecord("conversion", "a", "WARC-Record-ID: 1", "WARC-Segment-Number: 1")+
			formatWARCRecord("continuation", "b", "WARC-Segment-Origin-ID: 1", "WARC-Segment-Number: 2", "WARC-Segment-Total-Length: 2"))
}

func TestBodiesAreDecoded(t *testing.T) {
	const chunked = "Transfer-Encoding: chunked"
	for _, response := range []string{
		formatResponse(testPage),
		formatResponse(testPage, "content-type:\r\n\tAPPLICATION/XHTML+XML", "Content-Encoding: identity", "an invalid line"),
		formatResponse(formatChunks(testPage), htmlType, chunked),
		formatResponse(compress("gzip", testPage)+"trailing data", htmlType, "Content-Encoding: x-gzip"),
		formatResponse(formatChunks(compress("gzip", testPage)), htmlType, "Transfer-Encoding: gzip, chunked"),
		formatResponse(compress("zlib", testPage), htmlType, "Content-Encoding: deflate"),
		formatResponse(compress("flate", testPage), htmlType, "Content-Encoding: deflate"),
		formatResponse(compress("zstd", testPage), htmlType, "Content-Encoding: zstd"),
		formatResponse(formatChunks(compress("br", compress("gzip", testPage))), htmlType, chunked, "Content-Encoding: gzip, br"),
		// The crawler has decoded these, and kept the headers.
		formatResponse(testPage, htmlType, chunked, "Content-Encoding: gzip"),
		formatResponse(testPage, htmlType, "Content-Encoding: br"),
		formatWARCRecord("response", "HTTP/1.1 100 Continue\n\nHTTP/1.0 200\n\n"+testPage),
		formatWARCRecord("resource", testPage, htmlType),
	} {
		requireRecords(t, readInAllChunkings(t, dataset.WARC, response, File), formatPageRecord(testPage))
	}
}

func TestCharacterEncodings(t *testing.T) {
	padding := "<title>" + strings.Repeat("x", 2000) + "</title>"
	for _, c := range []struct{ contentType, prefix, encoded, expected string }{
		{contentType: "; charset=windows-1251", prefix: "<meta charset=utf-8>", encoded: "\xf7\xe0\xe9", expected: "чай"},
		{contentType: "; charset=utf-8", encoded: "a\xe8", expected: "a\ufffd"},
		{contentType: "; charset=iso-8859-1", encoded: "\x80", expected: "€"},
		{contentType: "; charset=latin2", encoded: "\xef\xbb\xbfč", expected: "č"},
		{encoded: "\xff\xfe<\x00\x0d\x01", expected: "<č"},
		{prefix: `<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=Shift_JIS">`, encoded: "\x92\x83", expected: "茶"},
		{prefix: padding + "<!-- <meta charset=koi8-r> --><meta name=charset><meta charset=latin2>", encoded: "\xe8", expected: "č"},
		{prefix: `<?xml version="1.0" encoding="windows-1250"?>`, encoded: "\x9a", expected: "š"},
		{prefix: padding, encoded: "č", expected: "č"},
		{prefix: padding, encoded: "caf\xe9 noir", expected: "café noir"},
		{prefix: padding, encoded: "caf\xe9", expected: "café"},
		{prefix: padding, encoded: "č\xc4", expected: "č\ufffd"},
	} {
		response := formatResponse(c.prefix+c.encoded, htmlType+c.contentType)
		requireRecords(t, readString(dataset.WARC, response, File), formatPageRecord(c.prefix+c.expected))
	}
}

func TestTruncatedPagesAreMarked(t *testing.T) {
	long := testPage + strings.Repeat("<p>more</p>", 50)
	compressed := compress("gzip", long)
	for response, expected := range map[string]string{
		formatWARCRecord("response", "HTTP/1.1 200 OK\r\n\r\n<p>a", "WARC-Truncated: length"): `{"html":"<p>a","truncated":"length"}`,
		formatResponse("<p>a", "Content-Length: 9"):                                           `{"html":"<p>a","truncated":"unspecified"}`,
		formatResponse("9\r\n<p>a", "Transfer-Encoding: chunked"):                             `{"html":"<p>a","truncated":"unspecified"}`,
		formatResponse(compressed[:len(compressed)-4], "Content-Encoding: gzip"):              `{"html":"` + long + `","truncated":"unspecified"}`,
	} {
		requireRecords(t, readString(dataset.WARC, response, File), expected)
	}
}

func TestOtherRecordsAreCountedByKind(t *testing.T) {
	options := newTestOptions(File)
	actual := map[string]int{}
	options.CountSkipped = func(reason string) { actual[reason]++ }
	file := formatWARCRecord("request", "GET / HTTP/1.1") + formatWARCRecord("revisit", "") + formatWARCRecord("response", "20080430\nexample.org. A") +
		formatWARCRecord("response", "HTTP/1.1 404 Not Found\r\n\r\n<p>a") + formatResponse("", htmlType) +
		formatResponse("x", "Content-Type: image/png") + formatResponse("GIF89a") + formatResponse("%PDF-1.4", htmlType) +
		formatResponse(compress("gzip", strings.Repeat("<p>", 500_000)), htmlType, "Content-Encoding: gzip") +
		formatResponse(strings.Repeat("x", options.MaxPageBytes+1), htmlType) + formatResponse(strings.Repeat("x", options.MaxBytes), htmlType) +
		formatResponse(strings.Repeat("\x01", options.MaxPageBytes/2), htmlType) + formatResponse(testPage)
	requireRecords(t, readAll(dataset.WARC, strings.NewReader(file), false, options), formatPageRecord(testPage))
	expected := map[string]int{
		"a WARC revisit record": 1, skippedOtherScheme: 1, "a response with HTTP status 4xx": 1, skippedEmptyPage: 1,
		"a record of media type image/*": 2, "a record of media type application/pdf": 1, skippedExpansion: 1, skippedTooLarge: 2, skippedTooLargeAsJSON: 1,
	}
	if !maps.Equal(actual, expected) {
		t.Errorf("actual %v\nexpected %v", actual, expected)
	}
}

func TestReadingResumesAfterCorruptRecord(t *testing.T) {
	valid := formatWARCRecord("conversion", "valid")
	for _, corrupt := range []string{
		strings.Replace(valid, "Length: 5", "Length: 3", 1),
		strings.Replace(valid, "Length: 5", "Length: 30", 1),
		strings.Replace(valid, "Length: 5", "Length: 3000", 1),
		strings.Replace(valid, "Length: 5", "Length: five", 1),
		"junk\r\n",
		formatWARCRecord("conversion", "\xff"),
		formatResponse("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00\xff\xff", htmlType, "Content-Encoding: gzip"),
	} {
		requireRecords(t, readInAllChunkings(t, dataset.WARC, valid+corrupt+valid, File), `{"text":"valid"}`, "bad", `{"text":"valid"}`)
	}
	for length := 1; length < len(valid)-len("\r\n\r\n"); length++ {
		if actual := readString(dataset.WARC, valid+valid[:length], File); !errors.Is(actual.err, errWARCTruncated) {
			t.Errorf("truncated after %d bytes: actual %v", length, actual)
		}
	}
}

func TestSegmentsAreJoinedAndHeadersUnfolded(t *testing.T) {
	const origin = "WARC-Segment-Origin-ID: <a>"
	first := formatWARCRecord("conversion", "one \xc4", "WARC-Record-ID: <a>", "WARC-Segment-Number: 1", "WARC-Target-URI:\r\n\thttp://example.org/\xe8")
	second := formatWARCRecord("continuation", "\x8d two", origin, "WARC-Segment-Number: 2")
	third := formatWARCRecord("continuation", " three", origin, "WARC-Segment-Number: 3", "WARC-Segment-Total-Length: 16")
	other := formatWARCRecord("conversion", "other")
	requireRecords(t, readInAllChunkings(t, dataset.WET, first+second+other+third, File),
		`{"text":"other"}`, `{"text":"one č two three","id":"<a>","url":"http://example.org/%E8"}`)
	requireRecords(t, readInAllChunkings(t, dataset.WET, first+second, File), "bad")
	requireRecords(t, readInAllChunkings(t, dataset.WET, first+third, File), "bad", "bad")
}
