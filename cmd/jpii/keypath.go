package main

import (
	"bytes"

	"jsieve/internal/filter/pii"
	"jsieve/internal/jsonl"
	"jsieve/internal/metrics"
)

// object is a JSON object that the scan has entered and not yet left.
type object struct {
	start int    // the offset of its brace in the line
	key   []byte // of the current member, masked

	// The labels are computed on demand, as most values have no digit.
	memberLabel    pii.Label
	typeLabel      pii.Label
	hasMemberLabel bool
	hasTypeLabel   bool
}

// keyPath tracks the objects that enclose a position in a line. Arrays have no entry, because their
// elements take the key of the array.
type keyPath struct {
	line    []byte
	objects []object
	noLabel pii.Label
}

func (p *keyPath) reset(line []byte) {
	p.line = line
	p.objects = p.objects[:0]
}

// push enters the object that starts at line[start].
func (p *keyPath) push(start int) {
	depth := len(p.objects)
	if depth == cap(p.objects) {
		p.objects = append(p.objects, object{})
	}
	p.objects = p.objects[:depth+1]
	entry := &p.objects[depth]
	*entry = object{start: start, memberLabel: entry.memberLabel, typeLabel: entry.typeLabel} // retains the labels' storage
}

func (p *keyPath) pop() { p.objects = p.objects[:len(p.objects)-1] }

func (p *keyPath) getInnermost() *object { return &p.objects[len(p.objects)-1] }

func (p *keyPath) getKey() []byte { return p.getInnermost().key }

func (p *keyPath) setKey(key []byte) {
	entry := p.getInnermost()
	entry.key = key
	entry.hasMemberLabel = false
}

// isID reports whether the current value is the document's id or refers to another's.
func (p *keyPath) isID() bool {
	switch string(p.getKey()) {
	case "id":
		return len(p.objects) == 1
	case "parent_id", metrics.DuplicateOf, metrics.AlsoFrom:
		return true
	}
	return false
}

// getKeyLabel returns the label of the current key, which is a value too in "phones": {"601 234 567": "home"}.
func (p *keyPath) getKeyLabel() *pii.Label {
	if mayHaveDigit(p.getKey()) {
		if label := p.getObjectLabel(len(p.objects) - 1); label.IsInherited() {
			return label
		}
	}
	return &p.noLabel
}

// getValueLabel returns the label of value, which is the current member or one of its elements.
func (p *keyPath) getValueLabel(value []byte) *pii.Label {
	if !mayHaveDigit(value) {
		return &p.noLabel
	}
	return p.getMemberLabel(len(p.objects) - 1)
}

// mayHaveDigit reports whether text has a digit or a non-ASCII character. No label affects any other text.
func mayHaveDigit(text []byte) bool {
	return bytes.ContainsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' || r >= 0x80 })
}

func (p *keyPath) getObjectLabel(depth int) *pii.Label {
	if depth == 0 {
		return &p.noLabel
	}
	return p.getMemberLabel(depth - 1)
}

func (p *keyPath) getMemberLabel(depth int) *pii.Label {
	entry := &p.objects[depth]
	if !entry.hasMemberLabel {
		parent := p.getObjectLabel(depth)
		if !parent.IsInherited() && (string(entry.key) == "value" || string(entry.key) == "number") {
			parent = p.getTypeLabel(entry)
		}
		entry.memberLabel.SetMember(parent, entry.key)
		entry.hasMemberLabel = true
	}
	return &entry.memberLabel
}

// getTypeLabel returns the label that an object gives its own value, as in {"type": "phone", "value": "601 234 567"}.
func (p *keyPath) getTypeLabel(entry *object) *pii.Label {
	if entry.hasTypeLabel {
		return &entry.typeLabel
	}
	entry.hasTypeLabel = true
	entry.typeLabel.Reset()
	for key, value := range jsonl.Value(p.line[entry.start:]).Members() {
		switch string(key) {
		case "type", "kind", "system", "label", "name", "key", "field":
			if value.IsString() && !entry.typeLabel.IsInherited() {
				entry.typeLabel.SetMember(&p.noLabel, value.Text())
			}
		}
	}
	return &entry.typeLabel
}
