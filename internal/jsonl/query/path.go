// Package query reads the paths and conditions that users type.
package query

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"jsieve/internal/jsonl"
)

// A Path names a value in a document. A field whose key is the entire path
// takes precedence; otherwise it is a gjson path. Its first name is looked up as
// any field is: under "metadata", then at the top level. Its plain names are
// resolved from the parser's index, so gjson never has to scan the text.
type Path struct {
	source string
	names  []string
	rest   string // from the first part that is not a plain name
}

// ParsePath parses a path.
func ParsePath(source string) (Path, error) {
	p := Path{source: source}
	if source == "" || source[0] == '.' {
		return p, fmt.Errorf("%q: a path starts with a name, as in metadata.rejected.rule", source)
	}
	if _, balanced := indexOutside(source, ""); !balanced {
		return p, fmt.Errorf("%q: a bracket or quote is left open", source)
	}
	var name []byte
	for i, start := 0, 0; i <= len(source); i++ {
		switch {
		case i == len(source) || source[i] == '.':
			p.names, name, start = append(p.names, string(name)), nil, i+1
		case source[i] == '\\' && i+1 < len(source):
			i++
			name = append(name, source[i])
		case source[i] == '[' && i > start:
			return p, errors.New(strconv.Quote(source) + ": an index follows a dot, as in tags.0")
		case strings.IndexByte("*?|", source[i]) >= 0, i == start && strings.IndexByte("#@![{", source[i]) >= 0:
			p.rest = source[start:]
			return p, nil
		default:
			name = append(name, source[i])
		}
	}
	return p, nil
}

// FieldPath is ParsePath for a name that may be any key, such as a CSV column:
// if source is not a valid path, it matches only the field with that key.
func FieldPath(source string) Path {
	path, err := ParsePath(source)
	if err != nil {
		return Path{source: source, names: []string{source}}
	}
	return path
}

// ParsePaths parses lists of paths that commas separate.
func ParsePaths(lists []string) (paths []Path, err error) {
	for _, list := range lists {
		for more := true; more; {
			end, _ := indexOutside(list, ",")
			path, err := ParsePath(strings.TrimSpace(list[:end]))
			if err != nil {
				return nil, err
			}
			paths, more, list = append(paths, path), end < len(list), list[min(end+1, len(list)):]
		}
	}
	return paths, nil
}

// indexOutside finds the first of chars that is not escaped, quoted or in
// brackets, or else the end.
func indexOutside(s, chars string) (at int, balanced bool) {
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i, true
		}
	}
	return len(s), depth == 0 && !quoted
}

// String returns the path as it was typed.
func (p *Path) String() string { return p.source }

// Get returns the value at the path, or nil.
func (p *Path) Get(d *jsonl.Doc) jsonl.Value {
	if len(p.names) != 1 || len(p.names[0]) != len(p.source) {
		if literal := d.Field(p.source); literal != nil {
			return literal
		}
	}
	var v jsonl.Value
	names := p.names
	switch {
	case len(names) == 0:
		v = d.Line()
	case names[0] == "metadata" && len(names) > 1:
		v, names = d.Metadata(names[1]), names[2:]
	case names[0] == "id" && d.ID().Exists(), names[0] == "text" && d.Top("text").Exists():
		v, names = d.Top(names[0]), names[1:]
	default:
		v, names = d.Field(names[0]), names[1:]
	}
	for _, name := range names {
		v = findMember(v, name)
	}
	if p.rest != "" {
		v = jsonl.Value(gjson.GetBytes(v, p.rest).Raw)
	}
	return v
}

func findMember(v jsonl.Value, name string) jsonl.Value {
	if !v.IsArray() {
		return v.Get(name)
	}
	index, err := strconv.Atoi(name)
	for element := range v.Elements() {
		if index--; err == nil && index == -1 {
			return element
		}
	}
	return nil
}

// Number returns a number, also one that is written as a string, as every
// number that came from a CSV file is.
func Number(v jsonl.Value) (float64, bool) {
	text := v.Text()
	if len(text) == 0 || text[0] > '9' { // fail without making an error
		return 0, false
	}
	return jsonl.Value(text).Float()
}
