package pixel

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/easel/easel/internal/fault"
)

// Parallel calls work for each index below count, on all cores. It stops at the first error, panic or
// cancellation, so one piece of work should take milliseconds.
func Parallel(ctx context.Context, count int, work func(index int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := work(index); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
