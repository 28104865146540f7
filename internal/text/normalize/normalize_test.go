package normalize

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestForms(t *testing.T) {
	for _, c := range []struct {
		form         Form
		in, expected string
	}{
		{BERT, " Yes—no: 3.14, he’ll\n\tgo! ", "yes no 3 14 he ll go"},
		{BERT, "Straße Łódź ÆRØ İzmir Việt ŉ", "strasse lodz aero izmir viet n"},
		{BERT, "Acme™ ﬁne ＷＩＤＥ m² cafe\u0301s hy\u00adphen", "acme fine wide m cafes hyphen"},
		{BERT, "один й два 語", ""},
		{NFC, "\ufeff Zaz\u0307o\u0301łc\u0301  \u00a0gęślą \r\n\r\n\r\n\u00a0 b\rc\u2029d\n", "Zażółć gęślą\n\n  b\nc\n\nd"},
		{NFC, "ﬁ ² ™", "ﬁ ² ™"},
		{NFKC, " ﬁ\u00a0 ² ™ ＡＢ１\u3000ｶﾞ e\u0301 ¨\r\n", "fi 2 TM AB1 ガ é \u0308"},
	} {
		if actual := string(c.form.Append(nil, []byte(c.in))); actual != c.expected {
			t.Errorf("%s(%q) = %q, expected %q", c.form, c.in, actual, c.expected)
		}
	}
}

func referenceBERT(text string) string {
	var out []byte
	for _, r := range text {
		var kept bool
		if out, kept = appendASCII(out, []byte(string(r))); !kept {
			out = append(out, ' ')
		}
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

var inner, blank = regexp.MustCompile(`([^ \t\n])[ \t]+`), regexp.MustCompile(`[ \t]*\n([ \t]*\n)+`)

func referenceNFC(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u00a0", " ", "\u2003", " ", "\u3000", " ", "\ufeff", "").Replace(text)
	text = strings.ReplaceAll(inner.ReplaceAllString(strings.TrimSpace(text), "$1 "), " \n", "\n")
	return norm.NFC.String(blank.ReplaceAllString(text, "\n\n"))
}

func checkAgainstReference(t *testing.T) {
	pieces := []string{"a", "Z", "7", "plain words go on and on here", " ", " ", "\n", "\r\n", "\r", "\t", "\u00a0", "\u0085", "\u2003", "\ufeff",
		"@", "[", "`", "{", "/", ":", "\x10", "č", "Ł", "ß", "ĳ", "×", "«", "’", "\u0301", "и", "\u0306", "\u212b", "ᄀ", "ᅡ", "😀",
		"中文，", "\u3000", "か", "\u3099", "가", "ก", "\u0e38", "\u0e48", "\u094d", "\u0958", "\u0316", "\u0651", "\u064e", "ή", "\U0001d165"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 80).Draw(t, "pieces"), "")
		for form, expected := range map[Form]string{BERT: referenceBERT(text), NFC: referenceNFC(text)} {
			if actual := string(form.Append([]byte("e"), []byte(text))); actual != "e"+expected {
				t.Fatalf("%s(%q) = %q, expected %q", form, text, actual[1:], expected)
			}
			if again := string(form.Append(nil, []byte(expected))); again != expected {
				t.Fatalf("%s changes its own output %q to %q", form, expected, again)
			}
		}
	})
}

func TestFormsEqualReference(t *testing.T) { checkAgainstReference(t) }
