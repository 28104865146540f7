package jsonl

import (
	"bytes"
)

// AppendStandard appends v in the form that any JSON reader takes: no NaN or
// Infinity (they become null), no lone surrogate, UTF-8 for \u escapes, and no
// white space between tokens. Numbers are copied unchanged.
func AppendStandard(dst []byte, v Value) []byte {
	if v.IsString() {
		return appendStandardString(dst, v)
	}
	for i := 0; i < len(v); i++ {
		switch c := v[i]; c {
		case '"':
			end := FindStringEnd(v, i)
			dst = appendStandardString(dst, v[i:end])
			i = end - 1
		case ' ', '\t', '\r', '\n':
		case 'N':
			dst = append(dst, "null"...)
			i += len("NaN") - 1
		case 'I':
			dst = append(bytes.TrimSuffix(dst, []byte{'-'}), "null"...)
			i += len("Infinity") - 1
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// IsStandard reports whether the string s, which decodes to text, has neither
// \u nor \/ to rewrite. It only counts, so dense escapes cost nothing.
func IsStandard(s Value, text []byte) bool {
	saved := len(s) - len(`""`) - len(text)
	if saved == 0 {
		return true
	}
	// Decoding a short escape takes away one byte and one backslash; a \u takes more bytes.
	if saved != bytes.Count(s, []byte{'\\'})-bytes.Count(text, []byte{'\\'}) {
		return false
	}
	return bytes.IndexByte(s, '/') < 0 || !bytes.Contains(s, []byte(`\/`))
}

// FindStringEnd returns the position after the valid string that opens at v[start].
func FindStringEnd(v []byte, start int) int {
	for end := start + 1; ; end++ {
		end += bytes.IndexByte(v[end:], '"')
		backslashes := 0
		for v[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end + 1
		}
	}
}

func appendStandardString(dst []byte, s Value) []byte {
	if bytes.IndexByte(s, '\\') < 0 {
		return append(dst, s...)
	}
	// The end of dst serves as scratch for the decoded text.
	start := len(dst)
	dst = s.AppendText(dst)
	decoded := len(dst)
	if IsStandard(s, dst[start:]) {
		return append(dst[:start], s...)
	}
	dst = AppendString(dst, dst[start:decoded])
	return append(dst[:start], dst[decoded:]...)
}
