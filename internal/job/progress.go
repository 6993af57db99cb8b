package job

import (
	"context"
	"math"
)

// share is the stretch of a job's progress, in percent, that some of its work covers.
type share struct {
	job         *Job
	start, size float64
}

type shareKey struct{}

// Part reports that part index, counted from 0, of count equal parts of the work is starting. Parts of the
// returned context subdivide that part, so work need not know what it is a part of.
func Part(ctx context.Context, index, count int, message string) context.Context {
	whole, ok := ctx.Value(shareKey{}).(share)
	if !ok {
		return ctx
	}
	size := whole.size / float64(count)
	part := share{whole.job, whole.start + size*float64(index), size}
	// Whole percents keep a thousand quick steps from flooding the client.
	part.job.report(Progress{Percent: math.Floor(part.start), Message: message})
	return context.WithValue(ctx, shareKey{}, part)
}

// Quiet returns a context whose parts report nothing, for work that runs beside other work.
func Quiet(ctx context.Context) context.Context { return context.WithValue(ctx, shareKey{}, nil) }
