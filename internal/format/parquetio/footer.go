package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// schemaBuilder flattens columns into the depth-first list that a footer has.
type schemaBuilder struct {
	elements []format.SchemaElement
	leaves   []format.ColumnMetaData // with only their types and paths
}

func (b *schemaBuilder) addColumn(column Column, parentPath []string) {
	path := append(slices.Clip(parentPath), column.Name)
	element := format.SchemaElement{Name: column.Name, RepetitionType: thrift.New(format.Optional)}
	switch column.Kind {
	case Struct:
		element.NumChildren = thrift.New(int32(len(column.Parts)))
		b.elements = append(b.elements, element)
		for _, part := range column.Parts {
			b.addColumn(part, path)
		}
		return
	case List:
		element.NumChildren = thrift.New[int32](1)
		element.ConvertedType = thrift.New(deprecated.List)
		element.LogicalType.Value = new(format.ListType)
		list := format.SchemaElement{Name: "list", RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New[int32](1)}
		b.elements = append(b.elements, element, list)
		content := column.Parts[0]
		content.Name = "element"
		b.addColumn(content, append(path, list.Name))
		return
	case Bool:
		element.Type = thrift.New(format.Boolean)
	case Int:
		element.Type = thrift.New(format.Int64)
	case Float:
		element.Type = thrift.New(format.Double)
	case JSON:
		element.Type = thrift.New(format.ByteArray)
		element.ConvertedType = thrift.New(deprecated.Json)
		element.LogicalType.Value = new(format.JsonType)
	default:
		element.Type = thrift.New(format.ByteArray)
		element.ConvertedType = thrift.New(deprecated.UTF8)
		element.LogicalType.Value = new(format.StringType)
	}
	b.elements = append(b.elements, element)
	b.leaves = append(b.leaves, format.ColumnMetaData{Type: element.Type.V, PathInSchema: path})
}

// AppendFooter appends the end of a file in which groups follow Magic without gaps.
func AppendFooter(dst []byte, columns []Column, groups []RowGroup) ([]byte, error) {
	schema := schemaBuilder{elements: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}}}
	for _, column := range columns {
		schema.addColumn(column, nil)
	}
	file := format.FileMetaData{Version: 1, Schema: schema.elements, RowGroups: []format.RowGroup{}, CreatedBy: "jsieve version 1.0.0"}
	for range schema.leaves {
		file.ColumnOrders = append(file.ColumnOrders, format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	offset := int64(len(Magic))
	for ordinal, group := range groups {
		described := format.RowGroup{NumRows: group.RowCount, FileOffset: offset, TotalCompressedSize: group.Size(), Ordinal: int16(ordinal)}
		for i, chunk := range group.Chunks {
			metadata := schema.leaves[i]
			metadata.Encoding = []format.Encoding{format.Plain, format.RLE}
			metadata.Codec = format.Zstd
			metadata.NumValues = chunk.entryCount
			metadata.TotalUncompressedSize = chunk.uncompressedSize
			metadata.TotalCompressedSize = chunk.Size
			metadata.DataPageOffset = offset
			metadata.Statistics = chunk.statistics
			described.Columns = append(described.Columns, format.ColumnChunk{MetaData: metadata})
			described.TotalByteSize += chunk.uncompressedSize
			offset += chunk.Size
		}
		file.RowGroups = append(file.RowGroups, described)
		file.NumRows += group.RowCount
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &file)
	dst = binary.LittleEndian.AppendUint32(append(dst, footer...), uint32(len(footer)))
	return append(dst, Magic...), err
}
