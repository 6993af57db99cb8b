// Package onnx runs models with ONNX Runtime, whose library it loads at run time, without cgo.
package onnx

// Supported returns an error if this build cannot load the runtime.
func Supported() error { return nil }
