package regex

import "jsieve/internal/platform/cpu"

func scan(text []byte, n int, p *[3]probe) int {
	if n < 32 || !cpu.HasAVX2 {
		return scanPortable(text, n, p)
	}
	return scanAVX2(&text[0], n, p)
}

// scanAVX2 is scanPortable for n of at least 32.
//
//go:noescape
func scanAVX2(text *byte, n int, p *[3]probe) int
