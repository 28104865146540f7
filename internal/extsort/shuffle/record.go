package shuffle

import "encoding/binary"

// record is a header and a payload, which is a line or, for a reference, the
// line's file and offset. Other records may follow it.
type record []byte

const (
	headerSize    = 8 + 8 + 4 // the key, the tag, and the line's length with referenceFlag
	referenceFlag = 1 << 31
	referenceSize = 8 + 8
)

func newHeader(key, tag uint64, lengthAndFlag uint32) (header [headerSize]byte) {
	binary.LittleEndian.PutUint64(header[:], key)
	binary.LittleEndian.PutUint64(header[8:], tag)
	binary.LittleEndian.PutUint32(header[16:], lengthAndFlag)
	return header
}

func encodeReference(reference Reference) (payload [referenceSize]byte) {
	binary.LittleEndian.PutUint64(payload[:], uint64(reference.File))
	binary.LittleEndian.PutUint64(payload[8:], uint64(reference.Offset))
	return payload
}

func (r record) getKey() uint64     { return binary.LittleEndian.Uint64(r) }
func (r record) getTag() uint64     { return binary.LittleEndian.Uint64(r[8:]) }
func (r record) getLineLength() int { return int(binary.LittleEndian.Uint32(r[16:]) &^ referenceFlag) }
func (r record) isReference() bool  { return binary.LittleEndian.Uint32(r[16:])&referenceFlag != 0 }
func (r record) getPayload() []byte { return r[headerSize:r.getSize()] }

func (r record) getSize() int {
	if r.isReference() {
		return headerSize + referenceSize
	}
	return headerSize + r.getLineLength()
}

func (r record) getReference() Reference {
	return Reference{
		File:   int(binary.LittleEndian.Uint64(r[headerSize:])),
		Offset: int64(binary.LittleEndian.Uint64(r[headerSize+8:])),
		Length: r.getLineLength(),
	}
}
