package dataset

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// None and Empty represent a missing and an empty value. No value is escaped
// to them, as "no" and "em" are not hexadecimal.
const (
	None  = "%none"
	Empty = "%empty"
)

// AppendFileName appends one safe path element, from which the value can be
// decoded. Letters and digits are kept, and so are -, _ and . at positions where
// they have no special meaning. Every other byte becomes %XX.
func AppendFileName(dst, value []byte, exists bool) []byte {
	switch {
	case !exists:
		return append(dst, None...)
	case len(value) == 0:
		return append(dst, Empty...)
	}
	for i := 0; i < len(value); {
		r, size := utf8.DecodeRune(value[i:])
		isInner := i > 0 && i+size < len(value)
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) ||
			r == '_' && (i > 0 || len(value) == 1 || value[1] != '_') || // load_dataset hides __names
			r == '-' && i > 0 || isInner && strings.ContainsRune(". +,=@()", r) {
			dst = append(dst, value[i:i+size]...)
		} else {
			for _, c := range value[i : i+size] {
				dst = append(dst, '%', "0123456789ABCDEF"[c>>4], "0123456789ABCDEF"[c&15])
			}
		}
		i += size
	}
	return dst
}

// A FileNameSet keeps names distinct on file systems that limit a name's length,
// or ignore case and Unicode normalization, as macOS does.
type FileNameSet map[string]string // from a folded path to the assigned path

// NewFileNameSet returns a FileNameSet that assigns none of the reserved names.
func NewFileNameSet(reserved ...string) FileNameSet {
	names := FileNameSet{}
	for _, name := range reserved {
		names[foldName(name)] = ""
	}
	return names
}

// foldName equates at least the names that case folding does, without linking its tables.
func foldName(name string) string {
	lower := strings.ToLower(strings.ToUpper(norm.NFKD.String(name)))
	return norm.NFKD.String(strings.ReplaceAll(lower, "ß", "ss"))
}

// Assign returns the path for a group, which is the group itself unless that is
// too long or folds to the same name as an earlier one. Then a digest is appended.
func (names FileNameSet) Assign(group string) string {
	const maxBytes = 120
	parent := ""
	for element := range strings.SplitSeq(group, "/") {
		path := parent + element
		assigned, isTaken := names[foldName(path)]
		if isTaken && assigned != path || len(element) > maxBytes {
			digest := sha256.Sum256([]byte(element))
			path = fmt.Sprintf("%s%s%%~%x", parent, strings.ToValidUTF8(element[:min(len(element), maxBytes)], ""), digest[:12])
		}
		names[foldName(path)] = path
		parent = path + "/"
	}
	return strings.TrimSuffix(parent, "/")
}

// AssignValue is Assign for a value that is not yet escaped, such as the name of a dataset.
func (names FileNameSet) AssignValue(value string) string {
	return names.Assign(string(AppendFileName(nil, []byte(value), true)))
}
