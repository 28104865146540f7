package cli

import (
	"fmt"
	"io"
	"os"

	"jsieve/internal/fileio"
)

// CheckEmptyInput fails if the input had no documents and --allow-empty is not
// set. A command calls it after Stream, before it replaces the existing,
// non-empty output at path. The -o file is checked without it.
func (e *Env) CheckEmptyInput(path string) error {
	if !e.isInputEmpty() {
		return nil
	}
	return fmt.Errorf("the input has no documents, so %s is left unchanged (use --allow-empty to replace it)", path)
}

func (e *Env) isInputEmpty() bool {
	return e.streamed && !e.allowEmpty && e.Report.In.Documents == e.Report.Bad.Documents
}

// CheckEmptyInputFile is CheckEmptyInput for a file that may be missing or empty.
func (e *Env) CheckEmptyInputFile(path string) error {
	if e.isInputEmpty() && hasContent(path) {
		return e.CheckEmptyInput(path)
	}
	return nil
}

// hasContent reports whether path is a file that an output would replace, and
// is not empty after decompression.
func hasContent(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 || fileio.IsWrittenInPlace(path) {
		return false
	}
	file, err := fileio.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	_, err = io.ReadFull(file, make([]byte, 1))
	return err != io.EOF //nolint:errorlint // as io.ReadFull specifies
}
