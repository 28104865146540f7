// Package spam detects adult pages and search-engine spam by their terms, their
// URLs and their keyword repetition.
//
// A lexicon lists terms: words or phrases, with their inflected forms. Each term
// belongs to a topic (gambling, pills), and each topic to a Category. There are
// three kinds of term:
//
//   - a strong term is rare outside pages on its topic;
//   - a weak term ([hints] in a list) also occurs in medicine, law and news, and
//     counts only together with a strong term or a page signal of its topic;
//   - a benign term ([sober] in a list) is typical of news, law and reference
//     works, and lowers the score of every topic.
//
// A hit is one occurrence of a term. A page signal is evidence from the host
// name, the URL's path or a repeated title. A doorway page is one generated to
// rank for a search phrase, which it inserts into scraped text.
//
// Terms and texts are split by text.Segmenter.Units, so a "word" here is a unit:
// in an unspaced script such as Chinese or Thai it is a character or a cluster,
// and a term matches inside running text.
//
// Scanner.Scan finds the hits (scan.go, prefilter.go), adds the page signals
// (signals.go), and scores each category (score.go).
package spam

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"jsieve/internal/text"
)

// Languages are the codes of the built-in lexicons, each in lists/CODE.txt. A Set has bits for 31.
// A form that several lexicons list has the topic and kind that the first gives it.
var Languages = []string{
	"en", "pl", "sl", "ar", "cs", "de", "es", "fa", "fi", "fr", "hi", "id",
	"it", "ja", "ko", "nl", "pt", "ru", "th", "tr", "uk", "vi", "zh", "ca", "hr", "nb", "sv",
}

// lexiconAliases maps a language to a close relative whose lexicon serves it.
var lexiconAliases = map[string]string{
	"yue": "zh", "ms": "id", "prs": "fa", "bs": "hr", "sr": "hr", "no": "nb", "nn": "nb", "da": "nb",
	"ast": "es", "gl": "es", "sk": "cs", "arz": "ar", "ary": "ar", "ars": "ar", "apc": "ar", "acm": "ar",
}

// A Set is a bit set of lexicons. Bit i is the built-in lexicon of Languages[i].
type Set uint32

// Custom is the bit of the user's own lexicons.
const Custom Set = 1 << 31

// LookupLexicon returns the built-in lexicon of a language code, or the empty set.
func LookupLexicon(code string) Set {
	if i := slices.Index(Languages, cmp.Or(lexiconAliases[code], code)); i >= 0 {
		return 1 << i
	}
	return 0
}

// A Category is a class of pages to drop, with its own terms and limits.
type Category uint8

// The categories, and their number.
const (
	Adult Category = iota
	Spam
	CategoryCount
)

const (
	maxTermUnits = 32
	maxWordBytes = 255
	// A stem must determine the sketch of the words that start with it.
	minStemBytes = 8
	maxStemBytes = 40
	maxLineForms = 100_000 // forms that one line of a list may expand to
)

// termKind orders the kinds of term by precedence.
type termKind uint8

const (
	strongTerm termKind = iota
	weakTerm
	benignTerm
)

// A searchPass is one search of a text. Benign terms are frequent, so they have
// their own pass, which runs only on texts with other evidence.
type searchPass uint8

const (
	topicPass searchPass = iota
	benignPass
	passCount
)

func (k termKind) getPass() searchPass {
	if k == benignTerm {
		return benignPass
	}
	return topicPass
}

// A term is a word or phrase in all its inflected forms.
type term struct {
	topic uint8 // index in Lexicon.topics
	kind  termKind
}

// A topic is the union of the sections with one heading, in all lexicons.
type topic struct {
	heading        string
	category       Category
	hostSubstrings []string
}

// An entry describes a sequence of words that ends at least one term. The entries
// form a trie of reversed terms, stored as a hash table: see prependWord.
type entry struct {
	termIndex      int32 // valid if lexicons is not empty
	lexicons       Set   // those in which the words are a complete term
	endsLongerTerm bool
}

// A Lexicon holds the terms of several word lists. It is safe for concurrent reads.
type Lexicon struct {
	topics           []topic
	terms            []term
	builtInEntries   packedTable
	addedEntries     table[entry]
	prefilters       *[passCount]prefilter
	skipBuiltInAdult bool
}

// Add parses a user's word list; fileName is for error messages. A line is a term, or:
//
//	# a comment
//	[adult] or [spam]      starts a topic; before the first, terms are spam
//	[spam pills]           starts or continues a named topic
//	[hints]                the rest of the topic are weak terms
//	[sober]                the terms up to the next topic are benign
//	@casino poker          substrings of host names that signal the topic
//	~noun = - s es         a set of endings, where - is the empty one
//	fake|false watch~noun  two terms, each with those endings
//	counterfeit*           a stem: any word that starts with it
func (l *Lexicon) Add(fileName string, content []byte) error {
	return l.parseList(fileName, content, Custom)
}

var (
	categoriesByName = map[string]Category{"adult": Adult, "spam": Spam}
	kindsByHeading   = map[string]termKind{"[hints]": weakTerm, "[sober]": benignTerm}
)

func (l *Lexicon) parseList(fileName string, content []byte, lexicon Set) error {
	prefilters := new([passCount]prefilter) // the built-in ones alias the embedded data
	if l.prefilters != nil {
		*prefilters = *l.prefilters
	}
	l.prefilters = prefilters
	parser := termParser{endings: map[string][]string{}}
	section, err := l.startTopic("[spam]")
	if err != nil {
		return err
	}
	return forEachLine(fileName, text.AppendLower(nil, content), func(line []byte) (err error) {
		name, endings, isDefinition := bytes.Cut(line, []byte("="))
		kind, isKindHeading := kindsByHeading[string(line)]
		switch {
		case isKindHeading:
			section.kind = kind
		case line[0] == '[':
			section, err = l.startTopic(string(line))
		case line[0] == '@':
			topic := &l.topics[section.topic]
			topic.hostSubstrings = append(topic.hostSubstrings, strings.Fields(string(line[1:]))...)
		case line[0] == '~' && isDefinition:
			if bytes.IndexByte(endings, '~') >= 0 {
				return errors.New("an ending cannot contain a ~")
			}
			parser.endings[string(bytes.TrimSpace(name[1:]))] = strings.Fields(string(endings))
		default:
			fields, err := parser.parseLine(string(line))
			if err != nil {
				return err
			}
			l.addTerms(section, make([]wordForms, 0, len(fields)), fields, lexicon)
		}
		return err
	})
}

// startTopic finds or adds the topic of a heading, and returns the template of its strong terms.
func (l *Lexicon) startTopic(heading string) (term, error) {
	inside, isClosed := strings.CutSuffix(heading[1:], "]")
	name, _, _ := strings.Cut(inside, " ")
	category, isKnown := categoriesByName[name]
	if !isClosed || !isKnown {
		return term{}, fmt.Errorf("a heading must be [adult], [spam], [hints] or [sober], not %s", heading)
	}
	index := slices.IndexFunc(l.topics, func(t topic) bool { return t.heading == heading })
	if index < 0 {
		index = len(l.topics)
		if index > math.MaxUint8 {
			return term{}, errors.New("the lexicons may have 256 topics at most")
		}
		l.topics = append(l.topics, topic{heading: heading, category: category})
	}
	return term{topic: uint8(index)}, nil
}

// findEntry returns the entry of key, restricted to lexicons. A user's term overrides a built-in one.
func (l *Lexicon) findEntry(key uint64, lexicons Set) entry {
	found := l.builtInEntries.find(key)
	if l.skipBuiltInAdult && found.lexicons != 0 && l.topics[l.terms[found.termIndex].topic].category == Adult {
		found.lexicons = 0
	}
	if l.addedEntries.count > 0 {
		added := l.addedEntries.find(key).value
		found.endsLongerTerm = found.endsLongerTerm || added.endsLongerTerm
		if added.lexicons != 0 {
			found.termIndex, found.lexicons = added.termIndex, added.lexicons
		}
	}
	found.lexicons &= lexicons
	return found
}

// addTerms adds one term for each combination of the alternatives in fields, appended to chosen.
func (l *Lexicon) addTerms(template term, chosen []wordForms, fields [][]wordForms, lexicon Set) {
	if len(fields) == 0 {
		l.terms = append(l.terms, template)
		l.insertForms(chosen, termSuffix{}, lexicon)
		return
	}
	for _, alternative := range fields[0] {
		l.addTerms(template, append(chosen, alternative), fields[1:], lexicon)
	}
}

// A termSuffix is the last words of one form of a term.
type termSuffix struct {
	key          uint64
	lastSketches []sketch // of its last word
	wordCount    int
}

// insertForms adds the entries for every form of the last term in l.terms. It
// recurses from the last field to the first; following is the words after fields.
func (l *Lexicon) insertForms(fields []wordForms, following termSuffix, lexicon Set) {
	termIndex := len(l.terms) - 1
	for _, form := range fields[len(fields)-1] {
		suffix := following
		for i, word := range slices.Backward(form) {
			isComplete := i == 0 && len(fields) == 1
			suffix.key = prependWord(suffix.key, word.hash)
			suffix.wordCount++
			if suffix.wordCount == 1 {
				suffix.lastSketches = word.sketches
			}
			l.addToPrefilter(word, suffix, isComplete)
			entry := l.addedEntries.insert(suffix.key)
			if !isComplete {
				entry.endsLongerTerm = true
				continue
			}
			// For a repeated form the first listing wins, unless the same lexicon lists it with a stronger kind.
			if entry.lexicons == 0 || entry.lexicons == lexicon && l.terms[termIndex].kind < l.terms[entry.termIndex].kind {
				entry.termIndex = int32(termIndex)
			}
			entry.lexicons |= lexicon
		}
		if len(fields) > 1 {
			l.insertForms(fields[:len(fields)-1], suffix, lexicon)
		}
	}
}

// addToPrefilter adds suffix if it is a one-word term or the last two words of
// a longer one. firstWord is its first word.
func (l *Lexicon) addToPrefilter(firstWord hashedWord, suffix termSuffix, isComplete bool) {
	filter := &l.prefilters[l.terms[len(l.terms)-1].kind.getPass()]
	for _, first := range firstWord.sketches {
		if firstWord.isStem {
			filter.fine.add(stemMarker, first)
		}
		if suffix.wordCount == 1 && isComplete {
			filter.add(0, first)
		} else if suffix.wordCount == 2 {
			for _, last := range suffix.lastSketches {
				filter.add(first, last)
			}
		}
	}
}

// prependWord returns the key of a word followed by the words of suffixKey, which is 0 for none.
func prependWord(suffixKey, wordHash uint64) uint64 {
	if suffixKey == 0 {
		return wordHash
	}
	return text.Mix(wordHash, suffixKey)
}
