//go:build !amd64

package quality

func (t *pairTables) indexCandidate(doc []byte) int { return t.indexCandidatePortable(doc) }
