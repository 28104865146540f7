package mojibake

import (
	"bytes"
	"html"
)

// maxEntitySize is the size of the longest HTML entity, "&CounterClockwiseContourIntegral;".
const maxEntitySize = 33

// AppendUnescaped appends text with its HTML entities decoded, also those that were
// escaped twice ("&amp;eacute;"). An entity needs its semicolon, so the query
// "?a=1&copy=2" is unchanged. Entities are intended, and are copied, in Markdown
// code and in lines with HTML tags. In the other lines of a text with tags, those
// of markup characters are.
func AppendUnescaped(dst, text []byte) []byte {
	if bytes.IndexByte(text, '&') < 0 {
		return append(dst, text...)
	}
	hasTags := bytes.Contains(text, []byte("</"))
	isFenced := false
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("```")) {
			isFenced = !isFenced
		}
		if isFenced || hasTags && bytes.Contains(line, []byte("</")) {
			dst = append(dst, line...)
			continue
		}
		hasInlineCode := bytes.Count(line, []byte("`"))%2 == 0
		isCode := false
		for part := range bytes.SplitAfterSeq(line, []byte("`")) {
			if isCode {
				dst = append(dst, part...)
			} else {
				dst = appendEntitiesDecoded(dst, part, hasTags)
			}
			isCode = hasInlineCode && !isCode
		}
	}
	return dst
}

func appendEntitiesDecoded(dst, text []byte, keepsMarkup bool) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte("&"))
		dst = append(dst, before...)
		if !found {
			return dst
		}
		decoded, size := "&", 0
		for decoded == "&" {
			next, nameSize := decodeEntity(after[size:])
			if nameSize == 0 || keepsMarkup && (next == "&" || next == "<" || next == ">" || next == `"`) {
				break
			}
			decoded, size = next, size+nameSize
		}
		dst, text = append(dst, decoded...), after[size:]
	}
}

// decodeEntity takes the text after an "&". It returns the entity's characters and
// the size of its name with the semicolon, which is 0 if there is no entity.
func decodeEntity(text []byte) (decoded string, size int) {
	size = 1 + bytes.IndexAny(text[:min(len(text), maxEntitySize)], "; &")
	if size < 3 || text[size-1] != ';' {
		return "", 0
	}
	decoded = html.UnescapeString("&" + string(text[:size]))
	// UnescapeString also decodes a known prefix of an unknown name, and leaves the rest.
	isPartial := len(decoded) > 1 && decoded[len(decoded)-1] == ';'
	if isPartial || decoded == "\uFFFD" || decoded[0] < ' ' && decoded[0] != '\n' && decoded[0] != '\t' && decoded[0] != '\r' {
		return "", 0
	}
	return decoded, size
}
