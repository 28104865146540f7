package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// A dfa is built while it runs. A state is the set of NFA threads that wait for
// the next character, with the context of the last one; it is named by the
// offset of its row in next. An assertion looks one character ahead, so a match
// is detected on the step after it.
type dfa struct {
	*program
	anchored bool
	budget   int // the bytes of states at which the cache is reset

	next   []int32 // row + class → row; negated if a match ended before the character
	keys   []string
	rows   map[string]int32
	start  [contexts]int32
	size   int
	visits []uint64 // the pass in which each instruction was last visited
	pass   uint64

	stack, threads []uint32
	key            []byte
}

const unknown = 0 // a transition that is not computed yet; no state has row 0

func newDFA(p *program, anchored bool) *dfa {
	// A word list needs a state for each of its instructions.
	budget := min(max(len(p.Inst)*(4*len(p.sample)+128), 16<<20), 256<<20)
	return &dfa{program: p, anchored: anchored, budget: budget}
}

func (d *dfa) resetCache() {
	d.next = append(d.next[:0], make([]int32, len(d.sample))...)
	d.keys, d.rows, d.start, d.size = append(d.keys[:0], ""), map[string]int32{}, [contexts]int32{}, 0
	if d.visits == nil {
		d.visits = make([]uint64, len(d.Inst))
	}
}

// findState returns the row for d.threads after a character in context c.
func (d *dfa) findState(c context) int32 {
	slices.Sort(d.threads)
	d.key = append(d.key[:0], byte(c))
	for _, pc := range slices.Compact(d.threads) {
		d.key = binary.LittleEndian.AppendUint32(d.key, pc)
	}
	row, ok := d.rows[string(d.key)]
	if !ok {
		row = int32(len(d.next))
		key := string(d.key)
		d.rows[key], d.keys = row, append(d.keys, key)
		d.next = append(d.next, make([]int32, len(d.sample))...)
		d.size += 4*len(d.sample) + len(key) + 64
	}
	return row
}

// getStartState returns the state in which a run starts after a character of this class.
func (d *dfa) getStartState(class int32) int32 {
	if d.rows == nil {
		d.resetCache()
	}
	c := d.context[class]
	if d.start[c] == unknown {
		d.threads = d.threads[:0]
		if d.anchored && (!d.matchWords || c != atWord) {
			d.threads = append(d.threads, uint32(d.Start))
		}
		d.start[c] = d.findState(c)
	}
	return d.start[c]
}

func (d *dfa) getKey(row int32) string { return d.keys[int(row)/len(d.sample)] }

// step returns next[row+class], and computes it if it is unknown.
func (d *dfa) step(row, class int32) int32 {
	if to := d.next[row+class]; to != unknown {
		return to
	}
	key := d.getKey(row)
	before, after := context(key[0]), d.context[class]
	for i := 1; i < len(key); i += 4 {
		d.stack = append(d.stack, binary.LittleEndian.Uint32([]byte(key[i:i+4])))
	}
	if !d.anchored && (!d.matchWords || before != atWord) {
		d.stack = append(d.stack, uint32(d.Start))
	}
	matched := d.advance(syntax.EmptyOpContext(representative[before], representative[after]), d.sample[class])

	full := d.size > d.budget
	if full {
		d.resetCache()
	}
	to := d.findState(after)
	if matched && (!d.matchWords || after != atWord) {
		to = -to
	}
	if !full {
		d.next[row+class] = to
	}
	return to
}

// advance moves the threads on d.stack over r, into d.threads, and reports
// whether one of them had matched.
func (d *dfa) advance(assertions syntax.EmptyOp, r rune) (matched bool) {
	d.pass++
	d.threads = d.threads[:0]
	for len(d.stack) > 0 {
		pc := d.stack[len(d.stack)-1]
		d.stack = d.stack[:len(d.stack)-1]
		if d.visits[pc] == d.pass {
			continue
		}
		d.visits[pc] = d.pass
		switch inst := &d.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			d.stack = append(d.stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^assertions == 0 {
				d.stack = append(d.stack, inst.Out)
			}
		default:
			if consumesRune(inst, r) {
				d.threads = append(d.threads, inst.Out)
			}
		}
	}
	return matched
}

// classAfter returns the class of the character at text[i] and where it ends.
func (p *program) classAfter(text []byte, i int) (int32, int) {
	if i == len(text) {
		return 0, i + 1
	}
	r, size := utf8.DecodeRune(text[i:])
	return p.getClass(r), i + size
}

// classBefore returns the class of the character before text[i] and where it starts.
func (p *program) classBefore(text []byte, i int) (int32, int) {
	if i == 0 {
		return 0, -1
	}
	r, size := utf8.DecodeLastRune(text[:i])
	return p.getClass(r), i - size
}

// findFirstEnd returns where the first match within text[from:to] ends, or -1.
func (d *dfa) findFirstEnd(text []byte, from, to int) int {
	class, _ := d.classBefore(text, from)
	row := d.getStartState(class)
	for i := from; i <= to; {
		row, i = d.stepCached(text[:to], row, i)
		class, after := d.classAfter(text, i)
		if row = d.step(row, class); row < 0 {
			return i
		}
		i = after
	}
	return -1
}

// stepCached is the hot loop: it follows the cached transitions over one- and two-byte
// characters that do not match.
func (d *dfa) stepCached(text []byte, row int32, i int) (int32, int) {
	next, low := d.next, &d.low
	for i < len(text) {
		r, after := int(text[i]), i+1
		if r >= utf8.RuneSelf {
			if r&0xE0 != 0xC0 || after == len(text) {
				break
			}
			r, after = r&0x1F<<6|int(text[after]&0x3F), i+2
		}
		to := next[row+low[r]]
		if to != row { // predicted, so staying in a state does not wait for the load
			if to <= 0 {
				break
			}
			row = to
		}
		i = after
	}
	return row, i
}

// findLongestMatch runs an anchored automaton from one offset towards another, which may
// lie before it, and returns where the last match ended.
func (d *dfa) findLongestMatch(text []byte, from, towards int) int {
	behind, ahead := d.classBefore, d.classAfter
	if towards < from {
		behind, ahead = ahead, behind
	}
	class, _ := behind(text, from)
	row, last := d.getStartState(class), from
	for i := from; i >= min(from, towards) && i <= max(from, towards) && len(d.getKey(row)) > 1; {
		class, after := ahead(text, i)
		if row = d.step(row, class); row < 0 {
			row, last = -row, i
		}
		i = after
	}
	return last
}
