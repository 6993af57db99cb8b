package test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
)

// The suite's other scenarios ask by name for tools, resources and prompts that only its own sample server has.
var scenariosWithoutFixtures = []string{
	"server-initialize", "logging-set-level", "ping", "completion-complete", "tools-list", "tools-call-error",
	"server-sse-multiple-streams", "resources-list", "prompts-list", "dns-rebinding-protection",
}

func TestTheProtocolsConformanceSuite(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serveHTTP()
	target, err := url.Parse(s.mcp)
	check(t, err)
	// The suite cannot send a token, so a proxy adds it. Host and Origin pass as they are.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: s, Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = target }})
	defer proxy.Close()
	o := u.node("node_modules/.bin/conformance", "server", "--url", proxy.URL+target.Path)
	_, summary, _ := strings.Cut(o.stdout, "SUMMARY")
	for _, scenario := range scenariosWithoutFixtures {
		if !strings.Contains(summary, "✓ "+scenario+":") {
			t.Fatalf("%s did not pass: %s%s", scenario, summary, o.stderr)
		}
	}
}
