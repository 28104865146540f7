package tokenizer

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// charsMap is SentencePiece's compiled normalization: a Darts double-array trie whose values are
// offsets into a list of NUL-terminated replacements.
type charsMap struct {
	units        []uint32
	replacements []byte
	kinds        [0x2028]charKind
}

type charKind uint8

const (
	clustering charKind = iota // may join a grapheme cluster
	unchanged
	replaced
)

// standaloneRanges are common characters that never form a grapheme cluster with each other.
var standaloneRanges = [][2]rune{{0, '\r' - 1}, {'\r' + 1, 0x2ff}, {0x370, 0x482}, {0x2010, 0x2027}}

func parseCharsMap(encoded string) (func(dst, text []byte, atStart bool) []byte, error) {
	blob, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(blob) < 8 || binary.LittleEndian.Uint32(blob) < 4 ||
		int(binary.LittleEndian.Uint32(blob)) > len(blob)-4 {
		return nil, errors.New("precompiled_charsmap is corrupt")
	}
	size := binary.LittleEndian.Uint32(blob)
	m := &charsMap{units: make([]uint32, size/4), replacements: blob[4+size:]}
	for i := range m.units {
		m.units[i] = binary.LittleEndian.Uint32(blob[4+4*i:])
	}
	for _, span := range standaloneRanges {
		for r := span[0]; r <= span[1]; r++ {
			m.kinds[r] = unchanged
			if _, found := m.lookUp(utf8.AppendRune(nil, r)); found {
				m.kinds[r] = replaced
			}
		}
	}
	return m.apply, nil
}

// lookUp returns the replacement of the shortest prefix of key that has one, as the library does.
func (m *charsMap) lookUp(key []byte) (replacement []byte, found bool) {
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(m.units[0])
	for _, c := range key {
		at ^= uint32(c)
		if c == 0 || int(at) >= len(m.units) || m.units[at]&(1<<31|0xff) != uint32(c) {
			break
		}
		unit := m.units[at]
		at ^= offset(unit)
		if unit&(1<<8) != 0 && int(at) < len(m.units) {
			start := min(int(m.units[at]&^(1<<31)), len(m.replacements))
			replacement, _, _ = bytes.Cut(m.replacements[start:], []byte{0})
			return replacement, true
		}
	}
	return nil, false
}

// apply replaces entire grapheme clusters of under six bytes, and otherwise single characters.
func (m *charsMap) apply(dst, text []byte, _ bool) []byte {
	const maxCluster = 5
	// The text before copied is done, and the character at last may yet start a cluster.
	copied, last, before := 0, 0, len(dst)
	mayCluster := false
	for i, r := range asString(text) {
		mayCluster = int(r) >= len(m.kinds) || m.kinds[r] == clustering
		if mayCluster {
			break
		}
		last = i
		if m.kinds[r] == replaced {
			dst = append(dst, text[copied:i]...)
			before, copied = len(dst), i+utf8.RuneLen(r)
			replacement, _ := m.lookUp(text[i:copied])
			dst = append(dst, replacement...)
		}
	}
	if !mayCluster {
		return append(dst, text[copied:]...)
	}
	if copied > last {
		dst = dst[:before]
	} else {
		dst = append(dst, text[copied:last]...)
	}
	for clusters := graphemes.FromBytes(text[last:]); clusters.Next(); {
		cluster := clusters.Value()
		if len(cluster) <= maxCluster {
			if replacement, found := m.lookUp(cluster); found {
				dst = append(dst, replacement...)
				continue
			}
		}
		for len(cluster) > 0 {
			_, size := utf8.DecodeRune(cluster)
			replacement, found := m.lookUp(cluster[:size])
			if !found {
				replacement = cluster[:size]
			}
			dst, cluster = append(dst, replacement...), cluster[size:]
		}
	}
	return dst
}
