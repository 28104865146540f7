package parquetio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// readMetadata reads the footer. The library's OpenFile would do it too, but its
// package adds over two megabytes to each command that links it.
func readMetadata(input io.ReaderAt, size int64) (*format.FileMetaData, error) {
	var trailer [8]byte // the length of the footer, and Magic
	if size < int64(len(Magic)+len(trailer)) {
		return nil, fmt.Errorf("it has only %d bytes", size)
	}
	footerEnd := size - int64(len(trailer))
	if _, err := input.ReadAt(trailer[:], footerEnd); err != nil {
		return nil, err
	}
	footerSize := int64(binary.LittleEndian.Uint32(trailer[:]))
	if string(trailer[4:]) != Magic || footerSize > footerEnd {
		return nil, errors.New("it does not end with a footer")
	}
	footer := make([]byte, footerSize)
	if _, err := input.ReadAt(footer, footerEnd-footerSize); err != nil {
		return nil, err
	}
	metadata := new(format.FileMetaData)
	return metadata, thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(footer)).Decode(metadata)
}

// schemaNode is a group or a leaf column of a file's schema.
type schemaNode struct {
	*format.SchemaElement
	parent             *schemaNode
	children           []*schemaNode
	leafIndex          int // in each row group
	maxDefinitionLevel byte
	maxRepetitionLevel byte
}

func (n *schemaNode) isLeaf() bool { return n.Type.Valid && n.NumChildren.V == 0 }

func (n *schemaNode) hasRepetition(repetition format.FieldRepetitionType) bool {
	return n.RepetitionType.Valid && n.RepetitionType.V == repetition
}

func (n *schemaNode) formatPath() string {
	if n.parent.parent == nil {
		return n.Name
	}
	return n.parent.formatPath() + "." + n.Name
}

// schemaParser builds the tree from the footer's depth-first list.
type schemaParser struct {
	elements  []format.SchemaElement
	leafCount int
}

// maxSchemaDepth keeps the levels within a byte.
const maxSchemaDepth = 250

func (p *schemaParser) parseNode(parent *schemaNode, depth int) (*schemaNode, error) {
	if len(p.elements) == 0 || depth > maxSchemaDepth {
		return nil, fmt.Errorf("the schema is incomplete, or nested deeper than %d", maxSchemaDepth)
	}
	node := &schemaNode{SchemaElement: &p.elements[0], parent: parent, leafIndex: p.leafCount}
	p.elements = p.elements[1:]
	if parent != nil {
		node.maxDefinitionLevel = parent.maxDefinitionLevel
		node.maxRepetitionLevel = parent.maxRepetitionLevel
		if node.hasRepetition(format.Repeated) {
			node.maxRepetitionLevel++
		}
		if node.hasRepetition(format.Repeated) || node.hasRepetition(format.Optional) {
			node.maxDefinitionLevel++
		}
	}
	if node.isLeaf() {
		p.leafCount++
	}
	for range node.NumChildren.V {
		child, err := p.parseNode(node, depth+1)
		if err != nil {
			return nil, err
		}
		node.children = append(node.children, child)
	}
	return node, nil
}

// getLogicalType returns the annotation of a node, or nil. Older writers give only a converted type.
func (n *schemaNode) getLogicalType() format.LogicalTypeValue {
	if n.LogicalType.Value != nil || !n.ConvertedType.Valid {
		return n.LogicalType.Value
	}
	milliseconds := format.TimeUnit{Value: new(format.MilliSeconds)}
	microseconds := format.TimeUnit{Value: new(format.MicroSeconds)}
	switch n.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum:
		return new(format.StringType)
	case deprecated.Json:
		return new(format.JsonType)
	case deprecated.List:
		return new(format.ListType)
	case deprecated.Map:
		return new(format.MapType)
	case deprecated.Decimal:
		return &format.DecimalType{Scale: n.Scale.V}
	case deprecated.Date:
		return new(format.DateType)
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: milliseconds}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: microseconds}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: milliseconds}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: microseconds}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return new(format.IntType)
	}
	return nil
}

// getValueWidth returns the size of a leaf's values in a valueList, or 0 if it varies.
func (n *schemaNode) getValueWidth() int {
	switch n.Type.V {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(n.TypeLength.V)
	}
	return 0
}
