//go:build linux

package test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/easel/easel/internal/testenv"
)

// cost is what a piece of work took. It is zero for work that was not run.
type cost struct {
	wall, cpu time.Duration
	peakMB    float64
}

// better keeps the shorter of each time, since other load only ever adds to one, and the higher peak.
func (c cost) better(other cost) cost {
	if c == (cost{}) {
		return other
	}
	return cost{min(c.wall, other.wall), min(c.cpu, other.cpu), max(c.peakMB, other.peakMB)}
}

// repeat runs a round at least so many times, unless that takes very long, and a quick one more often.
func (c *cost) repeat(least int, round func() cost) {
	const most, enough, tooLong = 7, 150 * time.Millisecond, 4 * time.Second
	for i, start := 0, time.Now(); i < least && time.Since(start) < tooLong || i < most && time.Since(start) < enough; i++ {
		*c = c.better(round())
	}
}

// report gives a benchmark's figures to tools such as benchstat.
func (c cost) report(b *testing.B, prefix string) {
	b.ReportMetric(0, "ns/op")
	if c != (cost{}) {
		b.ReportMetric(c.wall.Seconds()*1000, prefix+"ms")
		b.ReportMetric(c.cpu.Seconds()*1000, prefix+"cpu-ms")
		b.ReportMetric(c.peakMB, prefix+"MB")
	}
}

// costOfProgram measures a process from its start to its end.
func costOfProgram(b *testing.B, cmd *exec.Cmd) cost {
	start := time.Now()
	o := finish(cmd)
	wall := time.Since(start)
	if o.status != 0 {
		b.Fatalf("%.300v: %.1000s%.1000s", cmd, o.stdout, o.stderr)
	}
	// Linux starts a child's peak at its parent's, so this is never below the benchmark's own size.
	state := cmd.ProcessState
	return cost{wall, state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// process is a running process's id.
type process int

func (p process) file(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// cpu is the time of all its threads. Unlike /proc, the clock counts in less than 10 ms.
func (p process) cpu() time.Duration {
	const schedulerClock = 2
	var spent unix.Timespec
	_ = unix.ClockGettime(^int32(p)<<3|schedulerClock, &spent) // One that has ended counts for nothing.
	return time.Duration(spent.Nano())
}

// megabytes reads a size from its status.
func (p process) megabytes(field string) float64 {
	status, _ := os.ReadFile(p.file("status")) // Likewise.
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}

// processesWith lists those whose environment holds some text.
func processesWith(t testing.TB, text string) (found []process) {
	entries, err := os.ReadDir("/proc")
	check(t, err)
	for _, entry := range entries {
		id, _ := strconv.Atoi(entry.Name())
		// Others' processes cannot be read, and any may end meanwhile.
		if environment, _ := os.ReadFile(process(id).file("environ")); bytes.Contains(environment, []byte(text)) {
			found = append(found, process(id))
		}
	}
	return found
}

// resident is a running program that answers each line with a line. Easel and sharp are both asked in this way, so that
// neither's time includes a client's parsing.
type resident struct {
	*user
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	// helpers are other processes that work for it.
	helpers []process
}

func (u *user) start(cmd *exec.Cmd) *resident {
	cmd.Stderr = os.Stderr
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	check(u.t, errors.Join(errIn, errOut, cmd.Start()))
	r := &resident{user: u, cmd: cmd, stdin: stdin, stdout: bufio.NewReaderSize(stdout, 1<<20)}
	u.t.Cleanup(r.stop)
	return r
}

func (r *resident) stop() { _, _ = r.stdin.Close(), r.cmd.Wait() }

func (r *resident) process() process { return process(r.cmd.Process.Pid) }

// ask measures the time until the answer has arrived. The peak includes what the program already held.
func (r *resident) ask(line string) (reply string, c cost) {
	const resetPeak = "5"
	all := append([]process{r.process()}, r.helpers...)
	for _, p := range all {
		_ = os.WriteFile(p.file("clear_refs"), []byte(resetPeak), 0) // A helper may have ended.
		c.cpu -= p.cpu()
	}
	start := time.Now()
	_, errWrite := io.WriteString(r.stdin, line+"\n")
	reply, errRead := r.stdout.ReadString('\n')
	c.wall = time.Since(start)
	for _, p := range all {
		c.cpu, c.peakMB = c.cpu+p.cpu(), c.peakMB+p.megabytes("VmHWM")
	}
	if err := errors.Join(errWrite, errRead); err != nil {
		r.t.Fatalf("%.300s: %v", line, err)
	}
	return reply, c
}

// easelServer is easel serve.
type easelServer struct{ *resident }

func (u *user) startEasel() easelServer {
	s := easelServer{u.start(u.command(binary, "serve", "--job-after", "1h"))}
	s.ask(`{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}}`)
	_, err := io.WriteString(s.stdin, `{"jsonrpc": "2.0", "method": "notifications/initialized"}`+"\n")
	check(u.t, err)
	return s
}

// toolReply has those parts of a result that the benchmarks read.
type toolReply struct {
	answer
	UndoCount int `json:"undo_count"`
	picture   []byte
}

func (s easelServer) call(tool, args string) (toolReply, cost) {
	line, c := s.ask(strings.ReplaceAll(fmt.Sprintf(`{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, args), "\n", " "))
	content := parse[struct {
		Result struct {
			Content []struct {
				Text string
				Data []byte
			}
		}
	}](s.t, line).Result.Content
	if len(content) == 0 {
		s.t.Fatalf("%s %.300s: %.1000s", tool, args, line)
	}
	var reply toolReply
	// Some tools use the same names for other things.
	if err := json.Unmarshal([]byte(content[0].Text), &reply); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		s.t.Fatal(err)
	}
	reply.picture = content[len(content)-1].Data
	if reply.Code != "" {
		s.t.Fatalf("%s %.300s: %s: %s", tool, args, reply.Code, reply.Message)
	}
	return reply, c
}

// sharpJob is the name and arguments of a job in client/sharp.js.
type sharpJob []any

func (j sharpJob) String() string {
	line, _ := json.Marshal([]any(j)) // It holds only plain values.
	return string(line)
}

// sharpServer is client/sharp.js.
type sharpServer struct{ *resident }

func (u *user) sharpCommand() *exec.Cmd {
	dir := filepath.Join(testenv.Root(u.t), "test", "client")
	testenv.File(u.t, filepath.Join(dir, "node_modules", "sharp"), "npm ci in test/client")
	return u.command(testenv.Program(u.t, "node"), filepath.Join(dir, "sharp.js"))
}

func (u *user) startSharp() sharpServer { return sharpServer{u.start(u.sharpCommand())} }

type sharpReply struct {
	Name         string
	Size         int64
	SquaredError float64
}

func (s sharpServer) do(job ...any) (sharpReply, cost) {
	line, c := s.ask(sharpJob(job).String())
	return parse[sharpReply](s.t, line), c
}

// sharpOnce is a process that does some jobs and ends.
func (u *user) sharpOnce(jobs ...sharpJob) *exec.Cmd {
	var lines bytes.Buffer
	for _, job := range jobs {
		fmt.Fprintln(&lines, job)
	}
	cmd := u.sharpCommand()
	cmd.Stdin = &lines
	return cmd
}
