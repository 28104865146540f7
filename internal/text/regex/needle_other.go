//go:build !amd64

package regex

func scan(text []byte, n int, p *[3]probe) int { return scanPortable(text, n, p) }
