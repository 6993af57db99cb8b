package server

import (
	"context"
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
)

const (
	// settleTime lets a burst of edits cost one reading.
	settleTime = 25 * time.Millisecond
	// pollTime is for the changes that raise no event here: the user's, and another process's.
	pollTime = 2 * time.Second
	// restFactor keeps readings to a tenth of the time, since they hold up edits to the same document.
	restFactor = 10
)

// subscriptions reads each subscribed resource again after an event, and notifies only if its content differs.
type subscriptions struct {
	resources
	events *event.Log
	// serving ends every watch.
	serving context.Context
	server  *mcp.Server

	mu      sync.Mutex
	watches map[string]*watch
}

type watch struct {
	// A session counts once for each of its listens.
	sessions map[*mcp.ServerSession]int
	stop     context.CancelFunc
}

func (s *subscriptions) subscribe(ctx context.Context, request *mcp.SubscribeRequest) error {
	uri := request.Params.URI
	if _, _, err := s.find(uri); err != nil {
		return protocolError(uri, err)
	}
	happened := s.events.Next()
	seen := s.digest(ctx, uri)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watches[uri] == nil {
		watching, stop := context.WithCancel(s.serving)
		s.watches[uri] = &watch{map[*mcp.ServerSession]int{}, stop}
		go s.follow(watching, uri, seen, happened)
	}
	s.watches[uri].sessions[request.Session]++
	return nil
}

func (s *subscriptions) unsubscribe(_ context.Context, request *mcp.UnsubscribeRequest) error {
	s.release(request.Params.URI, request.Session)
	return nil
}

// release takes away one of a session's subscriptions, and all of those whose sessions have ended.
func (s *subscriptions) release(uri string, session *mcp.ServerSession) {
	live := map[*mcp.ServerSession]bool{}
	for session := range s.server.Sessions() {
		live[session] = true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.watches[uri]
	if w == nil {
		return
	}
	w.sessions[session]--
	maps.DeleteFunc(w.sessions, func(session *mcp.ServerSession, count int) bool { return count <= 0 || !live[session] })
	if len(w.sessions) == 0 {
		w.stop()
		delete(s.watches, uri)
	}
}

func (s *subscriptions) follow(ctx context.Context, uri string, seen [sha256.Size]byte, happened <-chan struct{}) {
	var rest, tookBefore time.Duration
	for {
		select {
		case <-happened:
		case <-time.After(pollTime):
			s.release(uri, nil)
		case <-ctx.Done():
		}
		select {
		case <-time.After(max(settleTime, rest)):
		case <-ctx.Done():
			return
		}
		start := time.Now()
		happened = s.events.Next()
		if now := s.digest(ctx, uri); now != seen && ctx.Err() == nil {
			seen = now
			_ = s.server.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: uri}) // It only logs failures.
		}
		// One slow reading may only have waited for a long edit.
		took := time.Since(start)
		rest, tookBefore = min(min(took, tookBefore)*restFactor, 5*pollTime), took
	}
}

// digest tells apart a resource's contents, and the reasons for which it has none, such as a closed document.
func (s *subscriptions) digest(ctx context.Context, uri string) [sha256.Size]byte {
	text, err := s.read(ctx, uri)
	if err != nil {
		text = command.JSON(fault.CodeOf(err))
	}
	return sha256.Sum256(text)
}
