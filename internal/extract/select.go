package extract

import (
	"bytes"
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
	"jsieve/internal/extract/model"
)

const (
	// minBestProbability is what the best block of a page with main content reaches.
	minBestProbability = 0.25
	// structureDiscount lowers the cutoff for a part of a structure next to kept
	// text. A table without its header is worse than its few words suggest.
	structureDiscount = 0.25
	// minParagraphSize is the size from which a repeated block is dropped. Shorter
	// ones, such as the heading "Parameters", repeat for a reason.
	minParagraphSize = 40
)

func (e *Extractor) selectVisible() {
	for i := range e.page.Blocks {
		if e.page.Blocks[i].Region&layout.InHidden == 0 {
			e.selected = append(e.selected, int32(i))
		}
	}
}

func (e *Extractor) selectMainContent() {
	e.sample.Load(&e.page)
	scores := e.model.Predict(&e.sample)
	reaches := func(score int32, cutoff float64) bool {
		return float64(model.ToProbability(score)) >= cutoff*model.ProbabilityScale
	}
	if !reaches(slices.Max(scores), min(minBestProbability, e.options.Threshold)) {
		return
	}
	cutoff := e.options.Threshold * e.sample.EstimatePrecision()
	e.isKept = e.isKept[:0]
	for _, score := range scores {
		e.isKept = append(e.isKept, reaches(score, cutoff))
	}
	extendTo := func(index, neighbor int) {
		if e.isKept[neighbor] && !e.isKept[index] && reaches(scores[index], cutoff*structureDiscount) {
			e.isKept[index] = e.continuesStructure(index, neighbor)
		}
	}
	for i := 1; i < len(scores); i++ {
		extendTo(i, i-1)
	}
	for i := len(scores) - 2; i >= 0; i-- {
		extendTo(i, i+1)
		e.isKept[i] = e.isKept[i] || e.isKept[i+1] && e.isHeadingOfNext(i)
	}
	e.fillGaps()
	e.selectDistinct()
}

// isHeadingOfNext reports whether a block is a heading without links, and a sibling of the next block.
func (e *Extractor) isHeadingOfNext(index int) bool {
	block, next := &e.page.Blocks[index], &e.page.Blocks[index+1]
	return block.Kind == layout.Heading && block.LinkBytes == 0 && block.Container == next.Container && block.Region == next.Region
}

// fillGaps keeps a run of blocks between two kept ones, if it is all structure without links.
func (e *Extractor) fillGaps() {
	lastKept := -1
	for i, isKept := range e.isKept {
		switch {
		case isKept:
			for gap := lastKept + 1; lastKept >= 0 && gap < i; gap++ {
				e.isKept[gap] = true
			}
			lastKept = i
		case lastKept >= 0 && (e.page.Blocks[i].LinkBytes > 0 || !e.continuesStructure(i, lastKept)):
			lastKept = -1
		}
	}
}

// continuesStructure reports whether a block in the same regions as its neighbor is
// code, a formula, or a part of a table, a list or a quotation.
func (e *Extractor) continuesStructure(index, neighborIndex int) bool {
	block, neighbor := &e.page.Blocks[index], &e.page.Blocks[neighborIndex]
	switch {
	case block.Region&^neighbor.Region&^(layout.InTable|layout.InFigure) != 0:
		return false
	case block.Kind == layout.Row:
		return block.Table == neighbor.Table || block.LinkBytes == 0
	case block.Kind == layout.Code:
		return true
	case block.Tag == dom.Li:
		return block.List == neighbor.List || block.LinkBytes == 0
	case block.Tag == dom.Dt || block.Tag == dom.Dd || block.QuoteDepth > 0:
		return block.LinkBytes == 0
	}
	return bytes.IndexByte(e.page.BlockText(index), layout.MathMarker) >= 0
}

// selectDistinct selects the kept blocks, except for paragraphs that repeat an earlier one.
func (e *Extractor) selectDistinct() {
	isSeen := make(map[uint64]bool, min(len(e.isKept)/4, 256))
	var previousHash uint64
	for i, isKept := range e.isKept {
		if !isKept {
			continue
		}
		text := e.page.BlockText(i)
		hash := e.hashWithoutCodeMarkers(text)
		isProse := e.page.Blocks[i].Kind != layout.Code && bytes.IndexByte(text, layout.CellMarker) < 0
		if isProse && (hash == previousHash || isSeen[hash]) {
			continue
		}
		if e.sample.Size(i) >= minParagraphSize {
			isSeen[hash] = true
		}
		previousHash = hash
		e.selected = append(e.selected, int32(i))
	}
}

func (e *Extractor) hashWithoutCodeMarkers(text []byte) uint64 {
	if bytes.IndexByte(text, layout.CodeMarker) < 0 {
		return xxhash.Sum64(text)
	}
	e.unmarked = slices.DeleteFunc(append(e.unmarked[:0], text...), func(c byte) bool { return c == layout.CodeMarker })
	return xxhash.Sum64(e.unmarked)
}
