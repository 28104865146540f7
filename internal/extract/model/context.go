package model

import "jsieve/internal/platform/memory"

// minConfidentSize is the size from which a block with a positive score marks the extent of the content.
const minConfidentSize = 80

// SetContextFeatures computes the features that depend on the current scores.
func (s *Sample) SetContextFeatures() {
	s.columnCount = staticFeatureCount + linearFeatureCount
	for i := range s.templates {
		s.templates[i].mass = 0
	}
	scores := s.addColumn()
	var highest uint8
	for i := range s.blocks {
		block := &s.blocks[i]
		block.probability = ToProbability(s.Scores[i])
		mass := int64(block.probability) * int64(block.size)
		s.sums[i+1].mass = s.sums[i].mass + mass
		s.templates[s.blockTemplates[i]].mass += mass
		scores[i] = quantizeScore(s.Scores[i])
		highest = max(highest, scores[i])
	}
	pageMass := s.sums[len(s.blocks)].mass
	s.addNeighbors(scores, 2)
	s.addConstant(quantizeLog(pageMass / ProbabilityScale))
	margins, positions := s.addColumn(), s.addColumn()
	for i := range margins {
		margins[i] = highest - scores[i]
		positions[i] = quantizeRatio(s.sums[i].mass, pageMass)
	}
	s.addWindowMeans(3)
	s.addWindowMeans(12)
	s.addAncestors(3, func(g *group) uint8 { return s.sumGroup(g).getMeanProbability() })
	s.addAncestors(4, func(g *group) uint8 { return quantizeRatio(s.sums[g.end].mass-s.sums[g.first].mass, pageMass) })
	s.addTemplateValue(func(t *template) uint8 { return t.getMeanProbability() })
	s.addTemplateValue(func(t *template) uint8 { return quantizeRatio(t.mass, pageMass) })
	s.addAncestors(2, func(g *group) uint8 { return scores[g.first] })
	s.addHeadingScores(scores)
	s.addBestRanges()
	s.addNearestBlocks(scores, 0, 1)
	s.addNearestBlocks(scores, len(scores)-1, -1)
	s.checkColumnCount(FeatureCount)
}

func (p prefixSum) getMeanProbability() uint8 { return quantizeRatio(p.mass, p.size*ProbabilityScale) }

// getGain is the expected size of content in a range, less that of boilerplate.
func (p prefixSum) getGain() int64 { return 2*p.mass - p.size*ProbabilityScale }

func (s *Sample) addWindowMeans(window int) {
	before, after := s.addColumn(), s.addColumn()
	for i := range before {
		before[i] = s.sumRange(i-window, i).getMeanProbability()
		after[i] = s.sumRange(i+1, i+1+window).getMeanProbability()
	}
}

// addHeadingScores adds the score of the last heading, such as "Related articles", the
// distance from it, and the score of the last block with the same template.
func (s *Sample) addHeadingScores(scores []uint8) {
	headingScores, distances, templateScores := s.addColumn(), s.addColumn(), s.addColumn()
	s.values = memory.Resize(s.values, len(s.templates))
	clear(s.values)
	heading := 0
	for i := range s.blocks {
		headingScores[i] = scores[heading]
		distances[i] = quantizeLog(int64(i - heading))
		templateScores[i] = s.values[s.blockTemplates[i]]
		s.values[s.blockTemplates[i]] = scores[i]
		if s.blocks[i].isHeading {
			heading = i
		}
	}
}

// addBestRanges adds the position relative to the group with the greatest gain,
// and to the contiguous range with the greatest gain.
func (s *Sample) addBestRanges() {
	best := &s.groups[0]
	bestGain := s.sumGroup(best).getGain()
	for i := range s.groups {
		if gain := s.sumGroup(&s.groups[i]).getGain(); gain > bestGain {
			best = &s.groups[i]
			bestGain = gain
		}
	}
	s.addRangePosition(int(best.first), int(best.end))

	var lowest, first, end int
	bestGain = 0
	for i := range s.sums {
		gain := s.sums[i].getGain() - s.sums[lowest].getGain()
		if gain <= 0 {
			lowest = i
		} else if gain > bestGain {
			first, end = lowest, i
			bestGain = gain
		}
	}
	s.addRangePosition(first, end)
}

// addNearestBlocks scans the blocks from start in one direction. It adds the
// score of the last long block, and the distance to the last one that is probably content.
func (s *Sample) addNearestBlocks(scores []uint8, start, step int) {
	const maxDistance = 1 << 20
	longScores, blockDistances, sizeDistances := s.addColumn(), s.addColumn(), s.addColumn()
	var longScore uint8
	var blockDistance, sizeDistance int64 = maxDistance, maxDistance
	for i := start; i >= 0 && i < len(scores); i += step {
		longScores[i] = longScore
		blockDistances[i] = quantizeLog(blockDistance)
		sizeDistances[i] = quantizeLog(sizeDistance)
		size := s.blocks[i].size
		blockDistance++
		sizeDistance += int64(size)
		if size >= minConfidentSize {
			longScore = scores[i]
			if s.Scores[i] > 0 {
				blockDistance, sizeDistance = 0, 0
			}
		}
	}
}
