package dedup

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/extsort"
)

// Signer builds the signature of one part of a corpus. A signature is an index
// that also has the repeats, and a documentList.
type Signer struct {
	scheme        Scheme
	partitions    *partitionSet
	documents     *documentList
	ids           *idWriter
	next          Ordinal
	documentCount uint64
}

// NewSigner starts a signature.
func NewSigner(o Options) *Signer {
	return &Signer{scheme: o.Scheme, partitions: newPartitionSet(&o), documents: newDocumentList(&o), ids: newIDWriter(&o)}
}

// Steps returns the steps that add a batch to the signature.
func (s *Signer) Steps() []Step {
	return append(s.partitions.buildSteps(s.admitBatch, addToSorter), Step{Name: "dedup record", Ordered: true, Run: s.recordBatch})
}

func (s *Signer) admitBatch(b *Batch) error {
	b.start = s.next
	s.next += Ordinal(len(b.Hashes))
	return s.partitions.reserveSorters(b)
}

func (s *Signer) recordBatch(b *Batch) error {
	for i, document := range b.documents {
		s.documentCount++
		if document.hashCount > 0 {
			end := b.start + Ordinal(document.hashEnd)
			s.ids.add(idEntry{start: end - Ordinal(document.hashCount), end: end, number: s.documentCount, id: b.getID(i)})
		}
	}
	if err := s.ids.getError(); err != nil {
		return err
	}
	return s.documents.addBatch(b)
}

// Write writes the signature.
func (s *Signer) Write(w io.Writer) error {
	var runs [maxPartitions][]extsort.Run
	err := s.partitions.forEach(func(index int, p *partition) (err error) {
		runs[index], err = p.sorter.Runs()
		return err
	})
	if err != nil {
		return err
	}
	file := newFileWriter(w)
	trailer := footer{Kind: signatureFile, Scheme: s.scheme, OrdinalCount: s.next, DocumentCount: s.documentCount}
	trailer.Run = file.writeSection(func(w *extsort.Buffer) error {
		for _, partitionRuns := range runs {
			if err := extsort.Merge(partitionRuns, s.partitions.memory/2).WriteAll(w); err != nil {
				return err
			}
		}
		return nil
	})
	trailer.DocumentList = file.copySection(s.documents.newReader())
	s.ids.writeSections(file, &trailer)
	return file.finish(trailer)
}

// Close releases the memory and the disk space.
func (s *Signer) Close() {
	s.partitions.close()
	s.documents.close()
	s.ids.close()
}

// Range is interval Number, from 0, of Count equal intervals of all hash values.
type Range struct {
	Number int
	Count  int `json:"Of"`
}

// MaxRanges bounds Range.Count, because a Filter keeps the repeats file of every range open.
const MaxRanges = 2048

var allHashes = Range{Number: 0, Count: 1}

// getSubrange returns interval number of count equal intervals of r.
func (r Range) getSubrange(number, count int) Range {
	return Range{Number: r.Number*count + number, Count: r.Count * count}
}

// getBounds returns the least and the greatest hash of r.
func (r Range) getBounds() (first, last uint64) {
	first, _ = bits.Div64(uint64(r.Number), 0, uint64(r.Count))
	if r.Number+1 == r.Count {
		return first, math.MaxUint64
	}
	next, _ := bits.Div64(uint64(r.Number+1), 0, uint64(r.Count))
	return first, next - 1
}

// Find writes the repeats file for one range of the signatures, which are in
// corpus order. It returns the number of repeats.
func Find(o Options, signatures []Source, hashRange Range, w io.Writer) (int64, error) {
	sources := newCatalog(&o, signatures)
	if err := sources.readFooters(); err != nil {
		return 0, err
	}
	partitions := newPartitionSet(&o)
	defer partitions.close()
	repeats := newRepeatSet(&o, partitions, false)
	defer repeats.close()
	if err := repeats.find(sources, hashRange); err != nil {
		return 0, err
	}
	// The member list tells a Filter which files were searched, and how they were numbered.
	memberList, err := binary.Append(nil, binary.LittleEndian, sources.members)
	if err != nil {
		return 0, err
	}
	file := newFileWriter(w)
	trailer := footer{Kind: repeatsFile, Scheme: o.Scheme, MemberListDigest: xxhash.Sum64(memberList), Range: hashRange, OnlyAgainst: o.OnlyAgainst}
	trailer.Run = file.writeSection(extsort.Merge(repeats.runs, o.Memory/2).WriteAll)
	trailer.MemberList = file.copySection(bytes.NewReader(memberList))
	return trailer.Run.Size / extsort.RecordSize, file.finish(trailer)
}
