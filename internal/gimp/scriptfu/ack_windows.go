package scriptfu

import (
	"syscall"
	"unsafe"
)

func acknowledge(socket uintptr) {
	const setAckFrequency = syscall.IOC_IN | syscall.IOC_VENDOR | 23
	var everySegment, returned uint32 = 1, 0
	_ = syscall.WSAIoctl(syscall.Handle(socket), setAckFrequency, (*byte)(unsafe.Pointer(&everySegment)), 4, nil, 0, &returned, nil, 0)
}
