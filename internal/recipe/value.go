package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"jsieve/internal/fileio"
)

// Value is a YAML value with its source location. A scalar keeps its literal
// text, so that `no` can be the code of Norwegian and not a boolean.
type Value struct {
	Kind     Kind
	Text     string
	Items    []*Value
	Fields   map[string]*Value
	Location string // "file:line"
	File     string
}

// Kind is the type of a Value.
type Kind int

// The kinds.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

func readFile(path string) (*Value, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return newMap(path), nil
	} else if err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	var second any
	if err := decoder.Decode(&second); second != nil || err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: holds a second YAML document, after ---", path)
	}
	// The library's own decoding rejects duplicate keys and excessive alias expansion.
	if err := document.Decode(new(any)); err != nil {
		return nil, fileio.WrapPathError(path, err)
	}
	root, err := convertNode(document.Content[0], path)
	if err != nil {
		return nil, err
	}
	return root.asMap("the config")
}

func convertNode(node *yaml.Node, file string) (*Value, error) {
	v := &Value{Location: fmt.Sprintf("%s:%d", file, node.Line), File: file}
	switch node.Kind {
	case yaml.AliasNode:
		return convertNode(node.Alias, file)
	case yaml.SequenceNode:
		v.Kind = List
		for _, child := range node.Content {
			item, err := convertNode(child, file)
			if err != nil {
				return nil, err
			}
			v.Items = append(v.Items, item)
		}
	case yaml.MappingNode:
		var children map[string]yaml.Node
		if err := node.Decode(&children); err != nil { // resolves <<
			return nil, fileio.WrapPathError(file, err)
		}
		v.Kind, v.Fields = Map, map[string]*Value{}
		for key, child := range children {
			field, err := convertNode(&child, file)
			if err != nil {
				return nil, err
			}
			v.Fields[key] = field
		}
		for i := 0; i < len(node.Content); i += 2 { // a block starts a line below its key
			if key := node.Content[i]; v.Fields[key.Value] != nil {
				v.Fields[key.Value].Location = fmt.Sprintf("%s:%d", file, key.Line)
			}
		}
	default:
		v.Kind = Scalar
		v.Text = node.Value
		switch node.ShortTag() {
		case "!!null":
			v.Kind, v.Text = Null, ""
		case "!!int":
			v.Text = strings.ReplaceAll(v.Text, "_", "")
		}
	}
	return v, nil
}

func newMap(location string) *Value {
	return &Value{Kind: Map, Fields: map[string]*Value{}, Location: location}
}

// withText returns a scalar that has the location of v, for error messages.
func (v *Value) withText(text string) *Value {
	return &Value{Kind: Scalar, Text: text, Location: v.Location, File: v.File}
}

func (v *Value) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", v.Location, fmt.Sprintf(format, args...))
}

// asMap returns v if it is a map, and an empty map if it is null.
func (v *Value) asMap(name string) (*Value, error) {
	switch v.Kind {
	case Map:
		return v, nil
	case Null:
		return newMap(v.Location), nil
	}
	return nil, v.errorf("%s must hold keys and values", name)
}

// checkScalar accepts a missing value too.
func (v *Value) checkScalar(name string) error {
	if v != nil && v.Kind > Scalar {
		return v.errorf("%s must be one plain value", name)
	}
	return nil
}

// get follows keys, and returns nil where one is missing.
func (v *Value) get(keys ...string) *Value {
	for _, key := range keys {
		if v == nil {
			break
		}
		v = v.Fields[key]
	}
	return v
}

// set puts value under section.key, creating the section if it is missing.
func (v *Value) set(section, key string, value *Value) {
	if s := v.Fields[section]; s == nil || s.Kind == Null {
		v.Fields[section] = newMap(value.Location)
	}
	if s := v.Fields[section]; s.Kind == Map { // anything else is reported when the section is checked
		s.Fields[key] = value
	}
}

func (v *Value) listKeys() []string { return slices.Sorted(maps.Keys(v.Fields)) }

func (v *Value) getText() string {
	if v == nil {
		return ""
	}
	return v.Text
}

// parseBool also accepts the literals of YAML 1.1, which PyYAML implements.
func (v *Value) parseBool(name string) (bool, error) {
	switch strings.ToLower(v.Text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, v.errorf("%s must be true or false", name)
}

// mergeValues merges over into a copy of base, recursively for maps. Lists and
// scalars replace the value in base.
func mergeValues(base, over *Value) *Value {
	if over == nil {
		return base
	}
	if base == nil || base.Kind != Map || over.Kind != Map {
		return over
	}
	result := newMap(over.Location)
	maps.Copy(result.Fields, base.Fields)
	for key, value := range over.Fields {
		result.Fields[key] = mergeValues(base.Fields[key], value)
	}
	return result
}

// listTexts returns a scalar's text, a list's items, or a map's key=value pairs.
func (v *Value) listTexts() (texts []string) {
	if v.Kind == Scalar {
		return []string{v.Text}
	}
	for _, item := range v.Items {
		texts = append(texts, item.Text)
	}
	for _, key := range v.listKeys() {
		if field := v.Fields[key]; field.Kind != Null {
			texts = append(texts, key+"="+strings.Join(field.listTexts(), ","))
		}
	}
	return texts
}
