package text

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	testEnglish = NewLanguage("en", []string{"Dr.", "e.g", "ph.d"}, false)
	testSlovene = NewLanguage("sl", []string{"dr", "npr", "št"}, true)
	testPolish  = NewLanguage("pl", []string{"np"}, true)
)

func joinSpans(text string, spans iter.Seq[Span]) string {
	var parts []string
	for s := range spans {
		parts = append(parts, text[s.Start:s.End])
	}
	return strings.Join(parts, "|")
}

// In these tables a bar marks each cut, and represents a space in the input.
func TestSentences(t *testing.T) {
	for language, cases := range map[*Language][]string{
		testEnglish: {
			"We waited an hour.|Then Dr. Ames came.|Did she stay?|No!",
			`He said "Stop."|(We did.)|“Why?” she asked.|It was J. R. Hartley's.|Fine…|Good.`,
			"Pi is 3.14 or so, e.g. Here.|She has a Ph.D. In law, see p. 5 of No. 12.",
			"It ended in 1991.|The score was 12.|Nobody cared . . . much.",
			"1. Open the lid.|2. Pour.",
			"A line that is\nwrapped, and one more,\nLondon says.",
		},
		testPolish: {
			"Zmieniono ją w 1992 r. Nr 54 i w 1994 r. , a potem w 1996 r.|Nowa weszła w życie.",
			"— Dokąd? — spytał cicho.|— Do domu.",
		},
		testSlovene: {
			"To ureja 3. člen.|Bil je 12. Festival vina, npr. Cvička.|Glej ŠT. 4.",
			"Rojen je bil leta 1950.|»Res?«|Da.",
		},
	} {
		for _, expected := range cases {
			text := strings.ReplaceAll(expected, "|", " ")
			if actual := joinSpans(text, language.Sentences([]byte(text))); actual != expected {
				t.Errorf("actual   %q\nexpected %q", actual, expected)
			}
		}
	}
	for text, expected := range map[string]string{
		" Title\r\nFirst line.\r\n\r\nsecond ": "Title|First line.|second",
		"今日は晴れ。「明日は雨？」はい。":                     "今日は晴れ。|「明日は雨？」|はい。",
		" \n ": "",
	} {
		if actual := joinSpans(text, testEnglish.Sentences([]byte(text))); actual != expected {
			t.Errorf("actual %q, expected %q", actual, expected)
		}
	}
}

// A bar marks each cut. It replaces a space, unless it is doubled.
var scriptSentences = []string{
	"It was lost in the flood.[4]|It returned.[5][note 6]|So they say.[citation needed]|It is 3 m.²|See Ames et al.[7] for more.",
	"Река разлилась.[12]|Мост снесло!»[a]|Конец.",
	"河水上涨了。[1]||桥被冲走了!||他说：“走吧。”||[标题]正文３．５倍。",
	"「行こう。」と彼は言った。||誰も動かない。",
	"ეს სახლია.|ის ძველია.",
	"זה בית.|הוא ישן?|כן.",
	"هذا بيت.|هل هو قديم؟|نعم.",
	"यह घर है।|वह पुराना है।||हाँ।",
	"ይህ ቤት ነው።||አሮጌ ነው።",
	"Πού είσαι;|Έχεις Linux;|Ναι\u037E|Όχι; ίσως.|We left; They stayed: All of them.",
	"Սա տուն է։|Այն հին է:|Ժամը 12:30 է:",
	"« Viens ici ! »|Elle vint.|« Pourquoi\u202F?\u00A0» dit-elle.|« Parce que. »",
	"Er ging.|»Wohin?«|Fort.",
	"ฝนตกหนักตลอดทั้งคืนจนน้ำท่วมถนน|นาย สมชาย จึงต้องอยู่ที่บ้านตลอดทั้งวันและพบเด็กๆ หลายคน",
	"འདི་ཁང་པ་རེད།|དེ་རྙིང་པ་རེད།",
}

func TestSentencesInManyScripts(t *testing.T) {
	for _, marked := range scriptSentences {
		text := strings.NewReplacer("||", "", "|", " ").Replace(marked)
		expected := strings.ReplaceAll(marked, "||", "|")
		if actual := joinSpans(text, testEnglish.Sentences([]byte(text))); actual != expected {
			t.Errorf("actual   %q\nexpected %q", actual, expected)
		}
		var forwardEnds, backwardEnds []int
		for sentence := range testEnglish.Sentences([]byte(text)) {
			forwardEnds = append(forwardEnds, int(sentence.End))
		}
		for end := range testEnglish.BreaksBefore([]byte(text), len(text)-1) {
			backwardEnds = append(backwardEnds, end)
		}
		slices.Reverse(backwardEnds)
		if !slices.Equal(backwardEnds, forwardEnds[:len(forwardEnds)-1]) {
			t.Errorf("%q: BreaksBefore yields %v, expected all but the last of %v", text, backwardEnds, forwardEnds)
		}
	}
}

func TestVersion1KeepsItsSentences(t *testing.T) {
	for _, text := range []string{"A flood.[4] It", "Πού είσαι; Εδώ", "ეს სახლია. ის", "他说!好"} {
		if actual := joinSpans(text, testEnglish.Version1().Sentences([]byte(text))); actual != text {
			t.Errorf("actual %q, expected one sentence", actual)
		}
	}
}

func TestLinesAndParagraphs(t *testing.T) {
	const text = "\n a b \r\nc\r\n \t\r\n\u00a0d\n\n\n"
	if actual := joinSpans(text, Lines([]byte(text))); actual != "a b|c|d" {
		t.Errorf("lines %q", actual)
	}
	if actual := joinSpans(text, Paragraphs([]byte(text))); actual != "a b \r\nc|d" {
		t.Errorf("paragraphs %q", actual)
	}
}

func TestSegmentsLoseOnlyWhiteSpace(t *testing.T) {
	var s Segmenter
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		language := rapid.SampledFrom([]*Language{testEnglish, testSlovene, testPolish}).Draw(t, "language")
		for name, spans := range map[string]iter.Seq[Span]{
			"lines": Lines(text), "paragraphs": Paragraphs(text), "sentences": language.Sentences(text),
			"token sentences": s.TokenSentences(text, language), "tokens": listTokenSpans(&s, text, language),
		} {
			var end uint32
			for span := range spans {
				if part := span.Of(text); len(part) == 0 || len(bytes.TrimSpace(part)) != len(part) || len(bytes.TrimSpace(text[end:span.Start])) > 0 {
					t.Fatalf("%s: %q after %q", name, part, text[end:span.Start])
				}
				end = span.End
			}
			if len(bytes.TrimSpace(text[end:])) > 0 {
				t.Fatalf("%s: lost %q", name, text[end:])
			}
		}
	})
}

func TestBreaksBeforeFindsTheSentenceEnds(t *testing.T) {
	words := []string{"Word", "word", "longerword", "Dr.", "end.", "čas.", "End!", `said."`, "3.", "A.", "so,", "\n", "\n\n", "Ž", "end.[1]", "[2]", "Πού;", "so:", "»"}
	rapid.Check(t, func(t *rapid.T) {
		// The forward search knows where a sentence starts, which matters only to a number that opens one.
		text := []byte("First " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 60).Draw(t, "words"), " ") + " last")
		limit := rapid.IntRange(0, len(text)-1).Draw(t, "limit")
		var actual, expected []int
		for end := range testSlovene.BreaksBefore(text, limit) {
			actual = append(actual, end)
		}
		for sentence := range testSlovene.Sentences(text) {
			if int(sentence.End) <= limit {
				expected = append(expected, int(sentence.End))
			}
		}
		if slices.Reverse(actual); !slices.Equal(actual, expected) {
			t.Fatalf("%q: actual %v, expected %v", text, actual, expected)
		}
	})
}
