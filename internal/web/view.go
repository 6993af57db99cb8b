package web

import (
	"context"
	"crypto/rand"
	"embed"
	"io/fs"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

//go:embed page
var page embed.FS

// longList replaces the short pages that suit a model.
var longList = command.Arguments{"limit": 1000}

// View is the live page. It can only look: it has no route to any tool but those below, whose calls are never committed.
type View struct {
	Dispatcher *command.Dispatcher
	Events     *event.Log
	Workspace  *workspace.Workspace
}

// AddTo returns the page's path. The token is in it, since a cookie would go to every other port on loopback too. It is
// not MCP's, so a link that is passed around cannot be used to edit.
func (v View) AddTo(mux *http.ServeMux) string {
	token, routes := rand.Text(), http.NewServeMux()
	files, _ := fs.Sub(page, "page")
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("GET /next", v.next)
	routes.HandleFunc("GET /picture/{document}", v.picture)
	routes.HandleFunc("GET /render/{sequence}", v.render)
	routes.HandleFunc("GET /documents", v.documents)
	routes.Handle("GET /jobs", v.answer("job_status", nil))
	routes.Handle("GET /layers/{document}", v.answer("document_info", longList))
	routes.Handle("GET /history/{document}", v.answer("history", nil))
	mux.HandleFunc("/view/{token}/", func(w http.ResponseWriter, r *http.Request) {
		if !same(r.PathValue("token"), token) {
			http.Error(w, "This link is from another start of Easel. Its log and its status have the present one.", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		http.StripPrefix("/view/"+token, routes).ServeHTTP(w, r)
	})
	return "/view/" + token + "/"
}

// peek answers the request itself if the call fails. It leaves out the hint, which is written for the agent.
func (v View) peek(w http.ResponseWriter, r *http.Request, tool string, fixed command.Arguments) (command.Result, bool) {
	args := command.Arguments{}
	if maps.Copy(args, fixed); r.PathValue("document") != "" {
		args["document"] = r.PathValue("document")
	}
	result, err := v.Dispatcher.Execute(r.Context(), command.Request{Tool: tool, Arguments: command.JSON(args), Peek: true})
	if err != nil {
		http.Error(w, "Easel cannot show this: "+fault.From(err).Message+".", http.StatusUnprocessableEntity)
	}
	return result, err == nil
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(command.JSON(value)) // The browser has gone.
}

func (v View) answer(tool string, args command.Arguments) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if result, ok := v.peek(w, r, tool, args); ok {
			writeJSON(w, result.Value)
		}
	}
}

// documents lists none without the edit toolset, since the other toolsets still have renders to show.
func (v View) documents(w http.ResponseWriter, r *http.Request) {
	if _, err := v.Dispatcher.Find("document_list"); err != nil {
		writeJSON(w, map[string][]any{"documents": {}})
		return
	}
	v.answer("document_list", longList)(w, r)
}

func (v View) picture(w http.ResponseWriter, r *http.Request) {
	back, _ := strconv.Atoi(r.FormValue("back"))
	if result, ok := v.peek(w, r, "preview", command.Arguments{"max_size": 1600, "after": back, "layer": r.FormValue("layer")}); ok {
		w.Header().Set("Content-Type", result.Images[0].MediaType)
		_, _ = w.Write(result.Images[0].Data)
	}
}

// next waits for an event, or for the time after which the page looks for other processes' changes.
func (v View) next(w http.ResponseWriter, r *http.Request) {
	if _, ok := v.peek(w, r, "events", nil); !ok {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	happened := v.Events.Next()
	if _, latest := v.Events.After(0); r.FormValue("after") == strconv.FormatUint(latest, 10) {
		select {
		case <-happened:
		case <-ctx.Done():
		}
	}
	events, latest := v.Events.After(0)
	changed := map[string]uint64{}
	for _, e := range events {
		changed[e.Document] = e.Sequence
	}
	writeJSON(w, map[string]any{"last": latest, "changed": changed, "renders": renders(events)})
}

// pictureTypes leaves out SVG, which a browser would run as a page.
var pictureTypes = map[string]string{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp"}

func pictureType(path string) string { return pictureTypes[strings.ToLower(filepath.Ext(path))] }

// renders are the latest pictures that this process has written, and not deleted or written again, newest first.
func renders(events []event.Event) []event.Event {
	const most = 12
	latest, seen := []event.Event{}, map[string]bool{}
	for _, e := range slices.Backward(events) {
		if e.Kind == event.FileWritten && pictureType(e.Path) != "" && !seen[e.Path] && len(latest) < most {
			latest = append(latest, e)
		}
		seen[e.Path] = true
	}
	return latest
}

func (v View) render(w http.ResponseWriter, r *http.Request) {
	if _, ok := v.peek(w, r, "events", nil); !ok {
		return
	}
	events, _ := v.Events.After(0)
	for _, e := range renders(events) {
		if strconv.FormatUint(e.Sequence, 10) != r.PathValue("sequence") {
			continue
		}
		path, _ := v.Workspace.Resolve(e.Path)
		if file, err := v.Workspace.Read(path); err == nil {
			defer file.Close()
			w.Header().Set("Content-Type", pictureType(e.Path))
			http.ServeContent(w, r, "", time.Time{}, file)
			return
		}
	}
	http.Error(w, "That file is no longer there.", http.StatusNotFound)
}
