package model

import (
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extract/layout"
	"jsieve/internal/platform/memory"
)

// TermOwner is a box or a block, with its range of Sample.Terms.
type TermOwner struct {
	Parent             int32 // the index of the enclosing box
	FirstTerm, EndTerm int32
}

// Sample is a page as the model sees it. It reuses its memory in each Load, and
// does not refer to the page afterwards.
type Sample struct {
	// Terms are indexes of Model.Weights.
	Terms         []uint32
	Boxes, Blocks []TermOwner
	// Scores has the result of the last stage, for each block.
	Scores []int32

	features    []uint8 // FeatureCount columns, with an entry for each block
	stride      int     // the distance between columns
	columnCount int     // the columns that have been added

	classes                     *classTable
	blocks                      []blockState
	sums                        []prefixSum // one more than there are blocks
	boxStates                   []boxState
	boxScores                   []boxScore
	markups                     []TermOwner // the terms of each distinct combination of tag, labels and namespace
	termSums                    []int32     // prefix sums of the weights of Terms
	blockGroups, blockTemplates []int32     // the group and the template of each block
	groups                      []group
	templates                   []template
	ids                         idTable
	firstBlock                  []int32 // for each distinct text
	values                      []uint8 // scratch: a feature of each group or template
	titleIndex                  int32   // the block that is most like the page's title, or -1
}

// blockState has the measurements of a block. A size counts characters, with
// ideographs weighted, so that it is comparable between scripts.
type blockState struct {
	size        int32
	plainSize   int32 // outside links
	proseSize   int32 // plainSize, if the block resembles running text
	probability int32 // by the previous stage
	textID      int32 // equal for blocks with equal text
	isHeading   bool
}

// prefixSum has the totals of the blocks before an index.
type prefixSum struct {
	size, plainSize, proseSize int64
	mass                       int64 // size times probability
}

type boxState struct {
	signature     uint32 // a hash of the tags and classes from the root to the box
	group         int32
	isSingleBlock bool
}

// A group is a range of two or more blocks that one or more boxes hold exactly.
// Unlike boxes, groups do not depend on how many wrappers a site puts around its content.
type group struct {
	first, end  int32
	parent      int32
	depth       int32
	directProse int64 // the proseSize of the blocks that are in no smaller group
}

// A template is the set of blocks with the same signature, such as the paragraphs
// of an article or the dates of all comments.
type template struct {
	count int64
	prefixSum
}

// Load replaces the sample with the terms and the static features of a page that has at least one block.
func (s *Sample) Load(page *layout.Page) {
	count := len(page.Blocks)
	s.classes = getClassTable()
	s.Terms = memory.Resize(s.Terms, count*(maxTextWords+4))[:0]
	s.Blocks = memory.Resize(s.Blocks, count)
	s.Scores = memory.Resize(s.Scores, count)
	s.blocks = memory.Resize(s.blocks, count)
	s.sums = memory.Resize(s.sums, count+1)
	s.sums[0] = prefixSum{}
	s.stride = (count+laneCount-1)/laneCount*laneCount | laneCount // an odd multiple avoids cache conflicts
	s.features = memory.Resize(s.features, FeatureCount*s.stride)
	s.columnCount = 0

	s.measureBlocks(page)
	s.loadBoxes(page)
	s.assignTemplates(page)
	s.addMarkupFeatures(page)
	s.addRepetitionFeatures(page)
	s.addTitleFeatures(page)
	s.addDescriptionFeatures(page)
	s.addPositionFeatures()
	s.addGroupFeatures()
	s.addTemplateFeatures()
	s.checkColumnCount(staticFeatureCount)
}

// Size returns the size of the block at an index, in letters or their equivalent.
func (s *Sample) Size(index int) int { return int(s.blocks[index].size) }

// EstimatePrecision returns the mean probability of the expected content, by the
// current scores. It is near 1 on a page whose blocks are all clear cases.
func (s *Sample) EstimatePrecision() float64 {
	var mass, weightedMass int64
	for i, score := range s.Scores {
		probability := int64(ToProbability(score))
		mass += probability * int64(s.blocks[i].size)
		weightedMass += probability * probability * int64(s.blocks[i].size)
	}
	return float64(weightedMass) / float64(max(mass, 1)*ProbabilityScale)
}

func (s *Sample) sumPlain(first, end int32) int64 {
	return s.sums[end].plainSize - s.sums[first].plainSize
}

func (s *Sample) getPagePlainSize() int64 { return s.sums[len(s.blocks)].plainSize }

// sumRange returns the totals of the blocks from first up to end, which are clamped to the page.
func (s *Sample) sumRange(first, end int) prefixSum {
	low, high := &s.sums[max(first, 0)], &s.sums[min(end, len(s.blocks))]
	return prefixSum{
		size:      high.size - low.size,
		plainSize: high.plainSize - low.plainSize,
		proseSize: high.proseSize - low.proseSize,
		mass:      high.mass - low.mass,
	}
}

// loadBoxes adds the terms of the boxes, and finds the groups.
func (s *Sample) loadBoxes(page *layout.Page) {
	s.Boxes = memory.Resize(s.Boxes, len(page.Boxes))
	s.boxStates = memory.Resize(s.boxStates, len(page.Boxes))
	s.ids.reset(len(page.Boxes))
	s.markups = s.markups[:0]
	s.Boxes[0] = TermOwner{}
	s.boxStates[0] = boxState{}
	s.groups = append(s.groups[:0], group{end: int32(len(s.blocks))})
	for i := 1; i < len(page.Boxes); i++ {
		box := &page.Boxes[i]
		signature := s.addBoxTerms(page.Tree, box, &s.Boxes[i])
		parent, state := &s.boxStates[box.Parent], &s.boxStates[i]
		state.isSingleBlock = box.End-box.First == 1
		state.signature = parent.signature
		if page.Tree.Nodes[box.Node].Tag.IsBlock() {
			state.signature = uint32(mixHash(uint64(parent.signature)<<32, signature+1))
		}
		state.group = parent.group
		if outer := &s.groups[parent.group]; !state.isSingleBlock && box.End-box.First < outer.end-outer.first {
			state.group = int32(len(s.groups))
			s.groups = append(memory.Grow(s.groups, 1), group{first: box.First, end: box.End, parent: parent.group, depth: outer.depth + 1})
		}
	}
}

func (s *Sample) assignTemplates(page *layout.Page) {
	s.ids.reset(len(s.blocks))
	s.templates = s.templates[:0]
	s.blockGroups = memory.Resize(s.blockGroups, len(s.blocks))
	s.blockTemplates = memory.Resize(s.blockTemplates, len(s.blocks))
	for i := range s.blocks {
		block := &s.blocks[i]
		box := &s.boxStates[page.Blocks[i].Box]
		s.blockGroups[i] = box.group
		s.groups[box.group].directProse += int64(block.proseSize)
		id := s.ids.getID(uint64(box.signature) * hashMultiplier)
		s.blockTemplates[i] = id
		if int(id) == len(s.templates) {
			s.templates = append(memory.Grow(s.templates, 1), template{})
		}
		t := &s.templates[id]
		t.count++
		t.size += int64(block.size)
		t.plainSize += int64(block.plainSize)
		t.proseSize += int64(block.proseSize)
	}
}

// addRepetitionFeatures sets each textID, and marks the blocks whose text occurs again.
func (s *Sample) addRepetitionFeatures(page *layout.Page) {
	isRepeat, isRepeated := s.addColumn(), s.addColumn()
	s.ids.reset(len(s.blocks))
	s.firstBlock = s.firstBlock[:0]
	for i := range s.blocks {
		id := s.ids.getID(xxhash.Sum64(page.BlockText(i)))
		s.blocks[i].textID = id
		if int(id) == len(s.firstBlock) {
			s.firstBlock = append(s.firstBlock, int32(i))
		}
		first := s.firstBlock[id]
		isRepeat[i] = boolToFeature(int(first) != i)
		isRepeated[i] = 0
		isRepeated[first] = min(isRepeated[first]+isRepeat[i], MaxFeatureValue)
	}
	for i := range s.blocks {
		isRepeated[i] = isRepeated[s.firstBlock[s.blocks[i].textID]]
	}
}

// idTable numbers distinct hashes from 0, in order of first occurrence.
type idTable struct {
	slots  []int32 // an id plus 1, or 0
	hashes []uint64
	shift  uint
}

func (t *idTable) reset(capacity int) {
	slotBits := bits.Len(uint(capacity)) + 1
	t.slots = memory.Resize(t.slots, 1<<slotBits)
	clear(t.slots)
	t.hashes = memory.Resize(t.hashes, capacity)[:0]
	t.shift = uint(64 - slotBits)
}

func (t *idTable) getID(hash uint64) int32 {
	for slot := int(hash >> t.shift); ; slot = (slot + 1) & (len(t.slots) - 1) {
		if t.slots[slot] == 0 {
			t.hashes = append(t.hashes, hash)
			t.slots[slot] = int32(len(t.hashes))
		}
		if id := t.slots[slot] - 1; t.hashes[id] == hash {
			return id
		}
	}
}
