package tier

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const prose = `Nad ranem mgła leżała jeszcze na wodzie, kiedy stary przewoźnik zszedł do łodzi. Na drugim brzegu ktoś
wołał, cierpliwie i bez gniewu, jakby wiedział, że rzeki nie da się popędzić. Czekała tam kobieta z koszem jabłek.
Usiadła na ławce, poprawiła chustkę i długo patrzyła w nurt. Wiosło zanurzało się równo, a krople spadały z niego jak
paciorki. Przewoźnik pomyślał o sadzie, którego nigdy nie miał czasu przyciąć, i o córce, do której od trzech lat
wybierał się w odwiedziny. Słońce wyszło właśnie zza topól, mgła podniosła się i widać było całą drogę aż po wieżę
kościoła, gdzie dzwoniono już na pierwszą mszę.`

var polish = Settings{Language: "pl", SampleChars: 50_000, LanguageChars: 1024}

func TestEachPenaltyLowersTheScore(t *testing.T) {
	g := NewGrader(polish)
	if actual := g.Grade([]byte(prose)); actual.Score < 0.97 {
		t.Fatalf("clean prose: actual %+v", actual)
	}
	for expected, text := range map[string]string{
		"length":     "Czekała tam na niego kobieta z koszem jabłek.",
		"markup":     strings.ReplaceAll(prose, ". ", ".</span><br><span> "),
		"encoding":   strings.Replace(prose, "ł", "\ufffd", 5),
		"repetition": strings.Repeat(prose+"\n", 4),
		"language":   "The lighthouse stands on a low spit of sand at the mouth of the river, and visitors may climb its stairs in summer.",
	} {
		if actual := g.Grade([]byte(text)); actual.LargestPenalty != expected || actual.Score >= 0.8 {
			t.Errorf("%s: actual %+v", expected, actual)
		}
	}
}

func TestSampleEndsEqualsRuneSlicing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, n := rapid.String().Draw(t, "text"), rapid.IntRange(1, 12).Draw(t, "n")
		expected := text
		if runes := []rune(text); len(runes) > 2*n {
			expected = string(runes[:n]) + "\n\n" + string(runes[len(runes)-n:])
		}
		g := Grader{SampleChars: n}
		if actual := string(g.sampleEnds([]byte(text))); actual != expected {
			t.Fatalf("actual %q, expected %q", actual, expected)
		}
	})
}

func TestScoresAreFractions(t *testing.T) {
	g := NewGrader(polish)
	rapid.Check(t, func(t *rapid.T) {
		if actual := g.Grade([]byte(rapid.String().Draw(t, "text"))); !(actual.Score >= 0 && actual.Score <= 1 && actual.ForeignScore >= 0 && actual.ForeignScore <= 1) {
			t.Fatalf("actual %+v", actual)
		}
	})
}

func BenchmarkGrade(b *testing.B) {
	g, text := NewGrader(polish), []byte(prose)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		g.Grade(text)
	}
}
