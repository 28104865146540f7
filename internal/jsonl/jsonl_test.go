package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/json/jsontext"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/valyala/fastjson"
)

// pieces are what generated strings are made of: escapes of every kind, valid
// or not, and runs long enough to reach the vector kernels.
var pieces = []string{
	"a", "č", "€", "😀", " ", strings.Repeat("plain text ", 4), `\n`, `\"`, `\\`, `\/`, `\t`, `\u010d`, `\u20AC`, `\u0041`, `\u0000`,
	`\u07ff`, `\u0800`, `\ud7ff`, `\uffff`, `\ud83d\ude00`, `\ud83d`, `\ude00`,
}

var invalidPieces = []string{`\x`, `\u12g4`, `\u`, "\x01", `"`, `\`}

func generateLine(r *rand.Rand) []byte {
	text := func() string {
		var b strings.Builder
		for range r.IntN(30) {
			b.WriteString(pieces[r.IntN(len(pieces))])
			if r.IntN(300) == 0 {
				b.WriteString(invalidPieces[r.IntN(len(invalidPieces))])
			}
		}
		return `"` + b.String() + `"`
	}
	values := []string{"1.50", "-0", "1e+9", "12345678901234567890", "null", "[true, {}]", `{"a": [1,2] }`, "{}", `{ "tag" : 0,"b":"c"}`, text()}
	keys := []string{`"text"`, `"te\u0078t"`, `"id"`, `"metadata"`, `"tag"`, `"x"`}
	members := []string{`"text": ` + text()}
	for range r.IntN(4) {
		members = append(members, keys[r.IntN(len(keys))]+[]string{":", " : "}[r.IntN(2)]+values[r.IntN(len(values))])
	}
	r.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return []byte("{" + strings.Join(members, []string{",", ", "}[r.IntN(2)]) + "}")
}

func decode(line []byte) (object map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	err = decoder.Decode(&object)
	return object, err
}

var beyondStandard = regexp.MustCompile(`NaN|Infinity|(?s)([\[{].*){100}`)

// compareWithStandard checks reading and editing against encoding/json.
func compareWithStandard(t *testing.T, line []byte) {
	if (CheckUTF8(line) == nil) != utf8.Valid(line) {
		t.Fatalf("CheckUTF8 is wrong about %q", line)
	}
	if !utf8.Valid(line) {
		return
	}
	var d Doc
	err := (&Parser{TextField: "text"}).Parse(&d, line)
	if beyondStandard.Match(line) {
		return
	}
	expected, _ := decode(line)
	if valid := json.Valid(line) && expected != nil; valid != (err == nil) {
		t.Fatalf("%q: valid is %v, but Parse said %v", line, valid, err)
	}
	text, hasText := expected["text"].(string)
	if err != nil || !hasText {
		if err == nil && d.CheckText() == nil {
			t.Fatalf("%q has no text", line)
		}
		return
	}
	if string(d.Text()) != text || !bytes.Equal(d.AppendTo(nil), line) {
		t.Fatalf("%q: read %q, expected %q", line, d.Text(), text)
	}

	d.SetText([]byte(text + "\x02\n" + text))
	d.SetString("tag", `"new"`)
	d.Set(TopLevel, "x", nil)
	metadata, isObject := expected["metadata"].(map[string]any)
	if !isObject {
		metadata = map[string]any{}
		if expected["metadata"] != nil {
			metadata["value"] = expected["metadata"]
		}
	}
	metadata["tag"], expected["metadata"], expected["text"] = `"new"`, metadata, text+"\x02\n"+text
	delete(expected, "x")
	if actual, err := decode(d.AppendTo(nil)); err != nil || !reflect.DeepEqual(actual, expected) {
		t.Fatalf("%q became %q (%v)", line, d.AppendTo(nil), err)
	}
}

func TestAgreesWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		line := generateLine(r)
		compareWithStandard(t, line)
		compareWithStandard(t, line[:r.IntN(len(line))])
	}
}

func FuzzParse(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(generateLine(r))
	}
	f.Fuzz(compareWithStandard)
}

func TestEditsKeepOrderAndFormatting(t *testing.T) {
	var d Doc
	line := `{"id": 12345678901234567890, "score": NaN, "text": "a", "metadata": {"z": 1.50, "tag": -Infinity, "a": "\u010d"}}`
	if err := (&Parser{TextField: "text"}).Parse(&d, []byte(line)); err != nil {
		t.Fatal(err)
	}
	d.SetText([]byte("b"))
	d.SetInt("tag", 7)
	d.SetFloat("new", 0.25)
	expected := `{"id": 12345678901234567890, "score": NaN, "text": "b", "metadata": {"z": 1.50, "tag": 7, "a": "\u010d","new":0.25}}`
	if actual := string(d.AppendTo(nil)); actual != expected {
		t.Errorf("actual   %s\nexpected %s", actual, expected)
	}
}

func TestStringsThatAreMostlyEscapes(t *testing.T) {
	for n := range 200 {
		text := strings.Repeat("a", n%7) + strings.Repeat("\n\"x", n)
		var actual string
		if err := json.Unmarshal(AppendString(make([]byte, 0, n), text), &actual); err != nil || actual != text {
			t.Fatalf("%q came back as %q (%v)", text, actual, err)
		}
	}
}

// BenchmarkParse compares Parse with the least that fastjson needs for the
// same guarantees, on the JSONL file in $JSIEVE_BENCH_FILE.
func BenchmarkParse(b *testing.B) {
	data, err := os.ReadFile(os.Getenv("JSIEVE_BENCH_FILE"))
	if err != nil {
		b.Skip("JSIEVE_BENCH_FILE names no file")
	}
	parser, reference, d := Parser{TextField: "text"}, fastjson.Parser{}, Doc{}
	for name, parse := range map[string]func([]byte) error{
		"jsonl": func(line []byte) error { parser.Reset(); return parser.Parse(&d, line) },
		"fastjson": func(line []byte) error {
			value, err := reference.ParseBytes(line)
			value.GetStringBytes("text")
			return cmp.Or(err, fastjson.ValidateBytes(line))
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				for line := range bytes.Lines(data) {
					if err := parse(line); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

func TestDepthLimit(t *testing.T) {
	for depth, ok := range map[int]bool{MaxDepth: true, MaxDepth + 1: false} {
		line := `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
		if err := new(Parser).Parse(new(Doc), []byte(line)); (err == nil) != ok {
			t.Errorf("depth %d: %v", depth, err)
		}
	}
}

func TestUTF8AtEveryOffset(t *testing.T) {
	edges := []byte{0x00, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5, 0xff}
	r := rand.New(rand.NewPCG(5, 6))
	for range 400000 {
		data := bytes.Repeat([]byte{'a'}, 64+r.IntN(40))
		offset := []int{r.IntN(6), r.IntN(len(data)), len(data) - 1 - r.IntN(6)}[r.IntN(3)]
		for i := range min(1+r.IntN(5), len(data)-offset) {
			data[offset+i] = edges[r.IntN(len(edges))]
			if i > 0 && r.IntN(2) == 0 {
				data[offset+i] = edges[2+r.IntN(6)] // a continuation
			}
		}
		if isUTF8(data) != utf8.Valid(data) {
			t.Fatalf("wrong about %q", data)
		}
	}
}

func TestDenseEscapesAgreeWithEncodingJSON(t *testing.T) {
	common := []string{`\"`, `\n`, `\/`, `\r`, `\t`, "n", "<a href=", "č", strings.Repeat("plain ", 3)}
	r := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		line := []byte(`{"text":"`)
		for range r.IntN(400) {
			choices := common
			if r.IntN(100) == 0 {
				choices = pieces
			} else if r.IntN(1000) == 0 {
				choices = invalidPieces
			}
			line = append(line, choices[r.IntN(len(choices))]...)
		}
		compareWithStandard(t, append(line, `"}`...))
	}
}

func TestEncodingStaysWithinCapacity(t *testing.T) {
	const guardLength = 64
	alphabet := []rune("\"\\\n\r\t\b\f\x01\x18\x7f ač<")
	r := rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		var text []byte
		density := 1 + r.IntN(12)
		for range r.IntN(600) {
			c := alphabet[r.IntN(len(alphabet))]
			if r.IntN(density) > 0 || !strings.ContainsRune("\b\t\n\f\r", c) && c < ' ' && r.IntN(20) > 0 {
				c = 'x'
			}
			text = utf8.AppendRune(text, c)
		}
		expected, _ := jsontext.AppendQuote(nil, text)
		capacity := r.IntN(len(expected) + 50)
		buffer := make([]byte, capacity+guardLength)
		actual := AppendString(buffer[:0:capacity], text)
		if !bytes.Equal(actual, expected) || !bytes.Equal(buffer[capacity:], make([]byte, guardLength)) {
			t.Fatalf("capacity %d: %s, expected %s; the guard is %q", capacity, actual, expected, buffer[capacity:])
		}
	}
}

func TestDecodedField(t *testing.T) {
	parser := Parser{TextField: "text", DecodedField: "html"}
	for line, expected := range map[string]string{
		`{"html":"<a href=\"x\">","text":"t"}`: `<a href="x">`,
		`{"html":"first","html":5}`:            "",
		`{"metadata":{"html":"nested"}}`:       "",
	} {
		var d Doc
		err := parser.Parse(&d, []byte(line))
		if actual, isString := d.Decoded(); err != nil || string(actual) != expected || isString != (expected != "") {
			t.Errorf("%s: actual %q, %v, %v", line, actual, isString, err)
		}
	}
}
