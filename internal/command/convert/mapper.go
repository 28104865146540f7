package convert

import (
	"fmt"
	"strconv"
	"strings"

	"jsieve/internal/format/record"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/stream"
)

// member is one key of an object, with its value.
type member struct {
	key   []byte
	value jsonl.Value
}

// mapper is the state of one worker, which turns records into documents.
type mapper struct {
	*Conversion
	textField      fieldLookup
	idField        fieldLookup
	metadataFields []fieldLookup // Options.MetadataFields and url
	constants      []member
	missingIDNote  string
	boundAppend    func([]byte) []byte // m.appendDocument, bound once

	// These describe the batch.
	texts  []byte // the texts that the parser did not decode
	joined joinedBatch

	// These describe the document.
	doc            *stream.Doc
	known          knownFields
	isStandardJSON bool
	nestedText     jsonl.Value // the text, if it is not at the top level
	metadataBuilder
}

func newMapper(c *Conversion) *mapper {
	m := &mapper{
		Conversion:    c,
		textField:     newFieldLookup(c.TextField),
		idField:       newFieldLookup(c.IDField),
		missingIDNote: fmt.Sprintf("had no %q to take the id from", c.IDField),
	}
	m.boundAppend = m.appendDocument
	for _, constant := range c.Constants {
		m.constants = append(m.constants, member{key: []byte(constant.Name), value: jsonl.AppendString(nil, constant.Value)})
	}
	hasURL := false
	for _, name := range c.MetadataFields {
		m.metadataFields = append(m.metadataFields, newFieldLookup(name))
		hasURL = hasURL || name == string(urlKey)
	}
	if !hasURL {
		m.metadataFields = append(m.metadataFields, newFieldLookup(string(urlKey)))
	}
	return m
}

// fieldLookup finds the field that a flag names.
type fieldLookup struct {
	name string
	path query.Path
}

func newFieldLookup(name string) fieldLookup {
	return fieldLookup{name: name, path: query.FieldPath(name)}
}

// getValue prefers a top-level field of that name, in any case, to the path.
func (f *fieldLookup) getValue(d *jsonl.Doc) jsonl.Value {
	if value := findTopLevel(d, f.name).value; value.Exists() {
		return value
	}
	return f.path.Get(d)
}

// updateIfNamed keeps the last field of a name, or else the last in another case.
func (m *member) updateIfNamed(name string, key []byte, value jsonl.Value) {
	if len(key) == len(name) && (string(key) == name || string(m.key) != name && strings.EqualFold(string(key), name)) {
		*m = member{key: key, value: value}
	}
}

// findTopLevel returns a top-level field, in whichever case its name is written.
func findTopLevel(d *jsonl.Doc, name string) (found member) {
	for key, value := range d.Members() {
		found.updateIfNamed(name, key, value)
	}
	return found
}

func (m *mapper) beginBatch() { m.texts = m.texts[:0] }

// findText returns the text of a record that has none under the exact name. The
// HTML of a page takes the role of its text, so that the report counts its bytes.
func (m *mapper) findText(d *stream.Doc) ([]byte, error) {
	text := m.textField.getValue(&d.Doc)
	if html, isString := d.Decoded(); isString && !text.Exists() {
		return html, nil
	}
	if !text.IsString() {
		return nil, &jsonl.BadRecord{Cause: m.explainMissingText(d, text)}
	}
	start := len(m.texts)
	m.texts = text.AppendText(m.texts)
	return m.texts[start:], nil
}

// explainMissingText adds a hint for an entire table that was saved as one JSON object.
func (m *mapper) explainMissingText(d *stream.Doc, text jsonl.Value) error {
	err := d.CheckText()
	_, index := d.Source()
	if d.Row() > 0 || m.inputs[index].isStandardJSON {
		return err
	}
	if text.IsObject() || text.IsArray() {
		return fmt.Errorf(`%w; if it is an entire column, save the table by rows, in pandas with orient="records"`, err)
	}
	for key, value := range d.Members() {
		for element := range value.Elements() {
			if element.Get(m.TextField).IsString() {
				return fmt.Errorf("%w; the documents seem to be in the array %.40q, which jq can extract", err, key)
			}
		}
	}
	return err
}

func isUsableID(v jsonl.Value) bool {
	return v.Exists() && string(v) != `""` && string(v) != "NaN"
}

// knownFields are the top-level fields that do not simply become metadata.
type knownFields struct {
	text, html, uid, id, metadata member
}

func (k *knownFields) scan(d *jsonl.Doc, textField string) {
	*k = knownFields{}
	for key, value := range d.Members() {
		switch len(key) { // so that most keys need no comparison
		case len("id"):
			k.id.updateIfNamed("id", key, value)
		case len("uid"):
			k.uid.updateIfNamed("uid", key, value)
		case len(record.HTMLField):
			if string(key) == record.HTMLField {
				k.html = member{key: key, value: value}
			}
		case len("metadata"):
			if string(key) == "metadata" {
				k.metadata = member{key: key, value: value}
			}
		}
		if len(key) == len(textField) {
			k.text.updateIfNamed(textField, key, value)
		}
	}
}

// findID returns the record's own id, if it has one. The key is set if that
// field is not to be repeated in the metadata.
func (k *knownFields) findID(d *jsonl.Doc, idField *fieldLookup) member {
	if isUsableID(k.uid.value) {
		return k.uid
	}
	if idField.name != "" && idField.name != "id" {
		if value := idField.getValue(d); isUsableID(value) {
			return member{value: value}
		}
	}
	if isUsableID(k.id.value) {
		return k.id
	}
	return member{key: k.id.key}
}

func (m *mapper) emit(d *stream.Doc) error {
	if len(d.Text()) == 0 {
		d.Note("had an empty text")
	}
	m.doc = d
	d.EmitWith(m.boundAppend)
	if m.IsReported {
		d.Set(jsonl.InMetadata, string(datasetKey), m.added[0].value)
	}
	return nil
}

// appendDocument appends m.doc as a line of output.
func (m *mapper) appendDocument(dst []byte) []byte {
	d := m.doc
	_, index := d.Source()
	in := m.inputs[index]
	m.isStandardJSON = in.isStandardJSON
	m.known.scan(&d.Doc, m.TextField)
	dst = m.appendText(dst)
	id := m.known.findID(&d.Doc, &m.idField)
	dst = m.appendID(dst, id.value, in)
	dst = m.appendMetadata(dst, in, id.key)
	return append(dst, "}\n"...)
}

// appendText opens the document with its text or its HTML.
func (m *mapper) appendText(dst []byte) []byte {
	literal := m.known.text.value
	m.nestedText = nil
	if !literal.IsString() {
		m.nestedText = m.textField.path.Get(&m.doc.Doc)
	}
	if literal.Exists() || m.nestedText.Exists() {
		m.known.html = member{} // an ordinary field
		dst = append(dst, `{"text":`...)
	} else {
		m.nestedText = nil
		literal = m.known.html.value
		dst = append(dst, `{"`+record.HTMLField+`":`...)
	}
	if literal.IsString() && (m.isStandardJSON || jsonl.IsStandard(literal, m.doc.Text())) {
		return append(dst, literal...)
	}
	return jsonl.AppendString(dst, m.doc.Text())
}

func (m *mapper) appendID(dst []byte, id jsonl.Value, in *input) []byte {
	const idKey = `,"id":`
	if m.IDField != "" && id == nil {
		m.doc.Note(m.missingIDNote)
	}
	switch {
	case id.IsString():
		return m.appendValue(append(dst, idKey...), id)
	case id != nil: // ids are strings, so that datasets can be mixed in one column
		return jsonl.AppendString(append(dst, idKey...), []byte(id))
	case m.NoRowIDs:
		return dst
	}
	dst = jsonl.AppendString(append(dst, idKey...), in.idPrefix)
	dst[len(dst)-1] = ':' // replaces the closing quotation mark
	return append(strconv.AppendInt(dst, m.doc.Row(), 10), '"')
}

// appendValue appends a value of the record.
func (m *mapper) appendValue(dst []byte, value jsonl.Value) []byte {
	if m.isStandardJSON {
		return append(dst, value...)
	}
	return jsonl.AppendStandard(dst, value)
}
