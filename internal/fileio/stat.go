package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// IsMissing reports whether nothing exists at path, after symbolic links are followed.
func IsMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// IsDir reports whether path is a directory, after symbolic links are followed.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// MakeAbsolute is filepath.Abs, but returns path itself if the working directory is unknown.
func MakeAbsolute(path string) string {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	return absolute
}
