package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/easel/easel/internal/app"
	"github.com/easel/easel/internal/host/hosttest"
)

type verdict string

const (
	passed verdict = "passed"
	failed verdict = "FAILED"
	notRun verdict = "not run"
)

// outcome is what became of a case. It is a hosttest.Reporter.
type outcome struct {
	hosttest.Case
	// due is false for a case that the host is not held to.
	due     bool
	verdict verdict
	reasons []string
}

func (o *outcome) Errorf(format string, args ...any) {
	o.verdict, o.reasons = failed, append(o.reasons, fmt.Sprintf(format, args...))
}

func (o *outcome) String() string {
	return strings.Join(append([]string{fmt.Sprintf("%-8s %s", o.verdict, o.Name)}, o.reasons...), "\n         ")
}

type selftestReport struct {
	host, app string
	cases     []*outcome
	stopped   error
}

func newSelftestReport(host hosttest.Host, only string) *selftestReport {
	r := &selftestReport{host: host.Name}
	due, supported := host.Cases(), hosttest.Host{Approximates: host.Refuses}.Cases()
	for _, c := range (hosttest.Host{}).Cases() {
		o := &outcome{Case: c, verdict: notRun, reasons: []string{"this host is known only to come close"}}
		same := func(other hosttest.Case) bool { return other.Name == c.Name }
		if i := slices.IndexFunc(due, same); i >= 0 {
			o.Case, o.due, o.reasons = due[i], true, nil
		}
		if !slices.ContainsFunc(supported, same) {
			o.Name += " (only that it is refused)"
		}
		if strings.Contains(c.Name, only) {
			r.cases = append(r.cases, o)
		}
	}
	return r
}

// run returns why it stopped early, if it did.
func (r *selftestReport) run(ctx context.Context, client *scratchClient, progress io.Writer) error {
	for i, o := range r.cases {
		if r.stopped = ctx.Err(); r.stopped != nil {
			break
		}
		if o.due {
			o.verdict = passed
			o.Run(client, o)
		}
		if r.stopped = client.gone; r.stopped != nil && r.count(passed) == 0 {
			o.verdict = notRun // The host was never there.
		}
		fmt.Fprintf(progress, "%3d/%d %s\n", i+1, len(r.cases), o)
		if r.stopped != nil {
			break
		}
	}
	return r.stopped
}

func (r *selftestReport) count(v verdict) (n int) {
	for _, o := range r.cases {
		if o.verdict == v {
			n++
		}
	}
	return n
}

func (r *selftestReport) summary() string {
	return fmt.Sprintf("%d passed, %d failed, %d not run", r.count(passed), r.count(failed), r.count(notRun))
}

func (r *selftestReport) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Easel %s on %s/%s\nHost %s: %s\n%s\n", app.Version(), runtime.GOOS, runtime.GOARCH, r.host, r.app, r.summary())
	if r.stopped != nil {
		fmt.Fprintln(&text, "Stopped early:", r.stopped)
	}
	text.WriteString("\n")
	for _, o := range r.cases {
		fmt.Fprintln(&text, o)
	}
	return text.String()
}

// withoutPaths hides the folders that could name the user, as they are spelled plainly, in JSON and in URLs.
func withoutPaths(text, scratch, state string) string {
	home, _ := os.UserHomeDir()
	var pairs []string
	for _, folder := range [][2]string{{scratch, "SCRATCH"}, {state, "STATE"}, {filepath.Clean(os.TempDir()), "TEMP"}, {home, "HOME"}} {
		if path, name := folder[0], folder[1]; len(path) > 1 {
			pairs = append(pairs, path, name, strings.ReplaceAll(path, `\`, `\\`), name, strings.ReplaceAll(path, `\`, "/"), name)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
