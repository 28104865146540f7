package counter

import (
	"io"
	"slices"
)

// BeginPiece starts a piece of a run, so that several Stores can write one run
// in parallel. previousKey must share with the piece's first key exactly the
// prefix that the last key of the preceding pieces does.
func (s *Store) BeginPiece(previousKey []byte) {
	s.Writer = *NewWriter(&s.scratch.Buffer)
	s.lastKey = slices.Clone(previousKey)
	s.index.nextOffset = minFenceInterval
}

// EndPiece returns the piece, which only Concat can use.
func (s *Store) EndPiece() (Run, error) {
	return s.getOpenRun(), s.scratch.Err()
}

// Concat returns the run that consists of the pieces, without copying them.
func Concat(pieces []Run) Run {
	var data concatReader
	var index fenceIndex
	var size int64
	for _, piece := range pieces {
		for _, f := range append(piece.fences, fence{key: piece.lastKey, offset: piece.data.Size()}) {
			if f.offset > 0 {
				index.observe(f.key, size+f.offset)
			}
		}
		size += piece.data.Size()
		data.pieces, data.ends = append(data.pieces, piece.data), append(data.ends, size)
	}
	return Run{data: io.NewSectionReader(&data, 0, size), fences: index.fences}
}

type concatReader struct {
	pieces []*io.SectionReader
	ends   []int64
}

// ReadAt relies on the SectionReader around it to stay inside the data.
func (r *concatReader) ReadAt(p []byte, offset int64) (int, error) {
	total := 0
	for i, _ := slices.BinarySearch(r.ends, offset+1); total < len(p); i++ {
		available := r.ends[i] - offset
		size := int(min(available, int64(len(p)-total)))
		n, err := r.pieces[i].ReadAt(p[total:total+size], r.pieces[i].Size()-available)
		total += n
		offset += int64(n)
		if n < size {
			return total, err
		}
	}
	return total, nil
}
