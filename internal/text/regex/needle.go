package regex

import (
	"bytes"
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A maskedByte matches every byte b with b|mask == value.
type maskedByte struct{ value, mask byte }

// bits estimates the information content of the byte in prose.
func (m maskedByte) bits() float64 {
	switch {
	case strings.IndexByte(" aeinorst", m.value) >= 0, m.value >= 0xC0:
		return 3.5
	case 'a' <= m.value && m.value <= 'z':
		return 5
	}
	return max(8-float64(bits.OnesCount8(m.mask)), 1)
}

// A needle is a string of masked bytes.
type needle struct {
	bytes  []maskedByte
	bits   float64
	probes [3]probe // its rarest bytes, which the search tests first
}

// The layout of a probe is known to needle_amd64.s.
type probe struct {
	offset int
	maskedByte
}

const maxNeedleBytes = 32 // bounds the work at each position

func newNeedle(of []maskedByte) needle {
	n := needle{bytes: of[:min(len(of), maxNeedleBytes)]}
	var probes []probe
	for offset, b := range n.bytes {
		n.bits += b.bits()
		probes = append(probes, probe{offset: offset, maskedByte: b})
	}
	slices.SortStableFunc(probes, func(a, b probe) int { return cmp.Compare(b.bits(), a.bits()) })
	for i := range n.probes {
		n.probes[i] = probes[i%len(probes)]
	}
	return n
}

// index returns the first offset of the needle in text, or -1.
func (n *needle) index(text []byte) int {
	for at, last := 0, len(text)-len(n.bytes); at <= last; at++ {
		skip := scan(text[at:], last-at+1, &n.probes)
		if skip < 0 {
			break
		}
		at += skip
		if n.isPrefixOf(text[at:]) {
			return at
		}
	}
	return -1
}

func (n *needle) isPrefixOf(text []byte) bool {
	for i, b := range n.bytes {
		if text[i]|b.mask != b.value {
			return false
		}
	}
	return true
}

func containsAny(text []byte, needles []needle) bool {
	for i := range needles {
		if needles[i].index(text) >= 0 {
			return true
		}
	}
	return false
}

// scanPortable returns the first of the positions 0 to n-1 that passes all the
// probes, or -1. The text must extend to the last probe.
func scanPortable(text []byte, n int, p *[3]probe) int {
	a, b, c := text[p[0].offset:][:n], text[p[1].offset:][:n], text[p[2].offset:][:n]
	for i := 0; i < n; i++ {
		if p[0].mask == 0 {
			skip := bytes.IndexByte(a[i:], p[0].value)
			if skip < 0 {
				break
			}
			i += skip
		}
		if (a[i]|p[0].mask^p[0].value)|(b[i]|p[1].mask^p[1].value)|(c[i]|p[2].mask^p[2].value) == 0 {
			return i
		}
	}
	return -1
}
