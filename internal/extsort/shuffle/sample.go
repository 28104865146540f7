package shuffle

import "math"

// Sampler determines, in one pass and constant memory, which keys may be among the n smallest. Of N
// keys it admits about n(1 + ln(N/n)).
type Sampler struct {
	n      int64
	counts [binCount]int64
	last   int   // the highest bin that is still needed
	below  int64 // the keys admitted to the bins under last
}

// Keys are counted in sixteen bins for each doubling.
const binCount = 65*16 + 1

func getBin(key uint64) int {
	const fractionBits, exponentOfOne = 52, 1023
	return int(math.Float64bits(float64(key|1))>>(fractionBits-4)) - exponentOfOne<<4
}

// NewSampler returns a Sampler for the n smallest keys.
func NewSampler(n int64) *Sampler { return &Sampler{n: n, last: binCount - 1} }

// Admit reports whether the key is needed.
func (s *Sampler) Admit(key uint64) bool {
	bin := getBin(key)
	if bin >= s.last {
		return bin == s.last
	}
	s.counts[bin]++
	s.below++
	for s.below >= s.n && s.last > 0 {
		s.last--
		s.below -= s.counts[s.last]
	}
	return true
}
