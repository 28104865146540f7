package jsonl

import "strconv"

// Scope is the object that holds a field.
type Scope bool

// Tags go InMetadata.
const (
	InMetadata Scope = false
	TopLevel   Scope = true
)

type edit struct {
	scope   Scope
	key     string
	value   Value // nil deletes
	spliced bool  // set while the object is written, once the key was found
}

func findEdit[S string | []byte](edits []edit, scope Scope, key S) *edit {
	for i := range edits {
		if e := &edits[i]; e.scope == scope && e.key == string(key) {
			return e
		}
	}
	return nil
}

// SetText replaces or adds the text. It borrows text until the document is written.
func (d *Doc) SetText(text []byte) { d.text, d.textEdited = text, true }

// Set gives a field a copy of the valid JSON in value. A field that is there
// keeps its position; a new one comes last. A nil value deletes the field.
func (d *Doc) Set(scope Scope, key string, value Value) {
	if value == nil {
		d.addEdit(scope, key, nil)
		return
	}
	d.setAppended(scope, key, append(d.parser.editValues, value...))
}

// SetString tags the document with a string, under "metadata".
func (d *Doc) SetString(key, value string) {
	d.setAppended(InMetadata, key, AppendString(d.parser.editValues, value))
}

// SetBytes is SetString for a byte slice.
func (d *Doc) SetBytes(key string, value []byte) {
	d.setAppended(InMetadata, key, AppendString(d.parser.editValues, value))
}

// SetInt tags the document with an integer, under "metadata".
func (d *Doc) SetInt(key string, value int64) {
	d.setAppended(InMetadata, key, strconv.AppendInt(d.parser.editValues, value, 10))
}

// SetFloat tags the document with a number (see AppendFloat), under "metadata".
func (d *Doc) SetFloat(key string, value float64) {
	d.setAppended(InMetadata, key, AppendFloat(d.parser.editValues, value))
}

// setAppended takes the parser's editValues with the new value appended.
func (d *Doc) setAppended(scope Scope, key string, grown []byte) {
	d.addEdit(scope, key, grown[len(d.parser.editValues):])
	d.parser.editValues = grown
}

func (d *Doc) addEdit(scope Scope, key string, value Value) {
	if e := findEdit(d.edits, scope, key); e != nil {
		e.value = value
		return
	}
	d.edits = append(d.edits, edit{scope: scope, key: key, value: value})
}

// Edited reports whether the document may differ from its line.
func (d *Doc) Edited() bool { return d.textEdited || len(d.edits) > 0 }

// AppendTo appends the document with its edits, without a line end.
func (d *Doc) AppendTo(dst []byte) []byte {
	if !d.Edited() {
		return append(dst, d.line...)
	}
	tagged := false
	for i := range d.edits {
		e := &d.edits[i]
		e.spliced = false
		tagged = tagged || e.scope == InMetadata && (e.value != nil || len(d.metadata) > 0)
	}
	o := d.startObject(dst, d.top)
	hasMetadata, hasText := false, false
	for i := range d.top {
		switch m := &d.top[i]; {
		case d.textEdited && string(m.key) == d.parser.TextField:
			o.dst = appendString(o.appendUpToValue(m), d.text)
			hasText = true
		case tagged && string(m.key) == metadataKey:
			o.dst = d.appendMetadata(o.appendUpToValue(m), d.line[m.valueStart:m.end])
			hasMetadata = true
		default:
			o.apply(findEdit(d.edits, TopLevel, m.key), i)
		}
	}
	dst = d.appendNewMembers(o.appendRest(), TopLevel)
	if d.textEdited && !hasText && findEdit(d.edits, TopLevel, d.parser.TextField) == nil {
		dst = appendString(AppendKey(dst, d.parser.TextField), d.text)
	}
	if tagged && !hasMetadata {
		dst = d.appendMetadata(AppendKey(dst, metadataKey), nil)
	}
	return append(dst, '}')
}

// appendMetadata writes the tagged "metadata". A value there that is not an
// object, and so cannot take tags, moves under the key "value".
func (d *Doc) appendMetadata(dst []byte, old Value) []byte {
	o := d.startObject(dst, d.metadata)
	for i := range d.metadata {
		o.apply(findEdit(d.edits, InMetadata, d.metadata[i].key), i)
	}
	dst = o.appendRest()
	if old.Exists() && !old.IsObject() {
		dst = append(AppendKey(dst, "value"), old...)
	}
	return append(d.appendNewMembers(dst, InMetadata), '}')
}

// splice copies an object's members in as few runs as its edits allow.
type splice struct {
	dst, line []byte
	members   []member
	copied    int // line is consumed up to this offset
}

func (d *Doc) startObject(dst []byte, members []member) splice {
	o := splice{dst: append(dst, '{'), line: d.line, members: members}
	if len(members) > 0 {
		o.copied = members[0].start
	}
	return o
}

// appendUpToValue returns dst ready for a value that replaces m's.
func (o *splice) appendUpToValue(m *member) []byte {
	from := o.copied
	o.copied = m.end
	return append(o.dst, o.line[from:m.valueStart]...)
}

// apply carries out the edit of member i, if there is one.
func (o *splice) apply(e *edit, i int) {
	if e == nil {
		return
	}
	e.spliced = true
	switch m := &o.members[i]; {
	case e.value != nil:
		o.dst = append(o.appendUpToValue(m), e.value...)
	case o.copied < m.start: // the comma before it goes too
		o.dst, o.copied = append(o.dst, o.line[o.copied:o.members[i-1].end]...), m.end
	default: // nothing is before it, so the comma after it goes
		o.copied = max(m.end, o.members[min(i+1, len(o.members)-1)].start)
	}
}

// appendRest returns dst with the members that are left.
func (o *splice) appendRest() []byte {
	if len(o.members) == 0 {
		return o.dst
	}
	return append(o.dst, o.line[o.copied:o.members[len(o.members)-1].end]...)
}

func (d *Doc) appendNewMembers(dst []byte, scope Scope) []byte {
	for i := range d.edits {
		if e := &d.edits[i]; e.scope == scope && !e.spliced && e.value != nil {
			dst = append(AppendKey(dst, e.key), e.value...)
		}
	}
	return dst
}
