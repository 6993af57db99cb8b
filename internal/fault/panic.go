package fault

import (
	"log/slog"
	"runtime/debug"
)

// Recover turns a panic into an INTERNAL error at *err. Defer it at the top of every goroutine that does a
// call's work, since a panic there would end the process and every other call with it.
func Recover(err *error) {
	if value := recover(); value != nil {
		slog.Error("recovered from a panic", "panic", value, "stack", string(debug.Stack()))
		*err = New(Internal, "unexpected fault: %v", value)
	}
}
