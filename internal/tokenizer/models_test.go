package tokenizer

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"jsieve/internal/platform/branchless"
)

func TestMergeTableHoldsALargeList(t *testing.T) {
	const tokens, count = 100_000, 209_000 // as full as a table gets
	random, ranks := rand.New(rand.NewPCG(6, 6)), map[uint64]uint32{}
	merges := make([]merge, count)
	for rank := range merges {
		merges[rank] = merge{left: random.Uint32N(tokens), right: random.Uint32N(500)}
		ranks[packPair(merges[rank].left, merges[rank].right)] = uint32(rank)
	}
	table, err := newMergeTable(merges)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range merges {
		for _, pair := range []uint64{packPair(m.left, m.right), packPair(m.right, m.left)} {
			expected, ok := ranks[pair]
			if actual := table.findRank(pair); ok && actual != expected || !ok && actual != noRank {
				t.Fatalf("pair %x has rank %d", pair, actual)
			}
		}
	}
}

const longestTestToken = 20

func referenceUnigram(spec *modelSpec, ids vocabulary, chars []rune) (result []uint32) {
	unknown := uint32(spec.settings["unk_id"].Int())
	scores, starts, last := make([]float64, len(chars)+1), make([]int, len(chars)+1), make([]uint32, len(chars)+1)
	for end := 1; end <= len(chars); end++ {
		scores[end] = math.Inf(-1)
		for start := max(0, end-longestTestToken); start < end; start++ {
			id, score := ids.findID(string(chars[start:end])), math.Inf(-1)
			if id != noID {
				score = spec.scores[id]
			} else if end-start == 1 {
				id, score = unknown, slices.Min(spec.scores)-unknownPenalty
			}
			if score += scores[start]; score > scores[end] {
				scores[end], starts[end], last[end] = score, start, id
			}
		}
	}
	for end := len(chars); end > 0; end = starts[end] {
		result = append(result, last[end])
	}
	slices.Reverse(result)
	return slices.CompactFunc(result, func(a, b uint32) bool { return a == unknown && b == unknown })
}

func referenceWordPiece(spec *modelSpec, ids vocabulary, chars []rune) (result []uint32) {
	unknown := []uint32{ids.findID(spec.settings["unk_token"].Str)}
	if len(chars) > int(spec.settings["max_input_chars_per_word"].Int()) {
		return unknown
	}
	for prefix := ""; len(chars) > 0; prefix = "##" {
		size := len(chars)
		for ; ids.findID(prefix+string(chars[:size])) == noID; size-- {
			if size == 1 {
				return unknown
			}
		}
		result, chars = append(result, ids.findID(prefix+string(chars[:size]))), chars[size:]
	}
	return result
}

func TestBatchedModelsEqualReference(t *testing.T) {
	for path, slow := range map[string]func(*modelSpec, vocabulary, []rune) []uint32{
		"testdata/unigram-strip.json": referenceUnigram, "testdata/wordpiece.json": referenceWordPiece,
	} {
		m, random := loadTokenizer(t, path).model, rand.New(rand.NewPCG(7, 7))
		_, spec, _ := readFile([]byte(readTestFile(t, path)))
		ids := vocabulary{}
		for id, token := range spec.tokens {
			ids[token] = uint32(id)
		}
		var b batch
		b.reset()
		pieces := make([][]byte, 2000)
		for i := range pieces {
			pieces[i] = generateRandomText(random, 1+random.IntN(3)+3*batchSymbols*branchless.BoolToInt(i%700 == 1))
			b.add(m, pieces[i])
		}
		b.finish(m)
		for i, piece := range pieces {
			if actual, expected := b.getPieceIDs(i, i+1), slow(spec, ids, []rune(string(piece))); !slices.Equal(actual, expected) {
				t.Fatalf("%s: %.50q\n actual %v\nexpected %v", path, piece, actual, expected)
			}
		}
	}
}

func TestUnigramFallsBackToByteTokens(t *testing.T) {
	tokenizer, err := Parse([]byte(`{"model":{"unk_id":0,"byte_fallback":true,"vocab":
		[["?",0],["a",-1],["<0xC4>",-2],["<0x85>",-2],["<0xF0>",-2],["<0x9F>",-2],["<0x98>",-2],["<0x80>",-2]]}}`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	actual, expected := tokenizer.NewEncoder().Append(nil, []byte("😀ąaąéa😀")), []uint32{4, 5, 6, 7, 2, 3, 1, 0, 1, 4, 5, 6, 7}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}
