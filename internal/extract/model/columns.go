package model

import (
	"fmt"
	"math/bits"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
)

// The features are numbered in the order in which their columns are added, so
// the model must be retrained after any change to them.
const (
	staticFeatureCount  = 83
	linearFeatureCount  = 5
	contextFeatureCount = 36
	// FeatureCount is the number of features of a block.
	FeatureCount = staticFeatureCount + linearFeatureCount + contextFeatureCount
	// MaxFeatureValue is the greatest value of a feature.
	MaxFeatureValue = 63
)

// Column returns the value of one feature for each block.
func (s *Sample) Column(feature int) []uint8 {
	return s.features[feature*s.stride:][:len(s.blocks)]
}

func (s *Sample) addColumn() []uint8 {
	s.columnCount++
	return s.Column(s.columnCount - 1)
}

func (s *Sample) checkColumnCount(expected int) {
	if s.columnCount != expected {
		panic(fmt.Sprintf("%d feature columns were added, expected %d", s.columnCount, expected))
	}
}

// addConstant adds a feature of the page.
func (s *Sample) addConstant(value uint8) {
	column := s.addColumn()
	column[0] = value
	for filled := 1; filled < len(column); filled *= 2 {
		copy(column[filled:], column[:filled])
	}
}

// addNeighbors adds the values that a column has for the blocks up to distance
// before and after each block, or 0 beyond the page.
func (s *Sample) addNeighbors(column []uint8, distance int) {
	for offset := 1; offset <= distance; offset++ {
		shift := min(offset, len(column))
		previous, next := s.addColumn(), s.addColumn()
		clear(previous[:shift])
		copy(previous[shift:], column)
		clear(next[copy(next, column[shift:]):])
	}
}

// addAncestors adds one value of each block's group, of that group's parent, and so on for levelCount levels.
func (s *Sample) addAncestors(levelCount int, measure func(*group) uint8) {
	s.values = memory.Resize(s.values, len(s.groups))
	values := s.values
	for i := range s.groups {
		values[i] = measure(&s.groups[i])
	}
	for level := range levelCount {
		for i := len(values) - 1; i > 0 && level > 0; i-- { // a parent precedes its children
			values[i] = values[s.groups[i].parent]
		}
		gatherValues(s.addColumn(), values, s.blockGroups)
	}
}

// addTemplateValue adds one value of each block's template.
func (s *Sample) addTemplateValue(measure func(*template) uint8) {
	s.values = memory.Resize(s.values, len(s.templates))
	for i := range s.templates {
		s.values[i] = measure(&s.templates[i])
	}
	gatherValues(s.addColumn(), s.values, s.blockTemplates)
}

func gatherValues(column, values []uint8, indexes []int32) {
	column = column[:len(indexes)]
	for i, index := range indexes {
		column[i] = values[index]
	}
}

// addRangePosition adds where each block is relative to the blocks from first up
// to end: low values before them, the middle value inside and high values after.
func (s *Sample) addRangePosition(first, end int) {
	const inside = MaxFeatureValue / 2
	position, isInside := s.addColumn(), s.addColumn()
	for i := range position {
		switch {
		case i < first:
			position[i] = inside - 1 - min(quantizeLog(int64(first-i-1)), inside-1)
		case i >= end:
			position[i] = inside + 1 + min(quantizeLog(int64(i-end)), inside)
		default:
			position[i] = inside
		}
		isInside[i] = boolToFeature(position[i] == inside)
	}
}

func boolToFeature(value bool) uint8 { return uint8(branchless.BoolToInt(value)) }

// quantizeLog maps a count to a logarithmic scale, with four steps for each power of two.
func quantizeLog(count int64) uint8 {
	shift := max(bits.Len64(uint64(count))-3, 0)
	return uint8(min(4*shift+int(count>>(shift&63)), MaxFeatureValue))
}

// quantizeRatio maps part/total, where 0 <= part, to a linear scale that ends at 1.
// One rounded multiplication and division give the same result on every architecture.
func quantizeRatio(part, total int64) uint8 {
	return uint8(min(int64(float32(part*MaxFeatureValue)/float32(max(total, 1))), MaxFeatureValue))
}

// quantizeScore maps the logits from -8 to 8 to a linear scale.
func quantizeScore(score int32) uint8 {
	return uint8((min(max(score, -maxScore), maxScore-1) + maxScore) >> 5)
}
