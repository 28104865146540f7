package jsonl

import "fmt"

// RecordReader yields the records of an input in another format as JSON objects.
type RecordReader interface {
	// Next appends the next record to dst, on one line, and returns io.EOF at
	// the end. With a *BadRecord it appends the record's raw bytes instead, and
	// reading can continue. Any other error ends the input.
	Next(dst []byte) ([]byte, error)
	// Line is the line (or row, from 1) of the input at which the last record,
	// or the last error, began.
	Line() int64
}

// PartReader splits an input into parts that can be decoded concurrently, such
// as Parquet row groups or byte ranges that end on a record boundary.
type PartReader interface {
	// NextPart returns the reader of the next part, or io.EOF. Calls are
	// serial, so the expensive work belongs in the part's Next. A part that
	// implements io.Closer is closed after its last record. One that has a
	// method MemorySize() int64 is decoded ahead only if that many bytes are free.
	NextPart() (RecordReader, error)
}

// BadRecord is an error in one record of an otherwise readable input, which
// --skip-bad can skip.
type BadRecord struct{ Cause error }

func (b *BadRecord) Error() string { return b.Cause.Error() }
func (b *BadRecord) Unwrap() error { return b.Cause }

// Badf returns a *BadRecord with a formatted cause.
func Badf(format string, args ...any) error { return &BadRecord{Cause: fmt.Errorf(format, args...)} }
