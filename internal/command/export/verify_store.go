package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"jsieve/internal/dataset/manifest"
	"jsieve/internal/fileio"
	"jsieve/internal/format/tokenstore"
)

// A tokenRange is the half-open range of a document's tokens in the store.
type tokenRange struct{ start, end uint64 }

// verifyTokenStore checks the token store against its own digest and the documents.
func (v *verifier) verifyTokenStore() (string, error) {
	store, err := readStoreDescription(v.dir)
	if err != nil || store == nil {
		return "skipped: the token store, as there is no " + tokensDir, err
	}
	dir := filepath.Join(v.dir, tokensDir)
	if store.Version != tokenstore.Version || store.Documents != v.data.Rows || store.Tokens != v.summary.StoredTokens() {
		return "", fmt.Errorf("%s: has version %d, %d documents and %d tokens; expected %d, %d and %d", filepath.Join(dir, tokenstore.DescriptionFile),
			store.Version, store.Documents, store.Tokens, tokenstore.Version, v.data.Rows, v.summary.StoredTokens())
	}
	expected := manifest.File{Bytes: 2 * store.Tokens, SHA256: store.TokensSHA256}
	if store.Dtype == "<u4" {
		expected.Bytes *= 2
	}
	err = errors.Join(expected.Check(filepath.Join(dir, tokenstore.TokensFile)), v.verifyOffsets(filepath.Join(dir, tokenstore.OffsetsFile)))
	return fmt.Sprintf("ok: the token store holds the documents' %s tokens, with its SHA-256", formatCount(store.Tokens)), err
}

// verifyOffsets checks that the documents' token ranges are the store's, with no gap or overlap.
func (v *verifier) verifyOffsets(offsetsPath string) error {
	slices.SortFunc(v.tokenRanges, func(a, b tokenRange) int { return cmp.Compare(a.start, b.start) })
	expected := make([]byte, 8)
	end := uint64(0)
	for _, tokens := range v.tokenRanges {
		if tokens.start != end {
			return fmt.Errorf("%s: the documents' token_offset and token_count leave a gap or overlap at token %d", v.data.dir, end)
		}
		end = tokens.end
		expected = binary.LittleEndian.AppendUint64(expected, end)
	}
	actual, err := os.ReadFile(offsetsPath)
	if err == nil && !bytes.Equal(actual, expected) {
		err = errors.New("differs from the documents' token_offset")
	}
	return fileio.WrapPathError(offsetsPath, err)
}
