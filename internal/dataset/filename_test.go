package dataset

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDistinctValuesGetDistinctLocalNames(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "A", ".", "/", `\`, "%", "~", "2F", "č", "c\u030c", "ß", "ss", " ", "\x00", strings.Repeat("x", 70)})
	value := rapid.Map(rapid.SliceOfN(piece, 1, 5), func(pieces []string) string { return strings.Join(pieces, "") })
	rapid.Check(t, func(t *rapid.T) {
		names, taken := NewFileNameSet(), map[string]string{}
		for _, v := range rapid.SliceOfDistinct(value, rapid.ID).Draw(t, "values") {
			escaped := string(AppendFileName(nil, []byte(v), true))
			if decoded, err := url.PathUnescape(escaped); decoded != v {
				t.Fatalf("%q decodes to %q, %v", escaped, decoded, err)
			}
			name := names.Assign(escaped)
			if other, collides := taken[foldName(name)]; collides || !filepath.IsLocal(name) || strings.Contains(name, "/") || name[0] == '.' || len(name) > 255 {
				t.Fatalf("%q is named %q (as is %q)", v, name, other)
			}
			taken[foldName(name)] = v
		}
	})
}
