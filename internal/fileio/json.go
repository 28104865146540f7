package fileio

import (
	"encoding/json"
	"os"
)

// ReadJSON decodes the file at path into a new T, and passes that to check, which may be nil.
// Every error names the file.
func ReadJSON[T any](path string, check func(*T) error) (*T, error) {
	value := new(T)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, value)
	}
	if err == nil && check != nil {
		err = check(value)
	}
	return value, WrapPathError(path, err)
}
