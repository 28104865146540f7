package parquetio

import (
	"errors"
	"fmt"
	"slices"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
)

// maxLeaves keeps rows whose nested keys are data from costing rows × keys.
const maxLeaves = 10_000

// RowGroupEncoder splits JSON objects into the column chunks of a row group. The
// row groups of a file are independent, so each core can have an encoder.
//
// A file is Magic, the pages of every chunk of every row group, and AppendFooter.
type RowGroupEncoder struct {
	root     *columnEncoder
	leaves   []*leafEncoder
	rowCount int64
}

// columnEncoder is a node of the schema.
type columnEncoder struct {
	Column
	children     []*columnEncoder
	childIndexes map[string]int
	childValues  []jsonl.Value // of the object being written
	leaves       []*leafEncoder
}

// NewRowGroupEncoder returns an encoder for rows that fit columns, as those that an
// Inference has observed do. If textColumn is not "", rows do not have that
// top-level column: it is encoded with TextChunk instead.
func NewRowGroupEncoder(columns []Column, textColumn string) (*RowGroupEncoder, error) {
	if len(columns) == 0 {
		return nil, errors.New("the rows have no fields, and Parquet needs a column")
	}
	e := new(RowGroupEncoder)
	e.root = e.newColumnEncoder(Column{Kind: Struct, Parts: columns}, levels{}, fileio.NewBlockCompressor(fileio.Zstd, 1))
	if len(e.leaves) > maxLeaves {
		return nil, fmt.Errorf("the rows have %d different nested fields, and the limit is %d", len(e.leaves), maxLeaves)
	}
	if index, found := e.root.childIndexes[textColumn]; found && textColumn != "" {
		e.root.children[index].leaves[0].isText = true
	}
	return e, nil
}

// levels are those of the next entry, with the number of lists around it.
type levels struct{ repetition, definition, listDepth byte }

// newColumnEncoder builds a subtree. maxLevels are those of a present value of column.
func (e *RowGroupEncoder) newColumnEncoder(column Column, maxLevels levels, compressor *fileio.BlockCompressor) *columnEncoder {
	c := &columnEncoder{Column: column, childIndexes: map[string]int{}, childValues: make([]jsonl.Value, len(column.Parts))}
	firstLeaf := len(e.leaves)
	if len(column.Parts) == 0 {
		e.leaves = append(e.leaves, &leafEncoder{kind: column.Kind, maxLevels: maxLevels, compressor: compressor})
	}
	childLevels := maxLevels
	childLevels.definition++
	if column.Kind == List {
		childLevels.definition++
		childLevels.repetition++
	}
	for i, part := range column.Parts {
		c.children = append(c.children, e.newColumnEncoder(part, childLevels, compressor))
		c.childIndexes[part.Name] = i
	}
	c.leaves = slices.Clone(e.leaves[firstLeaf:])
	return c
}

// AddRow adds a valid JSON object.
func (e *RowGroupEncoder) AddRow(row jsonl.Value) (err error) {
	defer recoverError(&err)
	e.root.addObject(row, levels{})
	e.rowCount++
	for _, leaf := range e.leaves { // a page ends with a row
		if leaf.isPageFull() {
			leaf.flushPage()
		}
	}
	return nil
}

// Finish returns the row group, and resets the encoder. text is the chunk of the
// text column, if there is one.
func (e *RowGroupEncoder) Finish(text ColumnChunk) (group RowGroup, err error) {
	defer recoverError(&err)
	group = RowGroup{RowCount: e.rowCount}
	e.rowCount = 0
	for _, leaf := range e.leaves {
		if leaf.isText {
			group.Chunks = append(group.Chunks, text)
		} else {
			group.Chunks = append(group.Chunks, leaf.finishChunk())
		}
	}
	return group, nil
}

// addAbsent records, in every leaf below, the level at which the values stop.
func (c *columnEncoder) addAbsent(at levels) {
	for _, leaf := range c.leaves {
		if !leaf.isText {
			leaf.addLevels(at)
		}
	}
}

func (c *columnEncoder) addValue(value jsonl.Value, at levels) {
	if isNull(value) {
		c.addAbsent(at)
		return
	}
	at.definition++
	switch {
	case c.Kind == Struct && value.IsObject():
		c.addObject(value, at)
	case c.Kind == List && value.IsArray():
		inner := levels{repetition: at.repetition, definition: at.definition + 1, listDepth: at.listDepth + 1}
		isEmpty := true
		for element := range value.Elements() {
			c.children[0].addValue(element, inner)
			inner.repetition = inner.listDepth
			isEmpty = false
		}
		if isEmpty {
			c.addAbsent(at)
		}
	case len(c.children) > 0 || !c.leaves[0].addValue(value, at):
		panic(abort{error: fmt.Errorf("a value does not fit the %s column %q", c.Kind, c.Name)})
	}
}

// addObject adds the members in the order of the columns. Of two equal keys, the last counts.
func (c *columnEncoder) addObject(object jsonl.Value, at levels) {
	index := 0
	for name, value := range object.Members() {
		if index >= len(c.children) || c.children[index].Name != string(name) {
			var found bool
			index, found = c.childIndexes[string(name)]
			if !found {
				panic(abort{error: fmt.Errorf("no column is named %q", name)})
			}
		}
		c.childValues[index] = value
		index++
	}
	for i, child := range c.children {
		child.addValue(c.childValues[i], at)
	}
	clear(c.childValues)
}
