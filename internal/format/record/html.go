package record

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jsieve/internal/jsonl"
)

// HTMLField is the top-level field of a document that holds a page and no text.
const HTMLField = "html"

// page is an HTML document in its own character encoding.
type page struct {
	body        []byte
	contentType string            // from the HTTP header, if there is one
	encoding    encoding.Encoding // from --encoding, for a file
	isTruncated bool
}

// pageDecoder holds the reusable state for decoding one page at a time.
type pageDecoder struct {
	// Each step of decoding reads one buffer and writes the other.
	buffers    [2][]byte
	compressed bytes.Reader
	gzip       gzip.Reader
	zstd       *zstd.Decoder
}

var pageDecoders = sync.Pool{New: func() any { return new(pageDecoder) }}

// takeBuffer returns an empty buffer other than that of the last keepBuffer.
func (d *pageDecoder) takeBuffer() []byte { return d.buffers[1][:0] }

// keepBuffer takes back the buffer of takeBuffer, which now holds a step's output.
func (d *pageDecoder) keepBuffer(buffer []byte) []byte {
	d.buffers = [2][]byte{buffer, d.buffers[0]}
	return buffer
}

func (d *pageDecoder) release() {
	const maxPooledBytes = 2 << 20
	if cap(d.buffers[0])+cap(d.buffers[1]) > maxPooledBytes {
		d.buffers = [2][]byte{}
	}
	d.compressed.Reset(nil)
	pageDecoders.Put(d)
}

// checkDeclaredMediaType returns a skipReason if a Content-Type names anything but HTML.
func checkDeclaredMediaType(contentType string) error {
	mediaType := strings.ToLower(strings.TrimSpace(contentType))
	if end := strings.IndexAny(mediaType, ";, \t"); end >= 0 {
		mediaType = mediaType[:end]
	}
	topLevel, subtype, _ := strings.Cut(mediaType, "/")
	switch {
	case mediaType == "text/html", mediaType == "application/xhtml+xml", isUnknownMediaType(mediaType):
		return nil
	case slices.Contains([]string{"image", "audio", "video", "font"}, topLevel):
		mediaType = topLevel + "/*"
	case strings.HasSuffix(subtype, "javascript"):
		mediaType = "text/javascript"
	case strings.HasSuffix(subtype, "xml"):
		mediaType = "application/xml"
	case !slices.Contains([]string{"text/plain", "text/css", "application/json", "application/pdf"}, mediaType):
		return skipReason("a record of another media type")
	}
	return skipReason("a record of media type " + mediaType)
}

// isUnknownMediaType reports whether the MIME Sniffing standard takes the type from the content.
func isUnknownMediaType(contentType string) bool {
	return !strings.Contains(contentType, "/") || slices.Contains([]string{"unknown/unknown", "application/unknown", "*/*"}, contentType)
}

// checkMediaType returns a skipReason unless the page is HTML. The content
// decides if no type is declared, or if it has the signature of a binary format.
func (p *page) checkMediaType() error {
	if err := checkDeclaredMediaType(p.contentType); err != nil {
		return err
	}
	if len(p.body) == 0 {
		return skipReason(skippedEmptyPage)
	}
	detected := http.DetectContentType(p.body)
	isBinaryFormat := !strings.HasPrefix(detected, "text/") && detected != "application/octet-stream"
	if isBinaryFormat && !bytes.ContainsRune(p.body[:min(len(p.body), 16)], '<') || !strings.Contains(strings.ToLower(p.contentType), "html") {
		return checkDeclaredMediaType(detected)
	}
	return nil
}

// appendPage appends an unclosed record with the page as UTF-8.
func (d *pageDecoder) appendPage(dst []byte, p page, options *Options) ([]byte, error) {
	if len(p.body) > options.MaxPageBytes {
		return dst, skipReason(skippedTooLarge)
	}
	isValidUTF8 := jsonl.CheckUTF8(p.body) == nil
	html := p.body
	if pageEncoding := p.determineEncoding(); pageEncoding != unicode.UTF8 || !isValidUTF8 {
		// Like a browser, the decoder replaces invalid bytes with U+FFFD.
		decoded, _, err := transform.Append(pageEncoding.NewDecoder(), slices.Grow(d.takeBuffer(), len(html)+len(html)/2), html)
		if err != nil {
			return dst, &jsonl.BadRecord{Cause: err}
		}
		html = d.keepBuffer(decoded)
	}
	if exceedsAsJSON(html, min(2*options.MaxPageBytes, options.MaxBytes)) {
		return dst, skipReason(skippedTooLargeAsJSON)
	}
	return appendRecordStart(dst, HTMLField, bytes.TrimPrefix(html, []byte(utf8BOM))), nil
}

// exceedsAsJSON reports whether text would be longer than limit once it is escaped.
// A page of control characters grows sixfold.
func exceedsAsJSON(text []byte, limit int) bool {
	const longEscapeSize = len(`\u0000`)
	size := len(text)
	if size*longEscapeSize <= limit {
		return false
	}
	for _, c := range text {
		if c == '"' || c == '\\' || c == '\n' || c == '\r' || c == '\t' {
			size++
		} else if c < ' ' {
			size += longEscapeSize - 1
		}
	}
	return size > limit
}

// determineEncoding follows the HTML standard: the byte-order mark, the HTTP
// header, a <meta> element, an XML declaration, detection of UTF-8, windows-1252.
// The library looks at the first 1,024 bytes only, where a browser also honors a
// later <meta>, so it is given the relevant bytes if those decide nothing.
func (p *page) determineEncoding() encoding.Encoding {
	result, name, isCertain := charset.DetermineEncoding(p.body, p.contentType)
	if !isCertain && p.encoding != nil {
		return p.encoding
	}
	if !isCertain && name == "windows-1252" {
		result, name, _ = charset.DetermineEncoding(findEncodingEvidence(p.body), "")
	}
	if name == "utf-8" {
		return unicode.UTF8
	}
	return result
}

var xmlDeclaration = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)["']`)

// findEncodingEvidence returns a <meta> element that declares the page's
// encoding, or nil if nothing overrides the default.
func findEncodingEvidence(body []byte) []byte {
	const maxTagLength = 512
	for rest := body; ; {
		_, rest, _ = bytes.Cut(rest, []byte{'<'})
		if len(rest) < len("meta") {
			break
		}
		if bytes.HasPrefix(rest, []byte("!--")) {
			_, rest, _ = bytes.Cut(rest, []byte("-->"))
		} else if rest[0]|0x20 == 'm' && bytes.EqualFold(rest[:len("meta")], []byte("meta")) {
			tag, _, _ := bytes.Cut(rest[:min(len(rest), maxTagLength)], []byte{'>'})
			rest = rest[len(tag):]
			if element := slices.Concat([]byte("<"), tag, []byte(">")); declaresEncoding(element) {
				return element
			}
		}
	}
	if match := xmlDeclaration.FindSubmatch(body[:min(len(body), maxTagLength)]); match != nil {
		return slices.Concat([]byte("<meta charset="), match[1], []byte(">"))
	}
	// A truncated page may end inside a character; an earlier one must then be multi-byte.
	invalid, isInvalid := errors.AsType[*jsonl.EncodingError](jsonl.CheckUTF8(body))
	if !isInvalid || !utf8.FullRune(body[invalid.Offset:]) && utf8.RuneCount(body[:invalid.Offset]) < invalid.Offset {
		return []byte("<meta charset=utf-8>")
	}
	return nil
}

// declaresEncoding reports whether the library accepts the encoding of a <meta> element.
func declaresEncoding(element []byte) bool {
	if !bytes.Contains(bytes.ToLower(element), []byte("charset")) {
		return false
	}
	// Without a valid declaration in element, the one that follows it applies.
	const sentinel = "iso-8859-16"
	_, name, _ := charset.DetermineEncoding(append(element, "<meta charset="+sentinel+">"...), "")
	return name != sentinel || bytes.Contains(bytes.ToLower(element), []byte(sentinel))
}

// htmlReader yields a file as one page.
type htmlReader struct {
	input   io.Reader
	options *Options
	isDone  bool
}

func newHTMLReader(input Input, options *Options) (Reader, error) {
	return Reader{Records: &htmlReader{input: input.Reader, options: options}}, nil
}

func (h *htmlReader) Line() int64 { return 1 }

func (h *htmlReader) Next(dst []byte) ([]byte, error) {
	if h.isDone {
		return dst, io.EOF
	}
	h.isDone = true
	decoder := pageDecoders.Get().(*pageDecoder)
	defer decoder.release()
	content := bytes.NewBuffer(decoder.takeBuffer())
	if _, err := content.ReadFrom(io.LimitReader(h.input, int64(h.options.MaxPageBytes)+1)); err != nil {
		return dst, err
	}
	body := decoder.keepBuffer(content.Bytes())
	record, err := decoder.appendPage(dst, page{body: body, encoding: h.options.Encoding}, h.options)
	if reason, isSkipped := errors.AsType[skipReason](err); isSkipped {
		h.options.Note("skipped " + string(reason))
		return dst, io.EOF
	}
	if err != nil {
		return append(dst, body...), err
	}
	return append(record, '}'), nil
}
