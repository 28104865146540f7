package text

import (
	"bytes"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestVectorKernelsEqualPortableKernels(t *testing.T) {
	if !useAVX2 {
		t.Skip("no AVX2")
	}
	defer func() { useAVX2 = true }()
	var s Segmenter
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.Custom(drawText), rapid.SliceOfN(rapid.Byte(), 0, 300)).Draw(t, "text")
		var words [2][]Word
		var lower [2][]byte
		var numbers [2][2]int
		for i := range 2 {
			useAVX2 = i == 1
			for batch := range describeAllWords(&s, text) {
				words[i] = append(words[i], batch...)
			}
			lower[i] = AppendLower(nil, text)
			numbers[i] = [2]int{CountChars(text), indexTerminator(text)}
		}
		if !slices.Equal(words[0], words[1]) || !bytes.Equal(lower[0], lower[1]) || numbers[0] != numbers[1] {
			t.Fatalf("portable and vector differ:\n%v\n%q\n%v", words, lower, numbers)
		}
	})
}
