package server

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lingering holds back the end of input for a moment while requests are unanswered, so that a few lines piped in
// from a shell get their replies. Slower calls are then cancelled, since their client is gone.
type lingering struct {
	transport mcp.Transport
	mcp.Connection
	// unanswered has the IDs of requests.
	unanswered sync.Map
}

const lingerTime = 250 * time.Millisecond

func (l *lingering) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	l.Connection, err = l.transport.Connect(ctx)
	return l, err
}

func (l *lingering) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := l.Connection.Read(ctx)
	// A listen is answered only when the connection ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		l.unanswered.Store(request.ID, true)
	}
	for start := time.Now(); errors.Is(err, io.EOF) && l.owesReply() && time.Since(start) < lingerTime; {
		time.Sleep(time.Millisecond)
	}
	return message, err
}

func (l *lingering) owesReply() bool {
	for range l.unanswered.Range {
		return true
	}
	return false
}

func (l *lingering) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer l.unanswered.Delete(response.ID)
	}
	return l.Connection.Write(ctx, message)
}
