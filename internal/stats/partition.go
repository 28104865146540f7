package stats

import (
	"cmp"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

// A spill counts n-grams and words by group with a two-level bucket sort.
//
// The counted words, in byte order, are divided into partitions of about equal
// total count. A word's code is its partition, shifted, plus its index within the
// partition, so codes sort as words do. Each occurrence of a counted word yields
// up to two 64-bit items in the partition of that word:
//
//	bits   group item           n-gram item
//	63-53  the word's index     the first word's index
//	52-27  0                    the code of the second word
//	26-1   the group's rank     the code of the third word, or 0
//	0      0                    1 if the first two words are a bigram
//
// The partitions are filled, and then sorted, in parallel. Equal items are
// adjacent after sorting, and their number is the count.
const (
	indexBits   = 11
	codeBits    = 26
	codeMask    = 1<<codeBits - 1
	thirdShift  = 1
	secondShift = thirdShift + codeBits
	firstShift  = secondShift + codeBits
	isBigram    = 1

	// partitionsByCount is the number of partitions that equal counts would give.
	partitionsByCount = 1024
	minPartitionCount = 1 << 12
)

// A partitioning holds the words and the items of one spill.
type partitioning struct {
	vocabulary *vocabulary
	cores      int
	ngrams     bool
	groups     bool     // words are counted by group too
	groupKeys  []string // sorted
	// largestGroup is the rank of the group that yields no items: its count of a
	// word is the word's total less the counts in the other groups.
	largestGroup uint64

	words      []word   // in byte order, after the null word
	wordStarts []int    // by partition, with a sentinel
	codes      []uint32 // by id
	items      []uint64
	itemStarts []int // by partition, with a sentinel
}

func (p *partitioning) getWord(code uint64) *word {
	return &p.words[p.wordStarts[code>>indexBits]+int(code&(1<<indexBits-1))]
}

// assignCodes sorts the words and divides them into partitions.
func (p *partitioning) assignCodes() {
	const chunkSize = 1 << 14
	order := p.vocabulary.sortWords(p.cores)
	p.words = memory.Make[word](len(order), len(order))
	totals := make([]int64, (len(order)+chunkSize-1)/chunkSize)
	timing.RunEach("gather words", p.cores, len(totals), func(_, chunk int) {
		var total int64
		for i := chunk * chunkSize; i < min((chunk+1)*chunkSize, len(order)); i++ {
			p.words[i] = p.vocabulary.words[uint32(order[i])]
			total += p.words[i].count
		}
		totals[chunk] = total
	})
	var countLimit, count int64
	for _, total := range totals {
		countLimit += total
	}
	countLimit = max(countLimit/partitionsByCount, minPartitionCount)
	p.wordStarts = []int{0}
	for i := range p.words {
		if count >= countLimit || i-p.wordStarts[len(p.wordStarts)-1] == 1<<indexBits {
			p.wordStarts = append(p.wordStarts, i)
			count = 0
		}
		count += p.words[i].count
	}
	p.wordStarts = append(p.wordStarts, len(p.words))

	p.codes = make([]uint32, len(p.vocabulary.getUsedWords()))
	timing.RunEach("assign codes", p.cores, len(p.wordStarts)-1, func(_, partition int) {
		for index, key := range order[p.wordStarts[partition]:p.wordStarts[partition+1]] {
			p.codes[uint32(key)] = uint32(partition<<indexBits | index)
		}
	})
}

// A tokenRange is the tokens of consecutive documents of one group.
type tokenRange struct {
	groupRank uint64
	tokens    []uint32
}

// divideTokens returns the token ranges in the order of their groups, in about
// taskCount equal parts. It also sets p.largestGroup.
func (p *partitioning) divideTokens(scanners []*wordScanner, taskCount int) [][]tokenRange {
	var ranges []tokenRange
	remainingTokens, largestSize := 0, 0
	for rank, key := range p.groupKeys {
		earlierTokens := remainingTokens
		for _, s := range scanners {
			for _, tokens := range *cmp.Or(s.groups[key], new([][]uint32)) {
				ranges = append(ranges, tokenRange{groupRank: uint64(rank), tokens: tokens})
				remainingTokens += len(tokens)
			}
		}
		if size := remainingTokens - earlierTokens; size > largestSize {
			p.largestGroup, largestSize = uint64(rank), size
		}
	}
	var tasks [][]tokenRange
	for ; len(ranges) > 0; taskCount-- {
		length := 0
		for target := remainingTokens - remainingTokens/taskCount; length == 0 || remainingTokens > target; length++ {
			remainingTokens -= len(ranges[length].tokens)
		}
		tasks, ranges = append(tasks, ranges[:length]), ranges[length:]
	}
	return tasks
}

// fillItems writes the items of each partition into buffer, which it may replace.
// Group items end up in the order of their groups, and need no sorting.
func (p *partitioning) fillItems(scanners []*wordScanner, buffer []uint64) {
	partitionCount := len(p.wordStarts) - 1
	p.itemStarts = make([]int, partitionCount+1)
	p.items = buffer[:0]
	if !p.ngrams && (!p.groups || len(p.groupKeys) <= 1) {
		return
	}
	tasks := p.divideTokens(scanners, 2*p.cores-1)
	offsets := make([][]int, len(tasks)) // by task and partition: first sizes, then write positions
	timing.RunEach("count items", p.cores, len(tasks), func(_, task int) {
		offsets[task] = make([]int, partitionCount)
		for _, r := range tasks[task] {
			p.encodeAndCount(r, offsets[task])
		}
	})
	total := 0
	for partition := range partitionCount {
		for _, taskOffsets := range offsets {
			taskOffsets[partition], total = total, total+taskOffsets[partition]
		}
		p.itemStarts[partition+1] = total
	}
	if cap(buffer) < total {
		buffer = memory.Make[uint64](0, total+total/4) // later spills are about as large
	}
	p.items = buffer[:total]
	timing.RunEach("write items", p.cores, len(tasks), func(_, task int) {
		for _, r := range tasks[task] {
			p.writeItems(r, offsets[task])
		}
	})
}

// getItemMasks returns 1 for each kind of item that the tokens of r yield, else 0.
func (p *partitioning) getItemMasks(r tokenRange) (groupMask, ngramMask uint32) {
	return uint32(branchless.BoolToInt(p.groups && r.groupRank != p.largestGroup)), uint32(branchless.BoolToInt(p.ngrams))
}

// encodeAndCount replaces the id in each token by the word's code, and counts the items by partition.
func (p *partitioning) encodeAndCount(r tokenRange, sizes []int) {
	codes, tokens := p.codes, r.tokens
	for i, token := range tokens {
		tokens[i] = codes[token>>idShift]<<idShift | token&(counted|joined)
	}
	groupMask, ngramMask := p.getItemMasks(r)
	for i, token := range tokens[:len(tokens)-2] {
		sizes[token>>(idShift+indexBits)] += int(token&groupMask + startsNgram(token, tokens[i+1], tokens[i+2])&ngramMask)
	}
}

// writeItems appends the items of r to their partitions. Whether a token yields
// an item is unpredictable, so those that do are first listed without a branch.
func (p *partitioning) writeItems(r tokenRange, offsets []int) {
	const blockSize = 256
	var listed [blockSize]uint8
	items := p.items
	groupMask, ngramMask := p.getItemMasks(r)
	write := func(first uint32, lowBits uint64) {
		offset := &offsets[first>>(idShift+indexBits)]
		items[*offset] = uint64(first>>idShift)<<firstShift | lowBits // shifts the partition out
		*offset++
	}
	for start := 0; start < len(r.tokens)-2; start += blockSize {
		tokens := r.tokens[start:min(start+blockSize+2, len(r.tokens))]
		count := uint32(0)
		for i, first := range tokens[:(len(tokens)-2)*int(groupMask)] {
			listed[count%blockSize] = uint8(i)
			count += first & counted
		}
		for _, i := range listed[:count] {
			write(tokens[i], r.groupRank<<thirdShift)
		}
		count = 0
		for i, first := range tokens[:(len(tokens)-2)*int(ngramMask)] {
			listed[count%blockSize] = uint8(i)
			count += startsNgram(first, tokens[i+1], tokens[i+2])
		}
		for _, i := range listed[:count] {
			trigram := (*[3]uint32)(tokens[i:])
			second, third := trigram[1], trigram[2]
			write(trigram[0], uint64(second>>idShift)<<secondShift|uint64(third>>idShift*endsNgram(third))<<thirdShift|uint64(second&counted*isBigram))
		}
	}
}

// endsNgram is 1 if the token is counted and joined to the one before.
func endsNgram(token uint32) uint32 { return token & (token / joined) & counted }

// startsNgram is 1 if a bigram or a trigram starts at first.
func startsNgram(first, second, third uint32) uint32 {
	return first & (second / joined) & (second | endsNgram(third)) & counted
}
