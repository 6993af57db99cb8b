package server

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// forgetAfter is how long a session is kept for a client that has gone without a word.
const forgetAfter = 24 * time.Hour

// sessions ends HTTP sessions. The SDK alone would time out a quiet client whose stream is still open, and would let
// the calls of one that has said goodbye run on and commit.
type sessions struct {
	// leases has a *lease for each session's ID.
	leases sync.Map
}

type lease struct {
	session *mcp.ServerSession
	ended   context.Context
	end     context.CancelFunc
	// requests counts those under way, streams included, and idle runs from the end of the last.
	requests atomic.Int32
	idle     *time.Timer
}

// bind ties each call to its session's lease.
func (s *sessions) bind(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		session := request.GetSession().(*mcp.ServerSession)
		if _, known := s.leases.Load(session.ID()); !known && session.ID() != "" {
			s.admit(session)
		}
		if l, ok := s.leases.Load(session.ID()); ok {
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(l.(*lease).ended, cancel)()
		}
		return next(ctx, method, request)
	}
}

func (s *sessions) admit(session *mcp.ServerSession) {
	l := &lease{session: session}
	l.ended, l.end = context.WithCancel(context.Background())
	l.idle = time.AfterFunc(forgetAfter, func() {
		if l.requests.Load() == 0 {
			_ = session.Close() // Nobody is left to tell.
		}
	})
	s.leases.Store(session.ID(), l)
	go func() {
		_ = session.Wait() // However it ends.
		s.leases.Delete(session.ID())
		l.idle.Stop()
	}()
}

// watch keeps the lease of each request's session, and ends it if that is what the request is for.
func (s *sessions) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if found, ok := s.leases.Load(r.Header.Get("Mcp-Session-Id")); ok {
			l := found.(*lease)
			if r.Method == http.MethodDelete {
				l.end()
				// Even if the SDK refuses the request, for the session could now make no call.
				defer l.session.Close()
			} else {
				l.requests.Add(1)
				defer l.requests.Add(-1)
				defer l.idle.Reset(forgetAfter)
			}
		}
		next.ServeHTTP(w, r)
	})
}
