package tokenizer

import (
	"errors"
	"fmt"
	"slices"
)

// The conventional names of the special tokens that begin and end a document.
var (
	bosNames = []string{"<|begin_of_text|>", "<|startoftext|>", "<｜begin▁of▁sentence｜>", "<s>", "<bos>", "[BOS]", "[CLS]"}
	eosNames = []string{"<|endoftext|>", "<|end_of_text|>", "<｜end▁of▁sentence｜>", "</s>", "<eos>", "[EOS]", "[SEP]", "<sep>"}
)

// SpecialTokens returns how many tokens the post-processor puts around one text, such as 2 for
// BERT's [CLS] and [SEP]. Encoders omit them.
func (t *Tokenizer) SpecialTokens() int {
	if t.model == nil {
		return 0
	}
	return len(t.before) + len(t.after)
}

// ReserveEOS returns the id of the token that ends a document: the named one, or else the
// tokenizer's own. From then on no text is encoded as this token, even if it is not special or
// Options.ParseSpecialTokens is set. Call it before NewEncoder.
func (t *Tokenizer) ReserveEOS(name string) (uint32, error) {
	return t.reserveToken(name, t.after, eosNames)
}

// ReserveBOS is ReserveEOS for the token that begins a document.
func (t *Tokenizer) ReserveBOS(name string) (uint32, error) {
	return t.reserveToken(name, t.before, bosNames)
}

func (t *Tokenizer) reserveToken(name string, templateIDs []uint32, conventionalNames []string) (uint32, error) {
	id, err := t.selectToken(name, templateIDs, conventionalNames)
	if err != nil || t.model == nil {
		return id, err
	}
	excluded := idSet{id: true}
	t.rawAdded.trie.remove(excluded)
	t.normalizedAdded.trie.remove(excluded)
	if !t.excludedIDs[id] {
		t.model.excludeTokens(excluded)
	}
	return id, nil
}

// selectToken returns the added token with the given name. Without a name it returns the only one
// of templateIDs, which the post-processor puts on that side of a text, or else the only special
// token with a conventional name. If the post-processor adds several tokens, it must be one of them.
func (t *Tokenizer) selectToken(name string, templateIDs []uint32, conventionalNames []string) (uint32, error) {
	if name != "" {
		id, ok := t.addedIDs[name]
		if !ok {
			return 0, fmt.Errorf("%q is not among the tokenizer's added tokens", name)
		}
		return id, nil
	}
	if len(templateIDs) == 1 {
		return templateIDs[0], nil
	}
	var candidates []string
	for _, candidate := range conventionalNames {
		id, isSpecial := t.specialIDs[candidate]
		if isSpecial && (len(templateIDs) == 0 || slices.Contains(templateIDs, id)) {
			candidates = append(candidates, candidate)
		}
	}
	switch len(candidates) {
	case 0:
		return 0, errors.New("no special token has a conventional name")
	case 1:
		return t.specialIDs[candidates[0]], nil
	}
	return 0, fmt.Errorf("the choice among the special tokens %q is ambiguous", candidates)
}

// idSet is a set of token ids.
type idSet map[uint32]bool
