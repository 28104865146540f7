package tokenizer

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readTestFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func loadTokenizer(tb testing.TB, path string) *Tokenizer {
	tb.Helper()
	t, err := Parse([]byte(readTestFile(tb, path)), Options{ParseSpecialTokens: true})
	if err != nil {
		tb.Fatal(err)
	}
	return t
}

// forEachTokenizer runs a test on every tokenizer that testdata/generate.py writes.
func forEachTokenizer(t *testing.T, test func(t *testing.T, path string)) {
	paths, _ := filepath.Glob("testdata/*.json")
	if len(paths) == 0 {
		t.Fatal("no tokenizers")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path) })
	}
}

func loadSampleTexts(tb testing.TB) (texts []string) {
	for line := range strings.Lines(readTestFile(tb, "testdata/sample.txt")) {
		var text string
		if err := json.Unmarshal([]byte(line), &text); err != nil {
			tb.Fatal(err)
		}
		texts = append(texts, text)
	}
	return texts
}

func TestIDsEqualHuggingFace(t *testing.T) {
	forEachTokenizer(t, func(t *testing.T, path string) {
		e := loadTokenizer(t, path).NewEncoder()
		expected := strings.Split(readTestFile(t, strings.TrimSuffix(path, "json")+"ids"), "\n")
		for range 2 { // the second time from the cache
			for i, text := range loadSampleTexts(t) {
				if actual := strings.Trim(fmt.Sprint(e.Append(nil, []byte(text))), "[]"); actual != expected[i] {
					t.Fatalf("%q\n actual %s\nexpected %s", text, actual, expected[i])
				}
			}
		}
	})
}

func TestTiesBreakAsInHuggingFace(t *testing.T) {
	tokenizer, err := Parse([]byte(`{"model":{"type":"Unigram","unk_id":0,"vocab":
		[["<unk>",0.0],["▁",-2.0122928619384766],["-",-5.129043102264404],["---",-12.130167007446289]]}}`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := tokenizer.NewEncoder().Append(nil, []byte("▁----------")), []uint32{1, 3, 3, 2, 3}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

// boundaryFragments are the parts of random texts: what could carry meaning across a cut.
var boundaryFragments = []string{
	" ", " ", " ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u200b", "\u0301", "▁", "\x00", "the", "cat", "mat", "Rzeka", "płynęła",
	"'s", "'LL", ",", ".", "-", "(", "z", "/", "1", "2024", "<s>", "</s>", "<mask>", "<end>", "[SEP]", "ﬁ", "中", "😀", "か", "€", "e", "A", "mieszkańcówmieszkańców",
}

func generateRandomText(random *rand.Rand, parts int) (text []byte) {
	for range parts {
		text = append(text, boundaryFragments[random.IntN(len(boundaryFragments))]...)
	}
	return text
}

func TestCutsAndCacheChangeNothing(t *testing.T) {
	forEachTokenizer(t, func(t *testing.T, path string) {
		fast, uncut := loadTokenizer(t, path).NewEncoderWithCache(MinCacheBytes), loadTokenizer(t, path).NewEncoder()
		uncut.t.plan = cutPlan{}
		random := rand.New(rand.NewPCG(1, 1))
		for i := range 1500 {
			text := generateRandomText(random, random.IntN(12))
			if i%100 == 0 {
				text = slices.Concat(generateRandomText(random, 3000), slices.Repeat(text, 600), generateRandomText(random, 50))
			}
			if i%500 == 0 {
				fast.cache.used = len(fast.cache.ids) - 300
			}
			expected := uncut.Append([]uint32{7}, text)
			if actual := fast.Append([]uint32{7}, text); !slices.Equal(actual, expected) || fast.Count(text) != len(expected)-1 {
				t.Fatalf("%q\n actual %v\nexpected %v", text, actual, expected)
			}
		}
	})
}

func TestCommonTokenizersAreCut(t *testing.T) {
	forEachTokenizer(t, func(t *testing.T, path string) {
		// Only that one has an added token with a space inside.
		if actual := loadTokenizer(t, path).plan.table.sets > 0; actual == strings.Contains(path, "plain-bpe") {
			t.Errorf("cut at spaces: %v", actual)
		}
	})
}

func referenceMerge(merges []merge, symbols []uint32) []uint32 {
	for {
		at, rank := -1, len(merges)
		for i := 1; i < len(symbols); i++ {
			if r := slices.IndexFunc(merges[:rank], func(m merge) bool { return m.left == symbols[i-1] && m.right == symbols[i] }); r >= 0 {
				at, rank = i-1, r
			}
		}
		if at < 0 {
			return symbols
		}
		symbols = slices.Replace(symbols, at, at+2, merges[rank].joined)
	}
}

func TestMergesEqualReference(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 30 {
		var merges []merge
		for id := uint32(3); id < 40; id++ {
			next := merge{left: random.Uint32N(id) % 12, right: random.Uint32N(id) % 12, joined: id}
			if !slices.ContainsFunc(merges, func(m merge) bool { return m.left == next.left && m.right == next.right }) {
				merges = append(merges, next)
			}
		}
		random.Shuffle(len(merges), func(i, j int) { merges[i], merges[j] = merges[j], merges[i] })
		table, err := newMergeTable(merges)
		if err != nil {
			t.Fatal(err)
		}
		m := &bpe{merges: table, byteLevel: true, common: [0x530]uint32{0, 1, 2}}
		if len(merges)%2 == 0 {
			var ids [noByte]uint32
			for i := range ids {
				ids[i] = uint32(i)
			}
			m.merges.indexBytes(&ids)
		}
		var b batch
		var expected [][]uint32
		b.reset()
		for _, n := range random.Perm(2 * maxShortWord) {
			piece, symbols := make([]byte, n), make([]uint32, n)
			for i := range symbols {
				symbols[i] = random.Uint32N(3)
				piece[i] = byte(symbols[i])
			}
			b.add(m, piece)
			expected = append(expected, referenceMerge(merges, symbols))
		}
		b.finish(m)
		for i := range expected {
			if actual := b.getPieceIDs(i, i+1); !slices.Equal(actual, expected[i]) {
				t.Fatalf("actual %v, expected %v", actual, expected[i])
			}
		}
	}
}

func TestSpecialTokensAndEOS(t *testing.T) {
	for name, expected := range map[string]int{"gpt2": 0, "llama2": 1, "unigram": 2, "unigram.v2": 2, "wordpiece": 2, "wordpiece.v2": 2} {
		tokenizer := loadTokenizer(t, "testdata/"+name+".json")
		eos, err := tokenizer.ReserveEOS("")
		if actual := tokenizer.SpecialTokens(); actual != expected || eos != 2 || err != nil {
			t.Errorf("%s: %d special tokens, EOS %d, error %v", name, actual, eos, err)
		}
		if ids := tokenizer.NewEncoder().Append(nil, []byte("a</s> [SEP]")); slices.Contains(ids, eos) {
			t.Errorf("%s: a text gave the EOS: %v", name, ids)
		}
	}
}

func TestSpecialTokenLiteralsStayText(t *testing.T) {
	forEachTokenizer(t, func(t *testing.T, path string) {
		tokenizer, err := Parse([]byte(readTestFile(t, path)), Options{})
		if err != nil || len(tokenizer.specialIDs) == 0 {
			t.Fatalf("expected special tokens; error %v", err)
		}
		for literal, id := range tokenizer.specialIDs {
			isUnknownToken := strings.Contains(strings.ToLower(literal), "unk")
			ids := tokenizer.NewEncoderWithCache(MinCacheBytes).Append(nil, []byte("the"+literal+" "+literal))
			if slices.Contains(ids, id) && !isUnknownToken {
				t.Errorf("%s was encoded as its id %d: %v", literal, id, ids)
			}
		}
	})
}

func TestEOSSelection(t *testing.T) {
	const (
		eos      = `{"id":1,"content":"<eos>","special":true},`
		template = `"post_processor":{"type":"TemplateProcessing","single":[{"seq":"A"},{"ids":[2]},{"ids":[3]}]},`
	)
	for _, c := range []struct{ name, members, expected string }{
		{name: "Gemma", members: `"added_tokens":[` + eos + `{"id":212,"content":"</s>","special":false}],`, expected: "1 <nil>"},
		{name: "two candidates", members: `"added_tokens":[` + eos + `{"id":2,"content":"</s>","special":true}],`, expected: "ambiguous"},
		{name: "language code last", members: template + `"added_tokens":[` + eos + `{"id":2,"content":"</s>","special":true}],`, expected: "2 <nil>"},
		{name: "none special", members: `"added_tokens":[{"id":2,"content":"</s>"}],`, expected: "no special token"},
	} {
		tokenizer, err := Parse([]byte(`{`+c.members+`"model":{"vocab":{"a":0},"merges":[]}}`), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if actual := fmt.Sprint(tokenizer.ReserveEOS("")); !strings.Contains(actual, c.expected) {
			t.Errorf("%s: actual %s, expected %s", c.name, actual, c.expected)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	const model = `"model":{"vocab":{"a":0},"merges":[]}`
	for source, expected := range map[string]string{
		`{"model":`:                                   "not valid JSON",
		`{"a":0}`:                                     `no "model"`,
		`{"version":"3.0",` + model + `}`:             `version "3.0"`,
		`{"model":{"type":"WordLevel"}}`:              `model: "WordLevel" is not supported`,
		`{"normalizer":{"type":"Nmt"},` + model + `}`: `normalizer: "Nmt" is not supported`,
		`{"pre_tokenizer":{"type":"Split","pattern":{"Regex":"a+"}},` + model + `}`:         "the pattern `a+` is not supported",
		`{"model":{"vocab":{"a":0},"merges":[],"dropout":0.1}}`:                             "BPE with dropout",
		`{"model":{"vocab":{"a":0},"merges":["a b"]}}`:                                      `merge 0, "a b"`,
		`{"model":{"vocab":{"a":-1},"merges":[]}}`:                                          `id "-1"`,
		`{"normalizer":{"type":"Precompiled","precompiled_charsmap":"AAAA"},` + model + `}`: "corrupt",
	} {
		if _, err := Parse([]byte(source), Options{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %v, expected %s", source, err, expected)
		}
	}
	if _, err := Parse([]byte("\ufeff{\r\n"+model+"}\r\n"), Options{}); err != nil {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"added_tokens":[{"id":3,"content":"<s>","lstrip":true}],"pre_tokenizer":{"type":"ByteLevel"},"model":{"vocab":{"a":0,"aa":1},"merges":["a a"]}}`)
	f.Add(`{"pre_tokenizer":{"type":"Metaspace","replacement":"▁"},"model":{"unk_id":0,"vocab":[["?",0],["▁a",-1],["a",-2]]}}`)
	f.Add(`{"normalizer":{"type":"BertNormalizer"},"model":{"unk_token":"?","max_input_chars_per_word":9,"vocab":{"?":0,"a":1}}}`)
	f.Fuzz(func(t *testing.T, source string) {
		if tokenizer, err := Parse([]byte(source), Options{}); err == nil {
			for _, id := range tokenizer.NewEncoder().Append(nil, []byte("aaa a <s>é\n")) {
				if int(id) >= tokenizer.Size() {
					t.Fatalf("id %d in a vocabulary of %d", id, tokenizer.Size())
				}
			}
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	for name, text := range map[string][]byte{
		"prose":     []byte(strings.Repeat(strings.Join(loadSampleTexts(b)[:4], "\n"), 1000)),
		"fragments": generateRandomText(rand.New(rand.NewPCG(3, 3)), 1<<18),
		"one word":  []byte(strings.Repeat("the", 1<<18)),
	} {
		for _, model := range []string{"gpt2", "wordpiece", "unigram"} {
			b.Run(model+"/"+name, func(b *testing.B) {
				e := loadTokenizer(b, "testdata/"+model+".json").NewEncoder()
				b.SetBytes(int64(len(text)))
				var ids []uint32
				for b.Loop() {
					ids = e.Append(ids[:0], text)
				}
			})
		}
	}
}

// BenchmarkParse loads each published tokenizer in $JSIEVE_TOKENIZERS.
func BenchmarkParse(b *testing.B) {
	dir := os.Getenv("JSIEVE_TOKENIZERS")
	if dir == "" {
		b.Skip("needs $JSIEVE_TOKENIZERS")
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*.json"))
	for _, path := range paths {
		data := []byte(readTestFile(b, path))
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(data, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
