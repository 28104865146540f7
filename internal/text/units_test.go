package text

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func collectUnits(input string) (units []string, weight int) {
	var segmenter Segmenter
	for batch := range segmenter.Units([]byte(input)) {
		for _, unit := range batch {
			units = append(units, input[unit.Start:unit.End])
		}
		weight += segmenter.BatchWeight(len(batch))
	}
	return units, weight
}

func TestUnits(t *testing.T) {
	for input, expected := range map[string]string{
		"It's 3.5 km, 한국어 문장":  "It's|3.5|km|한국어|문장",
		"2020年用Docker部署，‘好’他说": "2020|年|用|Docker|部|署|好|他|说",
		"𠮷野家のコーヒー":             "𠮷|野|家|の|コ|ー|ヒ|ー",
		"葛\U000E0100城it's城":    "葛\U000E0100|城|it's|城",
		"โรงสีเล็กที่น้ำท่วม":  "โร|ง|สี|เล็|ก|ที่|น้ำ|ท่|ว|ม",
		"ພາສາລາວເປັນ":          "ພາ|ສາ|ລາ|ວ|ເປັ|ນ",
		"ꦲꦏ꧀ꦱꦫꦗꦮ":              "ꦲ|ꦏ꧀ꦱ|ꦫ|ꦗ|ꦮ",
		"ᬅᬓ᭄ᬱᬭᬩᬮᬶ":             "ᬅ|ᬓ᭄ᬱ|ᬭ|ᬩ|ᬮᬶ",
		"ᨲ᩠ᩅᩫᨾᩮᩬᩥᨦ":            "ᨲ᩠ᩅᩫ|ᨾᩮᩬᩥ|ᨦ",
		"ភាសាខ្មែរ":            "ភា|សា|ខ្មែ|រ",
		"မြန်မာနိုင်ငံ":        "မြန်|မာ|နိုင်|ငံ",
		"བོད་ཀྱི་སྐད་ཡིག།":     "བོད|ཀྱི|སྐད|ཡིག",
	} {
		units, _ := collectUnits(input)
		if actual := strings.Join(units, "|"); actual != expected {
			t.Errorf("Units(%q) = %s, expected %s", input, actual, expected)
		}
	}
}

func TestUnitsCoverWords(t *testing.T) {
	alphabet := []rune("a1.' ’é\u0301漢のカー𠮷เกา่ខ្မ့်္བོ་，ꦏ꧀")
	rapid.Check(t, func(t *rapid.T) {
		input := strings.Repeat(rapid.StringOf(rapid.SampledFrom(alphabet)).Draw(t, "input"), rapid.SampledFrom([]int{1, 300}).Draw(t, "copies"))
		var segmenter Segmenter
		var words strings.Builder
		for batch := range segmenter.Spans([]byte(input)) {
			for _, word := range batch {
				words.WriteString(input[word.Start:word.End])
			}
		}
		units, weight := collectUnits(input)
		removeApostrophes := strings.NewReplacer("'", "", "’", "").Replace
		if removeApostrophes(strings.Join(units, "")) != removeApostrophes(words.String()) {
			t.Fatalf("units %q do not cover the words", units)
		}
		expectedWeight := 0
		for _, unit := range units {
			expectedWeight += UnitWeight([]byte(unit))
		}
		if weight != expectedWeight || segmenter.EstimateWords([]byte(input)) != WeightToWords(weight) {
			t.Fatalf("weight = %d, expected %d", weight, expectedWeight)
		}
	})
}

// The characters around the limits of each range in markIdeographs are included.
func TestIdeographUnitsEqualSplitWords(t *testing.T) {
	pieces := append(strings.Split("一鿿䷿ꀀ々〄〆぀ぁゖ゗ゝ゠ァ・ーヿ㄀가뀀쿿퀀a1。 '’\u0301", ""), "漢字漢字漢字漢字", "ひらがなとカタカナ", "word")
	rapid.Check(t, func(t *rapid.T) {
		input := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, rapid.SampledFrom([]int{8, 60}).Draw(t, "length")).Draw(t, "pieces"), ""))
		var expected, actual []Word
		var segmenter Segmenter
		for _, word := range referenceWords(input) {
			units := make([]Span, word.Len()+1)
			for _, unit := range units[:splitWord(units, make([]uint8, len(units)), input[:word.End], int(word.Start), getUnitRoles())] {
				expected = append(expected, Word{Span: unit, Chars: uint32(CountChars(unit.Of(input)))})
			}
		}
		for batch := range segmenter.Units(input) {
			totals := make([]uint32, 1+len(batch))
			totals[0] = 7
			segmenter.SumChars(totals[1:], batch, totals[0])
			for i, unit := range batch {
				actual = append(actual, Word{Span: unit, Chars: totals[i+1] - totals[i]})
				if weights := segmenter.Weights(); weights != nil && int(weights[i]) != UnitWeight(unit.Of(input)) {
					t.Fatalf("%q has weight %d", unit.Of(input), weights[i])
				}
			}
		}
		if !slices.Equal(actual, expected) {
			t.Fatalf("%q: actual %v, expected %v", input, actual, expected)
		}
	})
}

func TestSumCharsEqualsCountChars(t *testing.T) {
	pieces := []string{"a", "čž", " ", ", ", "it’s", "3,5", "e\u0301", "\xff", strings.Repeat("ж", 70), strings.Repeat("слово ", 300)}
	rapid.Check(t, func(t *rapid.T) {
		input := []byte(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), ""))
		var segmenter Segmenter
		var expected uint32
		for batch := range segmenter.Units(input) {
			totals := make([]uint32, len(batch))
			segmenter.SumChars(totals, batch, expected)
			for i, unit := range batch {
				expected += uint32(CountChars(unit.Of(input)))
				if totals[i] != expected {
					t.Fatalf("total at offset %d = %d, expected %d", unit.End, totals[i], expected)
				}
			}
		}
	})
}

func TestTermSetMatchesInsideRunningText(t *testing.T) {
	terms := []string{"的", "我们", "我", "ที่", "และ", "ない", "the", "สี"}
	input := []byte("我们的书，我，们 theme the ที่นี่และเสี 行かないで")
	set := NewTermSet(terms)
	var segmenter Segmenter
	var actual []string
	for units := range segmenter.Units(input) {
		for _, match := range set.AppendMatches(nil, input, units, HashSpans(nil, input, units)) {
			actual = append(actual, terms[match.Term])
		}
	}
	if expected := []string{"我们", "的", "我", "the", "ที่", "และ", "ない"}; !slices.Equal(actual, expected) {
		t.Errorf("matches = %q, expected %q", actual, expected)
	}
}

func TestTermSetEqualsLinearSearch(t *testing.T) {
	character := rapid.SampledFrom([]rune("我们的书𠮷の"))
	rapid.Check(t, func(t *rapid.T) {
		terms := rapid.SliceOfN(rapid.StringOfN(character, 1, 3, -1), 1, 8).Draw(t, "terms")
		input := strings.Repeat(rapid.StringOfN(character, 1, 20, -1).Draw(t, "input"), rapid.IntRange(1, 30).Draw(t, "copies"))
		var expected, actual []string
		for rest := input; rest != ""; {
			longest := ""
			for _, term := range terms {
				if len(term) > len(longest) && strings.HasPrefix(rest, term) {
					longest = term
				}
			}
			if longest != "" {
				expected = append(expected, longest)
			}
			_, size := utf8.DecodeRuneInString(rest)
			rest = rest[max(size, len(longest)):]
		}
		set := NewTermSet(terms)
		var segmenter Segmenter
		for units := range segmenter.Units([]byte(input)) {
			for _, match := range set.AppendMatches(nil, []byte(input), units, nil) {
				actual = append(actual, terms[match.Term])
			}
		}
		if !slices.Equal(actual, expected) {
			t.Fatalf("matches = %q, expected %q", actual, expected)
		}
	})
}
