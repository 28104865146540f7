package jsonl

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func decodeWithNumbers(data []byte) (v any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&v)
	return v, err
}

func FuzzAppendStandard(f *testing.F) {
	f.Add(`{"a": [NaN, -Infinity, 1.50, -1e3], "\u010d": "\ud83d\u010d \\\" NaN"}`)
	f.Add(`{"a" : {"b":"\ud83d\ude00\/\\"}, "n":12345678901234567890}`)
	f.Fuzz(func(t *testing.T, line string) {
		if CheckUTF8([]byte(line)) != nil || new(Parser).Parse(new(Doc), []byte(line)) != nil {
			return
		}
		standard := AppendStandard(nil, Value(line))
		actual, err := decodeWithNumbers(standard)
		if err != nil {
			t.Fatalf("%s: %v", standard, err)
		}
		if expected, err := decodeWithNumbers([]byte(line)); err == nil && !reflect.DeepEqual(actual, expected) {
			t.Fatalf("%s became %s", line, standard)
		}
	})
}

func TestStandardStringsAreThoseThatNeedNoRewriting(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "č", "/", "u", `\n`, `\\`, `\"`, `\/`, `\u005c`, `\u010d`, `\u20ac`, `\ud83d`, `\ude00`})
	rapid.Check(t, func(t *rapid.T) {
		s := Value(`"` + strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), "") + `"`)
		actual, unchanged := IsStandard(s, s.Text()), bytes.Equal(AppendString(nil, s.Text()), s)
		if actual && !unchanged || !actual && unchanged && !bytes.Contains(s, []byte(`\\/`)) {
			t.Fatalf("IsStandard(%s) = %v", s, actual)
		}
	})
}
