package tokenizer

import (
	"math/rand/v2"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"jsieve/internal/platform/branchless"
)

func TestChunkKernelsEqualPortableImplementations(t *testing.T) {
	e := loadTokenizer(t, "testdata/gpt2.json").NewEncoder()
	defer runtime.KeepAlive(e)
	table, cuts, random := e.cache.buckets, &e.t.plan.table, rand.New(rand.NewPCG(4, 4))
	for round := range 300 {
		text := generateRandomText(random, 1+random.IntN(windowBytes>>(round%8)))
		if round == 0 {
			text = slices.Repeat([]byte("a, "), windowBytes)
		}
		e.Count(text[:len(text)/2])
		var actual chunks
		n := actual.cut(text, cuts)
		expected := chunks{text: actual.text}
		if k := findCutsPortable(&expected, min(len(text), windowBytes), cuts); k+branchless.BoolToInt(len(text) <= windowBytes) != n || !slices.Equal(actual.bounds[:k+1], expected.bounds[:k+1]) {
			t.Fatalf("cuts differ in %q", text)
		}
		for i := range n {
			if next := cuts.next(text, int(actual.bounds[i])); next != int(actual.bounds[i+1]) {
				t.Fatalf("cut at %d, expected %d", actual.bounds[i+1], next)
			}
		}
		expected.bounds = actual.bounds
		missed, count := lookUp(&actual, round%2, n, table)
		if m, c := lookUpPortable(&expected, round%2, n, table); m != missed || c != count || actual.entries != expected.entries ||
			!slices.Equal(actual.missed[:m], expected.missed[:m]) {
			t.Fatalf("entries differ in %q", text)
		}
		a, b := make([]uint32, count+copyStep), make([]uint32, count+copyStep)
		if copyIDs(a, actual.entries[:n], e.cache.ids) != count || copyIDsPortable(b, actual.entries[:n], e.cache.ids) != count ||
			!slices.Equal(a[:count], b[:count]) {
			t.Fatalf("ids differ in %q", text)
		}
	}
}

func TestMergeKernelsEqualPortableImplementations(t *testing.T) {
	m, random := loadTokenizer(t, "testdata/gpt2.json").model.(*bpe), rand.New(rand.NewPCG(5, 5))
	type state struct {
		symbols, candidates []uint32
		words               []word
		queries             []rankQuery
	}
	for size := range maxShortWord + 1 {
		var both [2]state
		text := generateRandomText(random, 3*maxShortWord)
		for i := range both {
			s := &both[i]
			s.symbols, s.candidates = []uint32{noID}, make([]uint32, maxPosition+chooseStep)
			for k := range 3 {
				s.words = append(s.words, word{liveMask: 4<<size - 1, start: uint16(len(s.symbols) - 1), size: uint16(size + 1)})
				s.symbols = append(m.appendSymbols(s.symbols, text[k*size:][:size]), noID)
			}
			for at, right := range s.symbols[1:] {
				s.queries = append(s.queries, newRankQuery(s.symbols[at], right, at))
			}
		}
		for actual, expected := &both[0], &both[1]; len(expected.words) > 0; {
			lookUpRanks(&m.merges, actual.queries, actual.candidates)
			actual.words = actual.words[:chooseMerges(actual.words, actual.candidates)]
			actual.queries = actual.queries[:2*len(actual.words)]
			mergeOnce(actual.words, m.merges.joined, actual.symbols, actual.candidates, actual.queries)

			lookUpRanksPortable(&m.merges, expected.queries, expected.candidates)
			expected.words = expected.words[:chooseMergesPortable(expected.words, expected.candidates)]
			expected.queries = expected.queries[:2*len(expected.words)]
			mergeOncePortable(expected.words, m.merges.joined, expected.symbols, expected.candidates, expected.queries)
			if !reflect.DeepEqual(actual, expected) {
				t.Fatalf("actual %v, expected %v", actual, expected)
			}
		}
	}
}

func TestDescendEqualsPortableImplementation(t *testing.T) {
	m := loadTokenizer(t, "testdata/unigram.json").model.(*unigram)
	var chars []uint32
	for _, r := range strings.Join(loadSampleTexts(t), metaspace) {
		chars = append(chars, uint32(r))
	}
	chars = append(chars, noID)
	var actual []probe
	for i, char := range chars[:len(chars)-1] {
		actual = append(actual, root.probe(uint32(i), char))
	}
	for depth := 0; len(actual) > 0; depth++ {
		expected, actualMatches, expectedMatches := slices.Clone(actual), make([]match, len(actual)), make([]match, len(actual))
		active, found := descend(&m.trie, actual, chars[depth:], uint32(depth+1), actualMatches)
		a, f := descendPortable(&m.trie, expected, chars[depth:], uint32(depth+1), expectedMatches)
		if actual = actual[:active]; !slices.Equal(actual, expected[:a]) || !slices.Equal(actualMatches[:found], expectedMatches[:f]) {
			t.Fatalf("the results differ at depth %d", depth)
		}
	}
}

func TestPlainWordKeysEqualRegexp(t *testing.T) {
	pattern := regexp.MustCompile(`^ [A-Za-z][a-z]{0,14}$`)
	random := rand.New(rand.NewPCG(1, 1))
	for range 50_000 {
		chunk := []byte(" abcdefghijklmnopqrz"[:1+random.IntN(20)])
		chunk[random.IntN(len(chunk))] = byte(random.IntN(0xf5)) // UTF-8 has no higher byte.
		k := newHashedKey(chunk, longMark)
		if len(chunk) <= maxInline {
			k = inlineKey((*[maxInline]byte)(append(chunk, make([]byte, maxInline)...)), len(chunk))
		}
		if actual := k.isPlainWord(); actual != pattern.Match(chunk) {
			t.Fatalf("isPlainWord(%q) = %v", chunk, actual)
		}
	}
}

func TestAddedTokenInsidePlainWordIsMatched(t *testing.T) {
	tokenizer, err := Parse([]byte(`{"added_tokens":[{"id":3,"content":"b"}],"pre_tokenizer":{"type":"ByteLevel"},
		"model":{"vocab":{"Ġ":0,"a":1,"c":2},"merges":[]}}`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	expected := []uint32{0, 1, 0, 1, 3, 0, 2}
	if actual := tokenizer.NewEncoder().Append(nil, []byte("a abc")); !slices.Equal(actual, expected) {
		t.Errorf("ids = %v, expected %v", actual, expected)
	}
}
