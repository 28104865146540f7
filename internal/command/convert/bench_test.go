package convert

import (
	"io"
	"os"
	"testing"

	"jsieve/internal/dataset/remote"
	"jsieve/internal/format/record"
	"jsieve/internal/metrics"
	"jsieve/internal/stream"
)

// BenchmarkConvert converts the input that $JSIEVE_BENCH_INPUT names, on one core.
func BenchmarkConvert(b *testing.B) {
	path := os.Getenv("JSIEVE_BENCH_INPUT")
	if path == "" {
		b.Skip("set JSIEVE_BENCH_INPUT")
	}
	const maxBytes = 256 << 20
	options := Options{
		TextField: "text", MaxBytes: maxBytes, MaxPageBytes: maxBytes, Unit: record.Line,
		Note: func(string) {}, CountSkipped: func(string) {}, Remote: remote.NewClient("", 0),
	}
	for b.Loop() {
		conversion, err := New([]string{path}, options)
		if err != nil {
			b.Fatal(err)
		}
		var report metrics.Report
		streamOptions := stream.Options{Cores: 1, TextField: "text", MaxLineBytes: maxBytes, Out: io.Discard}
		if err := stream.Run(conversion.Sources(), conversion.Job(), streamOptions, &report); err != nil {
			b.Fatal(err)
		}
		b.SetBytes(report.In.Bytes)
	}
}
