package spam

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"jsieve/internal/platform/branchless"
	"jsieve/internal/text"
)

// A doorway page starts with a search phrase, and repeats it in lower case inside sentences.
const (
	phraseWords      = 3  // words of the title or the URL's slug that make the phrase
	maxPhraseBytes   = 64 // of the title
	repeatsPerSignal = 2  // repeats of the phrase that count as one page signal
	maxRepeatSignals = 2
)

const (
	maxPathBytes = 1024
	// With urlOnlyTerms distinct strong terms, the URL is a signal without support from the text. With more, it is two.
	urlOnlyTerms = 2
)

// searchURL finds the terms among the words of a URL's host and path, and reports whether there are any.
func (s *Scanner) searchURL(host, path []byte, lexicons Set) bool {
	s.urlScanner.clearMatches()
	if len(host)+len(path) == 0 {
		return false
	}
	s.decodedURL = append(s.decodedURL[:0], host...)
	s.decodedURL = appendUnescaped(s.decodedURL, path[:min(len(path), maxPathBytes)])
	s.urlScanner.search(s.decodedURL, lexicons, topicPass)
	return len(s.urlScanner.matches) > 0
}

// appendUnescaped appends path with its percent escapes decoded. An invalid escape is copied.
func appendUnescaped(dst, path []byte) []byte {
	for {
		percent := bytes.IndexByte(path, '%')
		if percent < 0 || percent+3 > len(path) {
			return append(dst, path...)
		}
		dst = append(dst, path[:percent]...)
		decoded, err := hex.AppendDecode(dst, path[percent+1:percent+3])
		if err == nil {
			dst, path = decoded, path[percent+3:]
		} else {
			dst, path = append(dst, '%'), path[percent+1:]
		}
	}
}

// countPageSignals sets score.signalCount and score.isDoorway for a topic with a term in the text or the URL.
func (s *Scanner) countPageSignals(score *topicScore, topic *topic, path []byte) {
	host := s.getHost()
	isDisposable := isDisposableHost(host)
	repeatCount := s.countTitleRepeats(score)
	if isDisposable {
		repeatCount = max(repeatCount, s.countSlugRepeats(path))
	}
	score.isDoorway = repeatCount >= maxRepeatSignals*repeatsPerSignal || repeatCount >= repeatsPerSignal && isDisposable

	hasHostSignal := slices.ContainsFunc(topic.hostSubstrings, func(part string) bool { return strings.Contains(host, part) })
	hasURLSignal := score.urlTermCount >= urlOnlyTerms || score.urlTermCount > 0 && (score.hitCount > 1 || hasHostSignal) ||
		isDisposable && (score.hitCount > 1 || score.distinctStrong > 0 || score.isDoorway)
	score.signalCount = branchless.BoolToInt(hasHostSignal) + branchless.BoolToInt(hasURLSignal) + branchless.BoolToInt(score.urlTermCount > urlOnlyTerms) +
		min(repeatCount/repeatsPerSignal, maxRepeatSignals)
}

// getHost returns s.host without copying it. The result is valid until the next Scan.
func (s *Scanner) getHost() string { return unsafe.String(unsafe.SliceData(s.host), len(s.host)) }

// isReferenceHost reports whether host is an encyclopedia or dictionary, which has pages on every subject.
func isReferenceHost(host string) bool {
	return strings.HasSuffix(host, ".wikipedia.org") || strings.HasSuffix(host, ".wiktionary.org")
}

// cheapTopLevelDomains are free or nearly free to register in, and so host most doorway pages.
var cheapTopLevelDomains = []string{".tk", ".ml", ".ga", ".cf", ".gq", ".top", ".xyz", ".icu", ".pw", ".win", ".bid", ".loan", ".gdn", ".date"}

// isDisposableHost reports whether host is under a cheap top-level domain, or is
// a generated blog account such as anna48213.blogs.example.
func isDisposableHost(host string) bool {
	account, site, _ := strings.Cut(host, ".")
	stem, isBlog := strings.CutSuffix(account, "blog")
	name := strings.TrimRight(stem, "0123456789")
	digitCount := len(stem) - len(name)
	isGenerated := (digitCount >= 5 || isBlog && digitCount == 3) && name != "" && strings.Contains(site, ".")
	return isGenerated || slices.ContainsFunc(cheapTopLevelDomains, func(domain string) bool { return strings.HasSuffix(host, domain) })
}

// countTitleRepeats counts the occurrences of the title's first phraseWords words
// with a lower-case initial, if the title has a term of the topic. A proper name
// keeps its capital, and so is not counted.
func (s *Scanner) countTitleRepeats(score *topicScore) int {
	if !score.hasTermInTitle || score.hitCount <= repeatsPerSignal {
		return 0
	}
	line := s.text[bytes.LastIndexByte(s.text[:score.titleHitOffset], '\n')+1:]
	line = bytes.TrimSpace(line[:min(len(line), maxPhraseBytes)])
	line, _, _ = bytes.Cut(line, []byte("\n"))
	rest := line
	for range phraseWords {
		if len(rest) == 0 {
			return 0
		}
		_, rest, _ = bytes.Cut(rest, []byte(" "))
	}
	phrase := bytes.TrimSpace(line[:len(line)-len(rest)])
	_, initialSize := utf8.DecodeRune(phrase)
	s.lower = append(text.AppendLower(s.lower[:0], phrase[:initialSize]), phrase[initialSize:]...)
	if bytes.Equal(s.lower, phrase) {
		return 0
	}
	lowerInitialCount := bytes.Count(s.text, s.lower)
	s.lower = text.AppendLower(s.lower[:0], phrase)
	return max(lowerInitialCount, bytes.Count(s.text, s.lower))
}

// countSlugRepeats counts the lower-case occurrences in the text of the words in the last segment of path.
func (s *Scanner) countSlugRepeats(path []byte) int {
	path = bytes.TrimRight(path, "/")
	slug, _, _ := bytes.Cut(path[bytes.LastIndexByte(path, '/')+1:], []byte("."))
	slug = bytes.Trim(slug, "-0123456789")
	if bytes.Count(slug, []byte("-")) < phraseWords-1 {
		return 0
	}
	s.lower = text.AppendLower(s.lower[:0], slug)
	for i, c := range s.lower {
		if c == '-' {
			s.lower[i] = ' '
		}
	}
	return bytes.Count(s.text, s.lower)
}
