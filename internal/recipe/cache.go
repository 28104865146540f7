package recipe

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"jsieve/internal/cli/spec"
	"jsieve/internal/fileio"
)

// cache holds the output of `COMMAND ARGS --describe` and the digests of files.
// It is safe for concurrent use, and computes each value once.
type cache struct {
	descriptions, digests sync.Map
}

func computeOnce[T any](values *sync.Map, key string, compute func() (T, error)) (T, error) {
	getValue, _ := values.LoadOrStore(key, sync.OnceValues(compute))
	return getValue.(func() (T, error))()
}

// describe has a command validate args and report the resulting value of each flag.
func (c *cache) describe(command string, args []string) (*spec.Description, error) {
	return computeOnce(&c.descriptions, command+"\x00"+strings.Join(args, "\x00"), func() (*spec.Description, error) {
		output, err := exec.Command(command, append([]string{"--describe"}, args...)...).Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
			message, _, _ := bytes.Cut(exit.Stderr, []byte("\nTry '"))
			return nil, errors.New(string(bytes.TrimSpace(message)))
		}
		description := new(spec.Description)
		if err == nil {
			err = json.Unmarshal(output, description)
		}
		if err != nil {
			return nil, fmt.Errorf("%s --describe: %w", command, err)
		}
		return description, nil
	})
}

// digestPath hashes the contents of a file, or of the files in a directory.
func (c *cache) digestPath(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	return computeOnce(&c.digests, path, func() (string, error) {
		paths := []string{path}
		if fileio.IsDir(path) {
			var err error
			paths, err = fileio.Walk(path)
			if err != nil {
				return "", err
			}
		}
		hash := sha256.New()
		root := path
		for _, path := range paths {
			if strings.Contains(path, "/__pycache__/") {
				continue // Python writes these when the build runs it
			}
			if name, _ := filepath.Rel(root, path); name != "." { // renaming a file of a directory changes it too
				fmt.Fprintf(hash, "%q", name)
			}
			file, err := os.Open(path)
			if err == nil {
				_, err = io.Copy(hash, file)
				file.Close()
			}
			if err != nil {
				return "", fileio.WrapPathError(path, err)
			}
		}
		return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
	})
}
