// Package jsonl reads the fields of one JSON line and splices edits into its
// bytes, so that whatever a command does not change comes out as it went in.
//
// It accepts what Python's json module writes: RFC 8259 plus NaN, Infinity and
// lone surrogate escapes. Of two equal keys the last counts, as in Python.
package jsonl

import (
	"bytes"
	"iter"
	"math"
	"strconv"
	"unsafe"

	"github.com/valyala/fastjson/fastfloat"
)

// Value is the raw text of one valid JSON value, or nil for a missing field.
type Value []byte

// Exists reports whether the field is there and not null.
func (v Value) Exists() bool { return len(v) > 0 && v[0] != 'n' }

// IsString reports whether v is a JSON string.
func (v Value) IsString() bool { return len(v) > 0 && v[0] == '"' }

// IsObject reports whether v is a JSON object.
func (v Value) IsObject() bool { return len(v) > 0 && v[0] == '{' }

// IsArray reports whether v is a JSON array.
func (v Value) IsArray() bool { return len(v) > 0 && v[0] == '[' }

// Text returns a string's content, nil for null or a missing field, and the
// raw text of anything else. It allocates only for a string with escapes.
func (v Value) Text() []byte {
	switch {
	case !v.Exists():
		return nil
	case !v.IsString():
		return v
	case bytes.IndexByte(v, '\\') < 0:
		return v[1 : len(v)-1]
	}
	return v.AppendText(nil)
}

// AppendText appends what Text returns.
func (v Value) AppendText(dst []byte) []byte {
	if !v.IsString() {
		return append(dst, v.Text()...)
	}
	dst, _, _ = decodeString(dst, v, 1)
	return dst
}

// Int returns v as an integer, and whether it is written as one.
func (v Value) Int() (int64, bool) {
	n, err := fastfloat.ParseInt64(v.view())
	return n, err == nil
}

// Float returns v as a number, and whether it is one. fastfloat's would be off
// in the last digit for some exponents, and so fall on the wrong side of a limit.
func (v Value) Float() (float64, bool) {
	if len(v) == 0 || v[0] == '"' { // avoids the error's copy of a long string
		return 0, false
	}
	f, err := strconv.ParseFloat(v.view(), 64)
	return f, err == nil
}

// FindOffset returns the position of v in container, or -1 unless v is a non-empty subslice of it.
func (v Value) FindOffset(container []byte) int {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(v))) - uintptr(unsafe.Pointer(unsafe.SliceData(container)))
	if len(v) == 0 || offset >= uintptr(len(container)) {
		return -1
	}
	return int(offset)
}

// IsStoredIn reports whether v is a non-empty subslice of container.
func (v Value) IsStoredIn(container []byte) bool { return v.FindOffset(container) >= 0 }

func (v Value) view() string { return unsafe.String(unsafe.SliceData(v), len(v)) }

// Members yields an object's decoded keys and its values, in order.
func (v Value) Members() iter.Seq2[[]byte, Value] {
	return func(yield func([]byte, Value) bool) {
		if !v.IsObject() {
			return
		}
		s := scanner{line: v}
		for more := s.open('}'); more; more = s.next('}') {
			key := s.key()
			if !yield(key, s.value(0)) {
				return
			}
		}
	}
}

// Elements yields an array's values in order.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		s := scanner{line: v}
		for more := s.open(']'); more; more = s.next(']') {
			if !yield(s.value(0)) {
				return
			}
		}
	}
}

// Get returns the value of an object's key, or nil.
func (v Value) Get(key string) (found Value) {
	for k, value := range v.Members() {
		if string(k) == key {
			found = value
		}
	}
	return found
}

// AppendFloat appends f as a JSON number: integers in full, others to six
// significant digits, and null for NaN and the infinities.
func AppendFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(dst, "null"...)
	case f == math.Trunc(f) && math.Abs(f) < 1<<53:
		return strconv.AppendInt(dst, int64(f), 10)
	}
	return strconv.AppendFloat(dst, f, 'g', 6, 64)
}

// AppendKey appends `"key":` to an object under construction, after a comma
// unless it is the first member.
func AppendKey[S string | []byte](dst []byte, key S) []byte {
	if len(dst) > 0 && dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(AppendString(dst, key), ':')
}
