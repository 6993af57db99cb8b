package job

import "context"

type peekKey struct{}

// Peeking marks a call that an onlooker makes, such as the live page, and whose answer the agent never sees.
func Peeking(ctx context.Context) context.Context { return context.WithValue(ctx, peekKey{}, true) }

// IsPeek tells a host to keep for another call whatever it can report only once.
func IsPeek(ctx context.Context) bool { return ctx.Value(peekKey{}) != nil }
