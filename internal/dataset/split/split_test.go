package split

import (
	"bytes"
	"math"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

func makeGroup(i int) Group { return NewGroup([]byte(strconv.Itoa(i))) }

func TestFractions(t *testing.T) {
	const n = 50000
	f, wider, reseeded := Fractions{Seed: 1, Validation: 0.02, Test: 0.05}, Fractions{Seed: 1, Validation: 0.10, Test: 0.05}, Fractions{Seed: 2, Validation: 0.02, Test: 0.05}
	var counts [Count]float64
	stayed := 0
	for i := range n {
		g := makeGroup(i)
		s := f.AssignSplit(g)
		counts[s]++
		if s != Train && wider.AssignSplit(g) != s {
			t.Fatalf("a larger validation split moved group %d out of %s", i, s)
		}
		if s == Test && reseeded.AssignSplit(g) == Test {
			stayed++
		}
	}
	if math.Abs(counts[Validation]/n-0.02) > 0.003 || math.Abs(counts[Test]/n-0.05) > 0.004 || stayed > n/200 {
		t.Errorf("counts %v; %d test groups stayed under another seed", counts, stayed)
	}
}

// The reference implementation relabels both groups of each pair until nothing changes.
func TestUnionFindEqualsRelabeling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 20
		pairs := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, n-1), 2, 2), 0, n).Draw(t, "unions")
		unions, labels := NewUnionFind(), make([]Group, n)
		for i := range labels {
			labels[i] = makeGroup(i)
		}
		for _, p := range pairs {
			unions.Union(makeGroup(p[0]), makeGroup(p[1]))
		}
		unions.Finalize(Fractions{})
		for range n {
			for _, p := range pairs {
				if a, b := &labels[p[0]], &labels[p[1]]; bytes.Compare(a[:], b[:]) < 0 {
					*b = *a
				} else {
					*a = *b
				}
			}
		}
		f := Fractions{Seed: 7, Validation: 0.3, Test: 0.3}
		for i, expected := range labels {
			if g, s := unions.Assign(makeGroup(i), f); g != expected || s != f.AssignSplit(expected) {
				t.Fatalf("group %d is in %x (%s), expected %x", i, g, s, expected)
			}
		}
	})
}

func TestPinsTakePrecedence(t *testing.T) {
	unions := NewUnionFind()
	unions.Pin(makeGroup(1), Validation)
	unions.Pin(makeGroup(2), Test)
	unions.Union(makeGroup(0), makeGroup(1))
	unions.Union(makeGroup(1), makeGroup(2))
	if merged, largest := unions.Finalize(Fractions{}); merged != 2 || largest != 3 {
		t.Errorf("merged %d, largest %d", merged, largest)
	}
	for i, expected := range []Split{Test, Validation, Test, Train} {
		if _, actual := unions.Assign(makeGroup(i), Fractions{}); actual != expected {
			t.Errorf("group %d is in %s, expected %s", i, actual, expected)
		}
	}
}

func TestGroupKeyRules(t *testing.T) {
	for _, c := range [][3]string{
		{"created:day", "2019-03-14T10:00:00Z", "2019-03-14"},
		{"created:day", "2019-03-14, 2019-03-14", "2019-03-14"},
		{"created:day", "1991-01-01, 2019-03-14", ""},
		{"created:day", "2019", ""},
		{`id:^(.*)#\d+$`, "book#12", "book"},
		{`id:^[a-z]+`, "book#12", "book"},
		{`id:^(.*)#\d+$`, "book", ""},
		{"author", "a:b", "a:b"},
	} {
		f, err := ParseGroupKeyRule("*", c[0])
		if err != nil {
			t.Fatal(err)
		}
		if actual := f.ExtractKey([]byte(c[1])); string(actual) != c[2] {
			t.Errorf("%s of %q: actual %q, expected %q", c[0], c[1], actual, c[2])
		}
	}
}

func TestAHugeUnionGoesToTheLargestSplit(t *testing.T) {
	for seed := range uint64(50) {
		unions, f := NewUnionFind(), Fractions{Seed: seed, Validation: 0.3, Test: 0.3}
		for i := range byte(maxHeldOutUnion + 1) {
			unions.Union(Group{}, Group{i})
		}
		unions.Finalize(f)
		for _, g := range []Group{{}, {7}} {
			if _, s := unions.Assign(g, f); s != Train {
				t.Fatalf("seed %d: %s", seed, s)
			}
		}
	}
}
