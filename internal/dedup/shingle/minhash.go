package shingle

import (
	"math"
	"slices"

	"jsieve/internal/dedup"
	"jsieve/internal/text"
)

// Banding divides a MinHash signature into Bands of Rows values. Two texts match
// when any entire band is equal.
type Banding struct{ Bands, Rows int }

// FineWeb is the banding of the FineWeb corpus.
var FineWeb = Banding{Bands: 14, Rows: 8}

// MaxValues bounds Bands times Rows.
const MaxValues = 1 << 14

// MatchProbability returns the probability that texts of a Jaccard similarity match.
func (b Banding) MatchProbability(similarity float64) float64 {
	return 1 - math.Pow(1-math.Pow(similarity, float64(b.Rows)), float64(b.Bands))
}

// ForThreshold returns the strictest banding, with no more values than FineWeb's, that
// finds three in four pairs at threshold. For 0.75 that is FineWeb's own.
func ForThreshold(threshold float64) Banding {
	values := FineWeb.Bands * FineWeb.Rows
	for rows := values; ; rows-- {
		banding := Banding{Bands: values / rows, Rows: rows}
		if rows == 1 || banding.MatchProbability(threshold) >= 0.75 {
			return banding
		}
	}
}

// lanes permutations are applied in one pass: seven vectors of eight.
const lanes = 56

// MinHasher hashes the bands of texts. It serves one goroutine.
type MinHasher struct {
	Banding
	shingler      *shingler
	multipliers   []uint32
	minima        []uint32
	initialMinima []uint32
}

// NewMinHasher returns a MinHasher of n-word shingles.
func NewMinHasher(n int, b Banding, version dedup.WordVersion) *MinHasher {
	size := (b.Bands*b.Rows + lanes - 1) / lanes * lanes
	m := &MinHasher{
		Banding:       b,
		shingler:      newShingler(n, version),
		multipliers:   make([]uint32, size),
		minima:        make([]uint32, size),
		initialMinima: slices.Repeat([]uint32{math.MaxUint32}, size),
	}
	for i := range m.multipliers {
		m.multipliers[i] = uint32(text.Mix(text.Mix(uint64(i), 1), 2)>>32) | 1
	}
	return m
}

// Append appends one hash for each band of t.
func (m *MinHasher) Append(hashes []uint64, t []byte) []uint64 {
	copy(m.minima, m.initialMinima)
	for shingles := range m.shingler.listShingles(t) {
		for start := 0; start < len(m.minima); start += lanes {
			updateMinima((*[lanes]uint32)(m.minima[start:]), (*[lanes]uint32)(m.multipliers[start:]), shingles)
		}
	}
	for band := range m.Bands {
		hash, rows := uint64(band), m.minima[band*m.Rows:][:m.Rows]
		for ; len(rows) > 1; rows = rows[2:] {
			hash = text.Mix(hash, uint64(rows[0])|uint64(rows[1])<<32)
		}
		if len(rows) == 1 {
			hash = text.Mix(hash, uint64(rows[0]))
		}
		hashes = append(hashes, hash)
	}
	return hashes
}

// updateMinimaPortable lowers each minimum to the least product of its multiplier and
// half a shingle. Lanes alternate between the two halves, so that a band depends on
// all 64 bits: with 32, short texts would collide in any large corpus.
func updateMinimaPortable(minima, multipliers *[lanes]uint32, shingles []uint64) {
	for i := 0; i < lanes; i += 4 {
		m0, m1, m2, m3 := minima[i], minima[i+1], minima[i+2], minima[i+3]
		a0, a1, a2, a3 := multipliers[i], multipliers[i+1], multipliers[i+2], multipliers[i+3]
		for _, shingle := range shingles {
			low, high := uint32(shingle), uint32(shingle>>32)
			m0, m1, m2, m3 = min(m0, a0*low), min(m1, a1*high), min(m2, a2*low), min(m3, a3*high)
		}
		minima[i], minima[i+1], minima[i+2], minima[i+3] = m0, m1, m2, m3
	}
}
