package model

import (
	"bytes"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
)

const (
	// minProseSize is the size outside links from which a block counts as running text.
	minProseSize = 50
	// maxShortSize is the size up to which a block's words are terms of their own.
	maxShortSize = 40
	// maxTitleBytes is the prefix of the title that is searched for each block.
	maxTitleBytes = 256
)

// measureBlocks adds the terms and the features of each block's own text.
func (s *Sample) measureBlocks(page *layout.Page) {
	sizes, linkRatios, endings := s.addColumn(), s.addColumn(), s.addColumn()
	sentenceCounts, commaCounts, digitRatios := s.addColumn(), s.addColumn(), s.addColumn()
	capitalRatios, symbolRatios, emphasisRatios := s.addColumn(), s.addColumn(), s.addColumn()
	for i := range s.blocks {
		source := &page.Blocks[i]
		text := page.BlockText(i)
		counts := s.classes.countClasses(text)
		size := (ideographSize - 1) * counts[ideograph]
		for _, count := range counts {
			size += count
		}
		byteCount := int64(len(text))
		block := blockState{size: size, plainSize: size, isHeading: source.Kind == layout.Heading}
		if source.LinkBytes > 0 {
			block.plainSize -= int32(int64(size) * min(int64(source.LinkBytes), byteCount) / byteCount)
		}
		if block.plainSize >= minProseSize && 2*block.plainSize > size {
			block.proseSize = block.plainSize
		}
		s.blocks[i] = block
		sum := s.sums[i]
		sum.size += int64(size)
		sum.plainSize += int64(block.plainSize)
		sum.proseSize += int64(block.proseSize)
		s.sums[i+1] = sum

		sizes[i] = quantizeLog(int64(size))
		linkRatios[i] = quantizeRatio(int64(source.LinkBytes), byteCount)
		endings[i] = s.classes.classifyEnding(text)
		sentenceCounts[i] = quantizeLog(int64(counts[sentenceEnd]))
		commaCounts[i] = quantizeLog(int64(counts[comma]))
		digitRatios[i] = quantizeRatio(2*int64(counts[digit]), int64(size))
		capitalRatios[i] = quantizeRatio(int64(counts[capital]), int64(size))
		symbolRatios[i] = quantizeRatio(int64(counts[other]), int64(size))
		emphasisRatios[i] = quantizeRatio(int64(source.EmphasisBytes), byteCount)

		firstTerm := int32(len(s.Terms))
		s.addTextTerms(text, size <= maxShortSize)
		s.Terms = append(s.Terms,
			hashTerm(shapeSpace, uint64(sizes[i]/4)<<8|uint64(linkRatios[i]/16)),
			hashTerm(shapeSpace, 1<<16|uint64(sizes[i]/8)<<8|uint64(endings[i])))
		s.Blocks[i] = TermOwner{Parent: source.Box, FirstTerm: firstTerm, EndTerm: int32(len(s.Terms))}
	}
	s.addNeighbors(sizes, 2)
	s.addNeighbors(linkRatios, 1)
	s.addNeighbors(endings, 1)
}

func (s *Sample) addMarkupFeatures(page *layout.Page) {
	isParagraph, headingRanks, isCode, isRow := s.addColumn(), s.addColumn(), s.addColumn(), s.addColumn()
	listDepths, quoteDepths := s.addColumn(), s.addColumn()
	linkCounts, imageCounts, controlCounts := s.addColumn(), s.addColumn(), s.addColumn()
	for i := range page.Blocks {
		block := &page.Blocks[i]
		isParagraph[i] = boolToFeature(block.Tag == dom.P)
		headingRanks[i] = (7 - block.HeadingLevel) % 7
		isCode[i] = boolToFeature(block.Kind == layout.Code)
		isRow[i] = boolToFeature(block.Kind == layout.Row)
		listDepths[i] = block.ListDepth
		quoteDepths[i] = block.QuoteDepth
		linkCounts[i] = min(block.LinkCount, MaxFeatureValue)
		imageCounts[i] = min(block.ImageCount, MaxFeatureValue)
		controlCounts[i] = min(block.ControlCount, MaxFeatureValue)
	}
	s.addNeighbors(headingRanks, 1)
	hasFragmentLink, endsWithLink := s.addColumn(), s.addColumn()
	for i := range page.Blocks {
		hasFragmentLink[i] = boolToFeature(page.Blocks[i].HasFragmentLink)
		endsWithLink[i] = boolToFeature(page.Blocks[i].EndsWithLink)
	}
	for region := range layout.RegionCount {
		column := s.addColumn()
		for i := range column {
			column[i] = uint8(page.Blocks[i].Region >> region & 1)
		}
	}
}

// addTitleFeatures finds the headline: the block that is the longest part of the title, with a preference for <h1>.
func (s *Sample) addTitleFeatures(page *layout.Page) {
	title := page.Title[:min(len(page.Title), maxTitleBytes)]
	overlaps := s.addColumn()
	s.titleIndex = -1
	var bestRank uint8
	for i := range overlaps {
		text := page.BlockText(i)
		overlaps[i] = 0
		if 5*len(text) >= len(title) && len(text) <= len(title) && bytes.Contains(title, text) {
			overlaps[i] = quantizeRatio(int64(len(text)), int64(len(title)))
		}
		rank := overlaps[i]
		if level := page.Blocks[i].HeadingLevel; level == 1 {
			rank += 30
		} else if level > 0 && rank > 0 {
			rank += 15
		}
		if rank > bestRank {
			bestRank = rank
			s.titleIndex = int32(i)
		}
	}
	s.addConstant(bestRank / 2)
	s.addRangePosition(int(s.titleIndex), int(s.titleIndex)+1)

	proseSinceTitle := s.addColumn()
	titleProse := s.sums[s.titleIndex+1].proseSize
	for i := range proseSinceTitle {
		proseSinceTitle[i] = quantizeLog(max(s.sums[i].proseSize-titleProse, 0))
	}
}

// addDescriptionFeatures finds the block that starts like the page's description, which is often the lead.
func (s *Sample) addDescriptionFeatures(page *layout.Page) {
	const prefixBytes = 32
	isLead := s.addColumn()
	leadIndex := int32(-1)
	for i := range isLead {
		isLead[i] = boolToFeature(len(page.Description) >= prefixBytes && bytes.HasPrefix(page.BlockText(i), page.Description[:prefixBytes]))
		if isLead[i] != 0 {
			leadIndex = int32(i)
		}
	}
	s.addAncestors(2, func(g *group) uint8 {
		return boolToFeature(leadIndex < 0) + 2*boolToFeature(g.first <= leadIndex && leadIndex < g.end)
	})
}

func (s *Sample) addPositionFeatures() {
	const window = 4
	page := s.sums[len(s.blocks)]
	s.addConstant(quantizeLog(page.proseSize))
	s.addConstant(quantizeRatio(page.plainSize, page.size))
	positions, pageFractions, proseBefore, proseAfter := s.addColumn(), s.addColumn(), s.addColumn(), s.addColumn()
	for i := range positions {
		positions[i] = quantizeRatio(s.sums[i].plainSize, page.plainSize)
		pageFractions[i] = quantizeRatio(4*int64(s.blocks[i].plainSize), page.plainSize)
		proseBefore[i] = quantizeLog(s.sums[i].proseSize - s.sums[max(i-window, 0)].proseSize)
		proseAfter[i] = quantizeLog(s.sums[min(i+1+window, len(positions))].proseSize - s.sums[i+1].proseSize)
	}
}

func (s *Sample) sumGroup(g *group) prefixSum { return s.sumRange(int(g.first), int(g.end)) }

func (s *Sample) addGroupFeatures() {
	page := s.sums[len(s.blocks)]
	densest := &s.groups[0]
	for i := range s.groups {
		if s.groups[i].directProse > densest.directProse {
			densest = &s.groups[i]
		}
	}
	s.addRangePosition(int(densest.first), int(densest.end))
	s.addConstant(quantizeRatio(densest.directProse, page.proseSize))
	s.addAncestors(2, func(g *group) uint8 { return quantizeRatio(g.directProse, densest.directProse) })
	s.addAncestors(3, func(g *group) uint8 { return quantizeRatio(s.sumPlain(g.first, g.end), page.plainSize) })
	s.addAncestors(2, func(g *group) uint8 { return quantizeLog(int64(g.end - g.first)) })
	s.addAncestors(3, func(g *group) uint8 {
		sum := s.sumGroup(g)
		return quantizeRatio(sum.plainSize, sum.size)
	})
	s.addAncestors(2, func(g *group) uint8 {
		sum := s.sumGroup(g)
		return quantizeRatio(sum.proseSize, sum.size)
	})
	s.addAncestors(2, func(g *group) uint8 { return boolToFeature(g.first <= s.titleIndex && s.titleIndex < g.end) })

	blocksBefore, blocksAfter, relativeDepths := s.addColumn(), s.addColumn(), s.addColumn()
	for i := range s.blocks {
		g := &s.groups[s.blockGroups[i]]
		blocksBefore[i] = quantizeLog(int64(i) - int64(g.first))
		blocksAfter[i] = quantizeLog(max(int64(g.end)-1-int64(i), 0))
		relativeDepths[i] = uint8(min(max(g.depth-densest.depth+16, 0), 32))
	}
}

func (s *Sample) addTemplateFeatures() {
	var maxProse int64
	for i := range s.templates {
		maxProse = max(maxProse, s.templates[i].proseSize)
	}
	s.addTemplateValue(func(t *template) uint8 { return quantizeLog(t.count) })
	s.addTemplateValue(func(t *template) uint8 { return quantizeLog(t.size / t.count) })
	s.addTemplateValue(func(t *template) uint8 { return quantizeRatio(t.plainSize, t.size) })
	s.addTemplateValue(func(t *template) uint8 { return quantizeRatio(t.proseSize, maxProse) })
}
