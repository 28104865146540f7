package text

import "bytes"

// SplitURL returns the host of a URL, without user, port or trailing dot, and
// the rest from the path on. The scheme is optional, and nothing is validated:
// net/url would allocate, and rejects many URLs that crawlers have fetched.
func SplitURL(url []byte) (host, rest []byte) {
	host = bytes.TrimSpace(url)
	slash := bytes.IndexByte(host, '/')
	if slash >= 0 && bytes.HasPrefix(host[slash:], []byte("//")) && (slash == 0 || host[slash-1] == ':') {
		host = host[slash+2:]
	}
	for i, c := range host {
		if c == '/' || c == '?' || c == '#' || c == '\\' {
			host, rest = host[:i], host[i:]
			break
		}
	}
	host = host[bytes.LastIndexByte(host, '@')+1:]
	addressEnd := bytes.IndexByte(host, ']') + 1 // an IPv6 address contains colons
	if colon := bytes.IndexByte(host[addressEnd:], ':'); colon >= 0 {
		host = host[:addressEnd+colon]
	}
	return bytes.TrimSuffix(host, []byte(".")), rest
}
