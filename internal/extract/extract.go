// Package extract turns a web page into the text of its main content.
//
// There are four steps: package dom parses the HTML, package layout divides its
// text into blocks, package model scores each block, and this package selects
// blocks by their scores and renders them.
package extract

import (
	"errors"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
	"jsieve/internal/extract/model"
)

// DefaultThreshold is the default of Options.Threshold.
const DefaultThreshold = 0.5

// The errors of a page that gives no text, besides dom.ErrTooManyNodes.
var (
	ErrNoText        = errors.New("the page has no visible text")
	ErrNoMainContent = errors.New("the page has no main content")
)

// Options are the settings of an Extractor.
type Options struct {
	Format Format
	// Threshold is the probability from which a block is kept. It is scaled by the
	// page's estimated precision: the best cutoff for F1 is half of the F1 reached.
	Threshold float64
	// AllText keeps every visible block, without the model.
	AllText bool
}

// Extractor extracts one page at a time, and reuses its memory for the next.
type Extractor struct {
	options  Options
	model    *model.Model
	tree     dom.Tree
	page     layout.Page
	sample   model.Sample
	selected []int32
	isKept   []bool // by block
	unmarked []byte // scratch
	renderer renderer
}

// NewExtractor returns an Extractor that selects blocks with a model.
func NewExtractor(classifier *model.Model, options Options) *Extractor {
	return &Extractor{options: options, model: classifier}
}

// Result is the output for one page. It is valid until the next Extract.
type Result struct {
	Text, Title []byte
}

// Extract converts a page, which is UTF-8. The result has the title also with
// ErrNoText and ErrNoMainContent.
func (e *Extractor) Extract(html []byte) (Result, error) {
	if err := e.tree.Parse(html); err != nil {
		return Result{}, err
	}
	e.page.Build(&e.tree)
	result := Result{Title: e.page.Title}
	e.selected = e.selected[:0]
	emptyErr := ErrNoText
	if e.options.AllText {
		e.selectVisible()
	} else if len(e.page.Blocks) > 0 {
		e.selectMainContent()
		emptyErr = ErrNoMainContent
	}
	if len(e.selected) == 0 {
		return result, emptyErr
	}
	result.Text = e.renderer.render(&e.page, e.selected, e.options.Format)
	return result, nil
}
