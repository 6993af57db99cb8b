package builtin

import (
	"fmt"
	"os"
	"strings"
)

// peakMB is the most memory that this process has held, or 0 if that is unknown. getrusage would count Easel's too.
func peakMB() int {
	var kilobytes int
	status, _ := os.ReadFile("/proc/self/status")
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes >> 10
}
