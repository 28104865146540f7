package parquetio

import (
	"bytes"
	"slices"

	"jsieve/internal/jsonl"
	"jsieve/internal/text/ascii"
)

// JSONLColumns returns the columns for the dataset card of JSONL files.
//
// load_dataset parses JSONL with Arrow's own type inference, and only then casts
// to the card's types. Arrow reads "2024-05-18T01:58:10Z" as a timestamp, which
// the cast turns into "2024-05-18 01:58:10". The type JSON prevents that, so a
// column with such strings gets it, unless that would change other values:
// load_dataset takes a string like "12" in a JSON column for a number, and
// rounds all floats to 10 decimals if there is any JSON column.
func (in *Inference) JSONLColumns() ([]Column, error) {
	return in.buildColumns(!in.root.containsType(hasLongFloat))
}

func (f *fieldTypes) containsType(types typeSet) bool {
	return f.types&types != 0 ||
		f.element != nil && f.element.containsType(types) ||
		slices.ContainsFunc(f.members, func(member *fieldTypes) bool { return member.containsType(types) })
}

// isLongFloat reports whether rounding to 10 decimals may change a number.
func isLongFloat(number jsonl.Value) bool {
	const maxDecimals, maxLength = 10, 16
	decimalCount := len(number) - 1 - bytes.IndexByte(number, '.')
	return decimalCount > maxDecimals || len(number) > maxLength || bytes.ContainsAny(number, "eE")
}

// classifyString marks strings that Arrow may read as a timestamp in seconds,
// and strings that may themselves be valid JSON.
func classifyString(text []byte) typeSet {
	const dateLength, maxTimestampLength = len("2006-01-02"), len("2006-01-02T15:04:05+07:00")
	if len(text) == 0 {
		return 0
	}
	first := text[0]
	isDigit := ascii.IsDigit(first)
	if isDigit && len(text) >= dateLength && text[4] == '-' && text[7] == '-' {
		if len(text) <= maxTimestampLength && bytes.IndexByte(text, '.') < 0 {
			return hasTimestampString
		}
		return 0
	}
	switch string(text) {
	case "true", "false", "null", "NaN", "Infinity":
		return hasJSONString
	}
	if isDigit || first <= ' ' || first == '-' || first == '"' || first == '[' || first == '{' {
		return hasJSONString
	}
	return 0
}

// NeedsCast reports whether AppendCastRow would change any observed row.
func NeedsCast(columns []Column) bool {
	return slices.ContainsFunc(columns, func(column Column) bool { return column.NeedsCast })
}

// AppendCastRow appends a JSON object with its values converted as a Parquet
// file stores them: numbers and booleans in a String column become strings, and
// NaN outside a Float column becomes null.
func AppendCastRow(dst []byte, row jsonl.Value, columns []Column) []byte {
	dst = append(dst, '{')
	for key, value := range row.Members() {
		dst = jsonl.AppendKey(dst, key)
		index := slices.IndexFunc(columns, func(column Column) bool { return column.NeedsCast && column.Name == string(key) })
		if index < 0 {
			dst = append(dst, value...)
		} else {
			dst = appendCastValue(dst, value, &columns[index])
		}
	}
	return append(dst, '}')
}

func appendCastValue(dst []byte, value jsonl.Value, column *Column) []byte {
	switch {
	case isNull(value):
		return append(dst, "null"...)
	case column.Kind == Struct:
		return AppendCastRow(dst, value, column.Parts)
	case column.Kind == List:
		dst = append(dst, '[')
		start := len(dst)
		for element := range value.Elements() {
			if len(dst) > start {
				dst = append(dst, ',')
			}
			dst = appendCastValue(dst, element, &column.Parts[0])
		}
		return append(dst, ']')
	case column.Kind == String && !value.IsString():
		return jsonl.AppendString(dst, []byte(value))
	}
	return append(dst, value...)
}
