package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestSplitSuffix(t *testing.T) {
	for name, expected := range map[string][2]string{
		"news.jsonl.gz": {"news", "jsonl"}, "v1.2.CSV": {"v1.2", "csv"}, "cc.warc.wet.gz": {"cc", "wet"},
		"book.tei.xml": {"book", "tei"}, "p.snappy.parquet": {"p", "parquet"}, "dump.xz": {"dump", ""}, ".txt": {".txt", ""},
	} {
		if stem, format := SplitSuffix(name); [2]string{stem, string(format)} != expected {
			t.Errorf("SplitSuffix(%q) = %q, %q; expected %q", name, stem, format, expected)
		}
	}
}

func TestList(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.jsonl", "b.annotations.jsonl.gz", "a.csv", "README.md", ".x.txt", "c/d/0.parquet", "e.pdf"} {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(dir, filepath.Join(dir, "c/loop")); err != nil {
		t.Fatal(err)
	}
	found, skipped, err := List(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, s := range found {
		actual = append(actual, s.Dataset+" "+s.Name)
	}
	for _, s := range skipped {
		actual = append(actual, filepath.Base(s.Path)+": "+s.Reason)
	}
	expected := []string{"a a.csv", "b b.jsonl", "c c/d/0.parquet", ".x.txt: hidden", "loop: a link to a parent directory",
		"README.md: describes the directory", "b.annotations.jsonl.gz: a sidecar", "e.pdf: no known format"}
	if !slices.Equal(actual, expected) {
		t.Errorf("actual %q\nexpected %q", actual, expected)
	}
	if actual := FindSidecar(found[1].Path, "annotations"); filepath.Base(actual) != "b.annotations.jsonl.gz" {
		t.Errorf("sidecar = %q", actual)
	}
}
