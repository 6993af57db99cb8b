package builtin

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func peakMB() int {
	// This is PROCESS_MEMORY_COUNTERS.
	var counters struct {
		_, _           uint32
		peakWorkingSet uintptr
		_              [7]uintptr
	}
	get := windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo")
	_, _, _ = get.Call(uintptr(windows.CurrentProcess()), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int(counters.peakWorkingSet >> 20)
}
