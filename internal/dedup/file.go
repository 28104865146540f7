package dedup

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/extsort"
)

// A stored file is, inside checksummed pages: the magic line, sections, a JSON
// footer that locates them, and the footer's length. Raise formatVersion when the
// layout changes.
const (
	magic         = "jsieve dedup\n"
	formatVersion = 1
)

type fileKind string

const (
	indexFile        fileKind = "index"
	signatureFile    fileKind = "signature"
	repeatsFile      fileKind = "verdicts"
	clusterSizesFile fileKind = "cluster sizes"
)

// extent locates a section, in bytes.
type extent struct{ Offset, Size int64 }

// footer describes a stored file. Its JSON keys are part of the format.
type footer struct {
	Version int
	Kind    fileKind
	Scheme
	// Digest is a checksum of the sections.
	Digest uint64
	// Run maps hashes to ordinals, or in a repeats file, ordinals to first ordinals.
	Run extent

	// Of an index or a signature:
	OrdinalCount  Ordinal `json:"Places"`
	DocumentCount uint64  `json:"Documents"`
	IDs           extent  `json:"Names"`
	IDFences      extent  `json:"NameFences"`
	DocumentList  extent  `json:"Tally"`

	// Of a repeats file, and in part of a cluster sizes file:
	MemberList       extent `json:"Roster"`
	MemberListDigest uint64 `json:"RosterDigest"`
	Range            Range
	OnlyAgainst      bool
}

// Source is a stored file. A run may have thousands, so each is open only while
// it is needed.
type Source struct {
	Name string
	// Open returns the file and its size.
	Open func() (ReadAtCloser, int64, error)
}

// ReadAtCloser is an open Source.
type ReadAtCloser interface {
	io.ReaderAt
	io.Closer
}

// storedFile reads a stored file, and names it in every error.
type storedFile struct {
	footer
	name string
	data *io.SectionReader
	io.Closer
}

// open opens the file and verifies that it has the expected scheme.
func (s Source) open(expected Scheme) (*storedFile, error) {
	file, err := s.openUnchecked()
	if err != nil {
		return nil, err
	}
	if err := checkScheme(file.Scheme, expected); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return file, nil
}

// ReadScheme returns the scheme that the file was written with.
func (s Source) ReadScheme() (Scheme, error) {
	file, err := s.openUnchecked()
	if err != nil {
		return Scheme{}, err
	}
	return file.Scheme, file.Close()
}

func checkScheme(actual, expected Scheme) error {
	switch {
	case actual.Settings != expected.Settings:
		return fmt.Errorf("was made by %q, but this run is %q", actual.Settings, expected.Settings)
	case expected.WordVersion != 0 && max(actual.WordVersion, WordVersion1) != expected.WordVersion:
		return fmt.Errorf("has word definition version %d, but this run uses version %d, that of its first stored file; "+
			"check against indexes of different versions in separate runs, and give --against to --sign too",
			max(actual.WordVersion, WordVersion1), expected.WordVersion)
	case actual.Fingerprint != expected.Fingerprint:
		return fmt.Errorf("hash fingerprint %016x does not match expected %016x; rebuild the file", actual.Fingerprint, expected.Fingerprint)
	}
	return nil
}

func (s Source) openUnchecked() (*storedFile, error) {
	raw, size, err := s.Open()
	if err != nil {
		return nil, err
	}
	header := make([]byte, len(magic))
	if n, err := raw.ReadAt(header, 0); n < len(header) && !errors.Is(err, io.EOF) {
		raw.Close()
		return nil, err
	}
	file := &storedFile{name: s.Name, data: extsort.ReadPages(raw, size), Closer: raw}
	if string(header) != magic {
		err = errors.New("not a dedup index (make one with --save-index)")
	} else {
		err = file.readFooter()
	}
	if err != nil {
		raw.Close()
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return file, nil
}

func (f *storedFile) readFooter() error {
	const maxFooterSize = 1 << 16
	var encodedSize [8]byte
	end := f.data.Size() - int64(len(encodedSize))
	if _, err := f.data.ReadAt(encodedSize[:], end); err != nil {
		return extsort.ErrChecksum
	}
	size := binary.LittleEndian.Uint64(encodedSize[:])
	if size > maxFooterSize {
		return extsort.ErrChecksum // truncated at a page boundary
	}
	encoded := make([]byte, size)
	if _, err := f.data.ReadAt(encoded, end-int64(size)); err != nil {
		return extsort.ErrChecksum
	}
	var versioned struct{ Version int }
	if json.Unmarshal(encoded, &versioned) != nil {
		return extsort.ErrChecksum
	}
	if versioned.Version != formatVersion {
		return fmt.Errorf("has format version %d, but this program reads version %d; rebuild the file", versioned.Version, formatVersion)
	}
	return json.Unmarshal(encoded, &f.footer)
}

func (f *storedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.data.ReadAt(p, offset)
	if n < len(p) {
		return n, fmt.Errorf("%s: %w", f.name, err)
	}
	return n, nil
}

func (f *storedFile) getSection(e extent) *io.SectionReader {
	return io.NewSectionReader(f, e.Offset, e.Size)
}

// getRun returns a section as a run, with base added to its values.
func (f *storedFile) getRun(e extent, base Ordinal) extsort.Run {
	return extsort.Run{Data: f, Offset: e.Offset, Len: e.Size / extsort.RecordSize, Base: uint64(base)}
}

// fileWriter writes a stored file. It retains its first error for finish.
type fileWriter struct {
	pages  *extsort.PageWriter
	buffer *extsort.Buffer
	err    error
}

func newFileWriter(w io.Writer) *fileWriter {
	pages := extsort.NewPageWriter(w)
	f := &fileWriter{pages: pages, buffer: extsort.NewBuffer(pages)}
	copy(f.buffer.Extend(len(magic)), magic)
	return f
}

func (f *fileWriter) writeSection(write func(*extsort.Buffer) error) extent {
	start := f.buffer.Size()
	if f.err == nil {
		f.err = write(f.buffer)
	}
	return extent{Offset: start, Size: f.buffer.Size() - start}
}

func (f *fileWriter) copySection(r io.Reader) extent {
	return f.writeSection(func(w *extsort.Buffer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

func (f *fileWriter) finish(trailer footer) error {
	if f.err != nil {
		return f.err
	}
	if err := f.buffer.Flush(); err != nil {
		return err
	}
	trailer.Version = formatVersion
	trailer.Digest = f.pages.Digest()
	encoded, err := json.Marshal(trailer)
	if err != nil {
		return err
	}
	if _, err := f.pages.Write(binary.LittleEndian.AppendUint64(encoded, uint64(len(encoded)))); err != nil {
		return err
	}
	return f.pages.Close()
}
