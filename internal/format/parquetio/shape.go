package parquetio

import (
	"github.com/parquet-go/parquet-go/format"

	"jsieve/internal/jsonl"
)

// shape is a node of the schema, as the JSON value that it becomes.
type shape struct {
	kind            shapeKind
	key             []byte // `"name":`, for a member of an object
	definitionLevel byte   // from which the value is not null, or the list not empty
	repetitionLevel byte   // that continues the list
	children        []*shape
	leaves          []int // the indexes of the leaf columns below
	format          formatter
}

type shapeKind uint8

const (
	leafShape     shapeKind = iota
	objectShape             // its children are the members
	optionalShape           // null, or its one child
	listShape               // its one child, repeated
	mapShape                // its two children, repeated, as key and value
)

// shapeBuilder numbers the leaf columns in the order in which it meets them.
type shapeBuilder struct{ leaves []*schemaNode }

func newParentShape(kind shapeKind, column *schemaNode, children ...*shape) *shape {
	s := &shape{
		kind:            kind,
		definitionLevel: column.maxDefinitionLevel,
		repetitionLevel: column.maxRepetitionLevel,
		children:        children,
	}
	for _, child := range children {
		s.leaves = append(s.leaves, child.leaves...)
	}
	if len(s.leaves) == 0 && kind != objectShape { // an empty group stores nothing
		return &shape{kind: objectShape}
	}
	return s
}

// buildField returns the shape of a column, with its repetition.
func (b *shapeBuilder) buildField(column *schemaNode) *shape {
	switch {
	case column.hasRepetition(format.Repeated):
		return newParentShape(listShape, column, b.buildContent(column))
	case column.hasRepetition(format.Optional) && !column.isLeaf(): // a leaf detects its own nulls
		return newParentShape(optionalShape, column, b.buildContent(column))
	}
	return b.buildContent(column)
}

// buildContent follows the format's rules for lists and maps, those for older layouts included.
func (b *shapeBuilder) buildContent(column *schemaNode) *shape {
	if column.isLeaf() {
		b.leaves = append(b.leaves, column)
		return &shape{kind: leafShape, leaves: []int{len(b.leaves) - 1}, format: newFormatter(column)}
	}
	if len(column.children) != 1 || !column.children[0].hasRepetition(format.Repeated) {
		return b.buildObject(column, column.children)
	}
	entry := column.children[0]
	members := entry.children
	switch column.getLogicalType().(type) {
	case *format.ListType:
		if len(members) == 1 && !members[0].hasRepetition(format.Repeated) && entry.Name != "array" && entry.Name != column.Name+"_tuple" {
			return newParentShape(listShape, entry, b.buildField(members[0]))
		}
		return b.buildField(entry)
	case *format.MapType:
		switch {
		case len(members) == 2 && members[0].isLeaf():
			return newParentShape(mapShape, entry, b.buildField(members[0]), b.buildField(members[1]))
		case len(members) == 1: // keys alone are a set
			return newParentShape(listShape, entry, b.buildField(members[0]))
		}
		return b.buildField(entry)
	}
	return b.buildObject(column, column.children)
}

func (b *shapeBuilder) buildObject(parent *schemaNode, columns []*schemaNode) *shape {
	var members []*shape
	for _, column := range columns {
		member := b.buildField(column)
		member.key = append(jsonl.AppendString(nil, column.Name), ':')
		members = append(members, member)
	}
	return newParentShape(objectShape, parent, members...)
}
