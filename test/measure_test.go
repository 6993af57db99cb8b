//go:build linux

package test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// samples gathers a benchmark's measurements by unit.
type samples map[string][]float64

// measure runs a benchmark's rounds. It reports the best of each time, since other load only ever adds to one, with
// Easel's median beside it, and the worst of each size.
func measure(b *testing.B, round func(samples)) {
	all := samples{}
	for b.Loop() {
		round(all)
	}
	b.ReportMetric(0, "ns/op")
	for unit, values := range all {
		if strings.HasSuffix(unit, "ms") {
			b.ReportMetric(slices.Min(values), unit)
		} else {
			b.ReportMetric(slices.Max(values), unit)
		}
	}
	if times := slices.Sorted(slices.Values(all["ms"])); len(times) > 0 {
		b.ReportMetric(times[len(times)/2], "median-ms")
		if rival := all["vips-ms"]; rival != nil {
			b.ReportMetric(math.Round(slices.Min(rival)/times[0]*100)/100, "x-vips")
		}
	}
}

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) time(unit string, work func()) {
	start := time.Now()
	work()
	s.add(unit, time.Since(start).Seconds()*1000)
}

// program measures a run of a program, with the prefix before each unit.
func (s samples) program(b *testing.B, prefix string, cmd *exec.Cmd) {
	var o outcome
	if s.time(prefix+"ms", func() { o = finish(cmd) }); o.status != 0 {
		b.Fatalf("%v: %+v", cmd, o)
	}
	// Linux starts a child's peak at its parent's, so this is never below the benchmark's own size.
	s.add(prefix+"peak-MB", float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024)
}

// call measures a call through MCP. The peak includes what the server already held.
func (s samples) call(server *server, tool, args string) {
	const resetPeak = "5"
	check(server.t, os.WriteFile(server.proc("clear_refs"), []byte(resetPeak), 0))
	s.time("ms", func() { server.call(tool, args) })
	s.add("peak-MB", server.megabytes("VmHWM"))
}

func (s samples) file(b *testing.B, prefix, path string) {
	info, err := os.Stat(path)
	check(b, err)
	s.add(prefix+"file-MB", float64(info.Size())/(1<<20))
	check(b, os.Remove(path))
}

func (s *server) proc(name string) string { return fmt.Sprintf("/proc/%d/%s", s.cmd.Process.Pid, name) }

// megabytes reads a size from the server's status in /proc.
func (s *server) megabytes(field string) float64 {
	_, rest, _ := strings.Cut(string(readFile(s.t, s.proc("status"))), field+":")
	var kilobytes float64
	_, err := fmt.Sscan(rest, &kilobytes)
	check(s.t, err)
	return kilobytes / 1024
}
