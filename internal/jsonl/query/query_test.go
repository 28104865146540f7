package query

import (
	"testing"

	"jsieve/internal/jsonl"
)

const line = `{"id":12345678901234567891,"text":"a","score":NaN,"year":"2019","date":"2019-05-01","at":"2019-05-01T10:00:00Z","zip":"007","ok":false,"n":1.0,` +
	`"metadata":{"id":"inner","dataset":"\u010dasopis","a.b":1,"tags":["x","y"],"none":null,` +
	`"rejected":{"rule":"min-doc-words","value":0.8},"spans":[{"n":1,"kind":"a"},{"n":5,"kind":"b"}]}}`

func parse(t testing.TB) *jsonl.Doc {
	d := new(jsonl.Doc)
	if err := (&jsonl.Parser{TextField: "text"}).Parse(d, []byte(line)); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestConditions(t *testing.T) {
	d := parse(t)
	for source, expected := range map[string]bool{
		"metadata.rejected.value>0.75": true, "rejected.value > 0.8": false, "rejected.value>=0.8": true, "rejected.value<=.8": true,
		"rejected.rule==min-doc-words": true, `rejected.rule != "min-doc-words"`: false, "dataset=časopis": true,
		`dataset~^\w+$`: true, "dataset!~sop": false, "rejected": true, "!rejected": false, "ok": false, "ok=false": true,
		"none=null": true, "ok=null": false, "missing!=null": false, "missing!=x": true, "missing<1": false, "missing~.*": false,
		"id=12345678901234567891": true, "id=12345678901234567890": false, "metadata.id=inner": true,
		"zip=7": false, "zip=007": true, "n=1": true, "year>300": true, "date>=2019-01-01": true, "dataset>1": false,
		"dataset='časopis'": true, "date>=2019": true, "date>2019": false, "date<2020": true, "date=2019": true, "date>5": false,
		"date<=2019-05": true, "date=2019-05": true, "date>2019-04": true, "at<=2019-05-01": true, "at>2019-05-01": false, "at>2019-05-01T09:30": true,
		`zip<"1k"`: true, "dataset!=war and peace": true,
		"score<1": false, "score>1": false, `a\.b=1`: true, "tags=y": true, "tags!=y": false, "tags.1=y": true, "tags.#=2": true,
		"spans.#(n>2).kind=b": true, "spans.#.n>5": false, "metadata.rej*.value<1": true,
	} {
		c, err := ParseCondition(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if actual := c.Test()(c.Get(d)); actual != expected {
			t.Errorf("%s: actual %v", source, actual)
		}
	}
}

func TestInvalidConditionsAreRejected(t *testing.T) {
	for _, source := range []string{
		"", "=1", ".a=1", "a=", "a=>1", "a<>1", `a="x`, "a.#(b>1", "a[0]=1", "a~(", "a=1 && b=2",
		"a>0,7", "a<50%", "a>10k", "a<31.12.2020", "a>1 and a<5", "a=x OR b=y",
	} {
		if _, err := ParseCondition(source); err == nil {
			t.Errorf("%q was accepted", source)
		}
	}
}

func TestAlternatives(t *testing.T) {
	for source, expected := range map[string]int{
		"a=1": 1, "a=1|a=2": 2, "a=1 || b.c>=2|d!~x": 3, `a~"x|y"|b=1`: 2, "a|b=1": 1,
		"title=Home | News": 1, `a="1|a=2"`: 1, "a='1|a=2'": 1, "url~x|y=2": 1, "tags|@reverse=1": 1,
	} {
		conditions, err := ParseAlternatives(source)
		if err != nil || len(conditions) != expected {
			t.Errorf("%s: %d conditions and error %v, expected %d", source, len(conditions), err, expected)
		}
	}
}

func TestModifiers(t *testing.T) {
	for _, c := range []struct{ value, modifier, expected string }{
		{value: `"HTTPS://ana:x@WWW.Example.org:8080/a//b?c@d"`, modifier: "host", expected: `"example.org"`},
		{value: `"example.org/a//b"`, modifier: "host", expected: `"example.org"`},
		{value: `"http://[::1]/"`, modifier: "host", expected: `"[::1]"`},
		{value: `"2019-05-01T10:00:00Z"`, modifier: "year", expected: "2019"},
		{value: `"1. 5. 2019"`, modifier: "year", expected: "2019"},
		{value: `"20190501100000"`, modifier: "year", expected: "2019"},
		{value: `1556704800`, modifier: "year"},
		{value: `"\u010daj"`, modifier: "length", expected: "3"},
		{value: `null`, modifier: "length"},
	} {
		var d jsonl.Doc
		if err := new(jsonl.Parser).Parse(&d, []byte(`{"field":`+c.value+`}`)); err != nil {
			t.Fatal(err)
		}
		path := FieldPath("field.@" + c.modifier)
		if actual := string(path.Get(&d)); actual != c.expected {
			t.Errorf("%s.@%s is %s, expected %s", c.value, c.modifier, actual, c.expected)
		}
	}
}

func TestParsePathsKeepsCommasInBrackets(t *testing.T) {
	paths, err := ParsePaths([]string{"id, rejected.[rule,value]", "n"})
	if err != nil || len(paths) != 3 || string(paths[1].Get(parse(t))) != `["min-doc-words",0.8]` {
		t.Errorf("actual %v, %v", paths, err)
	}
}

func FuzzNegation(f *testing.F) {
	f.Add("spans.#(n>2).kind=b")
	f.Add(`a\`)
	d := parse(f)
	f.Fuzz(func(t *testing.T, source string) {
		c, err := ParseCondition(source)
		opposite, oppositeErr := ParseCondition("!" + source)
		if err == nil && oppositeErr == nil && source[0] > '!' && source[0] < 0x80 && c.Test()(c.Get(d)) == opposite.Test()(opposite.Get(d)) {
			t.Errorf("%q and its negation agree", source)
		}
	})
}
