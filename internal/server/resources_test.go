package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// subscriber is a client that notes which resources it is told have changed.
type subscriber struct {
	*mcp.ClientSession
	t     *testing.T
	mu    sync.Mutex
	heard []string
}

func newSubscriber(t *testing.T, easel *apptest.Easel, revision string) *subscriber {
	s := &subscriber{t: t}
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(_ context.Context, request *mcp.ResourceUpdatedNotificationRequest) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.heard = append(s.heard, strings.TrimPrefix(request.Params.URI, "easel://"))
		},
	})
	requests, replies := serve(t, easel)
	var err error
	s.ClientSession, err = client.Connect(t.Context(), &mcp.IOTransport{Reader: replies, Writer: requests}, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *subscriber) read(uri string) (content map[string]any) {
	s.t.Helper()
	result, err := s.ReadResource(s.t.Context(), &mcp.ReadResourceParams{URI: uri})
	if err == nil {
		err = json.Unmarshal([]byte(result.Contents[0].Text), &content)
	}
	if err != nil {
		s.t.Fatal(uri, err)
	}
	return content
}

// expect lets the bubble's clock run, and checks what was heard meanwhile.
func (s *subscriber) expect(wait time.Duration, after string, want ...string) {
	s.t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Sort(s.heard); !slices.Equal(s.heard, want) {
		s.t.Errorf("after %s: heard of %q, want %q", after, s.heard, want)
	}
	s.heard = nil
}

func TestOnlyChangesNotify(t *testing.T) {
	for _, revision := range []string{"2024-11-05", "2025-11-25", "2026-07-28"} {
		t.Run(revision, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				const soon, polled = time.Second, 20 * time.Second
				easel := apptest.New(t)
				s := newSubscriber(t, easel, revision)
				defer func() { _ = s.Close(); time.Sleep(soon) }()
				easel.Call("document_create", `{"width": 40, "height": 30}`)
				const doc, history, layers, selection = "document/doc1", "document/doc1/history", "document/doc1/layers", "document/doc1/selection"
				for _, uri := range []string{doc, history, layers, selection} {
					if err := s.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "easel://" + uri}); err != nil {
						t.Fatal(err)
					}
				}
				s.expect(polled, "nothing")

				easel.Call("preview", `{}`)
				easel.Call("document_export", `{}`)
				easel.Call("layer_update", `{"opacity": 100}`)
				easel.Refuse(fault.LayerNotFound, "batch", `{"steps": [{"tool": "layer_add", "args": {"kind": "pixel"}}, {"tool": "layer_delete", "args": {"layer": "none"}}]}`)
				s.expect(polled, "calls that changed nothing")

				easel.Call("layer_update", `{"opacity": 40}`)
				s.expect(soon, "a change to a layer", doc, history, layers)
				easel.Call("paint", `{"kind": "fill", "color": "red", "layer": "doc1.1"}`)
				s.expect(soon, "a change to pixels alone", doc, history)
				easel.Another().Call("select", `{"shape": "all"}`)
				s.expect(polled, "another process's change", doc, history, selection)

				if err := s.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: "easel://" + history}); err != nil {
					t.Fatal(err)
				}
				s.expect(soon, "unsubscribing")
				easel.Call("document_close", `{"discard": true}`)
				s.expect(soon, "closing", doc, layers, selection)
			})
		})
	}
}

func TestResourcesHoldWhatTheToolsAnswer(t *testing.T) {
	easel := apptest.New(t)
	s := newSubscriber(t, easel, "")
	easel.Call("document_create", `{"width": 40, "height": 30}`)
	easel.Call("select", `{"shape": "rectangle", "x": 1, "y": 2, "width": 3, "height": 4}`)
	for uri, want := range map[string]string{
		"status":                  "allow:[read edit external]",
		"documents":               "document:doc1",
		"document/doc1":           "undo_count:1 width:40",
		"document/doc1/layers":    "layer:doc1.1",
		"document/doc1/selection": "map[document:doc1 selection:map[height:4 width:3 x:1 y:2]]",
		"document/doc1/history":   "undo:[select rectangle]",
	} {
		if got := fmt.Sprint(s.read("easel://" + uri)); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s: %s", uri, want, got)
		}
	}
	offered, err := s.Complete(t.Context(), &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/resource", URI: "easel://document/{id}"}, Argument: mcp.CompleteParamsArgument{Name: "id", Value: "d"},
	})
	if err != nil || !slices.Equal(offered.Completion.Values, []string{"doc1"}) {
		t.Error(offered, err)
	}
	if _, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "easel://document/doc7"}); err == nil || !strings.Contains(err.Error(), "doc7") {
		t.Error("an absent document:", err)
	}
}

func TestReadingAResourceDoesNotChooseTheDocumentToEdit(t *testing.T) {
	theirs := apptest.New(t)
	theirs.Call("document_create", `{"width": 4, "height": 4}`)
	theirs.Call("document_create", `{"width": 4, "height": 4}`)
	mine := theirs.Another()
	newSubscriber(t, mine, "").read("easel://document/doc2")
	mine.Refuse(fault.Ambiguous, "layer_update", `{"opacity": 1}`)
}

func TestResourcesNeedTheReadLevel(t *testing.T) {
	s := newSubscriber(t, apptest.New(t, func(s *config.Settings) { s.Allow = nil }), "")
	if _, err := s.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "easel://documents"}); err == nil || !strings.Contains(err.Error(), "--allow read") {
		t.Error(err)
	}
}
