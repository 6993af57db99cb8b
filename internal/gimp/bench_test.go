package gimp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/server"
)

// throughMCP returns a way to call tools as a client does over stdio, and to get the text of the answer.
func throughMCP(b *testing.B, easel *apptest.Easel) func(tool, args string) string {
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	_, err := server.New(b.Context(), server.Options{Dispatcher: easel.Dispatcher, Events: easel.Events}).Connect(b.Context(), server.Stdio(requests, toClient), nil)
	must(b, err)
	client, err := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil).Connect(b.Context(), &mcp.IOTransport{Reader: replies, Writer: toServer}, nil)
	must(b, err)
	b.Cleanup(func() { _ = toClient.Close(); _ = client.Close() })
	return func(tool, args string) string {
		result, err := client.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		must(b, err)
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			b.Fatal(text)
		}
		return text
	}
}

// inEachGIMP runs a benchmark on a 1920 × 1080 document with that many layers.
func inEachGIMP(b *testing.B, layers int, run func(*testing.B, document, func(tool, args string) string)) {
	for _, kind := range []gimptest.Kind{"headless", gimptest.WithPlugin, gimptest.WithScriptFu} {
		b.Run(string(kind), func(b *testing.B) {
			configure := gimptest.Headless(b)
			if kind != "headless" {
				configure = gimptest.Shared(b, kind).Configure
			}
			easel := apptest.New(b, configure)
			d := start(b, easel, "document_create", `"width":1920,"height":1080,"host":"gimp"`)
			defer d.call("document_close", `"discard":true`)
			if layers > 1 {
				d.call("batch", `"steps":[%s]`, strings.Repeat(`,{"tool":"layer_add"}`, layers-1)[1:])
			}
			call := throughMCP(b, easel)
			// GIMP answers before it has finished starting.
			for range 3 {
				time.Sleep(time.Second)
				call("layer_update", d.arguments(`"opacity":5`))
			}
			run(b, d, call)
		})
	}
}

func BenchmarkSetOpacity(b *testing.B) {
	inEachGIMP(b, 2, func(b *testing.B, d document, call func(tool, args string) string) {
		for i := 0; b.Loop(); i++ {
			if answer := call("layer_update", d.arguments(`"opacity":%d`, 10+i%80)); !strings.Contains(answer, fmt.Sprintf(`"opacity":%d`, 10+i%80)) {
				b.Fatal(answer)
			}
		}
	})
}

func BenchmarkTreeOf200Layers(b *testing.B) {
	inEachGIMP(b, 200, func(b *testing.B, d document, call func(tool, args string) string) {
		var pages, longest int
		for b.Loop() {
			var page struct {
				Layers []any
				Next   int `json:"next_offset"`
			}
			seen := 0
			for pages = 0; pages == 0 || page.Next > 0; pages++ {
				text := call("document_info", d.arguments(`"offset":%d`, page.Next))
				page.Next, longest = 0, max(longest, len(text))
				must(b, json.Unmarshal([]byte(text), &page))
				seen += len(page.Layers)
			}
			if seen != 200 {
				b.Fatalf("there are %d layers", seen)
			}
		}
		b.ReportMetric(float64(pages), "pages")
		b.ReportMetric(float64(longest), "bytes/page")
	})
}
