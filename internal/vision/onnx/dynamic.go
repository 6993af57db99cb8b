//go:build !static

package onnx

import "github.com/ebitengine/purego"

// Supported returns an error if this build cannot load the runtime.
func Supported() error { return nil }

// function returns the C function at an address.
func function[F any](address uintptr) (f F) {
	purego.RegisterFunc(&f, address)
	return f
}
