package jsonl

import "testing"

func TestKeepOriginal(t *testing.T) {
	for metadata, expected := range map[string]string{
		`{}`:                             `{"score":0.5}`,
		`{"score":null}`:                 `{"score":0.5}`,
		`{"score":0.50}`:                 `{"score":0.5}`,
		`{"score":1}`:                    `{"score":0.5,"original_score":1}`,
		`{"score":1,"original_score":1}`: `{"score":0.5,"original_score":1}`,
		`{"score":1,"original_score":2}`: `{"score":0.5,"original_score":2,"original_original_score":1}`,
	} {
		var d Doc
		if err := new(Parser).Parse(&d, []byte(`{"metadata":`+metadata+`}`)); err != nil {
			t.Fatal(err)
		}
		d.SetFloat("score", 0.5)
		d.KeepOriginal("score")
		if actual := string(d.AppendTo(nil)); actual != `{"metadata":`+expected+`}` {
			t.Errorf("%s: actual %s, expected %s", metadata, actual, expected)
		}
	}
}
