package tokenizer

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// stage is one step of pre-tokenization. It either rewrites each piece or splits it further.
type stage struct {
	// rewrite appends the new piece to dst. first is true for the piece that starts the document.
	rewrite func(dst, piece []byte, first bool) []byte
	// split returns the bounds of the first piece in text, which is not empty. They may be equal.
	split func(text []byte) (start, end int)
	// The stage always splits between a visible character and a space, a newline or a metaspace.
	atSpace, atNewline, atMetaspace bool
	// The stage always splits between a letter or digit and punctuation other than an apostrophe.
	atPunctuation bool
	// The stage rewrites spaces as metaspaces.
	marksSpaces bool
}

var (
	prefixSpace     = stage{rewrite: newMetaspace(" ", "always")}
	atSpaces        = stage{split: splitAtSpaces, atSpace: true, atNewline: true}
	beforeMetaspace = stage{split: splitBeforeMetaspace, atMetaspace: true}
)

// parsePieceNormalizer reads what format 2.0 has made of the rewriting pre-tokenizers.
func (t *Tokenizer) parsePieceNormalizer(part, preTokenizer gjson.Result) error {
	switch kind := part.Get("type").Str; kind {
	case "PrefixSpace":
		t.stages = append(t.stages, prefixSpace)
		return nil
	case "Metaspace":
		switch match := part.Get("whitespace_match").Str; {
		case match == "any_unicode" && cmp.Or(part.Get("prepend").Str, "always") == "always" &&
			preTokenizer.Get("pattern.String").Str == metaspace:
			t.stages = append(t.stages, atSpaces)
		case match != "" && match != "only_space":
			return newUnsupportedError("this use of whitespace_match %q", match)
		}
		s, err := parseMetaspace(part, "prepend")
		t.stages = append(t.stages, s)
		return err
	default:
		return newUnsupportedError("%q", kind)
	}
}

func parseMetaspace(part gjson.Result, schemeKey string) (stage, error) {
	replacement, scheme := part.Get("replacement").Str, cmp.Or(part.Get(schemeKey).Str, "always")
	if replacement != metaspace {
		return stage{}, newUnsupportedError("Metaspace with the replacement %q", replacement)
	}
	if !parseBool(part.Get("add_prefix_space"), true) {
		scheme = "never"
	}
	return stage{rewrite: newMetaspace(metaspace, scheme), marksSpaces: true}, nil
}

// getRegex returns the expression of a step, as either format writes it.
func getRegex(part gjson.Result) string {
	return cmp.Or(part.Get("pattern.Regex").Str, part.Get("pattern.Regex.pattern").Str)
}

func (t *Tokenizer) parsePreTokenizer(part gjson.Result) error {
	kind := part.Get("type").Str
	if t.byteLevel {
		return newUnsupportedError("%q after ByteLevel", kind)
	}
	add := func(stages ...stage) { t.stages = append(t.stages, stages...) }
	switch kind {
	case "Sequence":
		return parseEach(part.Get("pretokenizers"), t.parsePreTokenizer)
	case "ByteLevel":
		t.byteLevel = true
		if parseBool(part.Get("add_prefix_space"), true) {
			add(prefixSpace)
		}
		if parseBool(part.Get("use_regex"), true) {
			add(stage{split: splitGPT2, atSpace: true, atPunctuation: true, atNewline: true})
		}
	case "BertPreTokenizer":
		add(stage{split: splitBert, atSpace: true, atPunctuation: true, atNewline: true})
	case "Whitespace":
		add(stage{split: splitWords, atSpace: true, atPunctuation: true, atNewline: true})
	case "WhitespaceSplit":
		add(atSpaces)
	case "Digits":
		add(stage{split: newClassSplit(number, !part.Get("individual_digits").Bool())})
	case "Punctuation":
		behavior := part.Get("behavior").Str
		if behavior != "" && behavior != "Isolated" && behavior != "Contiguous" {
			return newUnsupportedError("Punctuation with the behavior %q", behavior)
		}
		add(stage{split: newClassSplit(punct, behavior == "Contiguous")})
	case "Metaspace":
		s, err := parseMetaspace(part, "prepend_scheme")
		add(s)
		if parseBool(part.Get("split"), true) {
			add(beforeMetaspace)
		}
		return err
	case "Split":
		s, err := parseSplit(part)
		add(s)
		return err
	default:
		return newUnsupportedError("%q", kind)
	}
	return nil
}

func parseSplit(part gjson.Result) (stage, error) {
	behavior, invert := cmp.Or(part.Get("behavior").Str, "Isolated"), part.Get("invert").Bool()
	if literal := part.Get("pattern.String"); literal.Exists() {
		switch {
		case literal.Str == " " && behavior == "MergedWithPrevious" && !invert:
			return stage{split: splitAfterSpace}, nil
		case literal.Str == metaspace && behavior == "MergedWithNext" && !invert:
			return beforeMetaspace, nil
		}
		return stage{}, newUnsupportedError("Split on %q with the behavior %q", literal.Str, behavior)
	}
	expression := strings.NewReplacer("\r", `\r`, "\n", `\n`).Replace(getRegex(part))
	if behavior == "Isolated" {
		switch expression {
		case digitGroupPattern:
			return stage{split: splitDigitGroups}, nil
		case hanKanaPattern:
			return stage{split: splitHanKana}, nil
		case deepSeekPattern:
			return stage{split: splitDeepSeek, atSpace: true, atPunctuation: true}, nil
		}
	}
	split, ok := knownPatterns[expression]
	if !ok {
		return stage{}, newUnsupportedError("Split with the pattern `%s`", expression)
	}
	// These patterns match every character, so keeping only the matches is the same as isolating them.
	if behavior != "Isolated" && (behavior != "Removed" || !invert) {
		return stage{}, newUnsupportedError("Split with the behavior %q", behavior)
	}
	return stage{split: split, atSpace: true, atPunctuation: true, atNewline: expression == gpt2Pattern}, nil
}

// metaspace is SentencePiece's visible space.
const metaspace = "▁"

// newMetaspace writes spaces as marker, and starts pieces with one as the scheme says.
func newMetaspace(marker, scheme string) func(dst, piece []byte, first bool) []byte {
	always, onFirst := scheme == "always", scheme == "first"
	return func(dst, piece []byte, first bool) []byte {
		if (always || onFirst && first) && piece[0] != ' ' && !bytes.HasPrefix(piece, []byte(marker)) {
			dst = append(dst, marker...)
		}
		for {
			before, after, found := bytes.Cut(piece, []byte{' '})
			dst = append(dst, before...)
			if !found {
				return dst
			}
			dst = append(dst, marker...)
			piece = after
		}
	}
}

func splitBeforeMetaspace(text []byte) (start, end int) {
	if i := bytes.Index(text[1:], []byte(metaspace)); i >= 0 {
		return 0, i + 1
	}
	return 0, len(text)
}

func splitAfterSpace(text []byte) (start, end int) {
	if i := bytes.IndexByte(text, ' '); i >= 0 {
		return 0, i + 1
	}
	return 0, len(text)
}

func splitAtSpaces(text []byte) (start, end int) {
	start = skipClass(text, 0, space)
	return start, skipUntilClass(text, start, space)
}

func splitBert(text []byte) (start, end int) {
	start = skipClass(text, 0, space)
	if c, size := classAt(text, start); c&punct != 0 {
		return start, start + size
	}
	return start, skipUntilClass(text, start, space|punct)
}

// splitWords matches \w+|[^\w\s]+.
func splitWords(text []byte) (start, end int) {
	start = skipClass(text, 0, space)
	end = skipClass(text, start, wordChar)
	if end > start {
		return start, end
	}
	return start, skipUntilClass(text, start, space|wordChar)
}

// newClassSplit isolates the characters of a class, one by one or in runs.
func newClassSplit(of class, runs bool) func(text []byte) (start, end int) {
	return func(text []byte) (start, end int) {
		switch c, size := classAt(text, 0); {
		case c&of == 0:
			return 0, skipUntilClass(text, 0, of)
		case runs:
			return 0, skipClass(text, 0, of)
		default:
			return 0, size
		}
	}
}
