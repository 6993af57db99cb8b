//go:build unix && !linux

package proc

import "syscall"

// macOS has no parent-death signal. If Easel is killed, the guard alone ends the program.
func dieWithParent(*syscall.SysProcAttr) {}
