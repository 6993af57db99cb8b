//go:build unix && !static

package onnx

import "github.com/ebitengine/purego"

func symbol(library, name string) (uintptr, error) {
	loaded, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(loaded, name)
}

func nativePath(path string) string { return path }
