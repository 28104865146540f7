package locale

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestBuiltInFiles(t *testing.T) {
	if len(All()) < 25 {
		t.Errorf("only %d languages", len(All()))
	}
	for _, l := range All() {
		for _, code := range l.Codes {
			if Lookup(code) != l {
				t.Errorf("%s: code %s belongs to another file too", l.Codes[0], code)
			}
		}
		if len(l.StopWords) < 50 || len(l.Abbreviations) == 0 {
			t.Errorf("%s: %d stop words, %d abbreviations", l.Codes[0], len(l.StopWords), len(l.Abbreviations))
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(l.StopWords))); len(distinct) != len(l.StopWords) {
			t.Errorf("%s: a stop word is listed twice", l.Codes[0])
		}
	}
}

func TestEveryKnownLanguageHasData(t *testing.T) {
	for _, code := range listCodes() {
		l := Lookup(code)
		if l == nil || l.Codes[0] != code || len(l.StopWords) < 9 || l.BaselineStopWordRatio == 0 || l.BaselineCapitalRatio == 0 {
			t.Errorf("%s: incomplete data %+v", code, l)
		} else if l != Lookup(code) || l.Generated == slices.Contains(All(), l) {
			t.Errorf("%s: expected one Locale, generated unless it is curated", code)
		}
	}
}

func TestUserFileReplacesGeneratedData(t *testing.T) {
	l := &Locale{Codes: []string{"fo"}}
	if NewIndex([]*Locale{l}).Lookup("fao") != l {
		t.Error("the generated data was returned for fao")
	}
}

func TestLookup(t *testing.T) {
	for tag, expected := range map[string]string{
		"sl": "sl", "slv": "sl", "slv_Latn": "sl", "SL": "sl", "sl-SI": "sl", "es-419": "es", "sr-Latn": "sr", "no": "nb",
		"sl-Latn": "sl", "sl-Latn-SI": "sl", "sl_SI.UTF-8": "sl", "ru-Latn-RU": "",
		"": "", "unknown": "", "qaa": "", "cmn_Hani": "zh", "npi_Deva": "ne", "ne": "ne", "ne_Latn": "", "rus_Latn": "", "_": "", strings.Repeat("sl", 40): "",
	} {
		actual := ""
		if l := Lookup(tag); l != nil {
			actual = l.Codes[0]
		}
		if actual != expected {
			t.Errorf("Lookup(%q) = %q, expected %q", tag, actual, expected)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Lookup("slv_Latn") }); n != 0 {
		t.Errorf("Lookup allocates %v times", n)
	}
}

func TestParseReadsFilesAsPeopleSaveThem(t *testing.T) {
	actual, err := Parse("f", []byte("\ufeffcodes: fo fao\r\n\r\n# note\r\nstop-words: Og í\r\nstop-words : at\r\nabbreviations: t.d.\r\nmin-doc-words: off\r\nmax-avg-word-length: 12"))
	expected := &Locale{
		Codes: []string{"fo", "fao"}, StopWords: []string{"og", "í", "at"}, Abbreviations: []string{"t.d"},
		Thresholds: map[string]float64{"min-doc-words": math.Inf(-1), "max-avg-word-length": 12},
	}
	if err != nil || !reflect.DeepEqual(actual, expected) {
		t.Errorf("actual %+v, %v", actual, err)
	}
}

func TestParseErrorsNameLineAndCause(t *testing.T) {
	for content, expected := range map[string]string{
		"stop-words: a":               "f: no line names the language",
		"codes: fo\nog at":            `f:2: expected "key: values"`,
		"codes: fo\nstopwords: a":     `f:2: unknown key "stopwords"`,
		"codes: fo\nmin-x: 0,5":       `f:2: min-x: "0,5" is neither`,
		"codes: fo\nstop-words: \xed": "f:2: not UTF-8",
	} {
		if _, err := Parse("f", []byte(content)); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%q: actual %v, expected %s", content, err, expected)
		}
	}
}

func TestLineEndsDoNotMatter(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		l, err := Parse("f", []byte("# Faroese"+lineEnd+"codes: fo"+lineEnd+"stop-words: og at"))
		if err != nil || !slices.Equal(l.StopWords, []string{"og", "at"}) {
			t.Errorf("Parse with %q: actual %+v, %v", lineEnd, l, err)
		}
		words, err := ParseWords("f", []byte("# comment"+lineEnd+"og"+lineEnd+"at"))
		if err != nil || !slices.Equal(words, []string{"og", "at"}) {
			t.Errorf("ParseWords with %q: actual %q, %v", lineEnd, words, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("codes: sl\nstop-words: je\nmin-doc-words: 3")
	f.Fuzz(func(t *testing.T, content string) {
		if l, err := Parse("f", []byte(content)); err == nil && NewIndex([]*Locale{l}).Lookup(l.Codes[0]) != l {
			t.Errorf("%q is not found by its first code", content)
		}
	})
}

func BenchmarkParseAll(b *testing.B) {
	entries, _ := data.ReadDir("data")
	for b.Loop() {
		for _, entry := range entries {
			content, _ := data.ReadFile("data/" + entry.Name())
			if _, err := Parse(entry.Name(), content); err != nil {
				b.Fatal(err)
			}
		}
	}
}
