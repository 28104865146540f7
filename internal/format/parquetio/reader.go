// Package parquetio turns Parquet rows into JSON objects, and back.
//
// A Parquet file is a sequence of row groups. A row group has a column chunk for
// each leaf of the schema, and a chunk is a sequence of pages, each compressed
// on its own. Nesting is stored as two small integers beside each value: its
// definition level counts the optional or repeated ancestors that are present,
// and its repetition level says which enclosing list it continues (0 starts a row).
//
// parquet-go supplies the metadata structures and the rarer encodings. Pages are
// read and written here, because the page and not the row group has to be the
// unit of parallel work: many files are one row group of a gigabyte.
package parquetio

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"jsieve/internal/jsonl"
)

// Magic begins and ends a Parquet file.
const Magic = "PAR1"

// A part is the rows of at least minPartBytes of pages of the largest column,
// but at most maxPartRows rows. They are variables for the tests.
var (
	minPartBytes int64 = 512 << 10
	maxPartRows  int64 = 128 << 10
)

// ErrTooLarge marks a row or a page past the reader's limit.
var ErrTooLarge = errors.New("too large")

func newTooLargeError(maxBytes int) error {
	return fmt.Errorf("%w: over %d bytes (--max-line-bytes raises the limit)", ErrTooLarge, maxBytes)
}

// Reader is the jsonl.PartReader of a Parquet file. It reads only page headers.
// A page is decoded by the first part that needs it, and shared with the others.
type Reader struct {
	input    io.ReaderAt
	size     int64
	metadata *format.FileMetaData
	schema   *schemaNode
	maxBytes int
	root     *shape
	leaves   []*schemaNode // the selected ones, indexed as in shape.leaves

	nextGroup     int
	chunks        []*chunkReader // of the current row group, one for each of leaves
	largestChunk  *chunkReader
	groupRowCount int64
	rowInGroup    int64
	rowInFile     int64
}

// Open reads the footer of a Parquet file. Rows and pages past maxBytes are errors.
func Open(input io.ReaderAt, size int64, maxBytes int) (r *Reader, err error) {
	defer recoverError(&err)
	metadata, err := readMetadata(input, size)
	if err != nil {
		return nil, fmt.Errorf("not a complete Parquet file: %s", err.Error())
	}
	schema, err := (&schemaParser{elements: metadata.Schema}).parseNode(nil, 0)
	if err != nil {
		return nil, fmt.Errorf("corrupt Parquet file: %w", err)
	}
	if metadata.EncryptionAlgorithm.Value != nil {
		return nil, errors.New("the Parquet file is encrypted")
	}
	r = &Reader{input: input, size: size, metadata: metadata, schema: schema, maxBytes: maxBytes}
	r.selectColumns(schema.children)
	return r, nil
}

// abort is the panic that carries an error up from deep in a row, so that no value needs a check.
type abort struct{ error }

// recoverError also turns panics on corrupt files, such as a bad index, into errors.
func recoverError(err *error) {
	switch value := recover().(type) {
	case nil:
	case abort:
		*err = value.error
	default:
		*err = fmt.Errorf("corrupt Parquet file: %v", value)
	}
}

// Has reports whether there is a top-level column of that name.
func (r *Reader) Has(name string) bool {
	return slices.ContainsFunc(r.schema.children, func(column *schemaNode) bool { return column.Name == name })
}

// Select, called before reading, omits the top-level columns that are not among
// paths, in any case, and are not the first name of one of them.
func (r *Reader) Select(paths []string) {
	r.selectColumns(slices.DeleteFunc(slices.Clone(r.schema.children), func(column *schemaNode) bool {
		return !slices.ContainsFunc(paths, func(path string) bool {
			return strings.EqualFold(path, column.Name) || strings.HasPrefix(path, column.Name+".")
		})
	}))
}

func (r *Reader) selectColumns(columns []*schemaNode) {
	var builder shapeBuilder
	r.root = builder.buildObject(r.schema, columns)
	r.leaves = builder.leaves
}

// Rows is the number of rows in the file.
func (r *Reader) Rows() int64 { return r.metadata.NumRows }

// NextPart returns the reader of the next run of rows, or io.EOF.
func (r *Reader) NextPart() (_ jsonl.RecordReader, err error) {
	defer recoverError(&err)
	for r.rowInGroup >= r.groupRowCount {
		if r.nextGroup == len(r.metadata.RowGroups) {
			return nil, io.EOF
		}
		r.startRowGroup()
	}
	start := r.rowInGroup
	end := min(r.groupRowCount, start+maxPartRows)
	if r.largestChunk != nil {
		end = r.largestChunk.findPartEnd(start, end)
	}
	part := &part{root: r.root, maxBytes: r.maxBytes, row: r.rowInFile, endRow: r.rowInFile + end - start}
	part.cursors = make([]cursor, len(r.chunks))
	for i, chunk := range r.chunks {
		part.cursors[i] = chunk.newCursor(start, end)
	}
	r.rowInGroup = end
	r.rowInFile = part.endRow
	return part, nil
}

func (r *Reader) startRowGroup() {
	group := &r.metadata.RowGroups[r.nextGroup]
	r.nextGroup++
	r.groupRowCount = group.NumRows
	r.rowInGroup = 0
	r.chunks = r.chunks[:0]
	r.largestChunk = nil
	for _, leaf := range r.leaves {
		chunk := newChunkReader(r, leaf, &group.Columns[leaf.leafIndex].MetaData)
		r.chunks = append(r.chunks, chunk)
		if r.largestChunk == nil || chunk.metadata.TotalUncompressedSize > r.largestChunk.metadata.TotalUncompressedSize {
			r.largestChunk = chunk
		}
	}
}
