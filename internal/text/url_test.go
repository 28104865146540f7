package text

import "testing"

func TestSplitURL(t *testing.T) {
	for url, expected := range map[string][2]string{
		" https://user:secret@Example.org.:8080/a?b#c\n": {"Example.org", "/a?b#c"},
		"example.org/a//b":             {"example.org", "/a//b"},
		"example.org//b":               {"example.org", "//b"},
		"//example.org?to=a@other.org": {"example.org", "?to=a@other.org"},
		"http://[2001:db8::1]:80/":     {"[2001:db8::1]", "/"},
		"":                             {},
	} {
		host, rest := SplitURL([]byte(url))
		if actual := [2]string{string(host), string(rest)}; actual != expected {
			t.Errorf("%q: actual %q, expected %q", url, actual, expected)
		}
	}
}
