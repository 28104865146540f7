package tokenizer

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// cutPlan specifies where text may be cut so that the ids of the parts are the ids of the entire text: before
// a space that follows a visible character, and for some tokenizers before a newline or punctuation
// too. Whether a character is visible is known only after normalizing, so the pipeline checks that
// (endsVisibly).
type cutPlan struct {
	table cutTable
	// mergesWithSpace marks the last bytes after which a BPE token can continue with a space.
	mergesWithSpace [256]bool
	// keepsPlainWords is true if the pipeline makes a chunk that is a plain word (see key.isPlainWord)
	// one unchanged piece. Most chunks that miss the cache are such words, and they skip the pipeline.
	keepsPlainWords bool
}

func (t *Tokenizer) planCuts() {
	p := &t.plan
	var s scratch
	blank := t.normalize([]byte("a b"), false, &s)
	spaceKept, spaceMarked := strings.EqualFold(string(blank), "a b"), string(blank) == "a"+metaspace+"b"
	var atSpace, atNewline, atPunctuation, rewritten bool
	for _, stage := range t.stages {
		atSpace = atSpace || stage.atSpace && spaceKept || stage.atMetaspace && spaceMarked
		if stage.marksSpaces && spaceKept {
			spaceKept, spaceMarked = false, true
		}
		// A rewriting stage would give a prefix to a chunk that starts with a newline.
		atNewline = atNewline || stage.atNewline && !rewritten
		atPunctuation = atPunctuation || stage.atPunctuation && !rewritten
		rewritten = rewritten || stage.rewrite != nil
	}
	// Without a pre-tokenizer that splits, merges still stop at spaces unless a token spans one.
	if m, ok := t.model.(*bpe); ok && !atSpace && !t.byteLevel && !m.ignoreMerges && m.findID(metaspace) != noID && spaceMarked {
		atSpace, atNewline = true, false
		for token := range m.vocabulary {
			for i := 1; i < len(token); i++ {
				if strings.HasPrefix(token[i:], metaspace) && !strings.HasSuffix(token[:i], metaspace) {
					p.mergesWithSpace[token[i-1]] = true
				}
			}
		}
	}
	newline := strings.ToLower(string(t.normalize([]byte("a\nb"), false, &s)))
	atNewline = atNewline && (newline == "a\nb" || newline == "a b")
	for _, n := range t.normalizers {
		atSpace = atSpace && !spansCut(n.literal)
		atPunctuation = atPunctuation && !n.arbitrary
	}
	var punctuation cutTable
	punctuation.addPunctuation()
	singleWords := false
	for _, set := range []*addedTokens{&t.rawAdded, &t.normalizedAdded} {
		for _, token := range set.byID {
			first, _ := utf8.DecodeRuneInString(token.content)
			atSpace = atSpace && !spansCut(token.content) && (!token.singleWord || !isBlank(first))
			atPunctuation = atPunctuation && punctuation.next([]byte(token.content), 0) == len(token.content)
			singleWords = singleWords || token.singleWord
		}
	}
	if atSpace {
		p.table.addBlank("2", "0")
	}
	if atSpace && atNewline {
		p.table.addBlank("0", "a")
	}
	// A single-word token depends on its neighbors, which a chunk or a piece on its own has lost.
	if atSpace && atPunctuation && !singleWords {
		p.table.addPunctuation()
	}
	p.keepsPlainWords = t.keepsPlainWords()
}

func (t *Tokenizer) keepsPlainWords() bool {
	// A stage treats all letters of one case alike, so one word represents all.
	word := []byte(" Word")
	changesWord := func(s stage) bool {
		if s.rewrite != nil {
			return !bytes.Equal(s.rewrite(nil, word, false), word)
		}
		start, end := s.split(word)
		return end-start != len(word)
	}
	for _, set := range []*addedTokens{&t.rawAdded, &t.normalizedAdded} {
		for _, token := range set.byID {
			if !strings.ContainsFunc(strings.TrimPrefix(token.content, " "), func(r rune) bool { return !unicode.IsLetter(r) }) {
				return false
			}
		}
	}
	return t.byteLevel && !slices.ContainsFunc(t.stages, changesWord) &&
		!slices.ContainsFunc(t.normalizers, func(n normalizer) bool { return !n.keepsASCII })
}

func isBlank(r rune) bool { return r <= ' ' || r == '▁' || unicode.IsSpace(r) }

// spansCut reports whether s holds a blank after a visible character.
func spansCut(s string) bool {
	return strings.ContainsFunc(strings.TrimLeftFunc(s, isBlank), isBlank)
}

// endsVisibly reports whether a cut may follow this normalized text.
func (p *cutPlan) endsVisibly(text []byte) bool {
	r, size := utf8.DecodeLastRune(text)
	return size > 0 && !isBlank(r) && !p.mergesWithSpace[text[len(text)-1]]
}

// cutTable lists the pairs of bytes that have a cut between them. Each of its eight bits represents
// a set of pairs that is the product of four sets of nibbles, which is what vector shuffles test.
type cutTable struct {
	nibbles       [4][16]byte // high and low of the byte before the cut, and of the byte after it
	before, after [256]byte
	sets          int
}

// add adds the pairs whose four nibbles are among the given hexadecimal digits.
func (c *cutTable) add(digits ...string) {
	for i, set := range digits {
		for _, digit := range set {
			c.nibbles[i][strings.IndexRune(anyNibble, digit)] |= 1 << c.sets
		}
	}
	c.sets++
	for b := range 256 {
		c.before[b], c.after[b] = c.nibbles[0][b>>4]&c.nibbles[1][b&15], c.nibbles[2][b>>4]&c.nibbles[3][b&15]
	}
}

const anyNibble = "0123456789abcdef"

// addBlank adds the cuts between any byte above a space and the one with these nibbles.
func (c *cutTable) addBlank(high, low string) {
	c.add("2", anyNibble[1:], high, low)
	c.add(anyNibble[3:], anyNibble, high, low)
}

// addPunctuation adds the cuts between an ASCII letter or digit and one of !"#$%&()*+,-.
func (c *cutTable) addPunctuation() {
	const marks = "12345689abcde"
	c.add("3", anyNibble[:10], "2", marks)
	c.add("46", anyNibble[1:], "2", marks)
	c.add("57", anyNibble[:11], "2", marks)
}

// next returns the first cut after i, or len(text).
func (c *cutTable) next(text []byte, i int) int {
	for i++; i < len(text); i++ {
		if c.before[text[i-1]]&c.after[text[i]] != 0 {
			return i
		}
	}
	return len(text)
}
