package quality

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
	"jsieve/internal/text/locale"
)

// An entry is the upper half of a word's hash, above the flags of the word.
// The zero entry is an ordinary word.
type entry = uint64

const (
	isStopWord    entry = 1 << 0
	isBoilerplate entry = 1 << 1
	isEnglish     entry = 1 << 2 // a stop word of English but not of this language
	idShift             = 3      // above it, the word's number among those that count for Signals.StopWords
	entryData     entry = 1<<28 - 1
)

// lexicon is a cuckoo hash table: a word has two possible slots, so a lookup
// needs no branch, where a probing table mispredicts on every third word.
type lexicon struct {
	slots        []entry
	hasStopWords bool
	// unspacedTerms has the words of unspaced scripts, which span several units,
	// or is nil. unspacedEntries has the data of each.
	unspacedTerms   *text.TermSet
	unspacedEntries []entry
	lastSeen        []uint64 // for each id, the last document that held the word
	document        uint64
}

// englishOnlyWords are common English words that are hardly words elsewhere.
const englishOnlyWords = "the and of with that this from which you your they their have been were would"

func newLexicon(l *locale.Locale, options *Options) *lexicon {
	if l == nil {
		l = &locale.Locale{}
	}
	known, unspaced := map[uint64]entry{}, map[string]entry{}
	// Listing the common case variants saves lower-casing the text.
	mark := func(word string, keep, set entry) {
		if strings.ContainsFunc(word, text.IsUnspaced) {
			unspaced[word] = unspaced[word]&keep | set
			return
		}
		variants := []string{word}
		if !options.Datatrove {
			word = strings.ToLower(word)
			initial, size := utf8.DecodeRuneInString(word)
			variants = []string{word, strings.ToUpper(word), string(unicode.ToTitle(initial)) + word[size:], norm.NFD.String(word)}
		}
		for _, variant := range variants {
			hash := text.Hash([]byte(variant))
			known[hash] = known[hash]&keep | set
		}
	}
	// The boilerplate of a web page is often left in English.
	for word := range strings.FieldsSeq(englishOnlyWords) {
		mark(word, 0, isEnglish)
	}
	for _, word := range slices.Concat(locale.Lookup("en").Boilerplate, l.Boilerplate) {
		mark(word, 0, isBoilerplate)
	}
	for _, word := range l.StopWords {
		mark(word, 0, isStopWord)
	}
	counted := options.StopWords
	if counted == nil {
		counted = l.StopWords
	}
	for i, word := range counted {
		mark(word, 1<<idShift-1, entry(i+1)<<idShift)
	}

	lex := &lexicon{hasStopWords: len(counted) > 0, lastSeen: make([]uint64, len(counted)+1)}
	if len(unspaced) > 0 {
		terms := slices.Sorted(maps.Keys(unspaced))
		lex.unspacedTerms = text.NewTermSet(terms)
		for _, term := range terms {
			lex.unspacedEntries = append(lex.unspacedEntries, unspaced[term])
		}
	}
	hashes := slices.Sorted(maps.Keys(known))
	for size := 1024; !lex.tryFill(size, hashes, known); {
		size *= 2
	}
	return lex
}

func getSlotIndexes(hash uint64, size int) (a, b int) {
	return int(hash) & (size - 1), int(hash>>24) & (size - 1)
}

// tryFill reports whether every word fits in a table of the given size.
func (lex *lexicon) tryFill(size int, hashes []uint64, known map[uint64]entry) bool {
	const maxEvictions = 100
	lex.slots = make([]entry, size)
	slotHashes := make([]uint64, size)
	for _, hash := range hashes {
		at, _ := getSlotIndexes(hash, size)
		for evictions := 0; ; evictions++ {
			if slotHashes[at], hash = hash, slotHashes[at]; hash == 0 {
				break
			}
			if evictions == maxEvictions {
				return false
			}
			a, b := getSlotIndexes(hash, size)
			at ^= a ^ b
		}
	}
	for i, hash := range slotHashes {
		lex.slots[i] = hash&^entryData | known[hash]
	}
	return true
}

// findAll returns the data of the words that the lexicon has, in place of their hashes.
func (lex *lexicon) findAll(hashes []uint64) []entry {
	slots, n := lex.slots, 0
	if len(slots) == 0 {
		return nil // never, but it saves the loop two bounds checks
	}
	for _, hash := range hashes {
		a, b := getSlotIndexes(hash, len(slots))
		// Where the hashes match, the difference is small, and is the data.
		key := hash &^ entryData
		e := min(slots[a]^key, slots[b]^key)
		hashes[n] = e
		n += branchless.BoolToInt(e <= entryData)
	}
	return hashes[:n]
}

// markSeen returns 1 the first time that a document holds an entry's id, else 0.
func (lex *lexicon) markSeen(e entry) int {
	seen := &lex.lastSeen[e>>idShift]
	isFirst := (*seen - lex.document) >> 63
	*seen = lex.document
	return int(isFirst)
}

func (lex *lexicon) startDocument() {
	lex.document++
	lex.lastSeen[0] = lex.document
}
