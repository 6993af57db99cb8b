package onnx

import (
	"errors"
	"fmt"
	"runtime"
)

// FreeGPUMemory asks NVIDIA's driver how many megabytes are free on the GPU that models would run on.
func FreeGPUMemory() (int, error) {
	driver := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		driver = "nvcuda.dll"
	}
	// A context is current on one thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var err error
	do := func(name string, args ...any) {
		if err != nil {
			return
		}
		if address, missing := symbol(driver, name); missing != nil {
			err = errors.New("there is no CUDA driver")
		} else if code := function[func(...any) int32](address)(args...); code != 0 {
			err = fmt.Errorf("the CUDA driver answered %s with error %d", name, code)
		}
	}
	var device int32
	var context, free, total uintptr
	do("cuInit", 0)
	do("cuDeviceGet", &device, 0)
	// The runtime uses this same context, so what that takes is already counted.
	do("cuDevicePrimaryCtxRetain", &context, device)
	do("cuCtxSetCurrent", context)
	do("cuMemGetInfo_v2", &free, &total)
	return int(free >> 20), err
}
