package main

import (
	"math/rand/v2"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
)

// augmentPage changes a page into a kind that the labeled pages have too few
// of, and returns the labels of the blocks that remain. The labeled pages are
// mostly long, recent, and in English or German.
func augmentPage(page *layout.Page, labels []label, random *rand.Rand) []label {
	switch choice := random.IntN(20); {
	case choice == 0: // a template without content
		labels = filterBlocks(page, labels, func(i int) bool { return labels[i].target == 0 && labels[i].confidence > 0 })
	case choice < 9:
		labels = shortenContent(page, labels, 300+random.IntN(1200))
	case choice < 11: // a page with little or no template around its content
		keptFraction := float64(random.IntN(3)) / 20
		labels = filterBlocks(page, labels, func(i int) bool { return labels[i].target > 0.5 || random.Float64() < keptFraction })
		if random.IntN(2) == 0 {
			labels = shortenContent(page, labels, random.IntN(400))
		}
	}
	if random.IntN(3) > 0 {
		rotateLetters(page.Text)
		rotateLetters(page.Title)
		rotateLetters(page.Description)
	}
	if random.IntN(2) > 0 {
		for i := range page.Tree.Nodes {
			for _, span := range page.Tree.Labels(&page.Tree.Nodes[i]) {
				rotateLetters(page.Tree.Bytes(span))
			}
		}
	}
	if random.IntN(3) > 0 {
		page.Description = page.Description[:0]
		removeSemanticTags(page, random.IntN(3) == 0)
	}
	return labels
}

// rotateLetters applies ROT13. It makes words unknown, as those of another language are.
func rotateLetters(text []byte) {
	for i, c := range text {
		if offset := (c | 0x20) - 'a'; offset < 26 {
			text[i] = c - offset + (offset+13)%26
		}
	}
}

// removeSemanticTags replaces the elements that HTML5 introduced, and optionally <p> and <h1>, with <div>.
func removeSemanticTags(page *layout.Page, includesParagraphs bool) {
	const html5Regions = layout.InNavigation | layout.InHeader | layout.InFooter | layout.InAside |
		layout.InFigure | layout.InMain | layout.InArticle | layout.InAriaHidden
	for i := range page.Tree.Nodes {
		switch node := &page.Tree.Nodes[i]; node.Tag {
		case dom.Nav, dom.Header, dom.Footer, dom.Aside, dom.Figure, dom.Figcaption, dom.Main, dom.Article, dom.Section:
			node.Tag = dom.Div
		case dom.P, dom.H1:
			if includesParagraphs {
				node.Tag = dom.Div
			}
		}
	}
	for i := range page.Blocks {
		block := &page.Blocks[i]
		block.Region &^= html5Regions
		if includesParagraphs && (block.Tag == dom.P || block.Tag == dom.H1) {
			block.Tag = dom.Div
			block.HeadingLevel = 0
		}
	}
}

// shortenContent removes the content after its first maxBytes.
func shortenContent(page *layout.Page, labels []label, maxBytes int) []label {
	lastContent := 0
	for i := range labels {
		if labels[i].target > 0.5 {
			lastContent = i
		}
	}
	byteCount := 0
	return filterBlocks(page, labels, func(i int) bool {
		if byteCount > maxBytes && i <= lastContent {
			return false
		}
		if labels[i].target > 0.5 {
			byteCount += len(page.BlockText(i))
		}
		return true
	})
}

// filterBlocks removes the blocks for which isKept, called in order, is false, and the boxes that become empty.
func filterBlocks(page *layout.Page, labels []label, isKept func(index int) bool) []label {
	var blocks []layout.Block
	var keptLabels []label
	keptBefore := make([]int32, len(labels)+1)
	for i := range labels {
		if isKept(i) {
			blocks = append(blocks, page.Blocks[i])
			keptLabels = append(keptLabels, labels[i])
		}
		keptBefore[i+1] = int32(len(blocks))
	}
	newIndexes := make([]int32, len(page.Boxes))
	var boxes []layout.Box
	for i, box := range page.Boxes {
		box.First = keptBefore[box.First]
		box.End = keptBefore[box.End]
		box.Parent = newIndexes[box.Parent]
		if box.First < box.End {
			newIndexes[i] = int32(len(boxes))
			boxes = append(boxes, box)
		}
	}
	for i := range blocks {
		blocks[i].Box = newIndexes[blocks[i].Box]
	}
	page.Blocks = blocks
	page.Boxes = boxes
	return keptLabels
}
