package test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// runRemoteConvert runs jconvert with no environment but env, so that it finds no
// keys, profile, proxy or credential service of the machine.
func runRemoteConvert(t *testing.T, env []string, args ...string) (stdout, stderr string, err error) {
	t.Helper()
	command := exec.Command(filepath.Join(bin, "jconvert"), args...)
	command.Env = append(env, "HOME="+t.TempDir(), "AWS_EC2_METADATA_DISABLED=true")
	var out, messages strings.Builder
	command.Stdout = &out
	command.Stderr = &messages
	err = command.Run()
	return out.String(), messages.String(), err
}

// writeRemoteCorpus fills root/bucket/crawl, and returns that directory.
func writeRemoteCorpus(t *testing.T, root string) string {
	t.Helper()
	dir := filepath.Join(root, "bucket", "crawl")
	var lines, compressed bytes.Buffer
	for i := range 3000 {
		fmt.Fprintf(&lines, "{\"text\":\"document %d\"}\n", i*i)
	}
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write(lines.Bytes())
	err = errors.Join(err, writer.Close(), os.MkdirAll(filepath.Join(dir, "a"), 0o777))
	for name, content := range map[string][]byte{"a/0.jsonl.gz": compressed.Bytes(), "a.jsonl": lines.Bytes(), "b c+.txt": []byte("text"), "README.md": nil} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	shard := exec.Command("jshard", "-q", "--format", "parquet", "--dir", filepath.Join(dir, "table"), filepath.Join(dir, "a.jsonl"))
	if err := errors.Join(err, shard.Run()); err != nil {
		t.Fatal(err)
	}
	return dir
}

// truncatingWriter drops the connection after a number of bytes of the body.
type truncatingWriter struct {
	http.ResponseWriter
	remaining int
}

func (w *truncatingWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p[:min(len(p), w.remaining)])
	w.remaining -= n
	if w.remaining == 0 {
		w.ResponseWriter.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}
	return n, err
}

// startUnreliableServer drops every response after 3,000 bytes, and fails every seventh request with 503.
func startUnreliableServer(t *testing.T, handler http.Handler) *httptest.Server {
	var requestCount atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requestCount.Add(1)%7 == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		handler.ServeHTTP(&truncatingWriter{ResponseWriter: w, remaining: 3000}, r)
	}))
	t.Cleanup(server.Close)
	return server
}

func TestRemoteHTTP(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := writeRemoteCorpus(t, root)
	server := startUnreliableServer(t, http.FileServer(http.Dir(root)))
	signed := strings.Replace(server.URL, "://", "://user:secret@", 1) + "/bucket/crawl/%s?signature=secret"

	for _, name := range []string{"a/0.jsonl.gz", "table/00000.parquet"} {
		args := []string{"--provenance", "--dataset-from", "input"}
		expected, _, _ := runRemoteConvert(t, nil, append(args, filepath.Join(dir, name))...)
		if actual, stderr, err := runRemoteConvert(t, nil, append(args, fmt.Sprintf(signed, name))...); err != nil || actual != expected {
			t.Errorf("%s: %d bytes, expected %d: %v, %s", name, len(actual), len(expected), err, stderr)
		}
	}

	list := filepath.Join(root, "crawl.paths")
	if err := os.WriteFile(list, []byte("\ufeff# two files\r\ncrawl/b c+.txt\r\n\r\n"+fmt.Sprintf(signed, "b%20c+.txt")), 0o666); err != nil {
		t.Fatal(err)
	}
	const expected = `{"text":"text","id":"crawl/bucket/crawl/b c+:0","metadata":{"dataset":"crawl"}}` + "\n" +
		`{"text":"text","id":"crawl/bucket/crawl/b c+#2:0","metadata":{"dataset":"crawl"}}` + "\n"
	for _, input := range []string{list, server.URL + "/crawl.paths"} {
		if actual, stderr, err := runRemoteConvert(t, nil, "--base-url", server.URL+"/bucket/", input); err != nil || actual != expected {
			t.Errorf("%s: actual %s, %v, %s", input, actual, err, stderr)
		}
	}

	for expected, args := range map[string][]string{
		"/missing.jsonl: HTTP status 404":    {fmt.Sprintf(signed, "missing.jsonl")},
		"crawl.paths:2: the entry is not a":  {list},
		"cannot have a user, a password":     {"--base-url", fmt.Sprintf(signed, ""), list},
		"a.jsonl: sidecars and pins require": {"--join", "attribution", fmt.Sprintf(signed, "a.jsonl")},
	} {
		stdout, stderr, err := runRemoteConvert(t, nil, args...)
		if err == nil || !strings.Contains(stderr, expected) || strings.Contains(stdout+stderr, "secret") {
			t.Errorf("%q: actual %v, %s; expected %q", args, err, stderr, expected)
		}
	}
}

// startS3Server runs rclone on a loopback port, with fixed keys.
func startS3Server(t *testing.T, root string) *url.URL {
	t.Helper()
	if help, err := exec.Command("rclone", "serve", "s3", "--help").Output(); err != nil || !bytes.Contains(help, []byte("--auth-key")) {
		t.Skip("needs rclone 1.65 or later on PATH")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	server := exec.CommandContext(t.Context(), "rclone", "serve", "s3", "--config", os.DevNull, "--addr", address, "--auth-key", "test-key,test-secret", root)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the context has killed it
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return &url.URL{Scheme: "http", Host: address}
		}
	}
	t.Fatal("rclone did not start")
	return nil
}

func TestRemoteS3(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir := writeRemoteCorpus(t, root)
	proxy := httputil.NewSingleHostReverseProxy(startS3Server(t, root))
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	env := []string{"AWS_ENDPOINT_URL=" + startUnreliableServer(t, proxy).URL, "AWS_ACCESS_KEY_ID=test-key", "AWS_SECRET_ACCESS_KEY=test-secret"}

	for _, name := range []string{"", "/a/", "/b c+.txt"} {
		expected, _, _ := runRemoteConvert(t, nil, "--provenance", dir+name)
		if actual, stderr, err := runRemoteConvert(t, env, "--provenance", "s3://bucket/crawl"+name); err != nil || actual != expected {
			t.Errorf("%q: %d bytes, expected %d: %v, %s", name, len(actual), len(expected), err, stderr)
		}
	}
	if _, stderr, err := runRemoteConvert(t, env, "s3://bucket/missing"); err == nil || !strings.Contains(stderr, "s3://bucket/missing: ") {
		t.Errorf("a missing key: %v, %s", err, stderr)
	}
	_, stderr, err := runRemoteConvert(t, append(env, "AWS_SECRET_ACCESS_KEY=wrong-secret"), "s3://bucket/crawl/")
	if err == nil || !strings.Contains(stderr, "403") || strings.Contains(stderr, "test-key") || strings.Contains(stderr, "wrong-secret") {
		t.Errorf("a wrong secret: %v, %s", err, stderr)
	}
}
