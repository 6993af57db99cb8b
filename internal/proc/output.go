package proc

import (
	"context"
	"io"
)

// Output runs a program with no input to its end, and returns the first megabyte that it printed, even if it failed.
func Output(ctx context.Context, c Command) ([]byte, error) {
	process, err := Start(ctx, c)
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	process.Stdin.Close()
	// Wait tells what went wrong with either.
	output, _ := io.ReadAll(io.LimitReader(process.Stdout, 1<<20))
	_, _ = io.Copy(io.Discard, process.Stdout)
	return output, process.Wait()
}
