package modelfile

import (
	"os"
	"runtime/debug"

	"jsieve/internal/fileio"
	"jsieve/internal/tokenizer"
)

// OpenTokenizer loads the tokenizer.json at path, and also returns the file's content.
func OpenTokenizer(path string, options tokenizer.Options) (t *tokenizer.Tokenizer, content []byte, err error) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // Garbage collection would add a third to the loading time.
	content, err = os.ReadFile(path)
	if err == nil {
		t, err = tokenizer.Parse(content, options)
	}
	return t, content, fileio.WrapPathError(path, err)
}
