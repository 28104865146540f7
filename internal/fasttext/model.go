// Package fasttext reads, runs and trains fastText classifiers.
//
// A text is a bag of features: its words, their character n-grams, and its word
// n-grams. Each feature is a row of the input matrix: a word has its own, and an
// n-gram is hashed to a bucket. The mean of the rows is the hidden vector, whose
// products with the rows of the output matrix are the logits. The loss that the
// model was trained with says how logits become probabilities.
package fasttext

import (
	"fmt"
	"slices"
	"strings"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

const (
	labelPrefix = "__label__"
	endOfText   = "</s>" // the word that ends every text
)

type loss int32

// The values are those of the file format.
const (
	lossHierarchical loss = iota + 1
	lossNegativeSampling
	lossSoftmax
	lossOneVsAll
)

// A matrix is stored by rows.
type matrix struct {
	values []float32
	width  int
}

func newMatrix(rowCount, width int) matrix {
	return matrix{values: memory.Make[float32](rowCount*width, rowCount*width), width: width}
}

func (m matrix) rowCount() int { return len(m.values) / m.width }

func (m matrix) row(index int) []float32 { return m.values[index*m.width:][:m.width] }

// A Model is a loaded classifier. It is read-only, so workers share one.
type Model struct {
	labels     []string
	loss       loss
	dictionary dictionary
	hasher     featureHasher
	input      matrix
	output     matrix
	tree       labelTree // for lossHierarchical
}

// Labels returns the labels, without "__label__". A label is an index into them.
func (m *Model) Labels() []string { return m.labels }

// FindLabel returns the index of a label, given with or without "__label__".
func (m *Model) FindLabel(name string) (int, error) {
	const maxListed = 20
	index := slices.Index(m.labels, strings.TrimPrefix(name, labelPrefix))
	if index < 0 {
		return 0, fmt.Errorf("the model has no label %q; the first of its %d are %q", name, len(m.labels), m.labels[:min(len(m.labels), maxListed)])
	}
	return index, nil
}

// maxFoldedWidth is the most logits for which folding is worth its time at load.
const maxFoldedWidth = 8

// fold replaces the input matrix by its product with the output matrix, if that
// is much narrower. The hidden vector is a mean of rows and the logits are linear
// in it, so they do not change. With two labels one column is enough, since only
// the difference of two softmax logits matters.
func (m *Model) fold(cores int) {
	projection := m.output
	switch {
	case len(m.labels) == 2 && m.loss == lossSoftmax:
		projection = newMatrix(1, m.output.width)
		for i := range projection.values {
			projection.values[i] = m.output.row(0)[i] - m.output.row(1)[i]
		}
	case len(m.labels) == 2 && m.loss == lossHierarchical:
		projection.values = m.output.row(0)
	}
	width := projection.rowCount()
	if width > maxFoldedWidth || 4*width > m.input.width {
		return
	}
	const chunkRows = 256 // a chunk stays in the cache for all the columns
	const taskRows = 64 * chunkRows
	folded, rowCount := newMatrix(m.input.rowCount(), width), m.input.rowCount()
	timing.RunEach("fold", cores, (rowCount+taskRows-1)/taskRows, func(_, task int) {
		var products [chunkRows]float32
		for start := task * taskRows; start < min((task+1)*taskRows, rowCount); start += chunkRows {
			chunk := products[:min(chunkRows, rowCount-start)]
			for column := range width {
				multiplyRows(chunk, m.input.values[start*m.input.width:], projection.row(column))
				for i, product := range chunk {
					folded.values[(start+i)*width+column] = product
				}
			}
		}
	})
	m.input, m.output = folded, newMatrix(len(m.labels), width)
	for i := range width {
		m.output.row(i)[i] = 1
	}
}
