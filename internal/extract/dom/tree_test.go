package dom

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"jsieve/internal/extract/corpustest"
)

// visibleCharacter is a character, with a hash of the block-level elements around it.
type visibleCharacter struct {
	character rune
	path      uint64
}

// isSkipped reports whether neither tree is compared inside an element.
func isSkipped(tag Tag) bool {
	return tag.has(rawText) && !tag.IsBlock() || tag == Template || tag == Select || tag == SVG
}

// extendPath omits the elements that only the reference inserts, and <form>, which it does not nest.
func extendPath(path uint64, tag Tag) uint64 {
	if !tag.IsBlock() || tag == Tbody || tag == Tr || tag == Form {
		return path
	}
	return path*hashMultiplier + uint64(tag)
}

func appendCharacters(characters []visibleCharacter, text string, path uint64) []visibleCharacter {
	for _, r := range text {
		if r > ' ' {
			characters = append(characters, visibleCharacter{character: r, path: path})
		}
	}
	return characters
}

func listCharacters(characters []visibleCharacter, tree *Tree, index int32, path uint64) []visibleCharacter {
	node := &tree.Nodes[index]
	switch {
	case node.Flags&Literal != 0:
		return appendCharacters(characters, string(tree.Bytes(node.Span)), path)
	case node.Tag == Text:
		return appendCharacters(characters, string(AppendDecoded(nil, tree.Bytes(node.Span))), path)
	case !isSkipped(node.Tag):
		for child := range tree.Children(index) {
			characters = listCharacters(characters, tree, child, extendPath(path, node.Tag))
		}
	}
	return characters
}

func listReferenceCharacters(characters []visibleCharacter, node *html.Node, path uint64) []visibleCharacter {
	if node.Type == html.TextNode {
		return appendCharacters(characters, node.Data, path)
	}
	tag := Root
	if node.Type == html.ElementNode {
		tag = lookUpTag(toNameKey(node.Data))
	}
	if !isSkipped(tag) {
		for child := range node.ChildNodes() {
			characters = listReferenceCharacters(characters, child, extendPath(path, tag))
		}
	}
	return characters
}

func parseWithBoth(t *testing.T, source []byte) (actual, expected []visibleCharacter) {
	t.Helper()
	var tree Tree
	if err := tree.Parse(source); err != nil {
		t.Fatal(err)
	}
	actual = listCharacters(nil, &tree, 0, 0)
	// Without a doctype, a table does not close a paragraph.
	root, err := html.ParseWithOptions(bytes.NewReader(append([]byte("<!DOCTYPE html>"), source...)), html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	return actual, listReferenceCharacters(nil, root, 0)
}

func sortCharacters(characters []visibleCharacter) string {
	runes := make([]rune, len(characters))
	for i, c := range characters {
		runes[i] = c.character
	}
	slices.Sort(runes)
	return string(runes)
}

func TestTreeEqualsReferenceOnGeneratedMarkup(t *testing.T) {
	fragments := []string{"a", "b", " c ", "<br>", "</br>", "<hr>", "<svg><desc><p>s</p></desc><path/></svg>", "<img>", "<script>s</script>", "<table><tr><td>d<td>e<tr><th>f</table>"}
	for name := range strings.FieldsSeq("div p ul ol li dl dd dt h1 h2 blockquote section pre span button address") {
		fragments = append(fragments, fmt.Sprintf("<%s>", name), fmt.Sprintf("<%s>x", name), fmt.Sprintf("</%s>", name))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		source := generateMarkup(random, fragments)
		if actual, expected := parseWithBoth(t, source); !slices.Equal(actual, expected) {
			t.Fatalf("the trees of %q differ", source)
		}
	}
}

// The reference moves misnested formatting elements and table content, so only the text is equal.
func TestTreeKeepsTheTextOfMisnestedMarkup(t *testing.T) {
	fragments := []string{"a", "b", "c"}
	for name := range strings.FieldsSeq("div p li b i a font table tr td caption form body html head center nobr") {
		fragments = append(fragments, fmt.Sprintf("<%s>", name), fmt.Sprintf("<%s>x", name), fmt.Sprintf("</%s>", name))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		source := generateMarkup(random, fragments)
		if actual, expected := parseWithBoth(t, source); sortCharacters(actual) != sortCharacters(expected) {
			t.Fatalf("the text of %q is %q, expected %q", source, sortCharacters(actual), sortCharacters(expected))
		}
	}
}

func TestTreeEqualsReferenceOnCorpus(t *testing.T) {
	pages := append(corpustest.ReadPages(t, "pages.jsonl.zst", math.MaxInt), corpustest.ReadPages(t, "crawl.jsonl.zst", math.MaxInt)...)
	equalCount := 0
	for i, page := range pages {
		actual, expected := parseWithBoth(t, page)
		if slices.Equal(actual, expected) {
			equalCount++
		} else if sortCharacters(actual) != sortCharacters(expected) {
			t.Errorf("page %d has %d characters, expected %d, or other ones", i, len(actual), len(expected))
		}
	}
	t.Logf("%d of %d pages have every character in the same order and in the same blocks", equalCount, len(pages))
	if 100*equalCount < 95*len(pages) {
		t.Errorf("%d of %d trees are equal, expected at least 95%%", equalCount, len(pages))
	}
}

func TestParseRejectsTooManyNodes(t *testing.T) {
	var tree Tree
	if err := tree.Parse(bytes.Repeat([]byte("<br>"), MaxNodes)); !errors.Is(err, ErrTooManyNodes) {
		t.Errorf("the error is %v, expected %v", err, ErrTooManyNodes)
	}
}
