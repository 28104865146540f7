package recipe

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDirectoryDigestDependsOnNamesButNotOnLocation(t *testing.T) {
	digestDirectory := func(fileName string) string {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, fileName), []byte("content"), 0o666); err != nil {
			t.Fatal(err)
		}
		digest, err := new(cache).digestPath(dir)
		if err != nil {
			t.Fatal(err)
		}
		return digest
	}
	original := digestDirectory("en.txt")
	if moved, renamed := digestDirectory("en.txt"), digestDirectory("de.txt"); moved != original || renamed == original {
		t.Errorf("digests: original %s, moved %s, renamed %s", original, moved, renamed)
	}
}
