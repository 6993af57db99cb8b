package test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"

	"github.com/easel/easel/internal/vision/onnx/onnxtest"
)

func TestAPulledModelRunsInEaselsOwnWorker(t *testing.T) {
	library := onnxtest.Library(t)
	var g onnxtest.Graph
	g.Output("output_image", onnxtest.Float, g.Redness("input_image", 16, 16))
	graph, err := os.ReadFile(g.Save(t, t.TempDir(), "model.onnx"))
	check(t, err)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(graph)))
		_, _ = w.Write(graph)
	}))
	defer hub.Close()
	u := newUser(t)
	u.env = append(u.env, "HF_ENDPOINT="+hub.URL, "EASEL_ONNXRUNTIME="+library, "EASEL_VISION_DEVICE=cpu")
	says := func(pattern string, args ...string) {
		t.Helper()
		if o := u.easel(args...); !regexp.MustCompile(pattern).MatchString(fmt.Sprint(o.stdout, o.stderr, "exit ", o.status)) {
			t.Fatalf("%q gave %+v, want %s", args, o, pattern)
		}
	}
	says(`birefnet .* no: easel models pull birefnet\nexit 0`, "models", "list")
	says(`Did you mean "birefnet".*\nexit 1`, "models", "pull", "birefnt")
	says(`^birefnet .* Licence: MIT.*\nChecked against the hashes that the hub states.*\nexit 0`, "models", "pull", "BiRefNet")
	says(`subject +birefnet ran at .* on cpu in float32, peak \d+ MB \(the settings choose the CPU\)\nexit 0`, "models", "check")
	says(`(?s)subject +failed at .*neither bfloat16.*exit 1`, "models", "check", "--vision-precision", "bfloat16")
}
