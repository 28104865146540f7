package spam

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/net/idna"

	"jsieve/internal/text"
	"jsieve/internal/text/ascii"
)

//go:embed lists/domains.txt
var adultDomains []byte

// maxHostBytes is the limit of the domain name system.
const maxHostBytes = 253

// A Blocklist is a set of domains, each with all its subdomains. It keeps 11 to
// 21 bytes for each. The zero value is empty, and it is safe for concurrent reads.
type Blocklist struct {
	domains table[struct{}]
}

// AddBuiltIn adds a few well-known adult sites and the adult top-level domains.
func (b *Blocklist) AddBuiltIn() {
	if err := b.Add("domains.txt", adultDomains); err != nil {
		panic(err) // the list is part of the program
	}
}

// Add parses a list; fileName is for error messages. A line is a comment or a domain, which may also be
// written "*.example.com", "https://example.com/", or after an address as in a hosts file.
func (b *Blocklist) Add(fileName string, content []byte) error {
	b.domains.reserve(b.domains.count + bytes.Count(content, []byte("\n")) + 1)
	var buffer []byte
	addDomain := func(entry []byte) error {
		host, rest := text.SplitURL(bytes.TrimPrefix(bytes.TrimPrefix(entry, []byte("*")), []byte(".")))
		if len(rest) > 1 {
			return fmt.Errorf("%q names a page, but a blocklist blocks entire domains", entry)
		}
		buffer = appendCanonicalHost(buffer[:0], host)
		if len(buffer) == 0 || !isCanonicalHost(buffer) {
			return fmt.Errorf("%q is not a domain", entry)
		}
		b.domains.insert(xxhash.Sum64(buffer))
		return nil
	}
	return forEachLine(fileName, content, func(line []byte) error {
		if line[0] != '.' && line[len(line)-1] != '.' && isCanonicalHost(line) {
			b.domains.insert(xxhash.Sum64(line)) // fast path: nearly every line of a large list
			return nil
		}
		if !bytes.ContainsAny(line, " \t") {
			return addDomain(line) // a "#" here starts a URL's fragment
		}
		line, _, _ = bytes.Cut(line, []byte("#"))
		line = bytes.TrimSpace(line)
		if space := bytes.IndexAny(line, " \t"); space >= 0 {
			if _, err := netip.ParseAddr(string(line[:space])); err != nil {
				return errors.New("a line must have one domain, or an address and its domains as in a hosts file")
			}
			line = line[space:]
		}
		for entry := range bytes.FieldsSeq(line) {
			if err := addDomain(entry); err != nil {
				return err
			}
		}
		return nil
	})
}

func isCanonicalHost(host []byte) bool {
	return !slices.ContainsFunc(host, func(c byte) bool { return c-'a' >= 26 && c-'0' >= 10 && c != '.' && c != '-' && c != '_' })
}

// IsEmpty reports whether the list blocks nothing.
func (b *Blocklist) IsEmpty() bool { return b.domains.count == 0 }

// Find appends to dst the listed domain that url's host equals or is a subdomain of, if there is one.
func (b *Blocklist) Find(dst, url []byte) []byte {
	if b.IsEmpty() {
		return dst
	}
	host, _ := text.SplitURL(url)
	start := len(dst)
	dst = appendCanonicalHost(dst, host)
	for domain := dst[start:]; len(domain) > 0; _, domain, _ = bytes.Cut(domain, []byte(".")) {
		if len(domain) <= maxHostBytes && b.domains.find(xxhash.Sum64(domain)).hash != 0 {
			return append(dst[:start], domain...)
		}
	}
	return dst[:start]
}

// appendCanonicalHost appends a host in lower-case ASCII, an international one in its "xn--" form.
func appendCanonicalHost(dst, host []byte) []byte {
	start := len(dst)
	for _, c := range host {
		if c >= utf8.RuneSelf && len(host) <= utf8.UTFMax*maxHostBytes {
			// On an error this is still the closest form, and the same one for a list and a URL.
			punycode, _ := idna.Lookup.ToASCII(string(host))
			return append(dst[:start], punycode...)
		}
		dst = append(dst, ascii.ToLower(c))
	}
	return dst
}
