package tokenizer

import (
	"bytes"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// addedToken is matched in the text before the model sees it, like "[MASK]".
type addedToken struct {
	content                    string
	singleWord, lstrip, rstrip bool
}

// addedTokens are those matched at one point: before normalizing, or after.
type addedTokens struct {
	byID   map[uint32]addedToken
	trie   trie
	starts [256]bool
	// onlyStart is the first byte of all the tokens, if they have the same.
	onlyStart []byte
}

func (t *Tokenizer) parseAdded(list gjson.Result) error {
	t.addedIDs = map[string]uint32{}
	t.specialIDs = map[string]uint32{}
	t.excludedIDs = idSet{}
	t.rawAdded.byID = map[uint32]addedToken{}
	t.normalizedAdded.byID = map[uint32]addedToken{}
	for _, entry := range list.Array() {
		spec := entry.Map()
		token := addedToken{
			content:    spec["content"].Str,
			singleWord: spec["single_word"].Bool(),
			lstrip:     spec["lstrip"].Bool(),
			rstrip:     spec["rstrip"].Bool(),
		}
		id, err := parseID(spec["id"])
		if err != nil {
			return err
		}
		if known := t.model.findID(token.content); known != noID { // The model's id wins, as in the library.
			id = known
		}
		t.addedIDs[token.content] = id
		t.size = max(t.size, int(id)+1)
		if spec["special"].Bool() {
			t.specialIDs[token.content] = id
			if !t.options.ParseSpecialTokens {
				// The model's vocabulary may have the token too. A single character stays there,
				// because it has no other encoding.
				if utf8.RuneCountInString(token.content) > 1 {
					t.excludedIDs[id] = true
				}
				continue
			}
		}
		set := &t.rawAdded
		if parseBool(spec["normalized"], !spec["special"].Bool()) {
			set = &t.normalizedAdded
			token.content = string(t.normalize([]byte(token.content), true, &scratch{}))
		}
		if token.content != "" {
			set.byID[id] = token
		}
	}
	if err := t.rawAdded.buildIndex(); err != nil {
		return err
	}
	return t.normalizedAdded.buildIndex()
}

func (a *addedTokens) buildIndex() (err error) {
	ids := slices.Sorted(maps.Keys(a.byID))
	a.trie, err = newTrie(len(ids), func(t *trie) {
		for _, id := range slices.Backward(ids) { // Of two tokens with equal content, the first counts.
			content := a.byID[id].content
			t.insert(root, content, id)
			a.starts[content[0]] = true
		}
	})
	if first := slices.Index(a.starts[:], true); first >= 0 && !slices.Contains(a.starts[first+1:], true) {
		a.onlyStart = []byte{byte(first)}
	}
	return err
}

// next returns the first added token at or after from, with the white space that it strips.
// If there is none, id is noID and start and end are len(text).
func (a *addedTokens) next(text []byte, from int) (id uint32, start, end int) {
	if len(a.byID) == 0 || a.onlyStart != nil && bytes.IndexByte(text[from:], a.onlyStart[0]) < 0 {
		return noID, len(text), len(text)
	}
	for start = from; start < len(text); start++ {
		if !a.starts[text[start]] {
			continue
		}
		id, size := a.trie.findLongestPrefix(text[start:])
		if size == 0 {
			continue
		}
		token, end := a.byID[id], start+size
		before, _ := utf8.DecodeLastRune(text[:start])
		after, _ := utf8.DecodeRune(text[end:])
		if token.singleWord && (classes[before]|classes[after])&wordChar != 0 {
			start = end - 1
			continue
		}
		if token.lstrip {
			start = from + len(bytes.TrimRightFunc(text[from:start], unicode.IsSpace))
		}
		if token.rstrip {
			end = skipClass(text, end, space)
		}
		return id, start, end
	}
	return noID, len(text), len(text)
}
