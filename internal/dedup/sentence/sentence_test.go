package sentence

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
)

var unknownLanguage = text.NewLanguage("", nil, false)

// cutAfter returns what remains of t when earlier precedes it.
func cutAfter(s Settings, earlier, t string) string {
	c := Cutter{Settings: s}
	seen := c.AppendHashes(nil, []byte(earlier), unknownLanguage)
	var matches []dedup.Match
	for i, hash := range c.AppendHashes(nil, []byte(t), unknownLanguage) {
		if hash != dedup.NoHash && slices.Contains(seen, hash) {
			matches = append(matches, dedup.Match{Index: i})
		}
		seen = append(seen, hash)
	}
	if edit, _ := c.Cut([]byte(t), unknownLanguage, dedup.Document{Matches: matches}); edit.Cuts != nil {
		return string(edit.Text)
	}
	return t
}

func TestCutsAndSeparators(t *testing.T) {
	const own = "This is a sentence of its own, long enough to be nearly all of the text in which it stands."
	expand := strings.NewReplacer("@", "Aa bb. Cc dd. Ee ff.", "%", own, "&", strings.Repeat("Long ", 1000)).Replace
	for _, c := range []struct {
		minCutWords    float64
		text, expected string
	}{
		{0, "One. @ Two.", "One. Two."},
		{0, "One. AA, bb! CC dd? Ee  - ff. Two.", "One. Two."},
		{0, "One. Aa bb. Čc dd. Ee ff. Two.", "One. Aa bb. Čc dd. Ee ff. Two."},
		{0, "One.\n\n@ Two.", "One.\n\nTwo."},
		{0, "One. @\r\n\r\nTwo.\n", "One.\r\n\r\nTwo.\n"},
		{0, "One. Aa bb.\n\nCc dd. Ee ff. Two.", "One.\n\nTwo."},
		{0, "@ One. @ Two. @\n", "One. Two."},
		{0, "Go. Go. Go. Go. Go.", "Go."},
		{0, "A.\n*\n*\n*\nB.\n*\n*\n*\nC.", "A.\n*\n*\n*\nB.\n*\n*\n*\nC."},
		{6, "One. @ Two.", "One. Two."},
		{7, "One. @ Two.", "One. @ Two."},
		{7, "One.\n@\nTwo.", "One.\n@\nTwo."},
		{12, "One.\n\n@\n\nTwo.", "One.\n\nTwo."},
		{13, "One.\n\n@\n\nTwo.", "One.\n\n@\n\nTwo."},
		{2, "One.\n\n@\n\n&", "One.\n\n@\n\n&"},
		{1, "One.\n\n@\n\n&", "One.\n\n&"},
		{50, "@ %", "@ %"},
		{50, "% @", "% @"},
		{50, "@\n%", "%"},
		{50, "%\n@", "%"},
		{50, "@ One.", "One."},
		{50, "@", ""},
	} {
		if actual := cutAfter(Settings{Window: 3, MinCutWords: c.minCutWords}, expand("@"), expand(c.text)); actual != expand(c.expected) {
			t.Errorf("%q with MinCutWords %v: actual %q, expected %q", c.text, c.minCutWords, actual, c.expected)
		}
	}
}

func TestVotesAndSelfRepeatsAreKept(t *testing.T) {
	const (
		vote   = "Who is for? (43 members.) Who is against? (Nobody.)\nThe bill has passed."
		result = "There are 80 present. Of them 52 are for. The motion is carried."
		footer = "Call 555 0100\nOpen 9 to 5\nAll rights reserved"
	)
	generateSentences := func(topic string, n int) (s string) {
		for i := range n {
			s += fmt.Sprintf("Rule %c%c on %s binds every keeper of bees in the land.\n", 'a'+i/26, 'a'+i%26, topic)
		}
		return s
	}
	terms, short, long := generateSentences("terms", 8), generateSentences("hives", 8), generateSentences("hives", 100)
	for _, c := range []struct{ name, earlier, text, expected string }{
		{"a vote at the end", vote, short + vote, short + vote},
		{"a vote that is most of the text", result, "Next, fees.\n" + result, "Next, fees.\n" + result},
		{"a footer with numbers", footer, short + footer, strings.TrimSpace(short)},
		{"terms that a statute repeats", "", terms + long + terms + "End.", terms + long + terms + "End."},
		{"the same terms from another text", terms, terms + long + terms + "End.", long + "End."},
		{"a page that says much twice", "", terms + short + terms + "End.", terms + short + "End."},
	} {
		if actual := cutAfter(Settings{Window: 3, MinCutWords: 50}, c.earlier, c.text); actual != c.expected {
			t.Errorf("%s: actual %q", c.name, actual)
		}
	}
}

func TestWindowsIgnoreInvisibleDifferences(t *testing.T) {
	for _, pair := range [][2]string{
		{"Die Straße ist lang. Sie führt zum Fluss.", "DIE STRASSE IST LANG. Sie fu\u0308hrt zum Fl\u00ADuss."},
		{"Ο δρόμος είναι μακρύς. Πάει στο ποτάμι.", "Ο ΔΡΟΜΟΣ ΕΙΝΑΙ ΜΑΚΡΥΣ. ΠΑΕΙ ΣΤΟ ΠΟΤΑΜΙ."},
		{"道は12キロある。川まで続く。", "道は １２ ｷﾛ ある。川まで続く。"},
	} {
		if actual := cutAfter(Settings{Window: 2}, pair[0], pair[1]); actual != "" {
			t.Errorf("%q after %q: %q remains", pair[1], pair[0], actual)
		}
	}
}

func TestWindowsAreEqualWhenTheirWordsAre(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var lines, keys []string
	for range 6000 { // several times maxFoldedSize
		var words []string
		for range rng.IntN(3) {
			words = append(words, []string{"čas", "ČAS", "cas", "12", "KȺ"}[rng.IntN(5)])
		}
		lines = append(lines, "- "+strings.Join(words, []string{" ", "; "}[rng.IntN(2)]))
		keys = append(keys, strings.ToLower(strings.Join(words, " ")))
	}
	c := Cutter{Window: 2, Segments: Lines}
	hashes := c.AppendHashes([]uint64{7}, []byte(strings.Join(lines, "\n")), unknownLanguage)[1:]
	if len(hashes) != len(lines)-1 {
		t.Fatalf("%d windows in %d lines", len(hashes), len(lines))
	}
	hashOf, keyOf := map[string]uint64{"\n": dedup.NoHash}, map[uint64]string{dedup.NoHash: "\n"}
	for i, hash := range hashes {
		key := keys[i] + "\n" + keys[i+1]
		if _, known := hashOf[key]; !known && keyOf[hash] == "" {
			hashOf[key], keyOf[hash] = hash, key
		}
		if hashOf[key] != hash || keyOf[hash] != key {
			t.Fatalf("window %q has the hash of %q", key, keyOf[hash])
		}
	}
}

func TestZeroedNumbersEqualTheRegularExpression(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	number := regexp.MustCompile(`\d+([.,]\d+)?`)
	for range 5000 {
		s := make([]byte, rng.IntN(40))
		for i := range s {
			s[i] = "19., aaaaa/:"[rng.IntN(12)]
		}
		if actual, expected := appendWithZeroedNumbers(nil, s), number.ReplaceAll(s, []byte("0")); string(actual) != string(expected) {
			t.Fatalf("%q: actual %q, expected %q", s, actual, expected)
		}
	}
}

func BenchmarkWindows(b *testing.B) {
	var t []byte
	for i := range 1000 {
		t = fmt.Appendf(t, "To je že %d stavek v besedilu, ki ga nihče ne bo prebral do konca. ", i)
	}
	c := Cutter{Window: 3}
	b.SetBytes(int64(len(t)))
	for hashes := []uint64(nil); b.Loop(); {
		hashes = c.AppendHashes(hashes[:0], t, unknownLanguage)
	}
}

func TestSegmentHashesDoNotDependOnEarlierSegments(t *testing.T) {
	const lines = "Plums ripen\nPick\x01them\nBees swarm"
	c := Cutter{Window: 1, Segments: Lines}
	expected := c.AppendHashes(nil, []byte(strings.ReplaceAll(lines, "\x01", " ")), unknownLanguage)
	// Folding shortens the first prefix, and the second has the separator of Cutter.joined.
	for _, prefix := range []string{"Ｗｉ\u00adｄｅ\n", "a\x01b\x01\n"} {
		if actual := c.AppendHashes(nil, []byte(prefix+lines), unknownLanguage); !slices.Equal(actual[1:], expected) {
			t.Errorf("after %q: actual %x, expected %x", prefix, actual[1:], expected)
		}
	}
}
