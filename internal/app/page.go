package app

import (
	"context"
	"net/http"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/web"
)

// ShowPage adds the live page to what is served at base, and returns its address. Status tells of it, since a client
// seldom shows its user the log. Call it before the first tool.
func (a *App) ShowPage(mux *http.ServeMux, base string) string {
	address := base + web.View{Dispatcher: a.Dispatcher, Events: a.Events, Workspace: a.workspace}.AddTo(mux)
	a.addTools(nil, func(context.Context) []command.Part {
		return []command.Part{{Kind: "page", Name: "live view", Available: true, Detail: "the user can watch the documents at " + address}}
	})
	return address
}
