package dom

import (
	"jsieve/internal/platform/swar"
	"jsieve/internal/text/ascii"
)

type tagDefinition struct {
	name       string
	properties property
}

// property is a set of parsing rules of the HTML standard.
type property uint8

const (
	block       property = 1 << iota // starts a new line, and closes an open <p>
	special                          // is not closed by the end tag of an inline ancestor
	scope                            // is not closed by the end tag of any ancestor but a table part
	tablePart                        // is valid only in a table
	void                             // has no end tag
	rawText                          // contains text only
	ignored                          // gets no node
	endsForeign                      // closes an open <svg> or <math>
)

var tagProperties = func() (properties [256]property) {
	for tag, definition := range tagDefinitions {
		properties[tag] = definition.properties
	}
	return properties
}()

func (t Tag) has(p property) bool { return tagProperties[t]&p != 0 }

// IsBlock reports whether browsers display the element on lines of its own by default.
func (t Tag) IsBlock() bool { return t.has(block) }

// IsUnknown reports whether the element has no constant, as custom elements do not.
func (t Tag) IsUnknown() bool { return t >= firstUnknown }

// HeadingLevel returns 1 to 6 for H1 to H6, and 0 for other tags.
func (t Tag) HeadingLevel() int {
	if t < H1 || t > H6 {
		return 0
	}
	return int(t-H1) + 1
}

const (
	hashMultiplier = 0x9e3779b97f4a7c15
	tagTableBits   = 10
)

// getNameKey returns a case-insensitive key for source[start:end]: the bytes
// themselves for a name of up to 8, and a hash for a longer one.
func getNameKey(source []byte, start, end int) uint64 {
	if end-start <= swar.Size {
		return swar.Truncate(swar.Load(source, start)|swar.LowercaseBits, end-start)
	}
	var key uint64
	for i, c := range source[start:end] {
		if i&7 == 0 {
			key *= hashMultiplier
		}
		key ^= uint64(c|0x20) << (i & 7 * 8)
	}
	return key
}

func toNameKey(name string) uint64 { return getNameKey([]byte(name), 0, len(name)) }

type tagEntry struct {
	key uint64
	tag Tag
}

// tagTable is an open-addressing hash table from name key to tag.
var tagTable = func() (table [1 << tagTableBits]tagEntry) {
	for tag, definition := range tagDefinitions {
		if definition.name == "" {
			continue
		}
		key := toNameKey(definition.name)
		slot := key * hashMultiplier >> (64 - tagTableBits)
		for table[slot].key != 0 {
			slot = (slot + 1) % uint64(len(table))
		}
		table[slot] = tagEntry{key: key, tag: Tag(tag)}
	}
	return table
}()

func lookUpTag(key uint64) Tag {
	hash := key * hashMultiplier
	for slot := hash >> (64 - tagTableBits); ; slot++ {
		entry := &tagTable[slot%uint64(len(tagTable))]
		if entry.key == key {
			return entry.tag
		}
		if entry.key == 0 {
			return firstUnknown + Tag(hash>>32%(256-uint64(firstUnknown)))
		}
	}
}

// equalsFold reports whether text is the lowercase ASCII string expected, in any case.
func equalsFold(text []byte, expected string) bool {
	return len(text) == len(expected) && hasPrefixFold(text, expected)
}

func hasPrefixFold(text []byte, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if ascii.ToLower(text[i]) != prefix[i] {
			return false
		}
	}
	return true
}
