package convert

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

var (
	datasetKey     = []byte("dataset")
	sourceFileKey  = []byte("source_file")
	sourceRowKey   = []byte("source_row")
	urlKey         = []byte("url")
	originalPrefix = []byte(jsonl.OriginalPrefix)
)

// maxLinearFields is the number of fields up to which a list is searched without an index.
const maxLinearFields = 100

// metadataBuilder is the part of a mapper that builds one document's metadata.
// It has three sources, in falling precedence: the fields that are added, the
// record's own metadata object, and the record's top-level fields. A value whose
// name is taken by one of higher precedence is displaced, to original_<name>.
type metadataBuilder struct {
	added      []member // dataset, constants, provenance and sidecars
	inner      []member // the record's own metadata
	innerIndex map[string]int
	// originalNames has the hashes of the original_ names in use, once a value is displaced.
	originalNames map[uint64]bool
	name          []byte
	provenance    []byte
}

func (m *mapper) appendMetadata(dst []byte, in *input, idKey []byte) []byte {
	m.collectAddedFields(in)
	dst = append(dst, `,"metadata":{"dataset":`...)
	dst = jsonl.AppendStandard(dst, m.added[0].value)
	for _, field := range m.added[1:] {
		dst = appendMember(dst, field.key, field.value)
	}
	if m.MetadataFields != nil {
		dst = m.appendSelectedFields(dst)
	} else {
		dst = m.appendAllFields(dst, idKey)
	}
	return append(dst, '}')
}

// collectAddedFields lists the metadata that does not come from the record, dataset first.
func (m *mapper) collectAddedFields(in *input) {
	d := m.doc
	m.added = append(m.added[:0], member{key: datasetKey, value: in.datasetJSON})
	// A pipe has no file name to take the key from.
	if in.Path == fileio.Stdio && m.Dataset == "" && d.Field("dataset").IsString() {
		m.added[0].value = d.Field("dataset")
	}
	m.added = append(m.added, m.constants...)
	if m.Provenance {
		m.provenance = jsonl.AppendString(m.provenance[:0], in.Name)
		rowStart := len(m.provenance)
		m.provenance = strconv.AppendInt(m.provenance, d.Row(), 10)
		m.added = append(m.added,
			member{key: sourceFileKey, value: m.provenance[:rowStart]},
			member{key: sourceRowKey, value: m.provenance[rowStart:]})
	}
	m.added = append(m.added, m.joined.getMembers(d)...)
}

func appendMember[S string | []byte](dst []byte, key S, value jsonl.Value) []byte {
	return jsonl.AppendStandard(jsonl.AppendKey(dst, key), value)
}

// findMember returns the index of key in members, or -1.
func findMember[S string | []byte](members []member, key S) int {
	for i := range members {
		if string(members[i].key) == string(key) {
			return i
		}
	}
	return -1
}

func (m *mapper) appendSelectedFields(dst []byte) []byte {
	for i := range m.metadataFields {
		field := &m.metadataFields[i]
		value := field.path.Get(&m.doc.Doc)
		if len(value) == 0 {
			value = findTopLevel(&m.doc.Doc, field.name).value
		}
		if len(value) > 0 && findMember(m.added, field.name) < 0 {
			dst = appendMember(dst, field.name, value)
		}
	}
	return dst
}

// appendAllFields appends every field of the record but its text and its id.
func (m *mapper) appendAllFields(dst, idKey []byte) []byte {
	d := &m.doc.Doc
	m.collectInnerFields(m.known.metadata.value)
	if len(m.originalNames) > maxLinearFields { // clearing costs as much as the map ever held
		m.originalNames = nil
	} else if len(m.originalNames) > 0 {
		clear(m.originalNames)
	}
	if m.nestedText != nil && !m.nestedText.IsStoredIn(d.Line()) { // a gjson query returns a copy
		if offset := bytes.LastIndex(d.Line(), m.nestedText); offset >= 0 {
			m.nestedText = d.Line()[offset : offset+len(m.nestedText)]
		}
	}
	for key, value := range d.Members() {
		if isKey(key, m.known.text.key) || isKey(key, idKey) || isKey(key, m.known.html.key) ||
			string(key) == "metadata" && (value.IsObject() || !value.Exists()) {
			continue
		}
		if len(key) == len(urlKey) && string(key) != "url" && bytes.EqualFold(key, urlKey) &&
			d.Field("url") == nil && bytes.Equal(key, findTopLevel(d, "url").key) {
			key = urlKey
		}
		switch i := m.findInnerField(key); {
		case i < 0:
			dst = m.appendRecordField(dst, key, value)
		case !m.inner[i].value.Exists():
			m.inner[i].value = value
		default:
			dst = m.appendDisplacedField(dst, key, value, m.inner[i].value)
		}
	}
	for _, field := range m.inner {
		dst = m.appendRecordField(dst, field.key, field.value)
	}
	return dst
}

func isKey(key, optionalKey []byte) bool { return optionalKey != nil && bytes.Equal(key, optionalKey) }

func (m *mapper) appendRecordField(dst, key []byte, value jsonl.Value) []byte {
	if i := findMember(m.added, key); i >= 0 {
		return m.appendDisplacedField(dst, key, value, m.added[i].value)
	}
	if m.nestedText != nil {
		return m.appendFieldWithoutText(dst, key, value)
	}
	return m.appendValue(jsonl.AppendKey(dst, key), value)
}

// appendFieldWithoutText appends a member without the nested text. A copy in the
// metadata would keep whatever later commands cut from the text.
func (m *mapper) appendFieldWithoutText(dst, key []byte, value jsonl.Value) []byte {
	if value.IsString() && m.nestedText.IsStoredIn(value) {
		return dst
	}
	return m.appendValueWithoutText(jsonl.AppendKey(dst, key), value)
}

func (m *mapper) appendValueWithoutText(dst []byte, value jsonl.Value) []byte {
	switch {
	case !m.nestedText.IsStoredIn(value):
		return m.appendValue(dst, value)
	case value.IsObject():
		dst = append(dst, '{')
		for key, member := range value.Members() {
			dst = m.appendFieldWithoutText(dst, key, member)
		}
		return append(dst, '}')
	case value.IsArray():
		separator := byte('[')
		for element := range value.Elements() {
			dst = m.appendValueWithoutText(append(dst, separator), element)
			separator = ','
		}
		return append(dst, ']')
	}
	return append(dst, "null"...) // the other elements keep their indexes
}

// appendDisplacedField keeps a value that differs from the one that has its name
// as original_<key>, with the prefix repeated until the name is free.
func (m *mapper) appendDisplacedField(dst, key []byte, value, preferred jsonl.Value) []byte {
	if !value.Exists() || bytes.Equal(value.Text(), preferred.Text()) {
		return dst
	}
	if len(m.originalNames) == 0 {
		m.collectOriginalNames()
	}
	m.name = append(append(m.name[:0], originalPrefix...), key...)
	for m.originalNames[xxhash.Sum64(m.name)] {
		m.name = slices.Insert(m.name, 0, originalPrefix...)
	}
	m.originalNames[xxhash.Sum64(m.name)] = true
	return appendMember(dst, m.name, value)
}

// collectOriginalNames finds the names that a displaced value could collide with.
// It keeps hashes, which need no allocation; a hash collision would only add a prefix.
func (m *mapper) collectOriginalNames() {
	if m.originalNames == nil {
		m.originalNames = map[uint64]bool{}
	}
	addName := func(key []byte) {
		if bytes.HasPrefix(key, originalPrefix) {
			m.originalNames[xxhash.Sum64(key)] = true
		}
	}
	for key := range m.doc.Members() {
		addName(key)
	}
	for _, fields := range [...][]member{m.added, m.inner} {
		for _, field := range fields {
			addName(field.key)
		}
	}
}

func (b *metadataBuilder) collectInnerFields(metadata jsonl.Value) {
	b.inner = b.inner[:0]
	b.innerIndex = nil
	if metadata == nil {
		return
	}
	for key, value := range metadata.Members() {
		b.inner = append(b.inner, member{key: key, value: value})
	}
	// Searching a long list for each top-level field would be quadratic.
	if len(b.inner) > maxLinearFields {
		b.innerIndex = make(map[string]int, len(b.inner))
		for i, field := range b.inner {
			b.innerIndex[string(field.key)] = i + 1
		}
	}
}

// findInnerField returns the index of key in inner, or -1.
func (b *metadataBuilder) findInnerField(key []byte) int {
	if b.innerIndex != nil {
		return b.innerIndex[string(key)] - 1
	}
	return findMember(b.inner, key)
}
