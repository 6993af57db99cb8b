package job

import "context"

// Span returns a context whose parts subdivide a stretch of the work, given in fractions of it.
func Span(ctx context.Context, from, to float64) context.Context {
	whole, ok := ctx.Value(shareKey{}).(share)
	if !ok {
		return ctx
	}
	return context.WithValue(ctx, shareKey{}, share{whole.job, whole.start + whole.size*from, whole.size * (to - from)})
}
