package fasttext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"jsieve/internal/platform/memory"
	"jsieve/internal/text"
)

const (
	fileMagic       = 793712314
	fileVersion     = 12
	modelSupervised = 3
	entryLabel      = 1
	centroidCount   = 256

	// Limits that no real model reaches, and that bound what a corrupt one can cost.
	maxDim         = 1 << 12
	maxNgramLength = 64
	maxExpansion   = 64 // floats of a decoded quantized matrix, per byte of the file
)

// fileHeader is the start of a model file. All integers are little-endian.
type fileHeader struct {
	Magic, Version                                       int32
	Dim, Window, Epochs, MinCount, Negatives, WordNgrams int32
	Loss                                                 loss
	Kind, Buckets, MinCharNgram, MaxCharNgram            int32
	RateUpdateInterval                                   int32
	SamplingThreshold                                    float64
	EntryCount, WordCount, LabelCount                    int32
	TokenCount                                           int64
	KeptBucketCount                                      int64 // -1 unless the model is pruned
}

func (h *fileHeader) validate() error {
	switch {
	case h.Version > fileVersion:
		return fmt.Errorf("fastText format version %d is not supported, expected at most %d", h.Version, fileVersion)
	case h.Kind != modelSupervised:
		return errors.New("the fastText model holds word vectors, expected a supervised classifier")
	case h.Dim < 1 || h.Dim > maxDim || h.Loss < lossHierarchical || h.Loss > lossOneVsAll,
		h.WordCount < 0 || h.LabelCount < 1 || int64(h.WordCount)+int64(h.LabelCount) != int64(h.EntryCount),
		h.Buckets < 0 || h.Buckets == 0 && (h.WordNgrams > 1 || h.MaxCharNgram > 0),
		h.WordNgrams > maxNgramLength || h.MaxCharNgram > maxNgramLength || h.KeptBucketCount < -1:
		return errors.New("corrupt fastText model: invalid header")
	}
	return nil
}

// A fileReader consumes a model file. After its first error it returns zero values.
type fileReader struct {
	unread []byte
	size   int
	part   string // that is being read
	err    error
}

func (r *fileReader) failf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *fileReader) readBytes(count, elementSize int64) []byte {
	if count < 0 || count > int64(len(r.unread))/elementSize {
		r.failf("truncated fastText model: the file ends in its %s, after %d bytes", r.part, r.size)
	}
	if r.err != nil {
		return nil
	}
	data := r.unread[:count*elementSize]
	r.unread = r.unread[len(data):]
	return data
}

func (r *fileReader) readValue(value any) {
	_, _ = binary.Decode(r.readBytes(int64(binary.Size(value)), 1), binary.LittleEndian, value) // fails only if readBytes did
}

// readFloats returns a view of the file. Every supported platform is little-endian and allows unaligned loads.
func (r *fileReader) readFloats(count int64) []float32 {
	data := r.readBytes(count, 4)
	return unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}

func (r *fileReader) readBool() (value bool) {
	r.readValue(&value)
	return value
}

// Open maps a model file and loads it.
func Open(path string, cores int) (*Model, error) {
	data, err := memory.MapFile(path)
	if err != nil {
		return nil, err
	}
	return Load(data, cores)
}

// Load parses a .bin or .ftz file, using up to cores goroutines. The model may refer to data.
func Load(data []byte, cores int) (*Model, error) {
	if len(data) < 4 || binary.LittleEndian.Uint32(data) != fileMagic {
		return nil, errors.New("not a fastText model (.bin or .ftz)")
	}
	r := &fileReader{unread: data, size: len(data), part: "header"}
	var header fileHeader
	r.readValue(&header)
	if r.err != nil {
		return nil, r.err
	}
	if header.Version < fileVersion { // fastText ignores the character n-grams of older classifiers
		header.MaxCharNgram = 0
	}
	if err := header.validate(); err != nil {
		return nil, err
	}
	m := &Model{loss: header.Loss, hasher: newFeatureHasher(&header)}
	labelCounts := r.readDictionary(m, &header)
	bucketRows := r.readKeptBuckets(&m.hasher, &header)

	r.part = "input matrix"
	isQuantized := r.readBool()
	m.input = r.readMatrix(isQuantized, int64(header.WordCount)+bucketRows, int64(header.Dim))
	r.part = "output matrix"
	m.output = r.readMatrix(r.readBool() && isQuantized, int64(header.LabelCount), int64(header.Dim))
	if r.err != nil {
		return nil, r.err
	}
	if m.loss == lossHierarchical {
		m.tree = buildLabelTree(labelCounts)
	}
	m.fold(cores)
	return m, nil
}

// readDictionary returns how often each label occurred in training.
func (r *fileReader) readDictionary(m *Model, header *fileHeader) (labelCounts []int64) {
	const trailerSize = 1 + 8 + 1 // a NUL, the count and the type
	r.part = "dictionary"
	if int(header.EntryCount) > len(r.unread)/trailerSize {
		r.readBytes(-1, 1)
		return nil
	}
	entries := make([]wordEntry, header.EntryCount)
	for id := range entries {
		length := bytes.IndexByte(r.unread, 0)
		word, trailer := r.readBytes(int64(length), 1), r.readBytes(trailerSize, 1)
		if r.err != nil {
			return nil
		}
		entries[id] = wordEntry{key: text.Hash(word), hash: hashWord(word), row: int32(id)}
		if isLabel := trailer[trailerSize-1] == entryLabel; isLabel != (id >= int(header.WordCount)) {
			r.failf("corrupt fastText model: dictionary entry %d has the wrong type", id)
		} else if isLabel {
			entries[id].row = skippedWord
			m.labels = append(m.labels, strings.TrimPrefix(string(word), labelPrefix))
			labelCounts = append(labelCounts, int64(binary.LittleEndian.Uint64(trailer[1:])))
		}
	}
	m.dictionary = newDictionary(entries, len(entries))
	return labelCounts
}

// readKeptBuckets reads the buckets that pruning kept, and returns the number of bucket rows.
func (r *fileReader) readKeptBuckets(hasher *featureHasher, header *fileHeader) int64 {
	if header.KeptBucketCount < 0 {
		return int64(header.Buckets)
	}
	pairs := r.readBytes(header.KeptBucketCount, 8)
	kept := map[uint32]uint32{}
	for ; len(pairs) > 0; pairs = pairs[8:] {
		bucket, index := binary.LittleEndian.Uint32(pairs), binary.LittleEndian.Uint32(pairs[4:])
		if bucket >= uint32(header.Buckets) || int64(index) >= header.KeptBucketCount {
			r.failf("corrupt fastText model: pruned bucket %d is out of range", bucket)
			return 0
		}
		kept[bucket] = hasher.firstBucketRow + index
	}
	hasher.pruned = newPrunedIndex(kept)
	return header.KeptBucketCount
}

func (r *fileReader) readMatrix(isQuantized bool, rowCount, width int64) matrix {
	hasNorms := isQuantized && r.readBool()
	var shape [2]int64
	r.readValue(&shape)
	if shape != [2]int64{rowCount, width} {
		r.failf("corrupt fastText model: its %s is %d by %d, expected %d by %d", r.part, shape[0], shape[1], rowCount, width)
	}
	if !isQuantized {
		return matrix{values: r.readFloats(rowCount * width), width: int(width)}
	}
	var codeCount int32
	r.readValue(&codeCount)
	decoded := r.decodeRows(r.readBytes(int64(codeCount), 1), rowCount, width)
	if hasNorms {
		norms := r.decodeRows(r.readBytes(rowCount, 1), rowCount, 1)
		for index, norm := range norms.values {
			for i := range decoded.row(index) {
				decoded.row(index)[i] *= norm
			}
		}
	}
	return decoded
}

// decodeRows reads a product quantizer and decodes codes with it. A row is cut
// into parts of equal width, except for a narrower last one, and a code selects
// the centroid of each part.
func (r *fileReader) decodeRows(codes []byte, rowCount, width int64) matrix {
	var quantizer struct{ Dim, PartCount, PartWidth, LastPartWidth int32 }
	r.readValue(&quantizer)
	partCount, partWidth, lastWidth := int64(quantizer.PartCount), int64(quantizer.PartWidth), int64(quantizer.LastPartWidth)
	if int64(quantizer.Dim) != width || min(partCount, partWidth, lastWidth) < 1 || (partCount-1)*partWidth+lastWidth != width ||
		int64(len(codes)) != rowCount*partCount || rowCount*width > maxExpansion*int64(r.size) {
		r.failf("corrupt fastText model: invalid quantizer in its %s", r.part)
	}
	centroids := r.readFloats(width * centroidCount)
	if r.err != nil {
		return matrix{}
	}
	decoded := newMatrix(int(rowCount), int(width))
	unwritten := decoded.values
	for len(codes) > 0 {
		for part, code := range codes[:partCount] {
			size := partWidth
			if int64(part) == partCount-1 {
				size = lastWidth
			}
			for i, value := range centroids[int64(part)*centroidCount*partWidth+int64(code)*size:][:size] {
				unwritten[i] = value
			}
			unwritten = unwritten[size:]
		}
		codes = codes[partCount:]
	}
	return decoded
}
