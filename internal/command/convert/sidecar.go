package convert

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"jsieve/internal/dataset"
	"jsieve/internal/format/record"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

const annotationsKind = "annotations"

// sidecar holds data about the documents of one source.
type sidecar interface {
	// appendEntry appends the object for d, if there is one. Documents come in order.
	appendEntry(dst []byte, d *stream.Doc) ([]byte, error)
	// close closes the sidecar. If isStrict, unread entries that should match documents are an error.
	close(isStrict bool) error
}

// openSidecars are the sidecars of the source that is being read.
type openSidecars struct {
	input    *input
	kinds    [][]byte
	sidecars []sidecar
}

// joinedBatch holds the sidecar entries for a worker's batch.
type joinedBatch struct {
	data    []byte
	members []member
	ends    []int // of each document's members
}

func (b *joinedBatch) getMembers(d *stream.Doc) []member {
	switch i := d.Index(); {
	case len(b.ends) == 0:
		return nil
	case i == 0:
		return b.members[:b.ends[0]]
	default:
		return b.members[b.ends[i-1]:b.ends[i]]
	}
}

// joinSidecars finds the entries of a batch. It runs in input order.
func (m *mapper) joinSidecars(docs []*stream.Doc) (err error) {
	batch := &m.joined
	*batch = joinedBatch{data: batch.data[:0], members: batch.members[:0], ends: batch.ends[:0]}
	open := &m.sidecars
	for _, d := range docs {
		if _, index := d.Source(); m.inputs[index] != open.input {
			if err := m.switchSidecars(m.inputs[index]); err != nil {
				return err
			}
		}
		for i, sidecar := range open.sidecars {
			start := len(batch.data)
			batch.data, err = sidecar.appendEntry(batch.data, d)
			if err != nil {
				return err
			}
			if len(batch.data) > start {
				batch.members = append(batch.members, member{key: open.kinds[i], value: batch.data[start:]})
			}
		}
		batch.ends = append(batch.ends, len(batch.members))
	}
	return nil
}

// switchSidecars closes the sidecars of the previous input, and opens those of in.
func (c *Conversion) switchSidecars(in *input) error {
	if err := c.closeSidecars(); err != nil {
		return err
	}
	open := &c.sidecars
	open.input = in
	for _, kind := range c.getSidecarKinds() {
		path := dataset.FindSidecar(in.Path, kind)
		if path == "" {
			continue
		}
		opened, err := c.openSidecar(path, kind)
		if err != nil {
			return err
		}
		open.kinds = append(open.kinds, []byte(kind))
		open.sidecars = append(open.sidecars, opened)
	}
	return nil
}

func (c *Conversion) openSidecar(path, kind string) (sidecar, error) {
	entries := &entryReader{path: path}
	content, err := c.openContent(dataset.Source{Path: path, Format: dataset.JSON}, true)
	if err != nil {
		return nil, entries.addLocation(err, 0)
	}
	reader, err := record.NewReader(dataset.JSON, content.Input, &c.Options.Options)
	if err != nil {
		return nil, entries.addLocation(err, 0)
	}
	entries.file = content.file
	entries.records = reader.Records
	if slices.Contains(c.Joins, kind) {
		return c.indexSidecar(entries)
	}
	return &alignedSidecar{entryReader: entries}, nil
}

func (c *Conversion) closeSidecars() error {
	for _, sidecar := range c.sidecars.sidecars {
		// Bad lines at the end of a source leave their entries unread.
		if err := sidecar.close(!c.SkipBad); err != nil {
			return err
		}
	}
	c.sidecars = openSidecars{}
	return nil
}

// entryReader reads the objects of a sidecar.
type entryReader struct {
	path       string
	file       io.Closer
	records    jsonl.RecordReader
	parser     jsonl.Parser
	entry      jsonl.Doc
	line       []byte // backs entry
	entryCount int64
}

// readEntry advances to the next entry, or returns io.EOF.
func (r *entryReader) readEntry() (err error) {
	r.line, err = r.records.Next(r.line[:0])
	if errors.Is(err, io.EOF) {
		return err
	}
	if err == nil {
		err = r.parseEntry()
	}
	if err != nil {
		return r.addLocation(err, r.records.Line())
	}
	r.entryCount++
	return nil
}

func (r *entryReader) parseEntry() error {
	if err := jsonl.CheckUTF8(r.line); err != nil {
		return err
	}
	r.parser.Reset()
	return r.parser.Parse(&r.entry, r.line)
}

func (r *entryReader) getLocation() string { return fmt.Sprintf("%s:%d", r.path, r.records.Line()) }

// addLocation names the sidecar, and the line if it is positive. It flattens the
// error, so that --skip-bad cannot take it for a bad record of the source.
func (r *entryReader) addLocation(err error, line int64) error {
	message := strings.TrimPrefix(err.Error(), r.path+": ")
	if line > 0 {
		return fmt.Errorf("%s:%d: %s", r.path, line, message)
	}
	return fmt.Errorf("%s: %s", r.path, message)
}
