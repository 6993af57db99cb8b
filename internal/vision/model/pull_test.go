package model

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// hub answers as Hugging Face does: a graph by a redirect that states its SHA-256, and a small file with its Git hash.
// meddle may answer for the graph's content instead.
func hub(t *testing.T, graph string, meddle http.HandlerFunc) Source {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/storage" && meddle != nil:
			meddle(w, r)
		case r.URL.Path == "/storage":
			w.Header().Set("Etag", `"`+strings.Repeat("0", 64)+`"`)
			fmt.Fprint(w, graph)
		case strings.Contains(r.URL.Path, "/onnx/"):
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(graph))))
			http.Redirect(w, r, "/storage", http.StatusFound)
		default:
			// This is what git hash-object prints.
			w.Header().Set("Etag", `W/"ce013625030ba8dba906f756967f9e9ca394464a"`)
			fmt.Fprintln(w, "hello")
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return Source{Hub: Publishers().Hub, Wheels: server.URL}
}

func named(name string) Package {
	return Catalog()[slices.IndexFunc(Catalog(), func(p Package) bool { return p.Name == name })]
}

// contents lists each file of a store with its content.
func contents(s Store) (all string) {
	_ = fs.WalkDir(os.DirFS(s.Pulled), ".", func(name string, entry fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(filepath.Join(s.Pulled, name)); !entry.IsDir() && path.Ext(name) != ".lock" {
			all += fmt.Sprintf("%s=%s ", name, bytes.TrimSpace(data))
		}
		return nil
	})
	return all
}

func TestPull(t *testing.T) {
	s := Store{Pulled: filepath.Join(t.TempDir(), "new folder")}
	for _, graph := range []string{"first", "second"} {
		from, heard := hub(t, graph, nil), ""
		from.Progress = func(name string, done, total int64) { heard = fmt.Sprint(name, " ", done, total) }
		if err := s.Pull(t.Context(), from, named("clipseg")); err != nil {
			t.Fatal(err)
		}
		if got := contents(s); got != "clipseg/merges.txt=hello clipseg/model.onnx="+graph+" clipseg/vocab.json=hello " ||
			heard != fmt.Sprint("model.onnx ", len(graph), len(graph)) {
			t.Fatalf("the store holds %s after %q", got, heard)
		}
	}
	if m, err := s.Find(protocol.Words); err != nil || m.Name != "clipseg" {
		t.Fatal(m, err)
	}
	s.Half = true
	if _, err := s.Find(protocol.Words); fault.CodeOf(err) != fault.ModelUnavailable {
		t.Fatal("float32 is taken for float16:", err)
	}
	if err := s.Pull(t.Context(), hub(t, "half", nil), named("sam2")); err != nil || !strings.Contains(contents(s), "sam2-float16/vision_encoder_fp16.onnx_data=half") {
		t.Fatal(contents(s), err)
	}
	if _, err := s.Find(protocol.Box); err != nil {
		t.Fatal(err)
	}
}

func TestAFailedPullChangesNothing(t *testing.T) {
	s := Store{Pulled: t.TempDir()}
	if err := s.Pull(t.Context(), hub(t, "good", nil), named("clipseg")); err != nil {
		t.Fatal(err)
	}
	before := contents(s)
	var cancel context.CancelFunc
	for want, meddle := range map[string]http.HandlerFunc{
		"its checksum is": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in") },
		"403 Forbidden":   func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"unexpected EOF":  func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") },
		"cancel": func(w http.ResponseWriter, r *http.Request) {
			w.(http.Flusher).Flush()
			cancel()
			<-r.Context().Done()
		},
	} {
		ctx, stop := context.WithCancel(t.Context())
		cancel = stop
		err := s.Pull(ctx, hub(t, "newer", meddle), named("clipseg"))
		if stop(); err == nil || !strings.Contains(err.Error(), want) || contents(s) != before {
			t.Errorf("got %v, want %q; the store holds %s", err, want, contents(s))
		}
	}
}

func TestAFileWithNoStatedHashIsRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Etag", `"12ab"`) }))
	defer server.Close()
	if err := (Store{Pulled: t.TempDir()}).Pull(t.Context(), Source{Hub: server.URL}, named("birefnet")); err == nil || !strings.Contains(err.Error(), "no hash") {
		t.Fatal(err)
	}
}

func TestTheRuntimeMustMatchItsPinnedHash(t *testing.T) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range []string{"LICENSE", "ThirdPartyNotices.txt", "capi/libonnxruntime.so.1.31.1", "capi/libonnxruntime.1.31.1.dylib", "capi/onnxruntime.dll", "other.py"} {
		member, _ := w.Create("onnxruntime/" + name)
		fmt.Fprint(member, "x")
	}
	w.Close()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive.Bytes()) }))
	defer server.Close()
	s, from := Store{Pulled: t.TempDir()}, Source{Wheels: server.URL}
	if err := s.Pull(t.Context(), from, named(RuntimeName)); err == nil || contents(s) != "" {
		t.Fatalf("another file passed: %v, %s", err, contents(s))
	}
	pinned := wheels
	defer func() { wheels = pinned }()
	wheels = map[string]wheel{runtime.GOOS + "/" + runtime.GOARCH: {"a", "b", fmt.Sprintf("%x", sha256.Sum256(archive.Bytes()))}}
	if err := s.Pull(t.Context(), from, named(RuntimeName)); err != nil || strings.Count(contents(s), "=") != 3 {
		t.Fatal(err, contents(s))
	}
	if found, err := s.Runtime(); err != nil || filepath.Dir(found) != s.Folder(named(RuntimeName)) {
		t.Fatal(found, err)
	}
	s.Library = filepath.Join(s.Pulled, "absent")
	if _, err := s.Runtime(); fault.CodeOf(err) != fault.InvalidSettings {
		t.Fatal("a broken setting falls back:", err)
	}
}
