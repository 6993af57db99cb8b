package builtin

import "syscall"

func peakMB() int {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return int(usage.Maxrss >> 20)
}
