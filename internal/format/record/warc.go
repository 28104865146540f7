package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/jsonl"
)

const (
	// WARCMagic begins every record.
	WARCMagic = "WARC/"
	// warcResyncMark precedes the record at which reading resumes after a corrupt one.
	warcResyncMark = "\nWARC/1."
	// maxWARCHeaderBytes bounds the header of one record.
	maxWARCHeaderBytes = 1 << 20
	// maxBadRecordBytes bounds what is saved of a corrupt record.
	maxBadRecordBytes = 16 << 20
)

var errWARCTruncated = errors.New("the file ends inside a WARC record")

// warcFrame is one record of a chunk.
type warcFrame struct {
	offset int // in the chunk
	header warcHeader
	block  []byte // the content that follows the header
	err    error  // set for a corrupt record, all of which is then in block
}

// warcReader splits a WARC or WET file (ISO 28500) into chunks. It reads only
// the headers: the length in each gives the start of the next record. Line ends
// are not converted, because that length counts bytes.
type warcReader struct {
	chunks    *chunker
	options   *Options
	segments  segmentJoiner
	hasRecord bool

	frames []warcFrame // of the chunk being read
	offset int         // in chunks.pending, after frames
}

func newWARCReader(input Input, options *Options) (Reader, error) {
	return Reader{Parts: &warcReader{chunks: newChunker(input, options), options: options}}, nil
}

func (w *warcReader) NextPart() (jsonl.RecordReader, error) {
	for w.offset < chunkSize {
		isComplete, err := w.frameRecord()
		if isComplete {
			continue
		}
		// Before blocking or failing, yield the records that are complete.
		isBlocked := err != nil || w.chunks.isLive || w.chunks.err != nil || len(w.chunks.pending) >= chunkSize
		if isBlocked && w.offset > 0 {
			break
		}
		if err != nil {
			return w.chunks.failAtPending(err), nil
		}
		if !w.chunks.readMore() {
			return w.finish()
		}
	}
	part := &warcPart{chunk: w.chunks.cut(w.offset), options: w.options, frames: w.frames}
	w.frames = make([]warcFrame, 0, len(w.frames))
	w.offset = 0
	return part, nil
}

// finish reports the segmented records that are incomplete, and then the end of the input.
func (w *warcReader) finish() (jsonl.RecordReader, error) {
	if !w.chunks.isEOF() {
		return nil, w.chunks.err
	}
	if part := w.segments.takeIncomplete(w.options); part != nil {
		return part, nil
	}
	return nil, io.EOF
}

// frameRecord advances offset past one record, or past the line ends before
// one. It reports false if that needs more input than is pending.
func (w *warcReader) frameRecord() (isComplete bool, _ error) {
	data := w.chunks.pending[w.offset:]
	isEOF := w.chunks.isEOF()
	if blankLength := len(data) - len(bytes.TrimLeft(data, "\r\n \t")); blankLength > 0 {
		w.offset += blankLength
		return true, nil
	}
	if len(data) == 0 || !isEOF && len(data) < len(WARCMagic) {
		return false, nil
	}
	if !bytes.HasPrefix(data, []byte(WARCMagic)) {
		if bytes.HasPrefix([]byte(WARCMagic), data) {
			return false, errWARCTruncated
		}
		if !w.hasRecord {
			return false, errors.New("not a WARC file: it does not begin with " + WARCMagic)
		}
		return w.frameCorruptRecord(errors.New("data that is not a WARC record follows the previous record")), nil
	}
	w.hasRecord = true

	headerLength := findHeaderEnd(data[:min(len(data), maxWARCHeaderBytes)])
	switch {
	case headerLength < 0 && len(data) >= maxWARCHeaderBytes:
		return w.frameCorruptRecord(fmt.Errorf("the WARC header is longer than %d bytes", maxWARCHeaderBytes)), nil
	case headerLength < 0 && isEOF:
		return false, errWARCTruncated
	case headerLength < 0:
		return false, nil
	}
	header := parseWARCHeader(data[:headerLength])
	if header.contentLength < 0 || len(header.recordType) == 0 {
		return w.frameCorruptRecord(errors.New("the WARC record lacks a WARC-Type or a valid Content-Length")), nil
	}
	if header.contentLength > header.getMaxBlockBytes(w.options) {
		return w.skipLargeRecord(&header, headerLength)
	}

	end := headerLength + int(header.contentLength)
	isValid := false
	if end <= len(data) {
		var isKnown bool
		isValid, isKnown = checkRecordEnd(data[end:], isEOF)
		if !isKnown {
			return false, nil
		}
	} else if !isEOF {
		return false, nil
	} else if !bytes.Contains(data, []byte(warcResyncMark)) {
		return false, errWARCTruncated
	}
	if !isValid {
		return w.frameCorruptRecord(fmt.Errorf("the WARC record does not end after its Content-Length of %d", header.contentLength)), nil
	}
	frame := warcFrame{offset: w.offset, header: header, block: data[headerLength:end]}
	if header.isSegment() {
		if err := w.frameSegment(&header, data[:end], headerLength); err != nil {
			return false, err
		}
	} else if header.isContent() {
		w.frames = append(w.frames, frame)
	}
	w.offset += end
	return true, nil
}

// checkRecordEnd reports whether rest, the data after a block, begins with two
// line ends as the standard requires, or with fewer and then the next record.
func checkRecordEnd(rest []byte, isEOF bool) (isValid, isKnown bool) {
	const maxSeparatorLength = 8
	next := bytes.TrimLeft(rest[:min(len(rest), maxSeparatorLength)], "\r\n")
	separatorLength := min(len(rest), maxSeparatorLength) - len(next)
	next = rest[separatorLength:]
	switch {
	case countLines(rest[:separatorLength]) >= 2, bytes.HasPrefix(next, []byte(WARCMagic)):
		return true, true
	case bytes.HasPrefix([]byte(WARCMagic), next):
		return isEOF, isEOF
	}
	return false, true
}

// frameCorruptRecord makes a bad record of everything before the next record.
func (w *warcReader) frameCorruptRecord(cause error) (isComplete bool) {
	data := w.chunks.pending[w.offset:]
	length := bytes.Index(data, []byte(warcResyncMark)) + 1
	if length == 0 {
		limit := min(maxBadRecordBytes, w.options.MaxBytes)
		if !w.chunks.isEOF() && len(data) < limit+len(warcResyncMark) {
			return false
		}
		length = min(len(data), limit)
	}
	w.frames = append(w.frames, warcFrame{offset: w.offset, block: data[:min(length, w.options.MaxBytes)], err: &jsonl.BadRecord{Cause: cause}})
	w.offset += length
	return true
}

// skipLargeRecord discards a record without holding it in memory. A crawl may
// contain videos of any size, but text that is too large is an error.
func (w *warcReader) skipLargeRecord(header *warcHeader, headerLength int) (isComplete bool, _ error) {
	if header.isType(warcConversion) {
		return false, w.options.newTooLargeError()
	}
	if w.offset > 0 {
		return false, errChunkMustEnd
	}
	if header.isContent() {
		w.options.CountSkipped(skippedTooLarge)
	}
	for remaining := uint64(header.contentLength) + uint64(headerLength); remaining > 0; {
		if len(w.chunks.pending) == 0 && !w.chunks.readMore() {
			if w.chunks.isEOF() {
				return false, errWARCTruncated
			}
			return false, nil // the read error is reported next
		}
		length := min(remaining, uint64(len(w.chunks.pending)))
		w.chunks.discard(int(length))
		remaining -= length
	}
	return true, nil
}

// errChunkMustEnd ends a chunk that is not empty, so it never reaches the caller.
var errChunkMustEnd = errors.New("the chunk must end before this record")

// frameSegment adds one segment of a record, and frames the record after its last.
func (w *warcReader) frameSegment(header *warcHeader, segment []byte, headerLength int) error {
	joined, err := w.segments.add(header, segment, headerLength, w.options)
	switch {
	case isBadRecord(err):
		w.frames = append(w.frames, warcFrame{offset: w.offset, block: segment, err: err})
	case err != nil:
		return err
	case joined != nil:
		frame := warcFrame{offset: w.offset, header: parseWARCHeader(joined.data[:joined.headerLength]), block: joined.data[joined.headerLength:]}
		if frame.header.isContent() {
			w.frames = append(w.frames, frame)
		}
	}
	return nil
}

// warcPart turns the records of a chunk into documents.
type warcPart struct {
	chunk
	options *Options
	frames  []warcFrame
	// line is the number of the line at lineOffset in data, less linesAbove.
	line       int64
	lineOffset int
}

func (p *warcPart) Line() int64 { return p.linesAbove + p.line + 1 }

func (p *warcPart) Next(dst []byte) ([]byte, error) {
	for len(p.frames) > 0 {
		frame := &p.frames[0]
		p.frames = p.frames[1:]
		p.line += countLines(p.data[p.lineOffset:frame.offset])
		p.lineOffset = frame.offset
		if frame.err != nil {
			return append(dst, frame.block...), frame.err
		}
		record, err := appendWARCRecord(dst, &frame.header, frame.block, p.options)
		if skipped, isSkipped := errors.AsType[skipReason](err); isSkipped {
			p.options.CountSkipped(string(skipped))
			continue
		}
		if err != nil {
			return append(dst, frame.block...), err
		}
		return record, nil
	}
	return dst, io.EOF
}

// appendWARCRecord appends a conversion record as a document with text, and a
// page as a document with html. Its error is a skipReason or a *jsonl.BadRecord.
func appendWARCRecord(dst []byte, header *warcHeader, block []byte, options *Options) ([]byte, error) {
	truncation := header.truncated
	switch {
	case header.isType(warcConversion):
		if _, err := checkUTF8(block, ""); err != nil {
			return dst, err
		}
		dst = appendRecordStart(dst, options.TextField, block)
	case header.isType(warcResponse), header.isType(warcResource):
		decoder := pageDecoders.Get().(*pageDecoder)
		defer decoder.release()
		page, err := decoder.decodeWARCBlock(header, block, options)
		if err != nil {
			return dst, err
		}
		dst, err = decoder.appendPage(dst, page, options)
		if err != nil {
			return dst, err
		}
		if page.isTruncated && len(truncation) == 0 {
			truncation = []byte("unspecified")
		}
	default:
		return dst, skipReason("a WARC revisit record")
	}
	dst = appendHeaderField(dst, "id", header.recordID)
	dst = appendHeaderField(dst, "url", bytes.Trim(header.targetURI, "<>")) // the grammar of WARC 1.0 has the brackets
	dst = appendHeaderField(dst, "date", header.date)
	dst = appendHeaderField(dst, "identified_language", header.language)
	dst = appendHeaderField(dst, "truncated", truncation)
	return append(dst, '}'), nil
}
