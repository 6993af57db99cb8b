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

// Span returns a context whose parts subdivide a stretch of the work, given in fractions of it.
func Span(ctx context.Context, from, to float64) context.Context {
	whole, ok := ctx.Value(shareKey{}).(share)
	if !ok {
		return ctx
	}
	return context.WithValue(ctx, shareKey{}, share{whole.job, whole.start + whole.size*from, whole.size * (to - from)})
}

// Step reports that done of count equal steps are finished. Unlike Part it reports every one, even within a percent,
// so it is for steps that each take long enough to be news.
func Step(ctx context.Context, done, count int, message string) {
	if whole, ok := ctx.Value(shareKey{}).(share); ok {
		whole.job.report(Progress{Percent: whole.start + whole.size*float64(done)/float64(count), Message: message})
	}
}
