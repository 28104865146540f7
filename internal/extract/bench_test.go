package extract

import (
	"fmt"
	"strings"
	"testing"

	"jsieve/internal/extract/corpustest"
)

func BenchmarkExtract(b *testing.B) {
	pages := corpustest.ReadPages(b, "pages.jsonl.zst", 200)
	extractor := newTestExtractor(b, defaultOptions)
	var byteCount int64
	for _, page := range pages {
		byteCount += int64(len(page))
	}
	b.SetBytes(byteCount)
	for b.Loop() {
		for _, page := range pages {
			_, _ = extractor.Extract(page)
		}
	}
}

// BenchmarkDeepMarkup shows linear time: both depths have a similar throughput.
func BenchmarkDeepMarkup(b *testing.B) {
	extractor := newTestExtractor(b, defaultOptions)
	for i, markup := range deepMarkups {
		for _, depth := range []int{10_000, 100_000} {
			page := []byte(strings.Repeat(markup, depth))
			b.Run(fmt.Sprintf("markup=%d/depth=%d", i, depth), func(b *testing.B) {
				b.SetBytes(int64(len(page)))
				for b.Loop() {
					_, _ = extractor.Extract(page)
				}
			})
		}
	}
}
