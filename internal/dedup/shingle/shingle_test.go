package shingle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
)

func generateWords(rng *rand.Rand, n int) []string {
	words := make([]string, n)
	for i := range words {
		word := make([]byte, 3+rng.IntN(8))
		for j := range word {
			word[j] = 'a' + byte(rng.IntN(26))
		}
		words[i] = string(word)
	}
	return words
}

func joinUnits(words []string) []byte { return []byte(strings.Join(words, " ")) }

// generateUnspaced returns count characters of Chinese, Japanese or Thai.
func generateUnspaced(rng *rand.Rand, count int) []string {
	characters := make([]string, count)
	for i := range characters {
		characters[i] = string([]rune{'一' + rng.Int32N(3000), 'あ' + rng.Int32N(80), 'ア' + rng.Int32N(80), 'ก' + rng.Int32N(45)}[rng.IntN(4)])
	}
	return characters
}

func hashShingles(n int, t []byte) (hashes []uint64) {
	for batch := range newShingler(n, dedup.CurrentWordVersion).listShingles(t) {
		hashes = append(hashes, batch...)
	}
	return hashes
}

// hashShinglesSlowly is the reference implementation.
func hashShinglesSlowly(n int, units []string) (hashes []uint64) {
	hashUnits := func(units []string) (sum uint64) {
		for _, unit := range units {
			sum = sum*multiplier + text.Hash([]byte(unit))
		}
		return sum
	}
	for end := 1; end <= len(units); end++ {
		for start, weight := end-1, 0; start >= 0; start-- {
			weight += text.UnitWeight([]byte(units[start]))
			if weight >= n*text.WordWeight {
				hashes = append(hashes, hashUnits(units[start:end]))
				break
			}
		}
	}
	if hashes == nil {
		return []uint64{hashUnits(units)}
	}
	return hashes
}

func TestRollingEqualsHashingEachShingle(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 5, 13, MaxWords} {
		for _, size := range []int{1, 4, 5, 6, 2000} {
			mixed := slices.Concat(generateWords(rng, size), generateUnspaced(rng, size), generateWords(rng, size))
			for _, units := range [][]string{generateWords(rng, size), generateUnspaced(rng, size), mixed} {
				actual := hashShingles(n, []byte(strings.ToUpper(strings.Join(units, ", \n"))))
				if !slices.Equal(actual, hashShinglesSlowly(n, units)) {
					t.Errorf("the %d-grams of %d units from %q on differ", n, len(units), units[0])
				}
			}
		}
	}
}

func TestTextsWithoutWordsAreHashedByTheirBytes(t *testing.T) {
	if a, b := hashShingles(5, []byte("!!!")), hashShingles(5, []byte("???")); len(a) != 1 || slices.Equal(a, b) {
		t.Errorf("the hashes are %v and %v", a, b)
	}
}

func TestComparisonIgnoresInvisibleDifferences(t *testing.T) {
	for _, pair := range [][2]string{
		{"ılık bir yaz akşamı için", "ILIK BİR YAZ AKŞAMI İÇİN"},
		{"ο δρόμος προς τη θάλασσα", "Ο ΔΡΟΜΟΣ ΠΡΟΣ ΤΗ ΘΑΛΑΣΣΑ"},
		{"tiếng việt có nhiều dấu", norm.NFD.String("tiếng việt có nhiều dấu")},
		{"한국어 문장 하나", norm.NFD.String("한국어 문장 하나")},
		{"wi-fi 2024 の設定", "Ｗｉ－Ｆｉ　２０２４ の設定"},
		{"переносы внутри слов", "пере\u00ADно\u00ADсы внут\u200Bри слов"},
	} {
		if !slices.Equal(hashShingles(2, []byte(pair[0])), hashShingles(2, []byte(pair[1]))) {
			t.Errorf("%q and %q have different shingles", pair[0], pair[1])
		}
	}
}

func hashNgrams(h *OverlapHasher, t string) ([]uint64, ItemKind) {
	h.Load([]byte(t))
	return h.AppendNgrams(nil)
}

func TestReportedUnitsHashToTheirNgram(t *testing.T) {
	const mixed = "Nov iPhone是新的, 2024年 한국어 Čas: 3.14 don't. น้ำไหลผ่านกังหัน"
	for _, version := range []dedup.WordVersion{dedup.WordVersion1, dedup.CurrentWordVersion} {
		h := NewOverlapHasher(3, version, false)
		ngrams, _ := hashNgrams(h, mixed)
		for i, expected := range ngrams {
			h.Load([]byte(mixed))
			units := string(h.AppendUnits(nil, []byte(mixed), h.LocateNgram(i)))
			if actual, _ := hashNgrams(h, units); actual[len(actual)-1] != expected {
				t.Errorf("version %d: n-gram %d is not %q", version, i, units)
			}
		}
	}
}

func TestItemKinds(t *testing.T) {
	h := NewOverlapHasher(13, dedup.CurrentWordVersion, true)
	for item, expected := range map[string]ItemKind{
		"":                                 TooShort,
		"one two three four five six more": TooShort,
		"Solve 42*r + 27*c = 1167 and 130*r + 4*c = 372 for r.":     Searchable,
		"What is the median of 23, 45, 12, 67, 89, 34, 21, 90, 11?": Searchable,
		"1月 2月 3月 4月 5月 6月 7月 8月 9月 10月":                            Predictable,
		"Page 1 Page 2 Page 3 Page 4 Page 5 Page 6 Page 7":          Predictable,
		"10 20 30 40 50 60 70 80 90":                                Predictable,
		"१ २ ३ ४ ५ ६ ७ ८ ९ १० ११ १२ १३ १४":                          Predictable,
		"а б в г д е ж з и к л м н о п":                             Predictable,
		"i ii iii iv v vi vii viii ix x xi xii xiii xiv":            Predictable,
		"no no no no no no no no no no no no no no":                 Predictable,
		"一二三四五六七八九十十一十二十三十四十五十六十七":                                  Predictable,
		"あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもやゆよらりるれろわをん": Predictable,
		"กขฃคฅฆงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ":   Predictable,
	} {
		if _, actual := hashNgrams(h, item); actual != expected {
			t.Errorf("%q is of kind %d, expected %d", item, actual, expected)
		}
	}
}

func TestShortItemsAreFoundOnlyInFull(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	h := NewOverlapHasher(13, dedup.CurrentWordVersion, false)
	var set ItemSet
	var items [][]string
	for len(items) < 300 {
		item := slices.Concat(generateWords(rng, rng.IntN(13)), generateUnspaced(rng, rng.IntN(3)*rng.IntN(15)))
		if hashes, _ := hashNgrams(h, string(joinUnits(item))); hashes[0]&itemTag != 0 {
			set.Add(hashes[0], dedup.Ordinal(len(items)))
			items = append(items, item)
		}
	}
	for i, item := range items {
		before, after := generateWords(rng, rng.IntN(20)), generateUnspaced(rng, rng.IntN(20))
		h.Load(joinUnits(slices.Concat(before, item, after)))
		expected := ItemMatches{Count: 1, Units: UnitRange{Start: len(before), End: len(before) + len(item)}, First: dedup.Ordinal(i)}
		if actual := h.FindItems(&set); actual != expected {
			t.Fatalf("%q: actual %+v, expected %+v", item, actual, expected)
		}
		h.Load(joinUnits(slices.Concat(before, item[1:], after)))
		if actual := h.FindItems(&set); actual.Count != 0 {
			t.Fatalf("%q is found without its first unit", item)
		}
	}
}

// With 32 bits a shingle, these would give about ten false matches.
func TestShortTextsDoNotCollide(t *testing.T) {
	m, seen := NewMinHasher(5, Banding{Bands: 1, Rows: 8}, dedup.CurrentWordVersion), map[uint64]bool{}
	for i := range 300_000 {
		hash := m.Append(nil, fmt.Append(nil, "item ", i))[0]
		if seen[hash] {
			t.Fatalf("item %d collides", i)
		}
		seen[hash] = true
	}
}

func TestKernelsEqualTheDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for size := range 40 {
		var expected, multipliers [lanes]uint32
		for i := range expected {
			expected[i], multipliers[i] = rng.Uint32(), rng.Uint32()
		}
		fast, portable := expected, expected
		shingles := make([]uint64, size)
		for j := range shingles {
			shingles[j] = rng.Uint64()
			for i := range expected {
				expected[i] = min(expected[i], multipliers[i]*uint32(shingles[j]>>(i%2*32)))
			}
		}
		updateMinima(&fast, &multipliers, shingles)
		updateMinimaPortable(&portable, &multipliers, shingles)
		if fast != expected || portable != expected {
			t.Fatalf("%d shingles: the kernels differ", size)
		}
	}
}

// Each pair shares exactly the stated fraction of its 200 distinct shingles. Run
// with -v for the figures.
func TestSyntheticPairsFollowTheCurve(t *testing.T) {
	const pairs, union = 10_000, 200
	rng := rand.New(rand.NewPCG(3, 3))
	m := NewMinHasher(5, FineWeb, dedup.CurrentWordVersion)
	for _, similarity := range []float64{0.9, 0.8, 0.7, 0.5, 0.3} {
		own := int(math.Round(union * (1 - similarity) / 2))
		found := 0
		for range pairs {
			words := generateWords(rng, union+4)
			a, b := m.Append(nil, joinUnits(words[own:])), m.Append(nil, joinUnits(words[:len(words)-own]))
			if slices.ContainsFunc(a, func(band uint64) bool { return slices.Contains(b, band) }) {
				found++
			}
		}
		actual, expected := 100*float64(found)/pairs, 100*FineWeb.MatchProbability(similarity)
		t.Logf("Jaccard %.1f: found %.2f%%, theory %.2f%%", similarity, actual, expected)
		if math.Abs(actual-expected) > 1.5 {
			t.Fail()
		}
	}
}

func TestThresholdPicksTheBands(t *testing.T) {
	for threshold, expected := range map[float64]Banding{
		0.001: {Bands: 112, Rows: 1}, 0.5: {Bands: 28, Rows: 4}, 0.6: {Bands: 22, Rows: 5}, 0.7: {Bands: 18, Rows: 6}, 0.75: FineWeb, 0.8: {Bands: 12, Rows: 9}, 0.9: {Bands: 7, Rows: 16}, 1: {Bands: 1, Rows: 112},
	} {
		if actual := ForThreshold(threshold); actual != expected {
			t.Errorf("%v for %v, expected %v", actual, threshold, expected)
		}
	}
}

func BenchmarkMinHash(b *testing.B) {
	t, m := joinUnits(generateWords(rand.New(rand.NewPCG(4, 4)), 20_000)), NewMinHasher(5, FineWeb, dedup.CurrentWordVersion)
	b.SetBytes(int64(len(t)))
	for hashes := []uint64(nil); b.Loop(); {
		hashes = m.Append(hashes[:0], t)
	}
}
