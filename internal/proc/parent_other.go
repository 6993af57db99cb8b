//go:build unix && !linux

package proc

import "syscall"

// macOS has no parent-death signal. If Easel is killed, the program only sees its pipes close.
func dieWithParent(*syscall.SysProcAttr) {}
