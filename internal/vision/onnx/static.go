//go:build static

package onnx

import "github.com/easel/easel/internal/fault"

// Supported returns an error if this build cannot load the runtime.
func Supported() error {
	return fault.New(fault.ModelUnavailable, "this Easel is a static build, which cannot load ONNX Runtime").
		WithHint("Ask the user to install one built without the tag static, or to name another worker in vision_worker.")
}

func symbol(_, _ string) (uintptr, error) { return 0, Supported() }

// With no symbol to be had, neither of these is reached.
func function[F any](uintptr) (none F) { return none }
func nativePath(path string) string    { return path }
