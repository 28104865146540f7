package spam

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"jsieve/internal/text"
)

func TestTermsMatchInEveryScript(t *testing.T) {
	for _, c := range []struct {
		name, term, text string
		expectedHits     int
	}{
		{name: "Chinese", term: "网上赌场", text: "欢迎来到最好的网上赌场，网上赌场天天有奖。", expectedHits: 2},
		{name: "Chinese, across a sentence end", term: "赌场", text: "他不肯打赌。场面很冷。\n打赌\n场面"},
		{name: "Chinese with Latin", term: "av女优", text: "最新AV女优排行", expectedHits: 1},
		{name: "Japanese", term: "オンラインカジノボーナス", text: "今すぐオンラインカジノボーナスを受け取ろう", expectedHits: 1},
		{name: "Thai", term: "บาคาร่า ออนไลน์", text: "สมัครบาคาร่าออนไลน์วันนี้ เล่นบาคาร่า ออนไลน์ได้เงินจริง", expectedHits: 2},
		{name: "Thai, inside a cluster", term: "พนัน", text: "พนันิ"},
		{name: "Khmer", term: "កាស៊ីណូ", text: "លេងកាស៊ីណូអនឡាញ", expectedHits: 1},
		{name: "Russian", term: "онлайн казино", text: "Онлайн-казино и ОНЛАЙН КАЗИНО, но не онлайн казиношка", expectedHits: 2},
		{name: "Hindi", term: "सट्टा मटका", text: "आज का सट्टा मटका परिणाम", expectedHits: 1},
	} {
		result := newCustomScanner(t, c.term).Scan([]byte(c.text), nil, Custom)
		if actual := result.Evidence[Spam].Hits; actual != c.expectedHits {
			t.Errorf("%s: actual %d hits, expected %d", c.name, actual, c.expectedHits)
		}
	}
}

func TestDensityUsesTheWordEstimate(t *testing.T) {
	s := newCustomScanner(t, "赌场\n百家乐")
	var article strings.Builder
	for i := range 3000 { // distinct characters, with no punctuation to make words of the clauses
		article.WriteRune(rune(0x4E00 + i))
	}
	for content, expected := range map[string]bool{"澳门赌场百家乐开户": true, article.String() + "赌场百家乐": false} {
		evidence := s.Scan([]byte(content), nil, Custom).Evidence[Spam]
		if evidence.Distinct != 2 || Defaults.IsDense(Spam, evidence) != expected {
			t.Errorf("%d bytes: actual %+v, expected dense = %v", len(content), evidence, expected)
		}
	}
}

func TestStuffingInEveryScript(t *testing.T) {
	// repeat joins 12 copies of format, each with another character from first on.
	repeat := func(format string, first rune) string {
		var content strings.Builder
		for i := range rune(12) {
			fmt.Fprintf(&content, format, first+i)
		}
		return content.String()
	}
	for _, c := range []struct {
		name, text string
		isStuffed  bool
	}{
		{name: "Russian keywords", text: repeat("ремонт квартир да%c ", 'а'), isStuffed: true},
		{name: "Russian words with one prefix", text: repeat("пере%c ", 'а')},
		{name: "Hindi words with one prefix", text: repeat("प्रक%c ", 'क')},
		{name: "Georgian words with one prefix", text: repeat("გამო%c ", 'ა')},
		{name: "English words with one prefix", text: repeat("internat%c ", 'a')},
		{name: "Chinese keywords", text: repeat("上海搬家公司%c", '好'), isStuffed: true},
		{name: "Chinese with one frequent character", text: repeat("的%c", '好')},
		{name: "Japanese keywords", text: repeat("格安レンタカー%c", '東'), isStuffed: true},
		{name: "Thai keywords", text: repeat("สล็อตเว็บตรง%cา", 'ก'), isStuffed: true},
	} {
		actual := newCustomScanner(t, "").Scan([]byte(c.text), nil, Custom).StuffingRatio
		if actual > Defaults.MaxStuffingRatio != c.isStuffed || actual > 1 {
			t.Errorf("%s: actual ratio %v", c.name, actual)
		}
	}
}

// computeStuffingRatio is the reference implementation, for lower-case text.
func computeStuffingRatio(content []byte) float64 {
	var units []text.Span
	for batch := range new(text.Segmenter).Units(content) {
		units = append(units, batch...)
	}
	weights := make([]int, len(units))
	totalWeight := 0
	for i, unit := range units {
		weights[i] = text.UnitWeight(unit.Of(content))
		totalWeight += weights[i]
	}
	ranges := map[string][][2]int{} // by candidate: its first and last unit
	for last := range units {
		first, weight := last, weights[last]
		for weight < text.WordWeight && first > 0 && weights[first-1] < text.WordWeight && units[first-1].End == units[first].Start {
			first--
			weight += weights[first]
		}
		candidate := string(content[units[first].Start:units[last].End])
		if weight >= text.WordWeight && (first < last || len([]rune(candidate)) >= minKeywordLength && candidate[0] > '9') {
			ranges[candidate] = append(ranges[candidate], [2]int{first, last})
		}
	}
	coveredWeight := 0
	for _, occurrences := range ranges {
		if !isKeywordCount(len(occurrences), text.WeightToWords(totalWeight)) {
			continue
		}
		for _, r := range occurrences {
			for i := r[0]; i <= r[1]; i++ {
				coveredWeight += weights[i]
				weights[i] = 0
			}
		}
	}
	return float64(coveredWeight) / float64(max(1, totalWeight))
}

func TestStuffingRatioEqualsAnExactCount(t *testing.T) {
	s := newCustomScanner(t, "")
	pieces := []string{"table ", "the ", "2024 ", "internal ", "internally ", "перевод ", "перенос ", "搬", "家", "公司", "です", "カー", "。", "ตรง", "เว็บ"}
	rapid.Check(t, func(t *rapid.T) {
		drawn := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces")
		content := []byte(strings.Join(slices.Repeat(append(drawn, "\n"), rapid.IntRange(1, 40).Draw(t, "times")), ""))
		actual, expected := s.Scan(content, nil, Custom).StuffingRatio, computeStuffingRatio(content)
		if math.Abs(actual-expected) > 1e-9 {
			t.Fatalf("actual %v, expected %v", actual, expected)
		}
	})
}
