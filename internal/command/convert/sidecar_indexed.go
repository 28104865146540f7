package convert

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/fileio"
	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// indexedSidecar finds entries by id, in any order. The entries are in a scratch
// file, and only their extents are in memory.
type indexedSidecar struct {
	*entryReader
	idField     fieldLookup
	idFields    []fieldLookup // of a document, in the order in which they are tried
	scratch     *os.File
	extents     map[uint64]extent // by the hash of the id, plus one for each collision
	missingNote string
}

type extent struct{ offset, size int64 }

func (c *Conversion) indexSidecar(entries *entryReader) (*indexedSidecar, error) {
	defer entries.file.Close()
	scratch, err := fileio.CreateScratch(c.TempDir)
	if err != nil {
		return nil, err
	}
	s := &indexedSidecar{
		entryReader: entries,
		idField:     newFieldLookup(c.IDField),
		scratch:     scratch,
		extents:     map[uint64]extent{},
		missingNote: "had no entry in " + entries.path,
	}
	for _, name := range []string{"uid", c.IDField, "id"} {
		if name != "" {
			s.idFields = append(s.idFields, newFieldLookup(name))
		}
	}
	return s, s.buildIndex()
}

func (s *indexedSidecar) buildIndex() error {
	out := bufio.NewWriter(s.scratch)
	var id []byte
	var offset int64
	for {
		err := s.readEntry()
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil {
			return err
		}
		idValue := s.findEntryID()
		if idValue == nil {
			return fmt.Errorf("%s: the entry has no uid or id (--id-field names another)", s.getLocation())
		}
		id = idValue.AppendText(id[:0])
		entryExtent := extent{offset: offset, size: int64(len(s.line))}
		offset += entryExtent.size
		_, _ = out.Write(s.line) // Flush reports any failure
		key := xxhash.Sum64(id)
		if _, isTaken := s.extents[key]; isTaken {
			if err := out.Flush(); err != nil {
				return err
			}
			key, err = s.resolveCollision(id)
			if err != nil {
				return err
			}
		}
		s.extents[key] = entryExtent
	}
}

// resolveCollision returns the key for the current entry, whose hash is taken.
// An id may be repeated only with the same entry.
func (s *indexedSidecar) resolveCollision(id []byte) (key uint64, _ error) {
	entry := bytes.Clone(s.line)
	key, found, err := s.loadEntry(id)
	if found && !bytes.Equal(entry, s.line) {
		return key, fmt.Errorf("%s: the id %q already has a different entry", s.getLocation(), id)
	}
	return key, err
}

func (s *indexedSidecar) findEntryID() jsonl.Value {
	var known knownFields
	known.scan(&s.entry, "")
	return known.findID(&s.entry, &s.idField).value
}

// loadEntry makes the entry for id the current one. It returns the key that the id has or would get.
func (s *indexedSidecar) loadEntry(id []byte) (key uint64, found bool, err error) {
	for key = xxhash.Sum64(id); ; key++ {
		entryExtent, isTaken := s.extents[key]
		if !isTaken {
			return key, false, nil
		}
		s.line = slices.Grow(s.line[:0], int(entryExtent.size))[:entryExtent.size]
		if _, err := s.scratch.ReadAt(s.line, entryExtent.offset); err != nil {
			return key, false, err
		}
		if err := s.parseEntry(); err != nil {
			return key, false, err
		}
		if bytes.Equal(s.findEntryID().Text(), id) {
			return key, true, nil
		}
	}
}

func (s *indexedSidecar) appendEntry(dst []byte, d *stream.Doc) ([]byte, error) {
	for i := range s.idFields {
		id := s.idFields[i].getValue(&d.Doc)
		if !isUsableID(id) {
			continue
		}
		_, found, err := s.loadEntry(id.Text())
		if err != nil {
			return dst, err
		}
		if found {
			return append(dst, s.line...), nil
		}
	}
	d.Note(s.missingNote)
	return dst, nil
}

func (s *indexedSidecar) close(bool) error { return s.scratch.Close() }
