package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extract/layout"
)

// label is what a page's annotation implies for one block.
type label struct{ target, confidence float64 }

const shingleLength = 4

// hashTokens returns a hash of each word in lowercase. An ideograph is a word.
func hashTokens(text string) []uint64 {
	var hashes []uint64
	text = strings.ToLower(text)
	start := 0
	for i, r := range text + " " {
		isIdeograph := r >= 0x3040 && r <= 0x9fff
		if !isIdeograph && (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)) {
			continue
		}
		if i > start {
			hashes = append(hashes, xxhash.Sum64String(text[start:i]))
		}
		if isIdeograph {
			hashes = append(hashes, uint64(r))
		}
		start = i + len(string(r))
	}
	return hashes
}

func hashSequence(tokens []uint64) (hash uint64) {
	for _, token := range tokens {
		hash = (hash<<7|hash>>57)*0x9e3779b97f4a7c15 + token
	}
	return hash
}

// labelByText gives each block the fraction of its words that are in a shingle
// of the expected text. Shingles cross block boundaries, so a short block matches
// only in its context. It returns nil if the page lacks much of the expected text.
func labelByText(page *layout.Page, expectedText string) []label {
	expected := hashTokens(strings.ReplaceAll(expectedText, "\u00ad", ""))
	isFound := map[uint64]bool{}
	for i := 0; i+shingleLength <= len(expected); i++ {
		isFound[hashSequence(expected[i:i+shingleLength])] = false
	}
	isExpectedLine := map[uint64]bool{}
	for line := range strings.Lines(expectedText) {
		isExpectedLine[hashSequence(hashTokens(line))] = true
	}

	var tokens []uint64
	starts := []int{0}
	for i := range page.Blocks {
		tokens = append(tokens, hashTokens(string(page.BlockText(i)))...)
		starts = append(starts, len(tokens))
	}
	isCovered := make([]bool, len(tokens))
	foundCount := 0
	for i := 0; i+shingleLength <= len(tokens); i++ {
		shingle := hashSequence(tokens[i : i+shingleLength])
		wasFound, isExpected := isFound[shingle]
		if !isExpected {
			continue
		}
		if !wasFound {
			isFound[shingle] = true
			foundCount++
		}
		for j := range shingleLength {
			isCovered[i+j] = true
		}
	}
	if 2*foundCount <= len(isFound) {
		return nil
	}

	labels := make([]label, len(page.Blocks))
	for i := range labels {
		coveredCount := 0
		for _, covered := range isCovered[starts[i]:starts[i+1]] {
			if covered {
				coveredCount++
			}
		}
		if tokenCount := starts[i+1] - starts[i]; tokenCount > 0 {
			// A few matching words are chance, and a few others are a difference in rendering.
			coverage := float64(coveredCount) / float64(tokenCount)
			labels[i] = label{target: min(max((coverage-0.3)/0.5, 0), 1), confidence: 1}
		}
	}
	isNearContent := func(index int) bool {
		return slices.ContainsFunc(labels[max(index-3, 0):min(index+4, len(labels))], func(l label) bool { return l.target == 1 })
	}
	for i := range labels {
		words := tokens[starts[i]:starts[i+1]]
		if len(words) == 0 { // punctuation or symbols, which the metrics do not see
			labels[i].confidence = 0.3
		} else if len(words) < shingleLength && isExpectedLine[hashSequence(words)] && isNearContent(i) {
			labels[i].target = 0.99
		}
	}
	discountCopies(page, labels)
	return labels
}

// discountCopies handles content whose text occurs twice on the page, as in a
// table of contents or a teaser. A copy is content only if its neighbors are.
func discountCopies(page *layout.Page, labels []label) {
	const window = 3
	copies := map[string][]int{}
	for i := range labels {
		if labels[i].target > 0.5 {
			text := string(page.BlockText(i))
			copies[text] = append(copies[text], i)
		}
	}
	support := make([]float64, len(labels))
	for i := range labels {
		for j := max(i-window, 0); j < min(i+window+1, len(labels)); j++ {
			if j != i && len(copies[string(page.BlockText(j))]) == 1 {
				support[i] += labels[j].target
			}
		}
	}
	for _, indexes := range copies {
		isAnySupported := slices.ContainsFunc(indexes, func(index int) bool { return support[index] > 0 })
		for _, index := range indexes {
			if isAnySupported && support[index] == 0 {
				labels[index] = label{target: 0, confidence: 0.5}
			}
		}
	}
}

// labelBySnippets labels the blocks that contain a snippet, and infers the rest
// with less confidence: content between the required snippets, and boilerplate
// beyond the nearest forbidden ones. It returns nil unless two required snippets are found.
func labelBySnippets(page *layout.Page, required, forbidden []string) []label {
	const inferred = 0.5
	texts := make([]string, len(page.Blocks))
	for i := range texts {
		texts[i] = strings.Map(func(r rune) rune {
			if r < ' ' && r != '\n' {
				return -1
			}
			return r
		}, strings.ReplaceAll(string(page.BlockText(i)), "\n", " "))
	}
	findBlocks := func(snippet string) (indexes []int) {
		snippet = strings.Join(strings.Fields(snippet), " ")
		for i, text := range texts {
			if snippet != "" && strings.Contains(text, snippet) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	}
	var content, boilerplate []int
	for _, snippet := range required {
		if indexes := findBlocks(snippet); len(indexes) == 1 {
			content = append(content, indexes[0])
		}
	}
	for _, snippet := range forbidden {
		boilerplate = append(boilerplate, findBlocks(snippet)...)
	}
	if len(content) < 2 {
		return nil
	}
	first, last := slices.Min(content), slices.Max(content)
	start, end := findContainer(page, first, last)
	// The blocks that are outside the content's container, but near it, stay unknown.
	const margin = 8
	start -= margin
	end += margin
	for _, index := range boilerplate {
		if index < first {
			start = max(start, index)
		} else if index > last {
			end = min(end, index)
		}
	}

	labels := make([]label, len(texts))
	for i := range labels {
		block := &page.Blocks[i]
		isPlain := int(block.LinkBytes) < len(texts[i])/2 && block.Region&^page.Blocks[first].Region&^layout.InTable == 0
		if i < start || i >= end {
			labels[i] = label{target: 0, confidence: inferred}
		} else if i > first && i < last && isPlain && (len(texts[i]) > 80 || block.Kind != layout.Paragraph) {
			labels[i] = label{target: 1, confidence: inferred}
		}
	}
	for _, index := range boilerplate {
		labels[index] = label{target: 0, confidence: 2}
	}
	for _, index := range content {
		labels[index] = label{target: 1, confidence: 2}
	}
	return labels
}

// findContainer returns the blocks of the smallest box that holds the blocks first and last.
func findContainer(page *layout.Page, first, last int) (start, end int) {
	box := &page.Boxes[page.Blocks[first].Box]
	for int(box.End) <= last {
		box = &page.Boxes[box.Parent]
	}
	return int(box.First), int(box.End)
}
