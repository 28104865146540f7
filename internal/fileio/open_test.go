package fileio

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/dict"
	"github.com/klauspost/compress/zstd"
)

func generateText(random *rand.Rand, size int) []byte {
	var text []byte
	for len(text) < size {
		text = fmt.Appendf(text, "word%d ", random.IntN(50_000))
	}
	return text[:size]
}

func compressMember(t testing.TB, compression Compression, content []byte) []byte {
	t.Helper()
	member, err := new(blockEncoder).encode(compression, content)
	if err != nil {
		t.Fatal(err)
	}
	return member
}

// storeMember returns a gzip member in which content is not compressed.
func storeMember(content []byte) []byte {
	var member bytes.Buffer
	w, _ := gzip.NewWriterLevel(&member, gzip.NoCompression)
	_, _ = w.Write(content)
	w.Close()
	return member.Bytes()
}

// readFile also reports whether parallel decoding was in effect at any time.
func readFile(t *testing.T, file []byte, workerCount int) (content []byte, wasParallel bool, err error) {
	t.Helper()
	r, err := Open(writeTestFile(t, "input", file))
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	r.DecodeInParallel(workerCount, 1<<30)
	buffer := make([]byte, 100_000)
	for err == nil {
		var n int
		n, err = r.Read(buffer)
		content = append(content, buffer[:n]...)
		wasParallel = wasParallel || !r.IsDecodingSerially()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return content, wasParallel, err
}

func TestParallelDecodingEqualsSerial(t *testing.T) {
	for _, compression := range []Compression{Gzip, Zstd} {
		random := rand.New(rand.NewPCG(1, 2))
		encoder := new(blockEncoder)
		var file, expected []byte
		for i := range 150 {
			content := generateText(random, random.IntN(40_000))
			switch i {
			case 20:
				content = nil
			case 70:
				content = bytes.Repeat([]byte("x"), 6<<20) // over a task's output limit
			}
			member, err := encoder.encode(compression, content)
			if err != nil {
				t.Fatal(err)
			}
			file, expected = append(file, member...), append(expected, content...)
		}
		actual, wasParallel, err := readFile(t, file, 4)
		if err != nil || !wasParallel || !bytes.Equal(actual, expected) {
			t.Errorf("%s: %d of %d bytes, parallel %v, error %v", compression, len(actual), len(expected), wasParallel, err)
		}

		corrupt := slices.Clone(file)
		corrupt[len(file)*2/3] ^= 0x55
		for name, file := range map[string][]byte{"corrupt": corrupt, "truncated": file[:len(file)-3], "garbage": append(file, "garbage bytes"...)} {
			serial, _, serialErr := readFile(t, file, 1)
			parallel, _, parallelErr := readFile(t, file, 4)
			getCause := func(err error) string { return strings.SplitN(fmt.Sprint(err), "input: ", 2)[1] }
			if serialErr == nil || parallelErr == nil || getCause(serialErr) != getCause(parallelErr) || !bytes.Equal(serial, parallel) {
				t.Errorf("%s, %s: serial %v, parallel %v", compression, name, serialErr, parallelErr)
			}
		}
	}
}

func TestAMemberInsideAMemberIsContent(t *testing.T) {
	inner := compressMember(t, Gzip, []byte("inner"))
	content := bytes.Repeat(inner, 4000)
	file := bytes.Repeat(storeMember(content), 20)
	actual, _, err := readFile(t, file, 4)
	if err != nil || !bytes.Equal(actual, bytes.Repeat(content, 20)) {
		t.Errorf("%d bytes, error %v", len(actual), err)
	}
}

func TestGzipZeroPaddingIsAccepted(t *testing.T) {
	member := compressMember(t, Gzip, []byte("text"))
	for _, size := range []int{1, 512, 100_000} {
		padded := append(slices.Clone(member), make([]byte, size)...)
		if actual, _, err := readFile(t, bytes.Repeat(padded, 2), 2); err != nil || string(actual) != "texttext" {
			t.Errorf("%d zeros: actual %q, %v", size, actual, err)
		}
		if _, _, err := readFile(t, append(padded, "not a gzip header"...), 2); err == nil {
			t.Errorf("%d zeros: trailing garbage was accepted", size)
		}
	}
}

func TestZstdDictionaryFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var samples [][]byte
	for range 20 {
		samples = append(samples, generateText(random, 2000))
	}
	dictionary, err := dict.BuildZstdDict(samples, dict.Options{MaxDictSize: 4096, HashBytes: 6, ZstdDictID: 7, ZstdLevel: zstd.SpeedFastest})
	if err != nil {
		t.Fatal(err)
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderDict(dictionary), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		t.Fatal(err)
	}
	for _, payload := range [][]byte{dictionary, compressMember(t, Zstd, dictionary)} {
		file := append(binary.LittleEndian.AppendUint32([]byte(dictionaryMagic), uint32(len(payload))), payload...)
		for _, sample := range samples {
			file = encoder.EncodeAll(sample, file)
		}
		actual, wasParallel, err := readFile(t, bytes.Repeat(file, 2), 2)
		if err != nil || !wasParallel || !bytes.Equal(actual, bytes.Repeat(slices.Concat(samples...), 2)) {
			t.Errorf("%d bytes, parallel %v, error %v", len(actual), wasParallel, err)
		}
	}
}

func TestCompressedOutputIsIndependentOfWriteSizesAndDecodesInParallel(t *testing.T) {
	content := generateText(rand.New(rand.NewPCG(5, 6)), 3*BlockSize+17)
	for _, compression := range []Compression{Gzip, Zstd} {
		var files [2]bytes.Buffer
		for i, writeSize := range []int{len(content), 9999} {
			w, err := compression.NewWriter(&files[i])
			for piece := range slices.Chunk(content, writeSize) {
				_, writeErr := w.Write(piece)
				err = errors.Join(err, writeErr)
			}
			if err := errors.Join(err, w.Close()); err != nil {
				t.Fatal(err)
			}
		}
		actual, wasParallel, err := readFile(t, files[0].Bytes(), 2)
		if err != nil || !wasParallel || !bytes.Equal(actual, content) || !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
			t.Errorf("%s: %d bytes, parallel %v, error %v", compression, len(actual), wasParallel, err)
		}
	}
}

func TestAbortLineIsFoundAcrossReads(t *testing.T) {
	const text = "a,b\njsieve is a word\nx " + abortPrefix + "\n"
	for _, mark := range []string{abortPrefix + "jconvert failed\n", crashPrefix + "0x1)\n", ""} {
		for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
			r, err := OpenStream("stdin", io.NopCloser(wrap(strings.NewReader(text+mark))))
			if err != nil {
				t.Fatal(err)
			}
			r.DetectAbort = true
			actual, err := io.ReadAll(r)
			if errors.Is(err, ErrUpstreamFailed) != (mark != "") || !strings.HasPrefix(string(actual), text) {
				t.Errorf("%q: actual %q, %v", mark, actual, err)
			}
		}
	}
}

// FuzzZstdFrames compares frameReader with the library's own handling of frames.
func FuzzZstdFrames(f *testing.F) {
	frame := compressMember(f, Zstd, []byte("some text, some text, some text"))
	f.Add(slices.Concat(frame, []byte("\x50\x2a\x4d\x18\x01\x00\x00\x00x"), compressMember(f, Zstd, nil), compressMember(f, Zstd, make([]byte, 300))))
	reference, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(1<<20))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		expected, err := reference.DecodeAll(file, nil)
		if err != nil || !bytes.HasPrefix(file, []byte(zstdMagic)) || bytes.Contains(file, []byte(dictionaryMagic)) {
			return
		}
		r, err := OpenStream("input", io.NopCloser(bytes.NewReader(file)))
		if err != nil {
			t.Fatal(err)
		}
		if actual, err := io.ReadAll(r); err != nil || !bytes.Equal(actual, expected) {
			t.Errorf("actual %q, %v; expected %q", actual, err, expected)
		}
	})
}
