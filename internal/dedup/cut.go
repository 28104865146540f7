package dedup

import (
	"errors"

	"jsieve/internal/text"
)

// Cut is a repeated passage that is removed from a text.
type Cut struct {
	text.Span
	WordCount int
	// Matches are those whose hashes cover it.
	Matches []Match
}

// Edit is a text after its repeats were cut. It is valid until the cutter that
// returned it is used again.
type Edit struct {
	Cuts []Cut
	// Text is what remains, if there are Cuts.
	Text []byte
}

// ErrHashCount is returned for matches that do not fit the text that they are applied to.
var ErrHashCount = errors.New("the text has fewer hashes than when it was signed: run --sign again")
