package stream

import (
	"cmp"
	"io"
	"time"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

// defaultDecoderBytes is typical of a decompressor with its window and buffers.
const defaultDecoderBytes = 4 << 20

// segment is a part of the input that is decoded sequentially. A source with
// Input.Parts is a segment that yields further segments instead of batches.
type segment struct {
	source       int
	parent       *segment // the segment that this one is a part of, if any
	isLive       bool
	decoderBytes int64 // the memory that decoding it takes

	// These belong to the goroutine that set isBusy.
	fill     func(*batch) error // returns io.EOF with the last batch; nil until the source is open
	parts    jsonl.PartReader
	partsErr error // the result of the last NextPart, once there are no more parts
	close    func() error
	file     *fileio.Reader
	// isDecoded means that the content is costly to decode whatever file does.
	isDecoded  bool
	endsSource bool

	// The rest is guarded by the scheduler's lock.
	queue           []*batch
	isBusy, isDone  bool
	isSlow          bool // one core decodes it more slowly than many can process it
	isOutOfParts    bool
	isCharged       bool // decoderBytes counts against the read-ahead budget
	decodedBytes    int64
	elapsed, atHead time.Duration // its CPU time in all, and as the first segment
}

// getSourceSegments returns an iterator over the sources, which ends with nil.
func (p *pass) getSourceSegments() func() *segment {
	index := -1
	return func() *segment {
		index++
		if index >= len(p.sources) {
			return nil
		}
		return &segment{source: index, decoderBytes: defaultDecoderBytes, isLive: p.sources[index].isLive(), endsSource: true}
	}
}

// decodeNext takes one step in g. The result is a batch, a segment that
// precedes g, or neither. isFirstSource means that no unfinished source precedes g's.
func (p *pass) decodeNext(g *segment, isFirstSource bool) (b *batch, part *segment, isDone bool) {
	name := p.sources[g.source].Name()
	var err error
	if g.fill == nil && g.parts == nil {
		err = p.openSegment(g)
	}
	if g.file != nil && isFirstSource {
		g.file.DecodeInParallel(p.Cores, p.MemoryBudget/4+int64(p.Cores)<<20)
	}
	if g.parts != nil && g.partsErr == nil {
		var records jsonl.RecordReader
		records, g.partsErr = g.parts.NextPart()
		if g.partsErr != nil {
			return nil, nil, false // the source can be closed only after its parts
		}
		part = &segment{source: g.source, parent: g, isDecoded: true, fill: p.newRecordReader(records, name).fill}
		part.decoderBytes = defaultDecoderBytes
		if sized, ok := records.(interface{ MemorySize() int64 }); ok {
			part.decoderBytes = sized.MemorySize()
		}
		if closer, ok := records.(io.Closer); ok {
			part.close = closer.Close
		}
		return nil, part, false
	}
	b = p.batches.get()
	b.source = g.source
	if err = cmp.Or(err, g.partsErr); err == nil {
		err = g.fill(b)
	}
	if err == nil {
		return b, nil, false
	}
	closeErr := g.release()
	if isEOF(err) {
		b.endsSource = g.endsSource && closeErr == nil
		err = closeErr
	}
	b.err = err
	if !b.isNumbered {
		b.err = addLocation(err, name, 0)
	}
	return b, nil, true
}

func (p *pass) openSegment(g *segment) error {
	source := p.sources[g.source]
	input, err := source.open()
	if err != nil {
		return err
	}
	g.parts, g.file, g.close = input.Parts, input.File, input.Close
	switch {
	case input.Lines != nil:
		if input.File != nil {
			input.File.DetectAbort = false // splitLines does it at no cost
		}
		lines := &lineReader{
			input:        input.Lines,
			name:         source.Name(),
			isLive:       g.isLive,
			maxLineBytes: p.MaxLineBytes,
			pool:         &p.batches,
			nextLine:     1,
			targetSize:   smallBufferSize - 1,
		}
		g.fill = lines.fill
		g.isDecoded = source.Open != nil && !fileio.IsJSONL(source.Path) // such as xz
	case input.Records != nil:
		records := p.newRecordReader(input.Records, source.Name())
		if g.isLive {
			pipe := newPipeRecords(input.Records, p)
			records.input, records.isReady = pipe, pipe.isReady
		}
		g.fill = records.fill
		g.isDecoded = true
	default:
		g.isDecoded = true
	}
	return nil
}

func (p *pass) newRecordReader(input jsonl.RecordReader, name string) *recordReader {
	return &recordReader{input: input, name: name, maxLineBytes: p.MaxLineBytes, pool: &p.batches}
}

// release closes the segment, once, and drops its buffers.
func (g *segment) release() error {
	closeInput := g.close
	g.fill, g.close = nil, nil
	if closeInput == nil {
		return nil
	}
	return closeInput()
}
