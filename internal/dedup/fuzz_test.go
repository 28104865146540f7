package dedup

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func FuzzIndex(f *testing.F) {
	o := newOptions(f, 1<<20)
	writer, err := NewStream(o, true)
	checkError(f, err)
	defer writer.Close()
	checkError(f, runSteps(writer.Steps(), newBatches(generateCorpus(rand.New(rand.NewPCG(2, 0)), 5, false))))
	var index bytes.Buffer
	checkError(f, writer.WriteIndex(&index))
	f.Add(index.Bytes())
	f.Fuzz(func(t *testing.T, file []byte) {
		o.Against = []Source{newSource(file)}
		s, err := NewStream(o, false)
		if err == nil {
			s.Close()
		}
		if isIntact := bytes.Equal(file, index.Bytes()); isIntact != (err == nil) {
			t.Fatalf("isIntact is %v, but the error is %v", isIntact, err)
		}
	})
}
