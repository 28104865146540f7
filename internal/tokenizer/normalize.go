package tokenizer

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// normalizer is one step of normalization.
type normalizer struct {
	// apply appends the normal form of text to dst. atStart is false when text continues a
	// chunk that ended in a visible character.
	apply func(dst, text []byte, atStart bool) []byte
	// literal is a string that the step looks for, and that a cut must not fall within.
	literal string
	// arbitrary is true if the step may make anything of ASCII letters and punctuation.
	arbitrary bool
	// keepsASCII is true if the step changes no ASCII text.
	keepsASCII bool
	// trimsEnd is true if the step drops white space at the end, which at a cut it must not.
	trimsEnd bool
}

// normalize returns the normal form of text, which is valid until the next call with s.
func (t *Tokenizer) normalize(text []byte, atStart bool, s *scratch) []byte {
	s.trimmed = false
	for i := range t.normalizers {
		n := &t.normalizers[i]
		if n.trimsEnd {
			last, _ := utf8.DecodeLastRune(text)
			s.trimmed = s.trimmed || unicode.IsSpace(last)
		}
		text = n.apply(s.normalized[i&1][:0], text, atStart)
		s.normalized[i&1] = text
	}
	return text
}

var unicodeForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (t *Tokenizer) parseNormalizer(part gjson.Result) (err error) {
	var n normalizer
	switch kind := part.Get("type").Str; kind {
	case "Sequence":
		return parseEach(part.Get("normalizers"), t.parseNormalizer)
	case "NFC", "NFD", "NFKC", "NFKD":
		form := unicodeForms[kind]
		n.keepsASCII = true
		n.apply = func(dst, text []byte, _ bool) []byte { return appendForm(dst, text, form) }
	case "BertNormalizer":
		lowercase := parseBool(part.Get("lowercase"), true)
		n.apply = newBertNormalizer(bertOptions{
			clean:        parseBool(part.Get("clean_text"), true),
			spaceChinese: parseBool(part.Get("handle_chinese_chars"), true),
			stripAccents: parseBool(part.Get("strip_accents"), lowercase),
			lowercase:    lowercase,
		})
	case "Lowercase":
		n.apply = newBertNormalizer(bertOptions{lowercase: true})
	case "StripAccents":
		n.apply = stripMarks
	case "Strip":
		n.trimsEnd = parseBool(part.Get("strip_right"), true)
		n.apply = newStrip(parseBool(part.Get("strip_left"), true), n.trimsEnd)
	case "Prepend":
		prefix := part.Get("prepend").Str
		n.apply = func(dst, text []byte, atStart bool) []byte {
			if atStart && len(text) > 0 {
				dst = append(dst, prefix...)
			}
			return append(dst, text...)
		}
	case "Replace":
		n, err = parseReplace(part)
	case "Precompiled":
		n.arbitrary = true
		n.apply, err = parseCharsMap(part.Get("precompiled_charsmap").Str)
	default:
		err = newUnsupportedError("%q", kind)
	}
	t.normalizers = append(t.normalizers, n)
	return err
}

func appendForm(dst, text []byte, form norm.Form) []byte {
	if form.QuickSpan(text) == len(text) {
		return append(dst, text...)
	}
	return form.Append(dst, text...)
}

func stripMarks(dst, text []byte, _ bool) []byte {
	for i := 0; i < len(text); {
		end := skipUntilClass(text, i, mark)
		dst, i = append(dst, text[i:end]...), skipClass(text, end, mark)
	}
	return dst
}

func newStrip(left, right bool) func(dst, text []byte, atStart bool) []byte {
	return func(dst, text []byte, atStart bool) []byte {
		if left && atStart {
			text = bytes.TrimLeftFunc(text, unicode.IsSpace)
		}
		if right {
			text = bytes.TrimRightFunc(text, unicode.IsSpace)
		}
		return append(dst, text...)
	}
}

// parseReplace takes any literal, and the one expression that SentencePiece conversions use.
func parseReplace(part gjson.Result) (normalizer, error) {
	literal, content := part.Get("pattern.String").Str, part.Get("content").Str
	expression := getRegex(part)
	spaceRuns := expression == " {2,}"
	if spaceRuns {
		literal = "  "
	} else if literal == "" {
		return normalizer{}, newUnsupportedError("Replace with the pattern %q", expression)
	}
	old := []byte(literal)
	return normalizer{literal: literal, arbitrary: true, apply: func(dst, text []byte, _ bool) []byte {
		for {
			before, after, found := bytes.Cut(text, old)
			dst = append(dst, before...)
			if !found {
				return dst
			}
			dst = append(dst, content...)
			text = after
			if spaceRuns {
				text = bytes.TrimLeft(text, " ")
			}
		}
	}}, nil
}

// unicode8 holds the characters that the library's tables of marks and controls know.
var unicode8 = rangetable.Assigned("8.0.0")

type bertOptions struct{ clean, spaceChinese, stripAccents, lowercase bool }

// newBertNormalizer works a character at a time. Those below U+0530, which are most of European
// text, are precomputed.
func newBertNormalizer(o bertOptions) func(dst, text []byte, atStart bool) []byte {
	var common [0x530]uint64 // up to seven bytes, and then their number
	for r := range common {
		var form [8]byte
		form[7] = byte(copy(form[:7], o.appendRune(nil, rune(r))))
		common[r] = binary.LittleEndian.Uint64(form[:])
	}
	return func(dst, text []byte, _ bool) []byte {
		for _, r := range asString(text) {
			if int(r) >= len(common) {
				dst = o.appendRune(dst, r)
			} else {
				dst = binary.LittleEndian.AppendUint64(dst, common[r])[:len(dst)+int(common[r]>>56)]
			}
		}
		return dst
	}
}

func (o bertOptions) appendRune(dst []byte, r rune) []byte {
	if o.clean && classes[r]&(letter|punct) == 0 {
		if r != '\t' && r != '\n' && r != '\r' && (r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co) && unicode.Is(unicode8, r)) {
			return dst
		}
		if classes[r]&space != 0 {
			r = ' '
		}
	}
	spaced := o.spaceChinese && isChinese(r)
	if spaced {
		dst = append(dst, ' ')
	}
	// The decomposition goes after dst's end, and its result is then moved down.
	start := len(dst)
	dst = utf8.AppendRune(dst, r)
	from := start
	if o.stripAccents && (r >= 0xac00 && r <= 0xd7a3 || norm.NFD.Properties(dst[start:]).Decomposition() != nil) {
		from = len(dst)
		dst = append(dst, norm.NFD.Bytes(dst[start:])...)
	}
	end := len(dst)
	for _, part := range string(dst[from:end]) {
		switch {
		case o.stripAccents && classes[part]&mark != 0 && unicode.Is(unicode.Mn, part) && unicode.Is(unicode8, part):
		case o.lowercase && part == 'İ':
			dst = append(dst, "i\u0307"...)
		case o.lowercase && classes[part]&(lower|caseless|punct) == 0:
			dst = utf8.AppendRune(dst, unicode.ToLower(part))
		default:
			dst = utf8.AppendRune(dst, part)
		}
	}
	dst = append(dst[:start], dst[end:]...)
	if spaced {
		dst = append(dst, ' ')
	}
	return dst
}

// isChinese reports the ideographs that BERT makes words of their own.
func isChinese(r rune) bool {
	return r >= 0x3400 && r <= 0x4dbf || r >= 0x4e00 && r <= 0x9fff || r >= 0xf900 && r <= 0xfaff ||
		r >= 0x20000 && r <= 0x2a6df || r >= 0x2a700 && r <= 0x2b81f || r >= 0x2b920 && r <= 0x2ceaf ||
		r >= 0x2f800 && r <= 0x2fa1f
}
