package job

import "context"

// Step reports that done of count equal steps are finished. Unlike Part it reports every one, even within a percent,
// so it is for steps that each take long enough to be news.
func Step(ctx context.Context, done, count int, message string) {
	if whole, ok := ctx.Value(shareKey{}).(share); ok {
		whole.job.report(Progress{Percent: whole.start + whole.size*float64(done)/float64(count), Message: message})
	}
}
