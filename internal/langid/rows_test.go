package langid

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jsieve/internal/langid/model"
)

func TestRowKernelsEqualPortableImplementations(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		table := &getBuiltInModel().Tables[model.Latin+random.IntN(3)]
		count := 1 + random.IntN(model.MaxWordLetters)
		symbols := make([]byte, lookBack+count+16)
		for i := range symbols {
			symbols[i] = "\x01\x01aeinrst\x03\x04\x05\x06\xff"[random.IntN(14)]
		}
		symbols[lookBack-1] = model.Boundary
		offsets, expectedOffsets := make([]uint32, count, count+16), make([]uint32, count)
		findRows(offsets, symbols, table)
		findRowsPortable(expectedOffsets, symbols, table)
		if !slices.Equal(offsets, expectedOffsets) {
			t.Fatalf("findRows(%q): actual %v, expected %v", symbols, offsets, expectedOffsets)
		}

		totals, expectedTotals := sums{7, 31: 9}, sums{7, 31: 9}
		sumRows(&totals, table.Rows, offsets, table.Width)
		sumRowsPortable(&expectedTotals, table.Rows, offsets, table.Width)
		if totals != expectedTotals {
			t.Fatalf("sumRows: actual %v, expected %v", totals, expectedTotals)
		}

		totals[lettersLane] = 0 // a counter is not a candidate for the minimum
		var deficits, expectedDeficits row
		limit := uint16(random.IntN(256))
		minimum, expectedMinimum := subtractMinimum(&deficits, &totals, table.Width, limit), subtractMinimumPortable(&expectedDeficits, &totals, table.Width, limit)
		if minimum != expectedMinimum || !bytes.Equal(deficits[model.FirstLane:], expectedDeficits[model.FirstLane:]) {
			t.Fatalf("subtractMinimum: actual %d %v, expected %d %v", minimum, deficits, expectedMinimum, expectedDeficits)
		}

		var lanes, expectedLanes laneSet
		limit = totals[random.IntN(table.Width)]
		markLanesAtMost(&lanes, &totals, table.Width, limit)
		markLanesAtMostPortable(&expectedLanes, &totals, table.Width, limit)
		if lanes != expectedLanes {
			t.Fatalf("markLanesAtMost: actual %x, expected %x", lanes, expectedLanes)
		}

		bucket := (*[model.BucketSize]byte)(table.Words[random.IntN(len(table.Words)/model.BucketSize)*model.BucketSize:])
		fingerprint := le.Uint16(bucket[2*random.IntN(model.BucketEntries):])
		matches, expectedMatches := matchFingerprint(bucket, fingerprint), matchFingerprintPortable(bucket, fingerprint)
		if matches != expectedMatches {
			t.Fatalf("matchFingerprint: actual %x, expected %x", matches, expectedMatches)
		}
	}
}

func TestTokensCrossScanBoundaries(t *testing.T) {
	const sentence = "Vsi ljudje se rodijo svobodni in imajo enako dostojanstvo in enake pravice. "
	content, detector := strings.Repeat(sentence, 20), NewDetector(nil, 0)
	expected := detector.Detect([]byte(content))
	for shift := range sentence {
		actual := detector.Detect([]byte(strings.Repeat(" ", shift) + content))
		if actual.WordCount != 20*len(strings.Fields(sentence)) || actual.Letters != expected.Letters || actual.CrossEntropy != expected.CrossEntropy {
			t.Fatalf("after %d spaces: actual %+v, expected %+v", shift, actual, expected)
		}
	}
}

func TestClassifyBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 500 {
		var block [64]byte
		var expectedWordBytes, expectedSeparators uint64
		for i := range block {
			c := byte(random.IntN(256))
			block[i] = c
			if c >= 0x80 || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' {
				expectedWordBytes |= 1 << i
			}
			if '.' <= c && c <= '@' {
				expectedSeparators |= 1 << i
			}
		}
		for _, classify := range []func(*[64]byte) (uint64, uint64){classifyBytes, classifyBytesPortable} {
			wordBytes, separators := classify(&block)
			if wordBytes != expectedWordBytes || separators != expectedSeparators {
				t.Fatalf("%q: actual %x and %x, expected %x and %x", block, wordBytes, separators, expectedWordBytes, expectedSeparators)
			}
		}
	}
}
