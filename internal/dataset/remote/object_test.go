package remote

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"jsieve/internal/dataset"
)

var testContent = bytes.Repeat([]byte("0123456789abcdefg"), 1000)

func newTestClient(baseURL string) *Client {
	client := NewClient(baseURL, 3)
	client.firstDelay = time.Millisecond
	return client
}

// droppingWriter drops the connection after a number of bytes of the body.
type droppingWriter struct {
	http.ResponseWriter
	remaining int
}

func (w *droppingWriter) Write(p []byte) (int, error) {
	if len(p) <= w.remaining {
		w.remaining -= len(p)
		return w.ResponseWriter.Write(p)
	}
	_, _ = w.ResponseWriter.Write(p[:w.remaining])
	w.ResponseWriter.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func serveContent(w http.ResponseWriter, r *http.Request, content []byte, etag string, dropAfter int) {
	if etag != "" {
		w.Header().Set("ETag", `"`+etag+`"`)
	}
	http.ServeContent(&droppingWriter{ResponseWriter: w, remaining: dropAfter}, r, "", time.Time{}, bytes.NewReader(content))
}

// testHandler is given the number of the request, from 0.
type testHandler func(w http.ResponseWriter, r *http.Request, requestIndex int)

func download(client *Client, handler testHandler) (content []byte, requestCount int, err error) {
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler(w, r, int(count.Add(1))-1) }))
	defer server.Close()
	reader := client.Open(dataset.Source{URL: strings.Replace(server.URL, "://", "://user:secret@", 1) + "/object?signature=secret"})
	defer reader.Close()
	content, err = io.ReadAll(reader)
	return content, int(count.Load()), err
}

func TestDownloadSurvivesTransientFailures(t *testing.T) {
	all := len(testContent)
	for name, handler := range map[string]testHandler{
		"more drops than retries": func(w http.ResponseWriter, r *http.Request, _ int) { serveContent(w, r, testContent, "a", 1000) },
		"429 and 5xx between drops": func(w http.ResponseWriter, r *http.Request, index int) {
			if status := []int{429, 503, 0, 500, 502, 0}[index%6]; status != 0 {
				w.WriteHeader(status)
				return
			}
			serveContent(w, r, testContent, "a", 5000)
		},
		"range ignored": func(w http.ResponseWriter, r *http.Request, index int) {
			r.Header.Del("Range")
			serveContent(w, r, testContent, "a", 7000*(index+1))
		},
		"chunked, without a size": func(w http.ResponseWriter, r *http.Request, index int) {
			_, _ = (&droppingWriter{ResponseWriter: w, remaining: 9000 * (index + 1)}).Write(testContent)
		},
		"delimited only by the connection": func(w http.ResponseWriter, r *http.Request, index int) {
			if index > 0 {
				serveContent(w, r, testContent, "", all)
				return
			}
			connection, _, _ := w.(http.Hijacker).Hijack()
			fmt.Fprintf(connection, "HTTP/1.0 200 OK\r\n\r\n%s", testContent[:100])
			connection.Close()
		},
		"idle server": func(w http.ResponseWriter, r *http.Request, index int) {
			if index > 0 {
				serveContent(w, r, testContent, "", all)
				return
			}
			_, _ = w.Write(testContent[:100])
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
	} {
		client := newTestClient("")
		if name == "idle server" {
			client.idleTimeout = 200 * time.Millisecond
		}
		if actual, _, err := download(client, handler); err != nil || !bytes.Equal(actual, testContent) {
			t.Errorf("%s: %d of %d bytes, %v", name, len(actual), all, err)
		}
	}
}

func TestDownloadFailsWithoutCredentialsInTheError(t *testing.T) {
	for _, c := range []struct {
		handler      testHandler
		expected     string
		requestCount int
	}{
		{
			handler: func(w http.ResponseWriter, r *http.Request, index int) {
				serveContent(w, r, testContent, fmt.Sprint(index), 1000)
			},
			expected: `changed while it was read: its ETag was "0" and is "1"`, requestCount: 2,
		},
		{
			handler: func(w http.ResponseWriter, r *http.Request, index int) {
				serveContent(w, r, testContent[index:], "", 1000)
			},
			expected: "changed while it was read: its size", requestCount: 2,
		},
		{
			handler: func(w http.ResponseWriter, r *http.Request, index int) {
				serveContent(w, r, testContent[index*16500:], "", 1000)
			},
			expected: "it now ends before byte 1001", requestCount: 2,
		},
		{
			handler: func(w http.ResponseWriter, r *http.Request, index int) {
				serveContent(w, r, testContent, "a", max(0, 1000-1000*index))
			},
			expected: "ended early, after 1000 bytes", requestCount: 5,
		},
		{handler: func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(503) }, expected: "503 Service Unavailable (after 4 attempts)", requestCount: 4},
		{handler: func(w http.ResponseWriter, _ *http.Request, _ int) { w.WriteHeader(404) }, expected: "404 Not Found", requestCount: 1},
		{handler: func(http.ResponseWriter, *http.Request, int) { panic(http.ErrAbortHandler) }, expected: "after 4 attempts", requestCount: 4},
		{
			handler: func(w http.ResponseWriter, r *http.Request, _ int) {
				if r.Referer() == "" {
					http.Redirect(w, r, "/again?signature=secret", http.StatusFound)
				}
			},
			expected: "10 redirects", requestCount: 10,
		},
	} {
		_, requestCount, err := download(newTestClient(""), c.handler)
		if err == nil || !strings.Contains(err.Error(), c.expected) || strings.Contains(err.Error(), "secret") || requestCount != c.requestCount {
			t.Errorf("actual %v after %d requests; expected %q after %d", err, requestCount, c.expected, c.requestCount)
		}
	}
}

func TestParseRetryAfter(t *testing.T) {
	inAnHour := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for value, expected := range map[string]time.Duration{"120": 2 * time.Minute, inAnHour: time.Hour, "": 0, "soon": 0} {
		if actual := parseRetryAfter(value).Round(time.Minute); actual != expected {
			t.Errorf("%q: actual %v, expected %v", value, actual, expected)
		}
	}
}

func TestRedact(t *testing.T) {
	for input, expected := range map[string]string{
		"https://user:p@ss@example.org/a@b.warc?token=1#x": "https://example.org/a@b.warc",
		"https://user:pa/ss@example.org/a":                 "https://...",
		"s3://key:se/cret@bucket/a":                        "s3://...",
		"s3://bucket/what?.txt":                            "s3://bucket/what?.txt",
		"local/what?.txt":                                  "local/what?.txt",
	} {
		if actual := Redact(input); actual != expected {
			t.Errorf("%s: actual %s, expected %s", input, actual, expected)
		}
	}
}
