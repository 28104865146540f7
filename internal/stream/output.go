package stream

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
)

// routeDocument counts a document, and appends it to the output, the rejects or neither.
func (w *worker) routeDocument(d *Doc) {
	if d.err != nil {
		w.routeBadLine(d)
		return
	}
	w.stopped = d.stop
	if w.Signals && len(d.measured) > 0 {
		d.writeSignals()
	}
	rejected := d.rule != ""
	switch {
	case d.arrivedRejected:
		d.rule = metrics.AlreadyRejectedRule
		w.out = append(d.AppendTo(w.out), '\n')
	case !rejected && d.emitted.Documents == 0 && !d.absorbed:
		d.Emit()
	case rejected && w.Explains:
		d.Set(jsonl.InMetadata, metrics.RejectedKey, d.buildReason(d.rule, d.value, d.limit))
		if w.Mode != Kept {
			w.out = append(d.AppendTo(w.out), '\n')
		}
		if w.Rejects != nil {
			w.rejects = append(d.AppendTo(w.rejects), '\n')
		}
	}
	w.counts.count(d, &w.Options)
}

// routeBadLine wraps a bad line as a valid document. JSON cannot hold bytes that
// are not UTF-8, so such a line is also saved in base64.
func (w *worker) routeBadLine(d *Doc) {
	r := &w.batch.records[d.record]
	raw := w.batch.data[r.start:r.end]
	w.badCount++
	if w.firstBadErr == nil {
		w.firstBadErr = fmt.Errorf("line %d: %w", r.line, d.err)
	}
	w.counts.total.In.AddDocument(len(raw))
	w.counts.total.Bad.AddDocument(len(raw))
	if w.Rejects == nil {
		return
	}
	toValid := func(s string) string { return strings.ToValidUTF8(s, "\ufffd") }
	b := jsonl.AppendString(jsonl.AppendKey(append(w.rejects, '{'), w.TextField), toValid(string(raw)))
	b = jsonl.AppendString(jsonl.AppendKey(b, "id"), toValid(d.Location()))
	b = jsonl.AppendString(append(b, `,"metadata":{"rejected":{"tool":`...), w.Tool)
	b = jsonl.AppendString(jsonl.AppendKey(b, "rule"), metrics.BadLineRule)
	b = jsonl.AppendString(jsonl.AppendKey(b, "value"), toValid(d.err.Error()))
	b = strconv.AppendInt(append(b, `,"limit":null,"line":`...), r.line, 10)
	if !utf8.Valid(raw) {
		b = jsonl.AppendString(jsonl.AppendKey(b, "base64"), base64.StdEncoding.EncodeToString(raw))
	}
	w.rejects = append(b, "}}}\n"...)
}

// endSource calls Job.EndSource, in the write step.
func (w *worker) endSource() {
	if w.sources[w.batch.source].recordCount == 0 && len(w.batch.records) == 0 {
		return
	}
	w.job.EndSource(w.batch.source, func(line []byte, dataset string, textBytes int) {
		w.out = append(w.out, line...)
		w.counts.total.Out.AddDocument(textBytes)
		if w.Detailed {
			metrics.GetOrCreate(&w.counts.datasets, dataset).Out.AddDocument(textBytes)
		}
	})
}

// write is the write step.
func (w *worker) write() error {
	source := w.sources[w.batch.source]
	source.recordCount += int64(len(w.batch.records))
	source.badCount += w.badCount
	source.firstErr = cmp.Or(source.firstErr, w.firstBadErr)
	if len(w.rejects) > 0 {
		if _, err := w.Rejects.Write(w.rejects); err != nil {
			return err
		}
	}
	if len(w.out) == 0 {
		return nil
	}
	var err error
	if out, ok := w.Out.(bufferWriter); ok {
		w.out, err = out.WriteBuffer(w.out)
	} else {
		_, err = w.Out.Write(w.out)
	}
	return err
}

// bufferWriter is an Options.Out that can take over a buffer. See fileio.Output.WriteBuffer.
type bufferWriter interface {
	WriteBuffer(buffer []byte) (free []byte, err error)
}
