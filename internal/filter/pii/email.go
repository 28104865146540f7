package pii

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"jsieve/internal/text/ascii"
)

// fileExtensions end names such as "logo@home.png". None is a top-level domain.
var fileExtensions = strings.Fields(`png jpg jpeg gif svg webp avif heic bmp tif tiff ico jxl css js json html htm php
	pdf txt xml mp webm tgz gz jar service`)

// The words that people write in brackets to hide an address from crawlers.
var (
	atWords  = []string{"at", "@", "małpa", "malpa", "afna"}
	dotWords = []string{"dot", ".", "kropka", "pika"}
)

// findBracketedWordEnd returns the end of one of words in brackets at i, with a space on either side, or 0.
func (s *scanner) findBracketedWordEnd(i int, words []string) int {
	i += s.spaceSizeAt(i)
	if !isBracket(s.byteAt(i)) {
		return 0
	}
	for _, w := range words {
		end := i + 1 + len(w)
		if c := s.byteAt(end); (c == ']' || c == ')' || c == '}') && bytes.EqualFold(s.text[i+1:end], []byte(w)) {
			return end + 1 + s.spaceSizeAt(end+1)
		}
	}
	return 0
}

// matchObfuscatedEmail matches the address around an "[at]" at i.
func (s *scanner) matchObfuscatedEmail(i int) int {
	domain := s.findBracketedWordEnd(i, atWords)
	if domain == 0 {
		return 0
	}
	if s.byteAt(i-1) == ' ' {
		i--
	}
	return s.matchEmail(i, domain)
}

// matchPlainEmail matches the address around the "@" at i. With spaces around it, the sign is as often
// the word "at", so the name must be more than a word.
func (s *scanner) matchPlainEmail(i int) int {
	if s.byteAt(i-1) != ' ' || s.byteAt(i+1) != ' ' {
		return s.matchEmail(i, i+1)
	}
	w := s.findWordBefore(i)
	if w.end == i-1 && (ascii.IsDigit(s.byteAt(w.end-1)) && !ascii.IsDigit(s.byteAt(w.start)) || s.byteAt(w.start-1) == '.' || s.byteAt(w.start-1) == '_') {
		return s.matchEmail(i-1, i+2)
	}
	return 0
}

// matchEscapedEmail matches the address around an "@" that a URL, HTML or JSON encodes as "%40",
// "&#64;", "&#x40;" or "\u0040", whose digits start at i.
func (s *scanner) matchEscapedEmail(i int) int {
	switch {
	case s.byteAt(i-1) == '%' && bytes.HasPrefix(s.text[i:], []byte("40")):
		return s.matchEmail(i-1, i+len("40"))
	case s.byteAt(i-1) == '#' && s.byteAt(i-2) == '&' && bytes.HasPrefix(s.text[i:], []byte("64;")):
		return s.matchEmail(i-2, i+len("64;"))
	case s.byteAt(i-1) == 'x' && s.byteAt(i-2) == '#' && s.byteAt(i-3) == '&' && bytes.HasPrefix(s.text[i:], []byte("40;")):
		return s.matchEmail(i-3, i+len("40;"))
	case s.byteAt(i-1) == 'u' && s.byteAt(i-2) == '\\' && bytes.HasPrefix(s.text[i:], []byte("0040")):
		return s.matchEmail(i-2, i+len("0040"))
	}
	return 0
}

// matchEmail matches the address whose name ends at i and whose domain starts at domain.
func (s *scanner) matchEmail(i, domain int) int {
	end := s.findDomainEnd(domain)
	if end == 0 {
		return 0
	}
	end = domain + trimDomain(s.text[domain:end])
	if end == domain {
		return 0
	}
	const maxNameBytes = 256 // four times what mail allows; without a bound, "a%40b.pl%40b.pl..." is quadratic
	start := i
	for i-start < maxNameBytes {
		if c := s.byteAt(start - 1); ascii.IsDigit(c) || strings.IndexByte("_%+-", c) >= 0 {
			start--
		} else if size := s.letterSizeBefore(start); size > 0 {
			start -= size
		} else if (c == '.' || c == '\'') && start < i && s.byteAt(start-2) != '.' {
			start--
		} else {
			break
		}
	}
	for start < i && strings.IndexByte(".'-", s.text[start]) >= 0 {
		start++
	}
	if start == i || isMessageID(s.text[max(0, i-maxNameBytes):i]) {
		return 0
	}
	return s.addMatch(Email, start, end)
}

// messageIDPrefixes precede a message id, in the URL of a mail archive or in a header.
var messageIDPrefixes = []string{"%3c", "message-id: <", "in-reply-to: <", "references: <"}

// isMessageID reports whether the text before an "@" ends with the left part of an RFC 5322 message
// id, which has the syntax of an address. It must follow one of messageIDPrefixes, and be longer or
// have more digits than the name of a mailbox.
func isMessageID(before []byte) bool {
	const minBytes, minDigits, minBytesWithFewDigits = 16, 8, 40
	before = bytes.ToLower(before)
	for _, prefix := range messageIDPrefixes {
		_, name, found := bytes.CutLast(before, []byte(prefix))
		if !found || len(name) < minBytes || bytes.ContainsAny(name, " \t\n<>@&?,;") || bytes.Contains(name, []byte("%3e")) {
			continue
		}
		digitCount := 0
		for _, c := range name {
			if ascii.IsDigit(c) {
				digitCount++
			}
		}
		if digitCount >= minDigits || len(name) >= minBytesWithFewDigits {
			return true
		}
	}
	return false
}

// findDomainEnd returns the end of the domain name at i, or 0. The name ends with the letters of its
// last label that starts with two or more.
func (s *scanner) findDomainEnd(i int) (end int) {
	for labels := 0; ; labels++ {
		start, letters := i, 0
		for size := s.letterSizeAt(i); size > 0; size = s.letterSizeAt(i) {
			i += size
			letters++
		}
		if labels > 0 && letters >= 2 {
			end = i
		}
		for {
			if c := s.byteAt(i); ascii.IsDigit(c) || c == '-' || c == '_' {
				i++
			} else if size := s.letterSizeAt(i); size > 0 {
				i += size
			} else {
				break
			}
		}
		if i == start {
			return end
		}
		if s.byteAt(i) == '.' {
			i++
			continue
		}
		i = s.findBracketedWordEnd(i, dotWords)
		if i == 0 {
			return end
		}
	}
}

// trimDomain returns the length of the prefix of candidate that is a mail domain, or 0. The last
// label need not be a top-level domain, because a typo or a lost space leaves an address readable.
// It must not be a file extension or the first word of the next sentence.
func trimDomain(candidate []byte) int {
	dot := bytes.LastIndexByte(candidate, '.')
	if dot < 0 || bytes.ContainsAny(candidate, "([{") { // obfuscated, as in "example [dot] com"
		return len(candidate)
	}
	host, suffix := candidate[:dot], candidate[dot+1:]
	isTitleCase := ascii.IsUpper(suffix[0]) && !ascii.IsUpper(suffix[1])
	if previousDot := bytes.LastIndexByte(host, '.'); isTitleCase && previousDot >= 0 && !isTopLevelDomain(suffix) && isTopLevelDomain(host[previousDot+1:]) {
		return dot // "example.com.The"
	}
	numberLength := len(host) - len(bytes.TrimLeft(host, "0123456789."))
	isScale := numberLength > 0 && string(host[numberLength:]) == "x"        // "hero@2x.mov"
	isMetric := isTitleCase && (numberLength == len(host) || len(host) == 1) // "precision@5.In", "pass@k.We"
	switch {
	case isScale, isMetric:
		return 0
	case isTopLevelDomain(suffix), bytes.HasPrefix(suffix, []byte("com")):
		return len(candidate)
	case isTitleCase, numberLength > 0, slices.Contains(fileExtensions, strings.ToLower(string(suffix))):
		return 0
	}
	return len(candidate)
}

// isTopLevelDomain reports whether label is in the ICANN section of the Public Suffix List, or is
// reserved for examples.
func isTopLevelDomain(label []byte) bool {
	name := strings.ToLower(string(label))
	_, isICANN := publicsuffix.PublicSuffix("example.com." + name)
	return isICANN || name == "example" || name == "test"
}
