package test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/easel/easel/internal/testenv"
)

// browse returns a page's markup once it has loaded.
func (u *user) browse(chromium, address string, flags ...string) string {
	flags = append(flags, strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --dump-dom`)...)
	flags = append(flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+u.t.TempDir(), address)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return u.run(chromium, flags...)
}

func TestTheLivePageInChromium(t *testing.T) {
	t.Parallel()
	u, chromium := newUser(t), testenv.Program(t, "chromium")
	s := u.serveHTTP()
	c := s.connect("", nil)
	c.call("document_create", `{"width": 70, "height": 50, "name": "<b>Poster"}`)
	c.call("layer_add", `{"name": "<img src=x onerror=document.title='run'>", "color": "red"}`)
	c.call("document_export", `{"path": "out.png"}`)
	shown := u.browse(chromium, s.page, "--virtual-time-budget=90")
	for _, want := range []string{">&lt;b&gt;Poster<", ">&lt;img src=x onerror=", "<title>Easel</title>", ">Layer add pixel<",
		`src="picture/doc1?`, ">out.png<"} {
		if !strings.Contains(shown, want) {
			t.Errorf("the page lacks %s: %s", want, shown)
		}
	}
	for route, red := range map[string]bool{"picture/doc1": true, "picture/doc1?back=1": false, "picture/doc1?layer=doc1.1": false, "render/3": true} {
		response, err := http.Get(s.page + route)
		check(t, err)
		data, _ := io.ReadAll(response.Body)
		check(t, response.Body.Close())
		check(t, os.WriteFile(u.path("fetched"), data, 0o600))
		if green := readPicture(t, u.path("fetched")).NRGBAAt(5, 5).G; (green < 9) != red {
			t.Errorf("%s has a green of %d", route, green)
		}
	}
}

func TestThePageFollowsJobsWhileItsDocumentIsHeld(t *testing.T) {
	t.Parallel()
	u, chromium := newUser(t), testenv.Program(t, "chromium")
	s := u.serveHTTP()
	s.connect("", nil).call("document_create", `{"width": 7, "height": 5}`)
	var asked atomic.Int32
	// This stands for an edit that lasts until the page has asked after the jobs a second time.
	holding := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/jobs" {
			asked.Add(1)
		}
		for start := time.Now(); strings.HasPrefix(r.URL.Path, "/layers/") && asked.Load() < 2; time.Sleep(time.Millisecond) {
			if time.Since(start) > patience {
				t.Error("the page waited for the document")
				return
			}
		}
		if response, err := http.Get(s.page + r.URL.Path[1:]); err == nil {
			defer response.Body.Close()
			w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
			_, _ = io.Copy(w, response.Body)
		}
		if r.URL.Path == "/" {
			_, _ = io.WriteString(w, `<img src="layers/doc1?loading" alt="Keeps the browser from finishing">`)
		}
	}))
	defer holding.Close()
	if u.browse(chromium, holding.URL); asked.Load() < 2 {
		t.Error("the page did not ask after the jobs")
	}
}
