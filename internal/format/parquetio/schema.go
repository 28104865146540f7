package parquetio

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"jsieve/internal/jsonl"
)

// MaxFields is how many keys an object may have, over all rows, and still be a
// struct. Past it the keys are data, and the column holds JSON text.
const MaxFields = 1000

// Kind is the type of a column.
type Kind string

// The kinds, by their names in Arrow and in dataset cards.
const (
	Bool   Kind = "bool"
	Int    Kind = "int64"
	Float  Kind = "float64"
	String Kind = "string"
	List   Kind = "list"
	Struct Kind = "struct"
	JSON   Kind = "json" // values of mixed structure, as JSON text
)

// Column is a named, nullable column. Parts are the fields of a Struct, or the
// one element of a List.
type Column struct {
	Name  string   `json:"name,omitempty"`
	Kind  Kind     `json:"type"`
	Parts []Column `json:"parts,omitempty"`
	// NeedsCast is set if a value in or below the column has another JSON type
	// than its Kind. See AppendCastRow.
	NeedsCast bool `json:"-"`
}

// typeSet is the set of the types of value that a field has held.
type typeSet uint16

const (
	hasBool    typeSet = 1 << iota
	hasInt             // that a float64 holds exactly
	hasLongInt         // that only an int64 holds
	hasFloat
	hasHugeNumber // that no numeric column holds
	hasString
	hasArray
	hasObject
	hasTooManyKeys

	// These do not affect the Kind of a Parquet column. See JSONLColumns.
	hasNaN // or an infinity
	hasLongFloat
	hasTimestampString
	hasJSONString

	kindMask = hasNaN - 1
)

// fieldTypes collects the types of the values at one path.
type fieldTypes struct {
	name          string
	types         typeSet
	firstPosition [2]int64 // the row, and the index in its object, of its first occurrence
	element       *fieldTypes
	members       []*fieldTypes
	membersByName map[string]*fieldTypes
}

// Inference finds the narrowest columns that hold every observed row. The result
// does not depend on how rows are divided among Inferences that are merged.
type Inference struct {
	root    fieldTypes
	row     int64
	bits    int64
	scratch []byte
}

// Member is a top-level field of a row.
type Member struct {
	Name  []byte
	Value jsonl.Value
	Text  []byte // the content of a string, if it has been decoded already
}

// AppendMembers appends the fields of d, whose text is the field textField. Of
// several fields with that key only the last value counts.
func AppendMembers(row []Member, d *jsonl.Doc, textField string) []Member {
	textIndex := -1
	for name, value := range d.Members() {
		switch {
		case string(name) != textField:
			row = append(row, Member{Name: name, Value: value})
		case textIndex < 0:
			textIndex = len(row)
			row = append(row, Member{Name: name, Value: value, Text: d.Text()})
		default:
			row[textIndex].Value = value
		}
	}
	return row
}

// Observe adds a row. Columns are ordered by the first position at which each
// occurs. It returns the row's size in Arrow's layout, in bits.
func (in *Inference) Observe(row []Member, position int64) (bits int64, err error) {
	in.row = position
	in.bits = 0
	in.root.types |= hasObject
	for i := range row {
		in.observeValue(in.getMember(&in.root, row[i].Name, i), row[i].Value, row[i].Text)
	}
	if in.root.types&hasTooManyKeys != 0 {
		return 0, errTooManyFields
	}
	return in.bits, nil
}

var errTooManyFields = fmt.Errorf("the rows have over %d different top-level fields", MaxFields)

func (in *Inference) observeValue(field *fieldTypes, value jsonl.Value, text []byte) {
	const offsetBits = 32
	switch {
	case value.IsString():
		if text == nil {
			text = value[1 : len(value)-1]
			if bytes.IndexByte(text, '\\') >= 0 {
				in.scratch = value.AppendText(in.scratch[:0])
				text = in.scratch
			}
			field.types |= classifyString(text)
		}
		field.types |= hasString
		in.bits += offsetBits + 8*int64(len(text))
	case value.IsArray():
		field.types |= hasArray
		in.bits += offsetBits
		if field.element == nil {
			field.element = new(fieldTypes)
		}
		for element := range value.Elements() {
			in.observeValue(field.element, element, nil)
		}
	case value.IsObject():
		field.types |= hasObject
		index := 0
		for key, member := range value.Members() {
			in.observeValue(in.getMember(field, key, index), member, nil)
			index++
		}
	case !value.Exists():
	case isNull(value):
		field.types |= hasNaN
	case value[0] == 't' || value[0] == 'f':
		field.types |= hasBool
		in.bits++
	default:
		field.types |= classifyNumber(value)
		in.bits += 64
	}
}

// getMember returns the field of the key at an index of an object. Past
// MaxFields it returns a temporary field, because the value still has a size.
func (in *Inference) getMember(object *fieldTypes, key []byte, index int) *fieldTypes {
	if member := object.findOrAddMember(key, index, [2]int64{in.row, int64(index)}); member != nil {
		return member
	}
	return new(fieldTypes)
}

// findOrAddMember returns nil if there are too many keys. Rows tend to have the
// same keys in the same order, so members[likelyIndex] is tried first.
func (f *fieldTypes) findOrAddMember(key []byte, likelyIndex int, position [2]int64) *fieldTypes {
	if likelyIndex < len(f.members) && f.members[likelyIndex].name == string(key) {
		return f.members[likelyIndex]
	}
	if member := f.membersByName[string(key)]; member != nil {
		return member
	}
	if len(f.members) == MaxFields || f.types&hasTooManyKeys != 0 {
		f.types |= hasTooManyKeys
		f.members = nil
		f.membersByName = nil
		return nil
	}
	if f.membersByName == nil {
		f.membersByName = map[string]*fieldTypes{}
	}
	member := &fieldTypes{name: string(key), firstPosition: position}
	f.members = append(f.members, member)
	f.membersByName[member.name] = member
	return member
}

// Merge adds the rows that other has observed.
func (in *Inference) Merge(other *Inference) { in.root.merge(&other.root) }

func (f *fieldTypes) merge(other *fieldTypes) {
	f.types |= other.types
	if other.element != nil {
		f.element = cmp.Or(f.element, new(fieldTypes))
		f.element.merge(other.element)
	}
	for i, source := range other.members {
		target := f.findOrAddMember([]byte(source.name), i, source.firstPosition)
		if target == nil {
			continue
		}
		if slices.Compare(source.firstPosition[:], target.firstPosition[:]) < 0 {
			target.firstPosition = source.firstPosition
		}
		target.merge(source)
	}
}

// Columns returns the top-level columns of a Parquet file.
func (in *Inference) Columns() ([]Column, error) { return in.buildColumns(false) }

func (in *Inference) buildColumns(timestampsAsJSON bool) ([]Column, error) {
	if in.root.types&hasTooManyKeys != 0 {
		return nil, errTooManyFields
	}
	return in.root.buildColumn(timestampsAsJSON).Parts, nil
}

func (f *fieldTypes) buildColumn(timestampsAsJSON bool) Column {
	column := Column{Name: f.name, NeedsCast: f.types&hasNaN != 0}
	switch types := f.types & kindMask; {
	case types == hasObject && len(f.members) > 0: // Parquet has no struct without fields
		column.Kind = Struct
		for _, member := range slices.SortedFunc(slices.Values(f.members), compareFirstPositions) {
			column.Parts = append(column.Parts, member.buildColumn(timestampsAsJSON))
		}
	case types == hasArray:
		column.Kind = List
		column.Parts = []Column{f.element.buildColumn(timestampsAsJSON)}
	case types&(hasArray|hasObject) != 0,
		timestampsAsJSON && types == hasString && f.types&(hasTimestampString|hasJSONString) == hasTimestampString:
		column.Kind = JSON
	case types == hasBool:
		column.Kind = Bool
	case types != 0 && types&^(hasInt|hasLongInt) == 0:
		column.Kind = Int
	case types != 0 && types&^(hasInt|hasFloat) == 0:
		column.Kind = Float
		column.NeedsCast = false
	default:
		column.Kind = String
		column.NeedsCast = column.NeedsCast || types&^hasString != 0
	}
	column.NeedsCast = column.NeedsCast || NeedsCast(column.Parts)
	return column
}

func compareFirstPositions(a, b *fieldTypes) int {
	return cmp.Or(slices.Compare(a.firstPosition[:], b.firstPosition[:]), cmp.Compare(a.name, b.name))
}

// isNull treats NaN and the infinities as null, as jsonl.AppendStandard does.
func isNull(v jsonl.Value) bool {
	return !v.Exists() || v[0] == 'N' || v[len(v)-1] == 'y'
}

// classifyNumber returns the narrowest type that holds a number.
func classifyNumber(number jsonl.Value) typeSet {
	const maxExactInFloat = 1 << 53
	if slices.ContainsFunc(number, func(c byte) bool { return c == '.' || c == 'e' || c == 'E' }) {
		if _, isFloat := number.Float(); !isFloat {
			return hasHugeNumber
		}
		if isLongFloat(number) {
			return hasFloat | hasLongFloat
		}
		return hasFloat
	}
	n, err := strconv.ParseInt(string(number), 10, 64)
	switch {
	case err != nil:
		return hasHugeNumber
	case n > maxExactInFloat || n < -maxExactInFloat:
		return hasLongInt
	}
	return hasInt
}
