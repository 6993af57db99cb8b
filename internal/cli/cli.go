// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// errReported is a failure that the command has already printed.
var errReported = errors.New("reported")

// stdout cancels the command when it cannot be written to, since that is how a client's death can show.
type stdout struct{ cancel func() }

func (s stdout) Write(data []byte) (int, error) {
	n, err := os.Stdout.Write(data)
	if err != nil {
		s.cancel()
	}
	return n, err
}

// stopOnSignal lets a command roll back and store its documents. Clients send several signals in quick succession, so
// only a later Ctrl+C, which is a person who will not wait, kills.
func stopOnSignal(stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Asking for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		stop()
		time.AfterFunc(time.Second, func() { signal.Reset(os.Interrupt) })
	}()
	// Uncaught, SIGPIPE would kill with no rollback. Caught, it comes for every socket and pipe, so it means nothing.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	stopOnSignal(stop)

	serve := serveCommand()
	root := &cobra.Command{
		Use: "easel", Version: app.Version(), RunE: serve.RunE, SilenceErrors: true, SilenceUsage: true,
		Short: "Graphics work for AI agents: an MCP server and a command line",
		Long:  "Easel lets an AI agent edit images in layers on this machine. With no command, it serves MCP on stdio.",
	}
	config.AddFlags(root.PersistentFlags())
	root.AddCommand(serve, callCommand(), runCommand(), toolsCommand(), doctorCommand(), installCommand(), selftestCommand(), demoCommand(),
		modelsCommand(), workerCommand())
	root.SetArgs(args)
	root.SetOut(stdout{stop})
	err := root.ExecuteContext(ctx)
	var failure *fault.Error
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported), errors.Is(err, syscall.EPIPE): // A reader such as head has had enough.
	case errors.As(err, &failure):
		fmt.Fprintf(os.Stderr, "easel: %s (%s)\n%s\n", failure.Message, failure.Code, failure.Hint)
	default:
		fmt.Fprintf(os.Stderr, "easel: %v\nRun easel --help for usage.\n", err)
	}
	return 1
}

// start reads the settings and puts Easel together. Close the result.
func start(cmd *cobra.Command) (*app.App, error) {
	settings, err := config.Load(cmd.Flags())
	if err != nil {
		return nil, fault.From(err)
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: settings.LogLevel})))
	easel, err := app.New(settings)
	if err != nil {
		return nil, fault.From(err)
	}
	return easel, nil
}

// withApp makes a command's function of one that needs Easel running.
func withApp(run func(cmd *cobra.Command, easel *app.App, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		easel, err := start(cmd)
		if err != nil {
			return err
		}
		defer easel.Close()
		return run(cmd, easel, args)
	}
}
