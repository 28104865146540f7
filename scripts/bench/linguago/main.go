// Linguago is the benchmark's peer for jlang: lingua-go's own detector, on
// the characters that jlang samples. It reads JSONL on
// stdin and prints each document's language.
//
// Its last line on stderr gives the CPU seconds of detection alone, without
// the loading of models, which would dominate a small input.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"syscall"

	"github.com/pemistahl/lingua-go"

	"jsieve/internal/langid"
)

func main() {
	candidates := flag.String("candidates", "", "ISO 639-1 codes, separated by commas (default all of lingua-go's)")
	maxChars := flag.Int("max-chars", 1024, "characters to sample from a document; 0 for all")
	accurate := flag.Bool("accurate", false, "use the high-accuracy mode")
	flag.Parse()

	languages := lingua.AllLanguages()
	if *candidates != "" {
		languages = nil
		for code := range strings.SplitSeq(*candidates, ",") {
			languages = append(languages, lingua.GetLanguageFromIsoCode639_1(lingua.GetIsoCode639_1FromValue(code)))
		}
	}
	builder := lingua.NewLanguageDetectorBuilder().FromLanguages(languages...).WithPreloadedLanguageModels()
	if !*accurate {
		builder = builder.WithLowAccuracyMode()
	}
	detector := builder.Build()

	loaded, documents := cpuSeconds(), 0
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var doc struct{ Text string }
		if err := input.Decode(&doc); err != nil {
			log.Fatal(err)
		}
		var windows []string
		for start, end := range langid.Sample([]byte(doc.Text), *maxChars) {
			windows = append(windows, doc.Text[start:end])
		}
		documents++
		code := langid.Unknown
		if language, ok := detector.DetectLanguageOf(strings.Join(windows, " ")); ok {
			code = strings.ToLower(language.IsoCode639_1().String())
		}
		fmt.Println(code)
	}
	fmt.Fprintf(os.Stderr, "timed: %.3f %d\n", cpuSeconds()-loaded, documents)
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
