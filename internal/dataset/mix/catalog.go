package mix

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"jsieve/internal/dataset/split"
)

// MaxIDBytes is the length of the longest id.
const MaxIDBytes = math.MaxUint16

// A Record is what the planner needs of a document. Add copies from it.
type Record struct {
	ID, Source, Domain, Tier, License []byte
	Split                             split.Split
	Tokens                            uint32 // stored tokens: at least the end marker
	Score                             float64
}

// A Catalog lists the documents, at about 24 bytes each beside the id.
type Catalog struct {
	documents   [split.Count][]document
	ids         []byte
	poolKeys    []poolKey
	poolIndexes map[string]uint32
	key         []byte
	licenses    map[string]*int64
}

type document struct {
	id         uint64 // offset in ids << 16 | length
	score      float64
	tokenCount uint32
	poolIndex  uint32
}

func (d document) targetCount() int64 { return int64(d.tokenCount) - 1 }

// Documents with the same poolKey are weighted and capped alike, and form one pool.
type poolKey struct{ domain, source, tier string }

// Add appends a document to its split.
func (c *Catalog) Add(r *Record) {
	if c.poolIndexes == nil {
		c.poolIndexes, c.licenses = map[string]uint32{}, map[string]*int64{}
	}
	c.key = c.key[:0]
	for _, part := range [...][]byte{r.Domain, r.Source, r.Tier} {
		c.key = append(append(c.key, part...), 0)
	}
	poolIndex, ok := c.poolIndexes[string(c.key)]
	if !ok {
		poolIndex = uint32(len(c.poolKeys))
		c.poolIndexes[string(c.key)] = poolIndex
		c.poolKeys = append(c.poolKeys, poolKey{domain: cmp.Or(string(r.Domain), "unclassified"), source: string(r.Source), tier: string(r.Tier)})
	}
	n := c.licenses[string(r.License)]
	if n == nil {
		n = new(int64)
		c.licenses[string(r.License)] = n
	}
	*n++
	c.documents[r.Split] = append(c.documents[r.Split],
		document{id: uint64(len(c.ids))<<16 | uint64(len(r.ID)), score: r.Score, tokenCount: r.Tokens, poolIndex: poolIndex})
	c.ids = append(c.ids, r.ID...)
}

// ID returns the id of the document that a sequence of split s refers to.
func (c *Catalog) ID(s split.Split, q Sequence) []byte {
	return c.resolveID(c.documents[s][q.DocumentIndex].id)
}

func (c *Catalog) resolveID(ref uint64) []byte { return c.ids[ref>>16:][:ref&MaxIDBytes] }

// CheckIDs fails if two documents share an id, which would make references ambiguous.
func (c *Catalog) CheckIDs() error {
	type entry struct{ hash, ref uint64 }
	entries := make([]entry, 0, len(c.documents[split.Train])+len(c.documents[split.Validation])+len(c.documents[split.Test]))
	for _, docs := range c.documents {
		for _, d := range docs {
			entries = append(entries, entry{hash: xxhash.Sum64(c.resolveID(d.id)), ref: d.id})
		}
	}
	compareEntries := func(a, b entry) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return bytes.Compare(c.resolveID(a.ref), c.resolveID(b.ref))
	}
	slices.SortFunc(entries, compareEntries)
	for i := 1; i < len(entries); i++ {
		if compareEntries(entries[i-1], entries[i]) == 0 {
			return fmt.Errorf("two documents have the id %q", c.resolveID(entries[i].ref))
		}
	}
	return nil
}

func (c *Catalog) countTargets(s split.Split) (n int64) {
	for _, d := range c.documents[s] {
		n += d.targetCount()
	}
	return n
}
