package main

import (
	"jsieve/internal/dataset/split"
	"jsieve/internal/stream"
	"jsieve/internal/text/glob"
)

// Namespaces of group keys. They start with "=", which no --family selector can.
const (
	sourceNamespace = "=source"
	fieldsNamespace = "=fields"
	idNamespace     = "=id"
)

// A grouper applies the rules for one worker.
type grouper struct {
	*groupRules
	sourceCache glob.Cache[sourceRules]
	domainCache glob.Cache[*familyRule]
	key         []byte
}

// sourceRules are the rules that match one source. Either may be nil.
type sourceRules struct {
	family *familyRule
	pin    *pinRule
}

// A membership is a document's group before any union.
type membership struct {
	group       split.Group
	isPinned    bool
	pinnedSplit split.Split
	// A pinned document may also have a family group, which must go to the same split.
	hasFamily   bool
	familyGroup split.Group
}

func newGrouper(rules *groupRules) *grouper {
	g := &grouper{groupRules: rules}
	g.domainCache.Compute = func(domain string) *familyRule { return rules.familiesByDomain.LookupOrDefault(domain, nil) }
	g.sourceCache.Compute = func(source string) sourceRules {
		pin, isPinned := rules.pinsBySource.Lookup(source)
		if isPinned {
			pin.hasMatched.Store(true)
		}
		return sourceRules{family: rules.familiesBySource.LookupOrDefault(source, nil), pin: pin}
	}
	return g
}

func (g *grouper) findMembership(doc *stream.Doc) membership {
	if len(g.allPins) == 0 && !g.hasFamilies() {
		return membership{group: g.groupByFields(doc)}
	}
	source := doc.SourceName()
	rules := g.sourceCache.Get(source)
	if rules.family == nil {
		rules.family = g.domainCache.Get(doc.Field("domain").Text())
	}
	var m membership
	if rules.family != nil {
		m.familyGroup, m.hasFamily = g.groupByFamily(doc, rules.family)
	}
	switch {
	case rules.pin != nil:
		m.group = g.hashGroup(sourceNamespace, source)
		m.isPinned = true
		m.pinnedSplit = rules.pin.split
	case m.hasFamily:
		m.group = m.familyGroup
	default:
		m.group = g.groupByFields(doc)
		return m
	}
	// The document counts towards checkFieldsExist, although its --group-by fields are not used.
	for _, field := range g.groupBy {
		if !field.wasFound.Load() && field.path.Get(&doc.Doc).Exists() {
			field.wasFound.Store(true)
		}
	}
	return m
}

func (g *grouper) groupByFamily(doc *stream.Doc, family *familyRule) (group split.Group, ok bool) {
	value := family.field.getText(&doc.Doc)
	if len(value) == 0 {
		doc.Note(family.field.missingNote)
		return group, false
	}
	key := family.ExtractKey(value)
	if len(key) == 0 {
		doc.Note("--family field has no single day or does not match the regexp; grouped as if no rule matched")
		return group, false
	}
	return g.hashGroup(family.Selector, key), true
}

// groupByFields applies --group-by. A document with a missing or empty field is
// grouped by its id, because a missing value does not relate it to other documents.
func (g *grouper) groupByFields(doc *stream.Doc) split.Group {
	g.key = split.AppendKeyPart(g.key[:0], fieldsNamespace)
	isComplete := len(g.groupBy) > 0
	for _, field := range g.groupBy {
		value := field.getText(&doc.Doc)
		if len(value) == 0 {
			isComplete = false
			doc.Note(field.missingNote)
		}
		g.key = split.AppendKeyPart(g.key, value)
	}
	if isComplete {
		return split.NewGroup(g.key)
	}
	id := doc.Field("parent_id")
	if !id.Exists() {
		id = doc.ID()
	}
	if id.Exists() {
		return g.hashGroup(idNamespace, id.Text())
	}
	return split.NewGroup(doc.Text())
}

func (g *grouper) hashGroup(namespace string, value []byte) split.Group {
	g.key = split.AppendKeyPart(split.AppendKeyPart(g.key[:0], namespace), value)
	return split.NewGroup(g.key)
}
