package split

import "bytes"

// UnionFind merges groups that must share a split. It holds only groups that are
// merged or pinned. The result does not depend on the order of the calls.
type UnionFind struct {
	parent map[Group]Group
	pinned map[Group]Split
}

// NewUnionFind returns an empty UnionFind.
func NewUnionFind() *UnionFind {
	return &UnionFind{parent: map[Group]Group{}, pinned: map[Group]Split{}}
}

// Pin fixes a group's split. It must be called before any Union of the group.
func (u *UnionFind) Pin(g Group, s Split) { u.pinned[g] = s }

// Union merges the unions of two groups.
func (u *UnionFind) Union(a, b Group) {
	a, b = u.findRoot(a), u.findRoot(b)
	if a == b {
		return
	}
	if u.takesPrecedence(b, a) {
		a, b = b, a
	}
	u.parent[b] = a
}

// takesPrecedence reports whether a rather than b is the root of their union: a pinned group
// first (test, then validation, then train), else the smaller id.
func (u *UnionFind) takesPrecedence(a, b Group) bool {
	splitA, pinnedA := u.pinned[a]
	splitB, pinnedB := u.pinned[b]
	switch {
	case pinnedA != pinnedB:
		return pinnedA
	case splitA != splitB:
		return splitA > splitB
	}
	return bytes.Compare(a[:], b[:]) < 0
}

func (u *UnionFind) findRoot(g Group) Group {
	root := g
	for p, ok := u.parent[root]; ok; p, ok = u.parent[root] {
		root = p
	}
	for g != root {
		g, u.parent[g] = u.parent[g], root
	}
	return root
}

// maxHeldOutUnion is the size of the largest union that is assigned by hash. One stock
// phrase can merge years of parliamentary days, which would dominate a small split.
const maxHeldOutUnion = 100

// Finalize must follow the last Union; Assign may then be called concurrently. It
// returns how many groups were merged into another, and the size of the largest union.
func (u *UnionFind) Finalize(f Fractions) (mergedCount, largestSize int) {
	sizes := map[Group]int{}
	for g := range u.parent {
		root := u.findRoot(g)
		sizes[root]++
		largestSize = max(largestSize, sizes[root]+1)
	}
	for root, size := range sizes {
		if _, pinned := u.pinned[root]; !pinned && size+1 > maxHeldOutUnion {
			u.pinned[root] = f.findLargestSplit()
		}
	}
	return len(u.parent), largestSize
}

// Assign returns the root of the union of g, and its split. A pinned group
// keeps its split, even in a union with a group that is pinned to another.
func (u *UnionFind) Assign(g Group, f Fractions) (Group, Split) {
	if s, ok := u.pinned[g]; ok {
		return g, s
	}
	if root, ok := u.parent[g]; ok {
		g = root
	}
	if s, ok := u.pinned[g]; ok {
		return g, s
	}
	return g, f.AssignSplit(g)
}
