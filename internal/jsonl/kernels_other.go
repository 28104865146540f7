//go:build !amd64

package jsonl

import "unicode/utf8"

func encodeFastPath(dst, src []byte) (written, read int) {
	n := copyPlain(dst, src)
	return n, n
}

func decodeFastPath(dst, src []byte) (written, read int) { return encodeFastPath(dst, src) }

func isUTF8(data []byte) bool { return utf8.Valid(data) }
