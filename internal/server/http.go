package server

import (
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// firstStateless is the first revision of the protocol that has no sessions. Revisions are dates, and so sort as text.
const firstStateless = "2026-07-28"

// HTTP serves streamable HTTP in every revision: the old ones need sessions for their subscriptions, and the new ones
// must have none.
func HTTP(server *mcp.Server) http.Handler {
	get := func(*http.Request) *mcp.Server { return server }
	var open sessions
	server.AddReceivingMiddleware(open.bind)
	stateful := open.watch(mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: maxMessage}))
	stateless := mcp.NewStreamableHTTPHandler(get, &mcp.StreamableHTTPOptions{MaxRequestBodyBytes: maxMessage, Stateless: true, PropagateRequestCancellation: true})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Protocol-Version") >= firstStateless {
			stateless.ServeHTTP(w, r)
		} else {
			stateful.ServeHTTP(w, r)
		}
	})
}
