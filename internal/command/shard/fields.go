package shard

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"jsieve/internal/format/parquetio"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
)

// Field is one column of the output.
type Field struct {
	Name      string
	Path      string // of the document's field
	Transform Transform
}

// Transform is how a column is computed from its field.
type Transform string

// The transforms, by their prefixes in --fields.
const (
	CopyValue    Transform = ""
	TestPresence Transform = "has:"  // whether the field exists and is not null
	EncodeJSON   Transform = "json:" // its JSON, as a string
)

// ParseFields reads FIELD, NAME=FIELD, NAME=has:FIELD and NAME=json:FIELD.
func ParseFields(specs []string) ([]Field, error) {
	var fields []Field
	for _, spec := range specs {
		name, path, isRenamed := strings.Cut(spec, "=")
		field := Field{Name: strings.TrimSpace(name), Path: strings.TrimSpace(path)}
		if !isRenamed {
			field.Path = field.Name
		}
		for _, transform := range []Transform{TestPresence, EncodeJSON} {
			if rest, found := strings.CutPrefix(field.Path, string(transform)); found {
				field.Path = rest
				field.Transform = transform
				break
			}
		}
		if field.Name == "" || field.Path == "" || field.Transform != CopyValue && !isRenamed || !utf8.ValidString(spec) {
			return nil, fmt.Errorf("--fields: %q is not FIELD, NAME=FIELD, NAME=has:FIELD or NAME=json:FIELD", spec)
		}
		if slices.ContainsFunc(fields, func(other Field) bool { return other.Name == field.Name }) {
			return nil, fmt.Errorf("--fields names %q twice", field.Name)
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// projector builds one worker's rows of the selected fields.
type projector struct {
	fields    []Field
	paths     []query.Path
	textField string
	keys      [][]byte           // `,"name":`, with { for the first comma
	members   []parquetio.Member // of the last row
	isFound   []bool             // whether any document had each field
}

func newProjector(fields []Field, textField string) *projector {
	p := &projector{fields: fields, textField: textField, isFound: make([]bool, len(fields))}
	separator := byte('{')
	for _, field := range fields {
		p.paths = append(p.paths, query.FieldPath(field.Path))
		p.keys = append(p.keys, append(jsonl.AppendString([]byte{separator}, field.Name), ':'))
		p.members = append(p.members, parquetio.Member{Name: []byte(field.Name)})
		separator = ','
	}
	return p
}

func (p *projector) appendRow(dst []byte, d *jsonl.Doc) []byte {
	for i := range p.fields {
		field := &p.fields[i]
		member := &p.members[i]
		member.Text = nil
		var value jsonl.Value
		if field.Path == p.textField {
			value = d.Top(field.Path)
			if field.Transform == CopyValue {
				member.Text = d.Text()
			}
		} else {
			value = p.paths[i].Get(d)
		}
		p.isFound[i] = p.isFound[i] || value.Exists()
		dst = append(dst, p.keys[i]...)
		start := len(dst)
		dst = field.Transform.appendValue(dst, value)
		member.Value = dst[start:]
	}
	return append(dst, '}')
}

func (t Transform) appendValue(dst []byte, value jsonl.Value) []byte {
	switch {
	case t == TestPresence:
		return strconv.AppendBool(dst, value.Exists())
	case !value.Exists():
		return append(dst, "null"...)
	case t == EncodeJSON:
		// The end of dst is scratch space for the JSON before it is quoted.
		start := len(dst)
		dst = jsonl.AppendStandard(dst, value)
		end := len(dst)
		dst = jsonl.AppendString(dst, dst[start:end])
		return append(dst[:start], dst[end:]...)
	case value.IsString():
		return append(dst, value...)
	}
	return jsonl.AppendStandard(dst, value)
}
