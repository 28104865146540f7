package jsonl

import "fmt"

// MaxDepth is how deep objects and arrays may nest, the document included.
const MaxDepth = 100

// SyntaxError says where a line stops being JSON. It never quotes the line,
// which may hold personal data.
type SyntaxError struct {
	Offset int // from 0
	Cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("invalid JSON at byte %d: %s", e.Offset+1, e.Cause)
}

// scanner validates a line while it walks it. After the first error it stays
// at the end of the line, so callers check err once, when they are done.
type scanner struct {
	line []byte
	pos  int
	err  *SyntaxError
}

func (s *scanner) fail(cause string) {
	if s.err == nil {
		if s.pos >= len(s.line) {
			cause = "the line ends too soon"
		}
		s.err = &SyntaxError{Offset: s.pos, Cause: cause}
	}
	s.pos = len(s.line)
}

const whiteSpace uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	line, pos := s.line, s.pos
	for ; uint(pos) < uint(len(line)); pos++ {
		if c := line[pos]; c > ' ' || whiteSpace>>c&1 == 0 {
			s.pos = pos
			return c
		}
	}
	s.pos = pos
	return 0
}

// open steps into an object or array and reports whether it has an item.
func (s *scanner) open(closer byte) bool {
	s.pos++
	if s.peek() == closer {
		s.pos++
		return false
	}
	return true
}

// next steps past an item's comma and reports whether another item follows.
func (s *scanner) next(closer byte) bool {
	switch s.peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos++
	default:
		s.fail("expected a comma or " + string(closer))
	}
	return false
}

// key reads `"key":` and returns the key, decoded.
func (s *scanner) key() []byte {
	if s.peek() != '"' {
		s.fail("expected a key in double quotes")
		return nil
	}
	start := s.pos
	escaped := s.skipString()
	end := s.pos
	if s.peek() != ':' {
		s.fail("expected a colon")
		return nil
	}
	s.pos++
	if escaped {
		return Value(s.line[start:end]).AppendText(nil)
	}
	return s.line[start+1 : end-1]
}

// value reads one value that lies inside depth containers.
func (s *scanner) value(depth int) Value {
	c := s.peek()
	start := s.pos
	switch c {
	case '"':
		s.skipString()
	case '{', '[':
		if depth >= MaxDepth {
			s.fail(fmt.Sprintf("nested more than %d deep", MaxDepth))
			break
		}
		closer := c + 2 // in ASCII, for both brackets
		for more := s.open(closer); more; more = s.next(closer) {
			if c == '{' {
				s.key()
			}
			s.value(depth + 1)
		}
	default:
		if !s.number() && !s.literal() {
			s.fail("expected a value")
		}
	}
	return s.line[start:s.pos]
}

// skipString steps past a string and reports whether it holds an escape.
func (s *scanner) skipString() (escaped bool) {
	for s.pos++; ; {
		s.pos = findPlainEnd(s.line, s.pos)
		if s.pos < len(s.line) && s.line[s.pos] == '"' {
			s.pos++
			return escaped
		}
		_, size := decodeEscape(s.line[s.pos:])
		if size == 0 {
			s.failInString()
			return false
		}
		s.pos += size
		escaped = true
	}
}

// decode steps past a string and appends its content to dst.
func (s *scanner) decode(dst []byte) []byte {
	var ok bool
	dst, s.pos, ok = decodeString(dst, s.line, s.pos+1)
	if !ok {
		s.failInString()
	}
	return dst
}

func (s *scanner) failInString() {
	if s.pos < len(s.line) && s.line[s.pos] == '\\' {
		s.fail("invalid escape")
	} else {
		s.fail("unescaped control character in a string")
	}
}

func (s *scanner) literal() bool {
	for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
		if end := s.pos + len(word); end <= len(s.line) && string(s.line[s.pos:end]) == word {
			s.pos = end
			return true
		}
	}
	return false
}

func (s *scanner) number() bool {
	line, pos := s.line, s.pos
	if at(line, pos) == '-' {
		pos++
	}
	end := pos + 1
	if at(line, pos) != '0' {
		end = findDigitsEnd(line, pos)
	}
	if end > pos && at(line, end) == '.' {
		pos = end + 1
		end = findDigitsEnd(line, pos)
	}
	if end > pos && at(line, end)|0x20 == 'e' {
		pos = end + 1
		if at(line, pos) == '+' || at(line, pos) == '-' {
			pos++
		}
		end = findDigitsEnd(line, pos)
	}
	if end > pos {
		s.pos = end
	}
	return end > pos
}

func findDigitsEnd(line []byte, pos int) int {
	for at(line, pos)-'0' <= 9 {
		pos++
	}
	return pos
}

// at returns line[pos], or 0 past the end.
func at(line []byte, pos int) byte {
	if uint(pos) < uint(len(line)) {
		return line[pos]
	}
	return 0
}

// findPlainStringEnd returns the end of the string at pos if it has no escape, else 0.
func findPlainStringEnd(line []byte, pos int) int {
	if at(line, pos) != '"' {
		return 0
	}
	if end := findPlainEnd(line, pos+1); at(line, end) == '"' {
		return end + 1
	}
	return 0
}
