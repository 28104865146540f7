package text

import (
	"bytes"
	"testing"
)

func BenchmarkSegmenter(b *testing.B) {
	text := bytes.Repeat([]byte("Trajekt je odplul ob 6.30, ko je dr. Žagar še spal. »Kdaj se vrne?« je vprašala.\n"), 1000)
	var s Segmenter
	var lower []byte
	for name, pass := range map[string]func(){
		"spans":     func() { s.Spans(text)(func([]Span) bool { return true }) },
		"tokens":    func() { s.Tokens(text, testSlovene)(func([]Word) bool { return true }) },
		"sentences": func() { testSlovene.Sentences(text)(func(Span) bool { return true }) },
		"lower":     func() { lower = AppendLower(lower[:0], text) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				pass()
			}
		})
	}
}
