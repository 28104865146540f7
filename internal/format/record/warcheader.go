package record

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"jsieve/internal/text/ascii"
)

// The values of WARC-Type that hold or refer to content.
const (
	warcConversion   = "conversion"
	warcResponse     = "response"
	warcResource     = "resource"
	warcRevisit      = "revisit"
	warcContinuation = "continuation"
)

// warcHeader holds the fields of a record's header that are used.
type warcHeader struct {
	recordType    []byte
	recordID      []byte
	targetURI     []byte
	date          []byte
	language      []byte
	truncated     []byte
	contentType   []byte
	contentLength int64 // -1 if it is missing or invalid

	segmentNumber      []byte
	segmentOriginID    []byte
	segmentTotalLength []byte
}

func parseWARCHeader(raw []byte) warcHeader {
	header := warcHeader{contentLength: -1}
	var buffer [32]byte
	for name, value := range iterateHeaderFields(raw) {
		switch string(appendLowerCase(buffer[:0], name)) {
		case "warc-type":
			header.recordType = value
		case "warc-record-id":
			header.recordID = value
		case "warc-target-uri":
			header.targetURI = value
		case "warc-date":
			header.date = value
		case "warc-identified-content-language":
			header.language = value
		case "warc-truncated":
			header.truncated = value
		case "warc-segment-number":
			header.segmentNumber = value
		case "warc-segment-origin-id":
			header.segmentOriginID = value
		case "warc-segment-total-length":
			header.segmentTotalLength = value
		case "content-type":
			header.contentType = value
		case "content-length":
			header.contentLength = parseLength(value)
		}
	}
	return header
}

func (h *warcHeader) isType(recordType string) bool {
	return bytes.EqualFold(h.recordType, []byte(recordType))
}

// isContent is false for warcinfo, request and metadata records, which describe the crawl.
func (h *warcHeader) isContent() bool {
	return h.isType(warcConversion) || h.isType(warcResponse) || h.isType(warcResource) || h.isType(warcRevisit)
}

func (h *warcHeader) isSegment() bool {
	return len(h.segmentNumber) > 0 || h.isType(warcContinuation)
}

// getMaxBlockBytes returns the size of the largest block that is read into memory.
func (h *warcHeader) getMaxBlockBytes(options *Options) int64 {
	if h.isType(warcConversion) || h.isType(warcContinuation) {
		return int64(options.MaxBytes)
	}
	return int64(min(options.MaxBytes, options.MaxPageBytes+maxWARCHeaderBytes))
}

// parseLength returns a non-negative decimal number, or -1.
func parseLength(value []byte) int64 {
	length, err := strconv.ParseInt(string(value), 10, 64)
	if err != nil || length < 0 {
		return -1
	}
	return length
}

// findHeaderEnd returns the offset after the empty line that ends a WARC or HTTP
// header, or -1. Old files end their lines with LF alone.
func findHeaderEnd(data []byte) int {
	for offset := 0; ; {
		distance := bytes.IndexByte(data[offset:], '\n')
		if distance < 0 {
			return -1
		}
		isEmpty := len(bytes.TrimLeft(data[offset:offset+distance], "\r")) == 0
		offset += distance + 1
		if isEmpty {
			return offset
		}
	}
}

// iterateHeaderFields yields the names and values of a WARC or HTTP header, after
// its first line. A line that begins with a space or a tab continues a folded
// value, and is joined to it by one space.
func iterateHeaderFields(raw []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		_, rest, _ := bytes.Cut(raw, []byte{'\n'})
		for len(rest) > 0 {
			var line []byte
			line, rest, _ = bytes.Cut(rest, []byte{'\n'})
			name, value, hasColon := bytes.Cut(line, []byte{':'})
			value = slices.Clip(bytes.TrimSpace(value))
			for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t') {
				line, rest, _ = bytes.Cut(rest, []byte{'\n'})
				value = bytes.TrimSpace(append(append(value, ' '), bytes.TrimSpace(line)...))
			}
			if hasColon && !yield(bytes.TrimSpace(name), value) {
				return
			}
		}
	}
}

// appendLowerCase appends an ASCII name in lower case.
func appendLowerCase(dst, name []byte) []byte {
	for _, c := range name {
		dst = append(dst, ascii.ToLower(c))
	}
	return dst
}

// appendHeaderField is appendField for a value that may not be UTF-8, as in the
// URLs of old crawls. Invalid bytes are percent-encoded.
func appendHeaderField(dst []byte, name string, value []byte) []byte {
	if utf8.Valid(value) {
		return appendField(dst, name, value)
	}
	var encoded []byte
	for len(value) > 0 {
		r, size := utf8.DecodeRune(value)
		if r == utf8.RuneError && size == 1 {
			encoded = fmt.Appendf(encoded, "%%%02X", value[0])
		} else {
			encoded = append(encoded, value[:size]...)
		}
		value = value[size:]
	}
	return appendField(dst, name, encoded)
}
