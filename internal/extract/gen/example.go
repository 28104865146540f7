package main

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
	"jsieve/internal/extract/model"
)

// example is a page with a target and a weight for each block.
type example struct {
	id      string
	host    hostHash
	sample  model.Sample
	targets []float32 // from 0 for boilerplate to 1 for content
	weights []float32 // 0 if the target is unknown
	// isAugmented is set for a changed copy of a page, which only the forests train on.
	isAugmented bool
}

type exampleLoader struct {
	tree dom.Tree
	page layout.Page
}

// loadExamples returns a page and an augmented copy, or nothing if its labels do not match its markup.
func (l *exampleLoader) loadExamples(source *labeledPage, host hostHash) []*example {
	if l.tree.Parse([]byte(source.HTML)) != nil {
		return nil
	}
	l.page.Build(&l.tree)
	if len(l.page.Blocks) == 0 {
		return nil
	}
	var labels []label
	if source.MustContain != nil {
		labels = labelBySnippets(&l.page, source.MustContain, source.MustNotContain)
	} else {
		labels = labelByText(&l.page, source.ExpectedText)
	}
	if labels == nil {
		return nil
	}
	examples := []*example{newExample(source, host, &l.page, labels)}
	labels = augmentPage(&l.page, labels, rand.New(rand.NewPCG(xxhash.Sum64String(source.ID), 0)))
	if len(labels) > 0 {
		augmented := newExample(source, host, &l.page, labels)
		augmented.isAugmented = true
		examples = append(examples, augmented)
	}
	return examples
}

// blockOverhead is added to the size of each block, so that headings and menu items have weight.
const blockOverhead = 15

// newExample weights each block by its effect on the page's F1: its size over that of the content.
func newExample(source *labeledPage, host hostHash, page *layout.Page, labels []label) *example {
	e := &example{id: source.ID, host: host}
	e.sample.Load(page)
	var contentSize, totalSize float64
	sizes := make([]float64, len(labels))
	for i, label := range labels {
		sizes[i] = float64(min(e.sample.Size(i), 1500) + blockOverhead)
		contentSize += float64(sizes[i] * label.target)
		totalSize += float64(sizes[i] * label.confidence)
	}
	// Without the second term, a page with little content would dominate.
	scale := cmp.Or(source.Weight, 1) / math.Max(contentSize, totalSize/5)
	for i, label := range labels {
		e.targets = append(e.targets, float32(label.target))
		e.weights = append(e.weights, float32(sizes[i]*label.confidence*scale))
	}
	return e
}
