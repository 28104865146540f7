// Package extsort stores, sorts and merges runs of 16-byte records. One format
// serves spilling, saved indexes and cluster dedup: a run is its records in
// key order, each two little-endian 64-bit words.
package extsort

import (
	"encoding/binary"
	"io"
	"math/bits"
)

// Record is a sort key and its value.
type Record struct{ Key, Value uint64 }

// RecordSize is the bytes that a record takes, in memory and in a run.
const RecordSize = 16

// Write appends a record to the run that is being written to w.
func Write(w *Buffer, r Record) {
	b := w.Extend(RecordSize)
	binary.LittleEndian.PutUint64(b, r.Key)
	binary.LittleEndian.PutUint64(b[8:], r.Value)
}

func decodeRecord(b []byte) Record {
	_ = b[RecordSize-1]
	return Record{Key: binary.LittleEndian.Uint64(b), Value: binary.LittleEndian.Uint64(b[8:])}
}

// Run is Len sorted records, from byte Offset of Data.
type Run struct {
	Data        io.ReaderAt
	Offset, Len int64
	// Base is added to each value read, so that runs which were numbered
	// separately can be merged.
	Base uint64
}

// Slice returns records from to to-1 of r.
func (r Run) Slice(from, to int64) Run {
	r.Offset += from * RecordSize
	r.Len = to - from
	return r
}

// read fills buf with the records from number i on.
func (r Run) read(buf []byte, i int64) error {
	n, err := r.Data.ReadAt(buf, r.Offset+i*RecordSize)
	if n == len(buf) {
		return nil
	}
	return err
}

const (
	blockRecords = 128
	maxFences    = 1 << 14
)

// Searcher finds keys in a run, which may grow between calls. It caches the
// first key (the fence) of each block that it probed, so that most searches take one read.
type Searcher struct {
	Run    Run
	fences map[int64]uint64
	buf    [blockRecords * RecordSize]byte
	block  []byte // in buf: the records from number start on
	start  int64
}

// Rank returns how many records have a key below key.
func (s *Searcher) Rank(key uint64) (int64, error) {
	blocks := (s.Run.Len + blockRecords - 1) / blockRecords
	if blocks == 0 {
		return 0, nil
	}
	// Steps of a power of two probe the same blocks however long the run gets.
	var block int64
	for step := int64(1) << bits.Len64(uint64(blocks)); step > 0; step /= 2 {
		if block+step >= blocks {
			continue
		}
		first, err := s.getFence(block + step)
		if err != nil {
			return 0, err
		}
		if first < key {
			block += step
		}
	}
	if err := s.loadBlock(block); err != nil {
		return 0, err
	}
	lo, hi := 0, len(s.block)/RecordSize
	for lo < hi {
		if mid := (lo + hi) / 2; decodeRecord(s.block[mid*RecordSize:]).Key < key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return s.start + int64(lo), nil
}

// At returns record number i.
func (s *Searcher) At(i int64) (Record, error) {
	if err := s.loadBlock(i / blockRecords); err != nil {
		return Record{}, err
	}
	return decodeRecord(s.block[(i-s.start)*RecordSize:]), nil
}

// Between returns the records with keys from first to last, both included.
func (r Run) Between(first, last uint64) (Run, error) {
	s := Searcher{Run: r}
	from, to := int64(0), r.Len
	var err error
	if first > 0 {
		from, err = s.Rank(first)
	}
	if err == nil && last+1 != 0 {
		to, err = s.Rank(last + 1)
	}
	return r.Slice(from, to), err
}

func (s *Searcher) getFence(block int64) (uint64, error) {
	if key, ok := s.fences[block]; ok {
		return key, nil
	}
	r, err := s.At(block * blockRecords)
	if err != nil {
		return 0, err
	}
	if s.fences == nil || len(s.fences) >= maxFences {
		s.fences = map[int64]uint64{}
	}
	s.fences[block] = r.Key
	return r.Key, nil
}

func (s *Searcher) loadBlock(block int64) error {
	start := block * blockRecords
	size := min(blockRecords, s.Run.Len-start) * RecordSize
	if s.start == start && int64(len(s.block)) == size {
		return nil
	}
	s.block = nil
	if err := s.Run.read(s.buf[:size], start); err != nil {
		return err
	}
	s.block, s.start = s.buf[:size], start
	return nil
}
