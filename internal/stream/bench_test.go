package stream

import (
	"io"
	"os"
	"testing"

	"jsieve/internal/metrics"
)

// BenchmarkPassThrough times the engine alone on the JSONL file in $JSIEVE_BENCH_FILE.
func BenchmarkPassThrough(b *testing.B) {
	path := os.Getenv("JSIEVE_BENCH_FILE")
	if path == "" {
		b.Skip("JSIEVE_BENCH_FILE is not set")
	}
	for b.Loop() {
		var report metrics.Report
		options := Options{Cores: 1, TextField: "text", MaxLineBytes: 1 << 28, Out: io.Discard}
		if err := Run([]*Source{{Path: path}}, Each(func() func(*Doc) error { return nil }), options, &report); err != nil {
			b.Fatal(err)
		}
		b.SetBytes(report.In.Bytes)
	}
}
