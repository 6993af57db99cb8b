package command

import (
	"context"
	"sync"
)

// Client is one of the callers that share a process. Each has its own idea of which document is in use.
type Client struct {
	// Used says, for each document that it has worked on, whether it left it open.
	Used sync.Map
}

type clientKey struct{}

// WithClient says who makes the calls that are executed with the context. Without it, they are the process's own.
func WithClient(ctx context.Context, client *Client) context.Context {
	return context.WithValue(ctx, clientKey{}, client)
}

// Client returns who made the call.
func (c *Call) Client() *Client {
	if client, ok := c.Value(clientKey{}).(*Client); ok {
		return client
	}
	return &c.dispatcher.client
}
