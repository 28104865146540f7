package record

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const utf8BOM = "\xef\xbb\xbf"

// LookupEncoding finds an encoding by its WHATWG or IANA name.
func LookupEncoding(name string) (encoding.Encoding, error) {
	if found, err := htmlindex.Get(name); err == nil && found != encoding.Replacement {
		return found, nil
	}
	if found, err := ianaindex.IANA.Encoding(name); err == nil && found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("unknown encoding %q; try a name like windows-1250, iso-8859-2 or utf-16le", name)
}

// DecodeText converts the input to UTF-8 by its byte-order mark, else from
// fallback. With neither, the bytes are unchanged, so that invalid UTF-8 is
// reported later and not replaced here.
func (in *Input) DecodeText(fallback encoding.Encoding) error {
	in.IsTranscoded = true
	switch {
	case HasPrefix(in.Reader, utf8BOM):
		_, _ = in.Discard(len(utf8BOM)) // cannot fail: the bytes are buffered
	case HasPrefix(in.Reader, "\xff\xfe") || HasPrefix(in.Reader, "\xfe\xff"):
		in.Reader = NewPeekReader(transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop)))
	case fallback == nil:
		in.IsTranscoded = false
	case fallback != unicode.UTF8:
		in.Reader = NewPeekReader(fallback.NewDecoder().Reader(in.Reader))
	}
	// UTF-16 without a byte-order mark can be valid UTF-8, as can a tar file.
	_, _ = in.Peek(1) // an error is reported by the next read
	head, _ := in.Peek(min(in.Buffered(), 64))
	if bytes.Count(head, []byte{0})*8 > len(head) {
		return errors.New("this is not UTF-8 text: it begins with many zero bytes (unpack an archive; save a spreadsheet as CSV, and Arrow as Parquet; " +
			"for UTF-16 without a byte-order mark, use --encoding utf-16le or utf-16be)")
	}
	return nil
}
