package pii

import (
	"bytes"
	"slices"

	"jsieve/internal/text/ascii"
)

// maxKeyBytes limits the part of a key, or of a path of keys, that is searched again with each value.
const maxKeyBytes = 64

// numberLabel holds the roles that make personal data of a number that has no other evidence.
const numberLabel = phoneLabel | idLabel | cardLabel

// Label is the words that the keys above a value in a JSON document put before it: "phone" for the
// number in "phones": [{"jan": "601 234 567"}]. The zero value is the label of the top level.
type Label struct {
	// words end with ": ", or are empty.
	words []byte
	// isInherited reports whether words also label the members of an object.
	isInherited bool
	// isAmbiguous reports whether words have another common meaning, as "mobile" and "contact" do.
	// They are then inherited only through keys such as "number" and "home".
	isAmbiguous bool
}

// Reset makes l the label of the top level, and retains its storage.
func (l *Label) Reset() { *l = Label{words: l.words[:0]} }

// SetMember makes l the label of the member key of an object whose label is parent.
func (l *Label) SetMember(parent *Label, key []byte) {
	l.Reset()
	if parent.isInherited {
		inherited := parent.words[:len(parent.words)-len(": ")]
		l.words = append(append(l.words, inherited[max(0, len(inherited)-maxKeyBytes):]...), ' ')
	}
	keyStart := len(l.words)
	l.words = appendKeyWords(l.words, key[max(0, len(key)-maxKeyBytes):])

	// The head is the last word that is not generic, as "phone" is in "home_phone_numbers".
	s := scanner{text: l.words[keyStart:]}
	head := s.findWordBefore(len(s.text))
	headRole := s.getRole(head)
	for headRole&genericKey != 0 && (headRole&home == 0 || parent.isInherited || head.start > 0) {
		head = s.findWordBefore(head.start)
		headRole = s.getRole(head)
	}
	switch {
	case headRole&(numberLabel|phoneKey|ipLabel|residence|addressWord|home) != 0 && headRole&unrelatedKey == 0:
		l.words = l.words[:keyStart+head.end]
		if headRole&phoneKey != 0 {
			l.words = append(l.words, " phone"...)
		}
		l.isInherited = true
		l.isAmbiguous = headRole&(ambiguousKey|cardLabel|ipLabel|home) != 0 && (!parent.isInherited || parent.isAmbiguous)
	case parent.isInherited && (head.end == 0 || !parent.isAmbiguous && headRole&(unrelatedKey|otherIDLabel|sectionLabel) == 0):
		l.words = l.words[:keyStart-len(" ")]
		l.isInherited = true
		l.isAmbiguous = parent.isAmbiguous
	case len(key) > 1:
		l.words = slices.Delete(l.words, 0, keyStart)
	default: // "t:" labels a phone number in text, but as a key it is usually a timestamp
		l.Reset()
		return
	}
	l.words = append(l.words, ": "...)
}

// IsInherited reports whether l also labels the keys and values of an object.
func (l *Label) IsInherited() bool { return l.isInherited }

// appendKeyWords appends key as separate words: "homePhone2" becomes "home Phone".
func appendKeyWords(dst, key []byte) []byte {
	key = bytes.TrimRight(key, "0123456789")
	for i, c := range key {
		if i > 0 && ascii.IsUpper(c) && key[i-1] >= 'a' && key[i-1] <= 'z' {
			dst = append(dst, ' ')
		}
		dst = append(dst, c)
	}
	return dst
}

// NamesNumber reports whether l names value as a phone number, a national identifier or a card. A
// word such as "answer", which suggests a phone number in a sentence, does not. If value is only
// digits, such a word must end the label, which excludes "mobile_views" and "phone_changed".
func (l *Label) NamesNumber(value []byte) bool {
	s := scanner{text: l.words}
	if len(bytes.TrimLeft(value, "0123456789")) == 0 {
		return s.hasLabel(len(s.text), numberLabel)
	}
	return s.hasLabelNearby(len(s.text), numberLabel)
}

// ValueFinder searches the values of fields. It holds the buffers of one goroutine.
type ValueFinder struct {
	Kinds Kind

	labeled []byte
	matches []Match
}

// Find returns the personal data in a value that has the given label. The result is valid until the next call.
func (f *ValueFinder) Find(label *Label, value []byte) []Match {
	f.findAfter(label.words, value)
	isPhone := func(match Match) bool { return match.Kind == Phone }
	if !slices.ContainsFunc(f.matches, isPhone) || label.NamesNumber(value) {
		return f.matches
	}
	// Remove the phone numbers that matched only because of the label, as in "answer": "12345678".
	unlabeled := Find(nil, value, f.Kinds)
	f.matches = slices.DeleteFunc(f.matches, func(match Match) bool {
		// Both lists are sorted, and have no overlaps.
		for len(unlabeled) > 0 && unlabeled[0].End <= match.Start {
			unlabeled = unlabeled[1:]
		}
		return isPhone(match) && (len(unlabeled) == 0 || unlabeled[0].Start >= match.End)
	})
	return f.matches
}

// FindInID is Find for a document's id. Serial numbers pass checksums by chance, so a number counts
// only if it has a country code or spaces. The message id of an e-mail is not an address.
func (f *ValueFinder) FindInID(id []byte) []Match {
	f.findAfter([]byte("message-id: <"), id)
	f.matches = slices.DeleteFunc(f.matches, func(match Match) bool {
		switch match.Kind {
		case Email:
			return id[0] == '<' && bytes.HasPrefix(id[match.End:], []byte(">"))
		case IBAN:
			return ascii.IsDigit(id[match.Start])
		}
		return id[match.Start] != '+' && bytes.IndexByte(id[match.Start:match.End], ' ') < 0
	})
	return f.matches
}

// findAfter sets f.matches to the matches in value when prefix precedes it.
func (f *ValueFinder) findAfter(prefix, value []byte) {
	f.labeled = append(append(f.labeled[:0], prefix...), value...)
	f.matches = Find(f.matches, f.labeled, f.Kinds)
	f.matches = slices.DeleteFunc(f.matches, func(match Match) bool { return match.End <= len(prefix) })
	for i := range f.matches {
		f.matches[i].Start = max(0, f.matches[i].Start-len(prefix))
		f.matches[i].End -= len(prefix)
	}
}
