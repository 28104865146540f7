package test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// TestReportRunsNothingInABrowser puts markup wherever a document can reach the
// page. The page's security policy is taken out, so that only the escaping protects it.
func TestReportRunsNothingInABrowser(t *testing.T) {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	const markup = `"'></script></style></blockquote><script>document.title='ran'</script><img src=x onerror="document.title='ran'">`
	document, _ := json.Marshal(map[string]string{"id": markup, "text": markup, "dataset": markup, "domain": markup})
	dir := t.TempDir()
	build := exec.Command("bash", "-e", "-o", "pipefail", "-c", `mkdir reports rejects
		jstats --dir statistics | jquality --report reports/1.json --rejects rejects/1.jsonl
		jstats --html report.html --dir statistics --reports reports --rejected rejects
		cat report.html`)
	build.Dir, build.Stdin = dir, strings.NewReader(string(document))
	page, err := build.Output()
	if err != nil {
		t.Fatal(err)
	}
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'[^>]*>`)
	if !policy.Match(page) {
		t.Error("the page has no security policy")
	}
	// A script of the test's own shows that this browser would have run one.
	path := filepath.Join(dir, "bare.html")
	if err := os.WriteFile(path, append(policy.ReplaceAll(page, nil), `<script>document.title+='!'</script>`...), 0o666); err != nil {
		t.Fatal(err)
	}

	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+path)...).Output()
	dom := string(out)
	if err != nil || !strings.Contains(dom, "<title>Corpus report!</title>") || !strings.Contains(dom, "&lt;/script&gt;&lt;/style&gt;&lt;/blockquote&gt;") {
		t.Errorf("the document did not stay text: %v\n%.300s", err, dom)
	}
}
