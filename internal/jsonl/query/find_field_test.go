package query

import (
	"testing"

	"jsieve/internal/jsonl"
)

func TestALiteralKeyPrecedesAPath(t *testing.T) {
	var d jsonl.Doc
	line := `{"id":1,"a":2,"x.y":3,"size (cm":8,"tags":[9],"x":{"y":4,"z":5},"metadata":{"id":6,"a":7}}`
	if err := new(jsonl.Parser).Parse(&d, []byte(line)); err != nil {
		t.Fatal(err)
	}
	for name, expected := range map[string]string{"id": "1", "a": "7", "x.y": "3", "x.z": "5", "metadata.id": "6", "x.z.w": "", "b": "", "size (cm": "8", "tags.0": "9"} {
		path := FieldPath(name)
		if actual := path.Get(&d); string(actual) != expected {
			t.Errorf("%q: actual %s, expected %s", name, actual, expected)
		}
	}
}
