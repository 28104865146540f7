package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeTestFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadListNormalizesLineEndsAndEncodings(t *testing.T) {
	const expected = "a\n\nč\n"
	for name, content := range map[string]string{
		"LF":           expected,
		"CRLF":         "a\r\n\r\nč\r\n",
		"CR":           "a\r\rč\r",
		"concatenated": "\ufeffa\n\n\ufeffč\n",
		"UTF-16LE":     "\xff\xfea\x00\r\x00\n\x00\n\x00\x0d\x01\n\x00",
	} {
		actual, err := ReadList(writeTestFile(t, "list.txt", []byte(content)))
		if err != nil || string(actual) != expected {
			t.Errorf("%s: actual %q, %v", name, actual, err)
		}
	}
}

func TestReadListNamesTheInvalidLine(t *testing.T) {
	for _, content := range []string{"a\rcaf\xe9\r", "a\nb\x00\n"} {
		_, err := ReadList(writeTestFile(t, "list.txt", []byte(content)))
		if err == nil || !strings.Contains(err.Error(), "list.txt:2: not UTF-8") {
			t.Errorf("%q: actual error %v", content, err)
		}
	}
}
