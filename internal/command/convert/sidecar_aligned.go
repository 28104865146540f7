package convert

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"jsieve/internal/jsonl"
	"jsieve/internal/stream"
)

// alignedSidecar has a line for each record of the source, in the same order.
// Annotations are larger than their text, so they are streamed.
type alignedSidecar struct{ *entryReader }

const alignmentHint = "--join annotations matches by id instead of by line"

func (s *alignedSidecar) appendEntry(dst []byte, d *stream.Doc) ([]byte, error) {
	for s.entryCount <= d.Row() {
		err := s.readEntry()
		if errors.Is(err, io.EOF) {
			return dst, fmt.Errorf("%s: %s ends before this document (%s)", d.Location(), s.path, alignmentHint)
		}
		if err != nil {
			return dst, err
		}
	}
	start := len(dst)
	dst = append(dst, '{')
	for key, value := range s.entry.Members() {
		name := string(key)
		if name != "uid" && name != "doc_id" && name != "id" {
			dst = append(jsonl.AppendKey(dst, key), value...)
			continue
		}
		id := d.Top(name)
		if id.Exists() && value.Exists() && !bytes.Equal(id.Text(), value.Text()) {
			return dst, fmt.Errorf("%s: %s is %s, but %s in %s (%s)", d.Location(), key, []byte(id), []byte(value), s.getLocation(), alignmentHint)
		}
	}
	if len(dst) == start+1 { // a line with only ids is a placeholder
		return dst[:start], nil
	}
	return append(dst, '}'), nil
}

func (s *alignedSidecar) close(isStrict bool) error {
	defer s.file.Close()
	for {
		err := s.readEntry()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case isStrict:
			return fmt.Errorf("%s: the sidecar has more lines than its source (%s)", s.getLocation(), alignmentHint)
		}
	}
}
