package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"jsieve/internal/dataset/split"
	"jsieve/internal/jsonl"
	"jsieve/internal/jsonl/query"
	"jsieve/internal/text/glob"
)

// groupRules are the parsed values of --group-by, --family and --pin. Workers share them.
type groupRules struct {
	groupBy          []*groupField
	familiesBySource glob.Table[*familyRule]
	familiesByDomain glob.Table[*familyRule]
	pinsBySource     glob.Table[*pinRule]

	allFields []*groupField
	allPins   []*pinRule
}

// A groupField is a field that a flag names, with the record of its use.
type groupField struct {
	path        query.Path
	flag        string
	missingNote string
	isOptional  bool

	wasRead, wasFound atomic.Bool
}

// A familyRule is one value of --family.
type familyRule struct {
	*split.GroupKeyRule
	field *groupField
}

// A pinRule is one value of --pin.
type pinRule struct {
	argument   string
	split      split.Split
	hasMatched atomic.Bool
}

func parseGroupRules(groupBy, families, pins []string) (*groupRules, error) {
	rules := new(groupRules)
	for _, name := range groupBy {
		rules.groupBy = append(rules.groupBy, rules.addField("--group-by", name, "grouped by id"))
	}

	bySource, byDomain := map[string]*familyRule{}, map[string]*familyRule{}
	for _, argument := range families {
		selector, key, _ := strings.Cut(argument, "=")
		keyRule, err := split.ParseGroupKeyRule(selector, key)
		if err != nil {
			return nil, fmt.Errorf("--family %s: %w", argument, err)
		}
		family := &familyRule{GroupKeyRule: keyRule, field: rules.addField("--family", keyRule.Field, "grouped as if no rule matched")}
		if domain, isDomain := strings.CutPrefix(selector, "domain:"); isDomain {
			byDomain[domain] = family
		} else {
			bySource[selector] = family
		}
	}
	rules.familiesBySource = glob.NewTable(bySource)
	rules.familiesByDomain = glob.NewTable(byDomain)

	pinsBySource := map[string]*pinRule{}
	for _, argument := range pins {
		source, splitName, _ := strings.Cut(argument, "=")
		pinnedSplit, isValid := split.Parse([]byte(splitName))
		if !isValid {
			return nil, fmt.Errorf("--pin %s: expected SOURCE=train, SOURCE=validation or SOURCE=test", argument)
		}
		pinsBySource[source] = &pinRule{argument: argument, split: pinnedSplit}
	}
	rules.pinsBySource = glob.NewTable(pinsBySource)
	rules.allPins = slices.Collect(maps.Values(pinsBySource))
	return rules, nil
}

// addField registers a field. fallback describes how a document without it is grouped.
func (r *groupRules) addField(flag, name, fallback string) *groupField {
	name, isOptional := strings.CutSuffix(strings.TrimSpace(name), "?")
	field := &groupField{
		path:        query.FieldPath(name),
		flag:        flag,
		missingNote: fmt.Sprintf("missing %s field %q; %s", flag, name, fallback),
		isOptional:  isOptional,
	}
	r.allFields = append(r.allFields, field)
	return field
}

// getText returns the field's value in doc, which is empty if it is missing.
func (f *groupField) getText(doc *jsonl.Doc) []byte {
	value := f.path.Get(doc)
	setOnce(&f.wasRead)
	if value.Exists() {
		setOnce(&f.wasFound)
	}
	return value.Text()
}

// setOnce loads before it stores, so that cores do not contend for the cache line.
func setOnce(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

func (r *groupRules) hasFamilies() bool { return len(r.familiesBySource)+len(r.familiesByDomain) > 0 }

// checkFieldsExist fails if a required field was missing from every document that it applied to.
// A mistyped name would otherwise spread related documents over the splits.
func (r *groupRules) checkFieldsExist() error {
	for _, field := range r.allFields {
		if !field.isOptional && field.wasRead.Load() && !field.wasFound.Load() {
			name := field.path.String()
			return fmt.Errorf("%s: no document has the field %q (write %s? to make it optional)", field.flag, name, name)
		}
	}
	return nil
}

// listUnmatchedPins returns the --pin arguments that have matched no source.
func (r *groupRules) listUnmatchedPins() (unmatched []string) {
	for _, pin := range r.allPins {
		if !pin.hasMatched.Load() {
			unmatched = append(unmatched, pin.argument)
		}
	}
	slices.Sort(unmatched)
	return unmatched
}
