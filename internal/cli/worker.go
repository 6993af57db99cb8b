package cli

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/builtin"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// workerCommand is how Easel starts a copy of itself to run models in. The copy reads no settings of its own.
func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use: worker.Command + " STORE", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var store model.Store
			if err := json.Unmarshal([]byte(args[0]), &store); err != nil {
				return err
			}
			done := make(chan error, 1)
			go func() { done <- protocol.Serve(cmd.Context(), builtin.New(store), cmd.InOrStdin(), cmd.OutOrStdout()) }()
			select {
			case err := <-done:
				return err
			case <-cmd.Context().Done():
				// A model that is running has nothing to save.
				return nil
			}
		},
	}
}
