package main

import (
	"fmt"
	"strings"

	"jsieve/internal/humanize"
)

// listCommands returns the commands to time on every kind of input, in the way that the recipes call them.
func listCommands() []string {
	all := []string{
		"passthrough", "jconvert", "jlang --targets sl", "jspam --lang sl", "jquality --lang sl", "jquality --lang sl --rules datatrove",
		"jrepeat", "jrepeat --lang sl --rules datatrove", "jdedup", "jdedup --near",
		"jsentdedup --lang sl", "jsentdedup --unit substring", "jchunk --lang sl", "jnorm --form bert", "jnorm --form nfc", "jshuf", "jshard --compression none --dir $OUT",
		"jshard --format parquet --dir $OUT", "jstats --lang sl --top-k-ngrams 0 --compute-keywords=false", "jstats --lang sl", "jgrep Ljubljan",
		"jpii", "jtier --lang sl", "jsplit",
	}
	if tokenizer := findTokenizer("gpt2"); tokenizer != "" {
		all = append(all, "jtokens --tokenizer $JSIEVE_TOKENIZERS/gpt2.json")
	}
	return all
}

func formatLabel(command string) string {
	return formatCode(strings.NewReplacer(" --dir $OUT", "", "$JSIEVE_TOKENIZERS/", "", " --lang sl", "", " --compute-keywords=false", "").Replace(command))
}

func measureOnOneCore(command string, in *input) measurement {
	return measure(command+" -j 1 $IN >/dev/null", in.getPath())
}

func timeShapes(in *inputs) {
	t := &table{title: "By kind of input", columns: []string{"MB per CPU second", "web pages", "200 bytes", "books", "Chinese and Japanese", "growing vocabulary", "`\\u` escapes", "gzip", "zstd", "pages out"}}
	for _, command := range listCommands() {
		if !t.isSelected(command) {
			continue
		}
		cells, keptCount := []string{formatLabel(command)}, ""
		for _, shape := range []*input{in.web, in.short, in.books, in.cjk, in.growing, in.escaped, in.gzip, in.zstd} {
			adapted := command
			if shape == in.cjk {
				adapted = strings.NewReplacer("--lang sl", "--lang zh", "--targets sl", "--targets zh,ja").Replace(command)
			}
			result := measureOnOneCore(adapted, shape)
			cells = append(cells, formatNumber(shape.getRate(result.cpu)))
			if shape == in.web {
				keptCount = result.keptCount
			}
		}
		t.addRow(append(cells, keptCount)...)
	}
}

func timeScaling(in *inputs) {
	t := &table{title: "By size and cores", columns: []string{"", "MB/s, 110 MB", in.largeLabel + ", time per byte", "one 100 MB document, time per byte", "one repeated word, time per byte",
		"speed-up of `-j 2`", "memory, 110 MB", "memory, " + in.largeLabel}}
	for _, command := range listCommands() {
		if !t.isSelected(command) {
			continue
		}
		typical, large := measureOnOneCore(command, in.slDistinct), measureOnOneCore(command, in.large)
		rate := in.slDistinct.getRate(typical.cpu)
		relative := func(shape *input, result measurement) string {
			return fmt.Sprintf("%.1f×", rate/shape.getRate(result.cpu))
		}
		twoCores := measure(command+" -j 2 $IN >/dev/null", in.large.getPath())
		t.addRow(formatLabel(command), formatNumber(rate), relative(in.large, large), relative(in.giant, measureOnOneCore(command, in.giant)),
			relative(in.oneWord, measureOnOneCore(command, in.oneWord)), fmt.Sprintf("%.1f×", large.wall/twoCores.wall),
			humanize.Bytes(typical.peakBytes), humanize.Bytes(large.peakBytes))
	}
}
