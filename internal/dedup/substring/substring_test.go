package substring

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jsieve/internal/dedup"
)

func generateText(rng *rand.Rand, size int) []byte {
	var t []byte
	for len(t) < size {
		for range 1 + rng.IntN(9) {
			t = append(t, 'a'+byte(rng.IntN(26)))
		}
		t = append(t, []string{" ", " ", " ", " ", " ", " ", " ", ", ", ". ", ".\n"}[rng.IntN(10)]...)
	}
	return t
}

// findStrideAnchorsSlowly is the reference implementation. It searches every window.
func findStrideAnchorsSlowly(c *Cutter, t []byte) (anchors []uint32) {
	for start := 0; start+c.windowSize <= len(t); start++ {
		minimizer := start
		for offset := start; offset+keySize <= start+c.windowSize; offset++ {
			if computeKey(t, offset) < computeKey(t, minimizer) {
				minimizer = offset
			}
		}
		isThinned := minimizer == start && len(anchors) > 0 && start-int(anchors[len(anchors)-1]) < c.stride
		if (minimizer-start)%c.stride == 0 && !isThinned {
			anchors = append(anchors, uint32(start))
		}
	}
	return anchors
}

func TestAnchorsEqualTheReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		c := NewCutter(MinWindowSize + rng.IntN(300))
		sample := generateText(rng, c.windowSize+rng.IntN(1<<rng.IntN(13)))
		periodic := bytes.Repeat(generateText(rng, 10)[:1+rng.IntN(10)], rng.IntN(2)*400)
		sample = slices.Insert(sample, rng.IntN(len(sample)+1), periodic...)
		c.addStrideAnchors(sample)
		if expected := findStrideAnchorsSlowly(c, sample); !slices.Equal(c.anchors, expected) {
			t.Fatalf("window %d, %d bytes: actual anchors %v, expected %v", c.windowSize, len(sample), c.anchors, expected)
		}
	}
}

func TestMergeEqualsSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	for range 200 {
		values := make([]uint32, rng.IntN(30))
		for i := range values {
			values[i] = rng.Uint32N(20)
		}
		split := rng.IntN(len(values) + 1)
		actual := mergeSorted(slices.Sorted(slices.Values(values[:split])), slices.Sorted(slices.Values(values[split:])))
		if expected := slices.Sorted(slices.Values(values)); !slices.Equal(actual, expected) {
			t.Fatalf("actual %v, expected %v", actual, expected)
		}
	}
}

func TestEveryBitOfAWindowAffectsItsHash(t *testing.T) {
	for _, windowSize := range []int{MinWindowSize, 33, 500} {
		c, window := NewCutter(windowSize), make([]byte, windowSize)
		seen := map[uint64]bool{c.hashWindow(window): true}
		for bit := range 8 * windowSize {
			window[bit/8] = 1 << (bit % 8)
			seen[c.hashWindow(window)] = true
			window[bit/8] = 0
		}
		if len(seen) != 8*windowSize+1 {
			t.Errorf("%d distinct hashes for %d windows of %d bytes", len(seen), 8*windowSize+1, windowSize)
		}
	}
}

// cutAfter returns the edit of t when earlier precedes it.
func cutAfter(t *testing.T, c *Cutter, earlier, sample []byte) dedup.Edit {
	seen := map[uint64]bool{}
	for _, hash := range c.AppendHashes(nil, earlier) {
		seen[hash] = true
	}
	var matches []dedup.Match
	for i, hash := range c.AppendHashes(nil, sample) {
		if seen[hash] {
			matches = append(matches, dedup.Match{Index: i})
		}
		seen[hash] = true
	}
	edit, err := c.Cut(sample, matches)
	if err != nil {
		t.Fatal(err)
	}
	return edit
}

func TestExcerptsAreCutWithinTheirBoundsAtWordBoundaries(t *testing.T) {
	const windowSize, minRecall = 500, 0.94
	repeatedSize, cutSize := 0, 0
	rng := rand.New(rand.NewPCG(2, 2))
	c := NewCutter(windowSize)
	for range 300 {
		source, before, after := generateText(rng, 6000), generateText(rng, 300), generateText(rng, 300)
		excerpt := source[rng.IntN(3000):][:400+rng.IntN(1500)]
		sample := slices.Concat(before, []byte("#"), excerpt, []byte("#"), after)
		edit := cutAfter(t, c, source, sample)
		if len(excerpt) >= windowSize {
			repeatedSize += len(excerpt)
		}
		switch {
		case len(excerpt) < windowSize && len(edit.Cuts) > 0:
			t.Fatalf("a repeat of %d bytes was cut", len(excerpt))
		case len(edit.Cuts) == 0:
			continue
		}
		cut := edit.Cuts[0]
		cutSize += cut.Len()
		if !bytes.Contains(excerpt, cut.Of(sample)) {
			t.Fatalf("the cut %q is not within the repeat", cut.Of(sample))
		}
		expected := slices.Concat(bytes.Fields(sample[:cut.Start]), bytes.Fields(sample[cut.End:]))
		if len(expected)+len(bytes.Fields(cut.Of(sample))) != len(bytes.Fields(sample)) || !slices.EqualFunc(bytes.Fields(edit.Text), expected, bytes.Equal) {
			t.Fatalf("the cut %q splits or joins words", cut.Of(sample))
		}
	}
	if recall := float64(cutSize) / float64(repeatedSize); recall < minRecall {
		t.Errorf("%.3f of the repeated bytes were cut, expected at least %v", recall, minRecall)
	}
}

func TestRemainder(t *testing.T) {
	// Brackets mark the bytes that repeated windows cover.
	for marked, expected := range map[string]string{
		"[Aa bb.]":                     "",
		"[Aa bb.]\nOne.":               "One.",
		"One.\n[Aa bb.]\n":             "One.",
		"One.[ Aa bb. ]Two.":           "One. Two.",
		"On[e. Aa bb. Tw]o.":           "One. Two.",
		"One.\r\n\r\n[Aa bb.]\nTwo.":   "One.\r\n\r\nTwo.",
		"One. [Aa.\n\nBb.] Two.":       "One.\n\nTwo.",
		"One.\n[Aa.]\n[Bb.]\n\n\nTwo.": "One.\n\n\nTwo.",
		"天晴了。[养蜂的人来了。]花开了。":            "天晴了。花开了。",
		"ที่นี่เ[มืองเก่ามีสะพานเ]ล็ก": "ที่นี่เมืเล็ก",
	} {
		sample := []byte(strings.NewReplacer("[", "", "]", "").Replace(marked))
		var cuts []dedup.Cut
		offset := 0
		for piece := range strings.SplitSeq(marked, "]") {
			before, repeat, found := strings.Cut(piece, "[")
			if found {
				cuts = append(cuts, dedup.Cut{Span: shrinkToWords(sample, offset+len(before), offset+len(before)+len(repeat))})
			}
			offset += len(before) + len(repeat)
		}
		if actual := appendRemainder(nil, sample, cuts); string(actual) != expected {
			t.Errorf("%q: actual %q, expected %q", marked, actual, expected)
		}
	}
}

func TestSelfRepeatKeepsItsFirstOccurrence(t *testing.T) {
	passage := generateText(rand.New(rand.NewPCG(3, 3)), 120)
	edit := cutAfter(t, NewCutter(500), nil, bytes.Repeat(passage, 30))
	if !bytes.HasPrefix(edit.Text, bytes.TrimSpace(passage)) || len(edit.Text) > 2*len(passage) {
		t.Errorf("%q remains of 30 times %q", edit.Text, passage)
	}
}

func BenchmarkAppendHashes(b *testing.B) {
	sample, c := generateText(rand.New(rand.NewPCG(4, 4)), 1<<20), NewCutter(500)
	b.SetBytes(int64(len(sample)))
	for hashes := []uint64(nil); b.Loop(); {
		hashes = c.AppendHashes(hashes[:0], sample)
	}
}
