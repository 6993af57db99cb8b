package cli

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/server"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "serve", Short: "Serve MCP on stdio (the default)", Args: cobra.NoArgs,
		RunE: withApp(func(cmd *cobra.Command, easel *app.App, _ []string) error {
			ctx := cmd.Context()
			// The SDK waits for calls in flight before it returns, so a signal must cancel them too.
			defer context.AfterFunc(ctx, easel.Cancel)()
			slog.Info("serving MCP on stdio", "version", app.Version(), "workspaces", easel.Settings.Workspaces)
			go easel.Extensions.Watch(ctx)
			options := server.Options{Dispatcher: easel.Dispatcher, Events: easel.Events, Version: app.Version(), Patience: easel.Settings.JobAfter}
			err := server.New(ctx, options).Run(ctx, server.Stdio(os.Stdin, os.Stdout))
			if err != nil && ctx.Err() == nil {
				return fault.New(fault.IO, "the MCP connection broke: %w", err).WithHint("Start Easel again; open documents are kept.")
			}
			return nil
		}),
	}
}
