// Package remote lists and streams inputs at http://, https:// and s3:// URLs.
//
// A path list is a text file of such inputs, one on a line, like Common Crawl's
// warc.paths.gz. The user information and the query of a URL may be credentials,
// so they are only in dataset.Source.URL: never in a path, a name or an error.
package remote

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/minio/minio-go/v7"
)

// DefaultRetries waits for about three minutes in all.
const DefaultRetries = 10

// Client accesses remote inputs. It is safe for concurrent use.
type Client struct {
	baseURL    string
	retries    int
	firstDelay time.Duration // of the back-off
	// idleTimeout bounds the wait for a response, and for each read of its body.
	idleTimeout time.Duration
	http        *http.Client
	getS3       func() (*minio.Core, error)
}

// NewClient returns a client that resolves the relative entries of path lists
// against baseURL, which may be "". A request is repeated up to retries times in
// a row without progress. Nothing is contacted until an input is remote.
func NewClient(baseURL string, retries int) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression = true // offsets count the stored bytes
	transport.ResponseHeaderTimeout = time.Minute
	return &Client{
		baseURL:     baseURL,
		retries:     retries,
		firstDelay:  250 * time.Millisecond,
		idleTimeout: time.Minute,
		http:        &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		getS3:       sync.OnceValues(func() (*minio.Core, error) { return newS3Client(transport) }),
	}
}

func checkRedirect(request *http.Request, previous []*http.Request) error {
	const maxRedirects = 10
	request.Header.Del("Referer") // it would carry the query to another host
	switch {
	case len(previous) >= maxRedirects:
		return permanentError{cause: fmt.Errorf("stopped after %d redirects", maxRedirects)}
	case previous[0].URL.Scheme == "https" && request.URL.Scheme != "https":
		return permanentError{cause: errors.New("the server redirects from https to " + request.URL.Scheme)}
	}
	return nil
}

// IsURL reports whether an input is remote.
func IsURL(input string) bool {
	scheme, _, found := strings.Cut(input, "://")
	scheme = strings.ToLower(scheme)
	return found && (scheme == "http" || scheme == "https" || scheme == "s3")
}

func isS3(input string) bool { return IsURL(input) && input[0]|0x20 == 's' }

// Redact returns a URL without its user information, query and fragment, and any
// other input as it is. An input has credentials if this changes it.
func Redact(input string) string {
	if !IsURL(input) {
		return input
	}
	scheme, rest, _ := strings.Cut(input, "://")
	if isS3(input) { // a key may contain any character
		if bucket, _, _ := strings.Cut(rest, "/"); strings.ContainsAny(bucket, ":@") {
			return scheme + "://..."
		}
		return input
	}
	if _, err := url.Parse(input); err != nil {
		return scheme + "://..."
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
}

// signatureParameter matches the query parameters of S3, Google Cloud, Azure and
// CloudFront that change each time a URL is signed.
var signatureParameter = regexp.MustCompile(`(?i)^(x-amz-.*|x-goog-.*|awsaccesskeyid|googleaccessid|key-pair-id|policy|signature|expires|token|sig|s[etpv]|sk[a-z]+)=`)

// RemoveSignature is Redact that keeps the query parameters which may select the
// content. The result can still hold a credential, so only its digest may be saved.
func RemoveSignature(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil || isS3(rawURL) {
		return Redact(rawURL)
	}
	return Redact(rawURL) + "?" + strings.Join(slices.DeleteFunc(strings.Split(parsed.RawQuery, "&"), signatureParameter.MatchString), "&")
}

// CheckBaseURL validates the base URL of path lists.
func CheckBaseURL(baseURL string) error {
	switch {
	case baseURL == "":
	case !IsURL(baseURL):
		return errors.New("the base URL must begin with https://, http:// or s3://")
	case Redact(baseURL) != baseURL:
		return errors.New("the base URL cannot have a user, a password or a query, as it is saved with the settings; put complete URLs in the list")
	}
	return nil
}

var embeddedURL = regexp.MustCompile(`(?i)https?://[^\s"]+`)

// redactError flattens err to a message without credentials.
func redactError(err error) error {
	if urlErr, isURLError := errors.AsType[*url.Error](err); isURLError {
		err = urlErr.Err
	}
	return errors.New(embeddedURL.ReplaceAllStringFunc(err.Error(), Redact))
}
