package model

import (
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extract/dom"
	"jsieve/internal/extract/layout"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

const (
	maxLabelBytes = 120 // of one attribute, that are read
	maxTextWords  = 8   // of one block, from its start
	// maxWordBytes truncates a word, so that "comments" and "commentlist" are one term.
	maxWordBytes   = 7
	hashMultiplier = 0x9e3779b97f4a7c15
)

// The namespaces of terms. A box's namespace depends on how much of the page it
// holds: "sidebar" on the wrapper of the entire page does not describe a sidebar.
const (
	singleBlockSpace = iota + 1
	smallBoxSpace
	mediumBoxSpace
	largeBoxSpace
	wordSpace
	firstWordSpace
	shortTextSpace
	shapeSpace
)

func mixHash(hash, value uint64) uint64 {
	hash = (hash ^ value) * hashMultiplier
	return hash ^ hash>>32
}

// hashTerm returns the index of a term's weight. value has at most 56 bits, or is a hash.
func hashTerm(space, value uint64) uint32 {
	return uint32((value<<8 | space) * hashMultiplier >> (64 - weightBits))
}

// addBoxTerms sets the terms of a box, and returns a hash of its tag and the start
// of its class. Most boxes repeat the markup of an earlier one, and share its terms.
func (s *Sample) addBoxTerms(tree *dom.Tree, box *layout.Box, owner *TermOwner) (signature uint64) {
	node := &tree.Nodes[box.Node]
	var space uint64
	switch size, pageSize := s.sumPlain(box.First, box.End), s.getPagePlainSize(); {
	case box.End-box.First == 1:
		space = singleBlockSpace
	case 6*size <= pageSize:
		space = smallBoxSpace
	case 3*size <= 2*pageSize:
		space = mediumBoxSpace
	default:
		space = largeBoxSpace
	}
	signature = uint64(node.Tag)
	if class := tree.Class(node); len(class) > 0 {
		signature |= swar.Truncate(swar.Load(class[:cap(class)], 0), min(len(class), maxWordBytes)) << 8
	}
	key := mixHash(space<<8, uint64(node.Tag))
	for _, label := range tree.Labels(node) {
		key = mixHash(key, xxhash.Sum64(tree.Bytes(label)))
	}
	if node.Tag.IsUnknown() {
		key = mixHash(key, xxhash.Sum64(tree.Bytes(node.Span)))
	}
	markupID := s.ids.getID(key)
	if int(markupID) == len(s.markups) {
		first := int32(len(s.Terms))
		if node.Tag.IsUnknown() {
			s.addLabelTerms(space, tree.Bytes(node.Span))
		} else {
			s.Terms = append(s.Terms, hashTerm(space, uint64(node.Tag)<<8))
		}
		for _, label := range tree.Labels(node) {
			s.addLabelTerms(space, tree.Bytes(label))
		}
		s.markups = append(s.markups, TermOwner{FirstTerm: first, EndTerm: int32(len(s.Terms))})
	}
	*owner = s.markups[markupID]
	owner.Parent = box.Parent
	return signature
}

// addLabelTerms adds the ASCII words of an attribute. A capital after a small letter starts a word.
func (s *Sample) addLabelTerms(space uint64, label []byte) {
	length := min(len(label), maxLabelBytes)
	label = label[:cap(label)] // reading on into the page is faster than padding the last word
	for i := 0; i < length; {
		word := swar.Load(label, i)
		lowercase := swar.MatchRange(word, 'a', 'z')
		capitalCount := swar.CountLeading(swar.MatchRange(word, 'A', 'Z'))
		count := min(swar.CountLeading(lowercase|swar.HighBits&(1<<(8*capitalCount)-1)), length-i)
		if count >= 2 {
			s.Terms = append(s.Terms, hashTerm(space, swar.Truncate(word|swar.LowercaseBits, min(count, maxWordBytes))))
		}
		i += count
		for count == swar.Size && i < length {
			count = swar.CountLeading(swar.MatchRange(swar.Load(label, i), 'a', 'z'))
			i += count
		}
		if i < length && label[i]-'A' >= 26 {
			i++
		}
	}
}

// addTextTerms adds the first words of a block. A pair of ideographs, a run of
// digits and a symbol each count as a word.
func (s *Sample) addTextTerms(text []byte, isShort bool) {
	space := uint64(wordSpace)
	if isShort {
		space = shortTextSpace
	}
	wordCount := 0
	for i := 0; i < len(text) && wordCount < maxTextWords; {
		if text[i] == ' ' {
			i++
			continue
		}
		word, size := s.classes.hashWord(text[i:])
		if wordCount == 0 {
			s.Terms = append(s.Terms, hashTerm(firstWordSpace, word))
		}
		s.Terms = append(s.Terms, hashTerm(space, word))
		wordCount++
		i += size
	}
}

// hashWord hashes the word that text starts with, and returns its size in bytes.
func (t *classTable) hashWord(text []byte) (hash uint64, size int) {
	word := swar.Load(text[:cap(text)], 0)
	letterCount := swar.CountLeading(swar.MatchRange(word|swar.LowercaseBits, 'a', 'z'))
	if letterCount > 0 && letterCount < min(swar.Size, len(text)) && text[letterCount] < utf8.RuneSelf {
		return swar.Truncate(word|swar.LowercaseBits, letterCount), letterCount
	}
	first, size := utf8.DecodeRune(text)
	switch t.getClass(first) {
	case digit:
		for size < len(text) && ascii.IsDigit(text[size]) {
			size++
		}
		return '0' + uint64(min(size, 5)), size
	case ideograph:
		second, _ := utf8.DecodeRune(text[size:])
		return uint64(first)<<24 | uint64(second), size
	case letter, capital:
		for size < len(text) {
			r, runeSize := utf8.DecodeRune(text[size:])
			if class := t.getClass(r); class != letter && class != capital {
				break
			}
			size += runeSize
		}
		hash = swar.Truncate(word|swar.LowercaseBits, min(size, maxWordBytes))
		if first >= utf8.RuneSelf { // a few bytes are too few letters
			hash = xxhash.Sum64(text[:min(size, 2*maxWordBytes)])
		}
		return hash, size
	}
	return uint64(first), size
}

// ApplyWeights sets the scores of the linear stage, and the features that are its partial sums.
func (s *Sample) ApplyWeights(weights *[WeightCount]int8) {
	// One loop over all terms is faster than a short loop for each owner.
	s.termSums = memory.Resize(s.termSums, len(s.Terms)+1)
	sums := s.termSums
	sums[0] = 0
	var sum int32
	for i, term := range s.Terms {
		sum += int32(weights[term%WeightCount])
		sums[i+1] = sum
	}
	sumWeights := func(owner *TermOwner) int32 { return (sums[owner.EndTerm] - sums[owner.FirstTerm]) * WeightScale }
	s.boxScores = memory.Resize(s.boxScores, len(s.Boxes))
	s.boxScores[0] = boxScore{}
	for i := 1; i < len(s.Boxes); i++ {
		own := sumWeights(&s.Boxes[i])
		parent, score := &s.boxScores[s.Boxes[i].Parent], &s.boxScores[i]
		score.sum = min(max(parent.sum+own, -maxPathScore), maxPathScore)
		score.lowest = min(parent.lowest, own)
		score.highest = max(parent.highest, own)
		score.innerSum = parent.innerSum + own*int32(boolToFeature(s.boxStates[i].isSingleBlock))
	}
	s.columnCount = staticFeatureCount
	text, path, inner, lowest, highest := s.addColumn(), s.addColumn(), s.addColumn(), s.addColumn(), s.addColumn()
	for i := range s.Blocks {
		own := sumWeights(&s.Blocks[i])
		box := &s.boxScores[s.Blocks[i].Parent]
		s.Scores[i] = box.sum + own
		text[i] = quantizeScore(own)
		path[i] = quantizeScore(box.sum - box.innerSum)
		inner[i] = quantizeScore(2 * box.innerSum)
		lowest[i] = quantizeScore(2 * box.lowest)
		highest[i] = quantizeScore(2 * box.highest)
	}
}

// maxPathScore keeps the sum over a very deep path from overflowing.
const maxPathScore = 1 << 20

// boxScore aggregates the weights of a box and of its ancestors.
type boxScore struct {
	sum, lowest, highest int32
	innerSum             int32 // over those that hold a single block
}
