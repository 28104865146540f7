package query

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/tidwall/gjson"

	"jsieve/internal/jsonl"
	"jsieve/internal/text"
)

// yearSyntax finds four digits that no other digit adjoins, or the start of a
// compact timestamp such as 20240131.
var yearSyntax = regexp.MustCompile(`^([12]\d{3})\d{4}(?:\d{6}|T|$)|(?:^|\D)([12]\d{3})(?:\D|$)`)

// The modifiers that paths have beside gjson's own, as in url.@host.
func init() {
	addModifier("host", func(value []byte) []byte {
		host := AppendHost(nil, value)
		if len(host) == 0 {
			return nil
		}
		return jsonl.AppendString(nil, host)
	})
	addModifier("year", func(value []byte) []byte {
		groups := yearSyntax.FindSubmatch(value)
		if groups == nil {
			return nil
		}
		return append(bytes.Clone(groups[1]), groups[2]...)
	})
	addModifier("length", func(value []byte) []byte {
		return strconv.AppendInt(nil, int64(text.CountChars(value)), 10)
	})
}

// addModifier registers a function from a value's text to JSON. A missing value stays missing.
func addModifier(name string, convert func(value []byte) []byte) {
	gjson.AddModifier(name, func(json, _ string) string {
		value := jsonl.Value(json)
		if !value.Exists() {
			return ""
		}
		return string(convert(value.Text()))
	})
}

// AppendHost appends the host of a URL in lower case, without "www.".
func AppendHost(dst, url []byte) []byte {
	host, _ := text.SplitURL(url)
	start := len(dst)
	dst = text.AppendLower(dst, host)
	return append(dst[:start], bytes.TrimPrefix(dst[start:], []byte("www."))...)
}
