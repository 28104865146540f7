package recipe

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func mustParsePipeline(t *testing.T, text string) *Pipeline {
	t.Helper()
	pipeline, err := ParsePipeline(text)
	if err != nil {
		t.Fatal(err)
	}
	return pipeline
}

func TestCallsAreClassified(t *testing.T) {
	pipeline := mustParsePipeline(t, `
		own=(--a --b) # jspam "${spam[@]}"
		while next_dataset; do
		  jquality --lang sl "${quality[@]}" "${own[@]}" -- "${sources[@]}" | jq -c .
		done | python3 "$recipe_dir/clean-up.py" | "$tool" | 'jnorm' "--form=$form" ${normalize[@]} -o "${output}${suffix}"`)
	var actual []string
	for _, call := range pipeline.Calls {
		actual = append(actual, fmt.Sprintf("%s kind=%d section=%s flags=%v loop=%t in=%t out=%t",
			call.Name, call.Kind, call.Section, call.Flags, call.InLoop, call.HasInput, call.HasOutput))
	}
	expected := []string{
		"next_dataset kind=0 section= flags=[] loop=true in=false out=true",
		"quality kind=1 section=quality flags=[lang] loop=true in=false out=true",
		"jq kind=2 section= flags=[] loop=true in=true out=true",
		"clean-up.py kind=2 section= flags=[] loop=false in=true out=true",
		"program kind=2 section= flags=[] loop=false in=true out=true",
		"normalize kind=1 section=normalize flags=[form output] loop=false in=true out=false",
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual:\n%s\nexpected:\n%s", strings.Join(actual, "\n"), strings.Join(expected, "\n"))
	}
	if !pipeline.UsesVariable("suffix") || pipeline.UsesVariable("spam") {
		t.Errorf("variables: %v", pipeline.Variables)
	}
}

func TestRemoveSection(t *testing.T) {
	for text, expected := range map[string]string{
		`jlang <in | jspam "${x[@]}" --tag | jnorm`:                         `jlang <in | jnorm`,
		`a | jspam "${x[@]}" | b | jspam "${x[@]}" | c`:                     `a | b | c`,
		`while next_dataset; do jlang | jspam "${x[@]}"; done | jdedup`:     `while next_dataset; do jlang; done | jdedup`,
		"a |\n  jspam \"${x[@]}\" --lexicon 'a|b' \\\n  --tag |\n  b # end": `a | b`,
		`jspam "${x[@]}" "$shard" | jnorm`:                                  "",
		`jlang | jspam "${x[@]}" -o "$output"`:                              "",
		`{ jlang | jspam "${x[@]}" >kept; } | jnorm`:                        "",
	} {
		edited, err := mustParsePipeline(t, text).RemoveSection("x")
		actual := ""
		if err == nil {
			actual = edited.Text
		}
		if actual != expected {
			t.Errorf("%s\nactual   %q (%v)\nexpected %q", text, actual, err, expected)
		}
	}
}

// FuzzFormat checks what the runner relies on: the canonical form of any code
// that parses has the same calls, at offsets that a second parse reproduces.
func FuzzFormat(f *testing.F) {
	f.Add("jlang \"${language[@]}\" |\n  # comment\n  sh f.sh > \"$output\"")
	f.Add("cat <<EOF | jnorm\n$text\nEOF\nfor f in *.txt; do jconvert $f; done")
	f.Add("f() { jgrep a; }\nif f; then echo $(cat x) $((n + 1)); fi")
	f.Add("()0")
	f.Add("<<0 !")
	f.Fuzz(func(t *testing.T, text string) {
		original, err := ParsePipeline(text)
		if err != nil {
			return
		}
		canonical, err := original.Canonicalize()
		if err != nil {
			return
		}
		reparsed := mustParsePipeline(t, canonical.Text)
		hasSameOffset := func(a, b *Call) bool { return a.Offset == b.Offset }
		if len(canonical.Calls) != len(original.Calls) || !slices.EqualFunc(canonical.Calls, reparsed.Calls, hasSameOffset) {
			t.Errorf("%q became %q", text, canonical.Text)
		}
	})
}
