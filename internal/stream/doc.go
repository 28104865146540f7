package stream

import (
	"fmt"
	"math"
	"slices"

	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
)

// None is the value or limit of a rule that has no such number. It is written as null.
var None = math.NaN()

// Doc is a document on its way through a command. Unless the command rejects
// it or emits something instead, it is written with its edits. It and all
// that it returns live until the worker's last callback for the batch returns.
type Doc struct {
	jsonl.Doc
	worker *worker
	state

	details  []byte // members for the next reason, each after a comma
	measured []measurement
	cuts     []namedCount
	notes    []string
}

// state is the part of a Doc that starts from zero for each record.
type state struct {
	record, index   int
	inputBytes      int
	err             error // set for a bad line
	arrivedRejected bool
	stop, absorbed  bool
	emitted         metrics.Count

	rule         string
	value, limit float64
}

type measurement struct {
	signal string
	value  float64
	limits [2]float64
}

type namedCount struct {
	name  string
	bytes int
}

func (d *Doc) reset(record int) {
	d.state = state{record: record}
	d.details, d.measured, d.cuts, d.notes = d.details[:0], d.measured[:0], d.cuts[:0], d.notes[:0]
}

// Index is the document's index in the slice that Steps and Decide get.
func (d *Doc) Index() int { return d.index }

// Source returns the input that the document comes from, and its index among the inputs.
func (d *Doc) Source() (*Source, int) {
	i := d.worker.batch.source
	return d.worker.sources[i], i
}

// Row counts the records before this one in its source. Bad lines count; blank lines do not.
func (d *Doc) Row() int64 { return d.worker.batch.row + int64(d.record) }

// Position is Row over all the sources.
func (d *Doc) Position() int64 { return d.worker.batch.position + int64(d.record) }

// Offset is the offset of Line in the decompressed content of a JSONL source.
func (d *Doc) Offset() int64 {
	return d.worker.batch.offset + int64(d.worker.batch.records[d.record].start)
}

// Location returns "file:line".
func (d *Doc) Location() string {
	source, _ := d.Source()
	return fmt.Sprintf("%s:%d", source.Name(), d.worker.batch.records[d.record].line)
}

// Language returns given, which is --lang, or if that is empty the document's
// "language" tag.
func (d *Doc) Language(given string) string {
	if given != "" {
		return given
	}
	if tag := d.Field("language").Text(); string(tag) != d.worker.language {
		d.worker.language = string(tag)
	}
	return d.worker.language
}

// Reject drops the document. The first rule to do so is the one that is named.
func (d *Doc) Reject(rule string, value, limit float64) {
	if d.rule == "" {
		d.rule, d.value, d.limit = rule, value, limit
	}
}

// Rejected reports whether Reject was called.
func (d *Doc) Rejected() bool { return d.rule != "" }

// Explains reports whether reasons are written anywhere. When they are not,
// a command need not compute the details.
func (d *Doc) Explains() bool { return d.worker.Explains }

// Detail adds a member, a copy of the valid JSON in value, to the reason for
// the document's rejection or its next Cut.
func (d *Doc) Detail(key string, value jsonl.Value) {
	d.details = append(append(jsonl.AppendString(append(d.details, ','), key), ':'), value...)
}

// buildReason builds metadata.rejected in the worker's scratch buffer, and clears the details.
func (d *Doc) buildReason(rule string, value, limit float64) jsonl.Value {
	b := jsonl.AppendString(append(d.worker.scratch[:0], `{"tool":`...), d.worker.Tool)
	b = jsonl.AppendString(append(b, `,"rule":`...), rule)
	b = jsonl.AppendFloat(append(b, `,"value":`...), value)
	b = jsonl.AppendFloat(append(b, `,"limit":`...), limit)
	d.worker.scratch = append(append(b, d.details...), '}')
	d.details = d.details[:0]
	return d.worker.scratch
}

// Cut records that a rule removed span from a kept document. The
// rejects file gets the span as a document of its own, whose reason has
// "cut": true. Like Emit, it belongs in the worker's last callback.
func (d *Doc) Cut(rule string, span []byte, value, limit float64) {
	d.cuts = append(d.cuts, namedCount{name: rule, bytes: len(span)})
	w := d.worker
	if w.Rejects == nil {
		d.details = d.details[:0]
		return
	}
	d.Detail("cut", jsonl.Value("true"))
	b := jsonl.AppendString(jsonl.AppendKey(append(w.rejects, '{'), w.TextField), span)
	if id := d.ID(); id.Exists() {
		b = append(jsonl.AppendKey(b, "id"), id...)
	}
	b = append(b, `,"metadata":{`...)
	if dataset := d.Field(datasetKey); dataset.Exists() {
		b = append(jsonl.AppendKey(b, datasetKey), dataset...)
	}
	w.rejects = append(append(jsonl.AppendKey(b, metrics.RejectedKey), d.buildReason(rule, value, limit)...), "}}\n"...)
}

// Emit writes the document as it is now, instead of the one write at the end.
// A chunker edits and emits many times. It belongs in the worker's last
// callback: Finish if there are Steps or Decide, else Process.
func (d *Doc) Emit() {
	d.emitted.AddDocument(len(d.Text()))
	if w := d.worker; w.Mode != Dropped && !w.job.Consumes {
		w.out = append(d.AppendTo(w.out), '\n')
	}
}

// EmitWith is Emit for output that the command builds itself, line end included.
func (d *Doc) EmitWith(appendOutput func(dst []byte) []byte) {
	d.emitted.AddDocument(len(d.Text()))
	if w := d.worker; w.Mode != Dropped {
		w.out = appendOutput(w.out)
	}
}

// Absorb keeps the document without writing or counting it as output, unless it
// is emitted. The command has taken over its content.
func (d *Doc) Absorb() { d.absorbed = true }

// Stop ends the run, successfully, after this document. It belongs in Decide.
func (d *Doc) Stop() { d.stop, d.worker.isStopRequested = true, true }

// Note counts the document under a note for the summary, such as a rule that
// was skipped. The note should be a constant.
func (d *Doc) Note(note string) { d.notes = append(d.notes, note) }

// Measures reports whether the user asked for every measured value
// (--signals). Otherwise a filter may stop at the first rule that fails.
func (d *Doc) Measures() bool { return d.worker.Signals }

// Measure records a value and up to two limits that were applied to it, for
// metadata.signals and the report's histograms. A signal is named like its
// rule without the "min-" or "max-".
func (d *Doc) Measure(signal string, value float64, limits ...float64) {
	if d.worker.Signals || d.worker.Detailed {
		m := measurement{signal: signal, value: value, limits: [2]float64{None, None}}
		copy(m.limits[:], limits)
		d.measured = append(d.measured, m)
	}
}

// writeSignals adds the measurements to those that earlier commands wrote.
func (d *Doc) writeSignals() {
	b := append(d.worker.scratch[:0], '{')
	for key, value := range d.Metadata(metrics.SignalsKey).Members() {
		if !slices.ContainsFunc(d.measured, func(m measurement) bool { return m.signal == string(key) }) {
			b = append(jsonl.AppendKey(b, key), value...)
		}
	}
	for _, m := range d.measured {
		b = jsonl.AppendFloat(jsonl.AppendKey(b, m.signal), m.value)
	}
	d.worker.scratch = append(b, '}')
	d.Set(jsonl.InMetadata, metrics.SignalsKey, d.worker.scratch)
}
