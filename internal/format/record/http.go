package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"jsieve/internal/jsonl"
)

const (
	// A body may expand to maxExpansion times its size, or to minExpansionLimit
	// bytes if that is more. Repetitive tables reach about half of that ratio.
	maxExpansion      = 200
	minExpansionLimit = 1 << 20
	// maxCodings bounds the layers of compression of one body.
	maxCodings = 4
)

// skipReason is the error for a valid record that is not a document. It
// completes "skipped ..." in the summary, and has few distinct values.
type skipReason string

func (r skipReason) Error() string { return string(r) }

const (
	skippedTooLarge       = "a page or other record larger than --max-page-bytes"
	skippedTooLargeAsJSON = "a page that as JSON exceeds --max-line-bytes, or twice --max-page-bytes"
	skippedExpansion      = "a page that expands over 200 times"
	skippedEmptyPage      = "an empty page"
	skippedOtherScheme    = "a response that is not HTTP"
)

// httpResponse holds the parts of a stored response that are used.
type httpResponse struct {
	status        int
	contentType   string
	contentLength int64    // -1 if it is missing
	codings       []string // content and transfer codings but chunked, in the order of application
	isChunked     bool
	body          []byte
}

// parseHTTPResponse is lenient where net/http is not: archives hold what real
// servers sent, such as invalid header lines and contradictory lengths.
func parseHTTPResponse(block []byte) (response httpResponse, isHTTP bool) {
	statusLine, _, _ := bytes.Cut(block, []byte{'\n'})
	protocol, rest, _ := bytes.Cut(statusLine, []byte{' '})
	rest = bytes.TrimSpace(rest)
	status, err := strconv.Atoi(string(rest[:min(len(rest), 3)]))
	if !bytes.HasPrefix(protocol, []byte("HTTP/")) || err != nil {
		return response, false
	}
	headerLength := findHeaderEnd(block)
	if headerLength < 0 {
		headerLength = len(block)
	}
	response = httpResponse{status: status, contentLength: -1, body: block[headerLength:]}
	var transferCodings []string
	var buffer [32]byte
	for name, value := range iterateHeaderFields(block[:headerLength]) {
		switch string(appendLowerCase(buffer[:0], name)) {
		case "content-type":
			response.contentType = string(value)
		case "content-length":
			response.contentLength = parseLength(value)
		case "content-encoding":
			response.codings = appendCodings(response.codings, value)
		case "transfer-encoding":
			transferCodings = appendCodings(transferCodings, value)
			response.isChunked = response.isChunked || bytes.Contains(bytes.ToLower(value), []byte("chunked"))
		}
	}
	response.codings = append(response.codings, transferCodings...)
	return response, true
}

// appendCodings appends the compression formats of a list. Browsers ignore other
// values, such as "identity", "none" and "utf-8".
func appendCodings(codings []string, list []byte) []string {
	for coding := range strings.SplitSeq(strings.ToLower(string(list)), ",") {
		coding = strings.TrimPrefix(strings.TrimSpace(coding), "x-")
		if slices.Contains([]string{"gzip", "deflate", "br", "zstd"}, coding) {
			codings = append(codings, coding)
		}
	}
	return codings
}

// decodeWARCBlock returns the page in a response or resource record.
func (d *pageDecoder) decodeWARCBlock(header *warcHeader, block []byte, options *Options) (page, error) {
	if header.isType(warcResource) {
		result := page{body: block, contentType: string(header.contentType)}
		return result, result.checkMediaType()
	}
	response, isHTTP := parseHTTPResponse(block)
	for isHTTP && response.status/100 == 1 && len(response.body) > 0 { // an interim response precedes the final one
		response, isHTTP = parseHTTPResponse(response.body)
	}
	switch {
	case !isHTTP && bytes.HasPrefix(bytes.TrimSpace(block), []byte{'<'}): // HTTP/0.9 has no header
		result := page{body: block}
		return result, result.checkMediaType()
	case !isHTTP:
		return page{}, skipReason(skippedOtherScheme)
	case response.status/100 != 2:
		return page{}, skipReason(fmt.Sprintf("a response with HTTP status %dxx", response.status/100))
	}
	result := page{body: response.body, contentType: response.contentType, isTruncated: response.status == http.StatusPartialContent}
	if err := checkDeclaredMediaType(result.contentType); err != nil {
		return result, err
	}
	if response.isChunked {
		d.removeChunking(&result)
	} else if response.contentLength > int64(len(result.body)) {
		result.isTruncated = true
	}
	if len(response.codings) > maxCodings {
		return result, jsonl.Badf("the HTTP body has %d content codings, and the limit is %d", len(response.codings), maxCodings)
	}
	limit := min(options.MaxPageBytes, max(minExpansionLimit, maxExpansion*len(result.body)))
	for _, coding := range slices.Backward(response.codings) {
		if err := d.decompress(&result, coding, limit); err != nil {
			return result, err
		}
		if len(result.body) > limit && limit < options.MaxPageBytes {
			return result, skipReason(skippedExpansion)
		}
		if len(result.body) > limit {
			return result, skipReason(skippedTooLarge)
		}
	}
	return result, result.checkMediaType()
}

// removeChunking undoes the chunked transfer coding. Some crawlers have done so
// already and kept the header; a body that is not chunked is left as it is.
func (d *pageDecoder) removeChunking(p *page) {
	joined := d.takeBuffer()
	rest := p.body
	for isFirst := true; ; isFirst = false {
		line, afterLine, hasLineEnd := bytes.Cut(rest, []byte{'\n'})
		digits, _, _ := bytes.Cut(line[:min(len(line), 32)], []byte{';'})
		size, err := strconv.ParseUint(string(bytes.TrimSpace(digits)), 16, 31)
		if isFirst && (err != nil || !hasLineEnd) {
			return
		}
		if err != nil { // the framing is corrupt or cut off; the remainder is content
			joined = append(joined, rest...)
			p.isTruncated = true
			break
		}
		if size == 0 {
			break
		}
		length := min(int(size), len(afterLine))
		joined = append(joined, afterLine[:length]...)
		rest = bytes.TrimPrefix(bytes.TrimPrefix(afterLine[length:], []byte{'\r'}), []byte{'\n'})
	}
	p.body = d.keepBuffer(joined)
}

// decompress undoes one coding, up to limit+1 bytes. Some crawlers have done so
// already and kept the header; a body that is plain text is left as it is.
func (d *pageDecoder) decompress(p *page, coding string, limit int) error {
	if len(p.body) == 0 || coding == "gzip" && !bytes.HasPrefix(p.body, []byte("\x1f\x8b")) || isHTMLSource(p.body) {
		return nil
	}
	out := bytes.NewBuffer(d.takeBuffer())
	decompressor, err := d.openDecompressor(coding, p.body)
	if err == nil {
		_, err = out.ReadFrom(io.LimitReader(decompressor, int64(limit)+1))
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && out.Len() > 0:
		p.isTruncated = true
	case errors.Is(err, gzip.ErrHeader) && out.Len() > 0: // data after the last member
	case err != nil:
		return jsonl.Badf("the %s data of the HTTP body is corrupt: %s", coding, err.Error())
	}
	p.body = d.keepBuffer(out.Bytes())
	return nil
}

// isHTMLSource reports whether a body begins with markup, and so is not compressed.
func isHTMLSource(body []byte) bool {
	contentType := http.DetectContentType(bytes.TrimPrefix(body, []byte(utf8BOM)))
	return strings.HasPrefix(contentType, "text/html") || strings.HasPrefix(contentType, "text/xml")
}

func (d *pageDecoder) openDecompressor(coding string, body []byte) (_ io.Reader, err error) {
	d.compressed.Reset(body)
	switch coding {
	case "gzip":
		return &d.gzip, d.gzip.Reset(&d.compressed)
	case "br":
		return brotli.NewReader(&d.compressed), nil
	case "zstd":
		if d.zstd == nil {
			const maxWindow = 32 << 20 // four times the limit of RFC 9659
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				return nil, err
			}
		}
		return d.zstd, d.zstd.Reset(&d.compressed)
	}
	// "deflate" means zlib, but some servers send it without the zlib header.
	if decompressor, err := zlib.NewReader(&d.compressed); err == nil {
		return decompressor, nil
	}
	d.compressed.Reset(body)
	return flate.NewReader(&d.compressed), nil
}
