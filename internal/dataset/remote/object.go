package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"jsieve/internal/dataset"
)

// response is a successful reply to a request for an object from some offset.
type response struct {
	body   io.ReadCloser
	header http.Header
	// isDelimited is false if only the end of the connection marks the end of the body.
	isDelimited bool
}

// identity is what is known of one version of an object.
type identity struct {
	size         int64 // -1 if unknown
	etag         string
	lastModified string
}

// parseRange returns the offset at which the body starts, and the identity of the object.
func (r *response) parseRange() (start int64, object identity, _ error) {
	object = identity{size: -1, etag: trimETag(r.header.Get("ETag")), lastModified: r.header.Get("Last-Modified")}
	size := r.header.Get("Content-Length")
	if contentRange := r.header.Get("Content-Range"); contentRange != "" {
		var end int64
		if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%s", &start, &end, &size); err != nil || start < 0 {
			return 0, object, permanentError{cause: fmt.Errorf("invalid Content-Range %.60q", contentRange)}
		}
	}
	if parsed, err := strconv.ParseInt(size, 10, 64); err == nil {
		object.size = parsed
	}
	return start, object, nil
}

func trimETag(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

// merge adds what a later response says, and fails if that contradicts what is known.
func (i *identity) merge(later identity) error {
	var change string
	switch {
	case i.size >= 0 && later.size >= 0 && i.size != later.size:
		change = fmt.Sprintf("its size was %d and is %d", i.size, later.size)
	case i.etag != "" && later.etag != "":
		if i.etag != later.etag {
			change = fmt.Sprintf("its ETag was %.80q and is %.80q", i.etag, later.etag)
		}
	case i.lastModified != "" && later.lastModified != "" && i.lastModified != later.lastModified:
		change = fmt.Sprintf("it was modified at %.40q", later.lastModified)
	}
	if change != "" {
		return permanentError{cause: errors.New("the object changed while it was read: " + change)}
	}
	*i = identity{size: max(i.size, later.size), etag: cmp.Or(i.etag, later.etag), lastModified: cmp.Or(i.lastModified, later.lastModified)}
	return nil
}

func (c *Client) get(ctx context.Context, rawURL string, offset int64) (*response, error) {
	if isS3(rawURL) {
		return c.getS3Object(ctx, rawURL, offset)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, rawURL, nil)
	if err != nil || request.URL.Host == "" {
		return nil, permanentError{cause: errors.New("invalid URL")}
	}
	request.Header.Set("User-Agent", "jsieve")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if reply.StatusCode != http.StatusOK && reply.StatusCode != http.StatusPartialContent {
		reply.Body.Close()
		return nil, &statusError{status: reply.StatusCode, retryAfter: parseRetryAfter(reply.Header.Get("Retry-After"))}
	}
	isDelimited := reply.ContentLength >= 0 || len(reply.TransferEncoding) > 0 || reply.ProtoMajor > 1
	return &response{body: reply.Body, header: reply.Header, isDelimited: isDelimited}, nil
}

// objectReader streams one version of an object, over as many connections as that takes.
type objectReader struct {
	client *Client
	url    string
	object identity
	offset int64

	current     *response // nil between connections
	startOffset int64     // of the first byte that current delivered
	cancel      context.CancelFunc
	isAtEnd     bool
}

// Open returns the content of a source that List returned. It connects at the
// first read. Errors do not name the source.
func (c *Client) Open(source dataset.Source) io.ReadCloser { return c.newObjectReader(source) }

func (c *Client) newObjectReader(source dataset.Source) *objectReader {
	r := &objectReader{client: c, url: source.URL, object: identity{size: -1, etag: source.ETag}}
	if source.Size > 0 {
		r.object.size = source.Size
	}
	return r
}

// GetVersion returns the size of a source, or 0 if that is unknown, and a string
// that changes when its content does. It makes a request unless the listing had both.
func (c *Client) GetVersion(source dataset.Source) (size int64, version string, _ error) {
	r := c.newObjectReader(source)
	defer r.Close()
	if source.ETag == "" {
		if err := c.retry(r.connect); err != nil {
			return 0, "", fmt.Errorf("%s: %w", source.Path, err)
		}
	}
	size = max(0, r.object.size)
	return size, fmt.Sprintf("%d %s", size, cmp.Or(r.object.etag, r.object.lastModified)), nil
}

func (r *objectReader) Read(p []byte) (n int, _ error) {
	if len(p) == 0 {
		return 0, nil
	}
	// Each call has its own retries, so any progress resets their count.
	err := r.client.retry(func() (err error) {
		n, err = r.tryRead(p)
		return err
	})
	if err == nil && n == 0 {
		return 0, io.EOF
	}
	return n, err
}

// tryRead returns at least one byte, an error, or neither at the end of the object.
func (r *objectReader) tryRead(p []byte) (int, error) {
	for !r.isAtEnd {
		if r.current == nil {
			if err := r.connect(); err != nil {
				return 0, err
			}
			continue
		}
		n, err := r.readBody(p)
		r.offset += int64(n)
		if r.object.size >= 0 && r.offset > r.object.size {
			return 0, permanentError{cause: fmt.Errorf("the server sent more than the object's %d bytes", r.object.size)}
		}
		if err != nil {
			err = r.endConnection(err)
		}
		if n > 0 {
			return n, nil
		}
		if err != nil {
			return 0, err
		}
	}
	return 0, nil
}

// endConnection handles the error that ended a body. It returns nil if the object
// is complete, or if the connection made progress and so is replaced without delay.
func (r *objectReader) endConnection(cause error) error {
	hasProgress := r.offset > r.startOffset
	// An undelimited body of unknown size is complete once a new request adds nothing.
	isConfirmed := r.current.isDelimited || !hasProgress
	r.isAtEnd = r.offset == r.object.size || errors.Is(cause, io.EOF) && r.object.size < 0 && isConfirmed
	r.disconnect()
	if r.isAtEnd || hasProgress {
		return nil
	}
	return r.newEndedEarlyError(cause)
}

func (r *objectReader) newEndedEarlyError(cause error) error {
	return fmt.Errorf("the download ended early, after %d bytes: %s", r.offset, cause.Error())
}

// readBody reads from the current response, and aborts it if the server is idle for too long.
func (r *objectReader) readBody(p []byte) (int, error) {
	timer := time.AfterFunc(r.client.idleTimeout, r.cancel)
	n, err := r.current.body.Read(p)
	if !timer.Stop() && err != nil {
		err = fmt.Errorf("no data for %v", r.client.idleTimeout)
	}
	return n, err
}

// connect requests the rest of the object, and checks that it is the same version.
func (r *objectReader) connect() (err error) {
	var ctx context.Context
	ctx, r.cancel = context.WithCancel(context.Background())
	r.current, err = r.client.get(ctx, r.url, r.offset)
	if err == nil {
		err = r.seekToOffset()
	}
	if err == nil {
		r.startOffset = r.offset
		return nil
	}
	r.disconnect()
	if reply, isReply := errors.AsType[*statusError](err); !isReply || reply.status != http.StatusRequestedRangeNotSatisfiable {
		return err
	}
	if r.object.size < 0 && r.offset > 0 {
		r.isAtEnd = true
		return nil
	}
	return permanentError{cause: fmt.Errorf("the object changed while it was read: it now ends before byte %d", r.offset+1)}
}

// seekToOffset skips what was delivered already, if the server has ignored the range.
func (r *objectReader) seekToOffset() error {
	start, object, err := r.current.parseRange()
	if err != nil {
		return err
	}
	if err := r.object.merge(object); err != nil {
		return err
	}
	if start > r.offset {
		return permanentError{cause: fmt.Errorf("the server sent the range from %d, expected %d", start, r.offset)}
	}
	for buffer := make([]byte, min(r.offset-start, 64<<10)); start < r.offset; {
		n, err := r.readBody(buffer[:min(int64(len(buffer)), r.offset-start)])
		start += int64(n)
		if err != nil && start < r.offset {
			return r.newEndedEarlyError(err)
		}
	}
	return nil
}

func (r *objectReader) disconnect() {
	if r.current != nil {
		r.current.body.Close()
		r.current = nil
	}
	if r.cancel != nil {
		r.cancel()
	}
}

func (r *objectReader) Close() error {
	r.disconnect()
	r.isAtEnd = true
	return nil
}
