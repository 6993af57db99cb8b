package server_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/server"
)

type httpSession struct {
	handler http.Handler
	id      string
}

func (s httpSession) send(ctx context.Context, method, members string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(ctx, method, "/", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, `+members+"}"))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {s.id}}
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

const initialize = `"method": "initialize", "params": {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}`

func openSession(ctx context.Context, handler http.Handler) httpSession {
	w := httpSession{handler: handler}.send(ctx, "POST", initialize)
	return httpSession{handler, w.Header().Get("Mcp-Session-Id")}
}

func TestOnlyASessionWithNoStreamIsForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := server.HTTP(mcp.NewServer(&mcp.Implementation{Name: "test"}, nil))
		quiet, gone := openSession(t.Context(), handler), openSession(t.Context(), handler)
		quiet.send(t.Context(), "POST", initialize) // A client that repeats itself must not start a second clock.
		listening, hangUp := context.WithCancel(t.Context())
		go quiet.send(listening, "GET", "")
		afterAWeekend := func(s httpSession) int {
			time.Sleep(72 * time.Hour)
			return s.send(t.Context(), "POST", `"method": "ping"`).Code
		}
		if kept, dropped := afterAWeekend(quiet), afterAWeekend(gone); kept != http.StatusOK || dropped != http.StatusNotFound {
			t.Error(kept, dropped)
		}
		if hangUp(); afterAWeekend(quiet) != http.StatusNotFound {
			t.Error("the session outlived its stream")
		}
	})
}

func TestEndingASessionCancelsItsCallsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, cancelled := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil), make(chan string, 2)
		mcp.AddTool(s, &mcp.Tool{Name: "slow"}, func(ctx context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			select {
			case <-ctx.Done():
				cancelled <- request.Session.ID()
			case <-time.After(time.Minute):
			}
			return nil, nil, nil
		})
		handler := server.HTTP(s)
		leaving, staying := openSession(t.Context(), handler), openSession(t.Context(), handler)
		for _, session := range []httpSession{leaving, staying} {
			go session.send(t.Context(), "POST", `"method": "tools/call", "params": {"name": "slow"}`)
		}
		synctest.Wait()
		leaving.send(t.Context(), "DELETE", "")
		if time.Sleep(48 * time.Hour); len(cancelled) != 1 || <-cancelled != leaving.id {
			t.Error("no call was cancelled, or the wrong one")
		}
	})
}
