package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/server"
	"github.com/easel/easel/internal/web"
)

type serveFlags struct {
	http string
	view bool
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	serve := &cobra.Command{
		Use: "serve", Short: "Serve MCP on stdio (the default) or HTTP", Args: cobra.NoArgs,
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, _ []string) error {
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			// The SDK waits for calls in flight before it returns, so a signal must cancel them too.
			defer context.AfterFunc(ctx, easel.Cancel)()
			go easel.Extensions.Watch(ctx)
			options := server.Options{Dispatcher: easel.Dispatcher, Events: easel.Events, Version: app.Version(), Patience: easel.Settings.JobAfter}
			return flags.serve(ctx, easel, server.New(ctx, options), cmd.OutOrStdout())
		}),
	}
	serve.Flags().StringVar(&flags.http, "http", "", "serve on this loopback `ADDRESS` or port instead of stdio")
	serve.Flags().BoolVar(&flags.view, "view", false, "also serve a page that shows the documents live")
	return serve
}

func (f serveFlags) serve(ctx context.Context, easel *app.App, s *mcp.Server, out io.Writer) error {
	if f == (serveFlags{}) {
		return serveStdio(ctx, easel, s, out)
	}
	listener, err := web.Listen(cmp.Or(f.http, "0"))
	if err != nil && f.http == "" {
		slog.Warn("there is no live page", "error", err) // As in a sandbox. The client matters more than the page.
		return serveStdio(ctx, easel, s, out)
	} else if err != nil {
		return err
	}
	defer listener.Close()
	mux, base := http.NewServeMux(), "http://"+listener.Addr().String()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "With --http, Easel serves MCP at /mcp. With --view, the live page's address is in its log and its status.", http.StatusNotFound)
	})
	if f.view {
		fmt.Fprintf(os.Stderr, "The live page is at %s\n", easel.ShowPage(mux, base))
	}
	if f.http == "" {
		go func() { _ = web.Serve(ctx, listener, mux) }()
		return serveStdio(ctx, easel, s, out)
	}
	file := filepath.Join(easel.Settings.State, "http-token")
	token, err := web.Token(file)
	if err != nil {
		return err
	}
	endpoint := web.WithBearer(token, file, server.HTTP(s))
	mux.Handle("/mcp", endpoint)
	mux.Handle("/mcp/{$}", endpoint)
	fmt.Fprintf(os.Stderr, "Serving MCP at %s/mcp; its bearer token is in %s\n", base, file)
	return web.Serve(ctx, listener, mux)
}

func serveStdio(ctx context.Context, easel *app.App, s *mcp.Server, out io.Writer) error {
	slog.Info("serving MCP on stdio", "version", app.Version(), "workspaces", easel.Settings.Workspaces)
	if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		fmt.Fprintln(os.Stderr, "Easel is waiting for an MCP client on stdin; Ctrl+C ends it. To set one up, run easel install. easel --help lists the rest.")
	}
	if err := s.Run(ctx, server.Stdio(os.Stdin, out)); err != nil && ctx.Err() == nil {
		return fault.New(fault.IO, "the MCP connection broke: %w", err).WithHint("Start Easel again; open documents are kept.")
	}
	return nil
}
