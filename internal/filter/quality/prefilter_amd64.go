package quality

import "jsieve/internal/platform/cpu"

func (t *pairTables) indexCandidate(doc []byte) int {
	clean := 0
	if cpu.HasAVX2 {
		clean = skipCleanAVX2(doc, t)
	}
	return clean + t.indexCandidatePortable(doc[clean:])
}

// skipCleanAVX2 stops at the first candidate pair, or within 32 bytes of the end.
//
//go:noescape
func skipCleanAVX2(doc []byte, tables *pairTables) int
