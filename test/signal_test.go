//go:build unix

package test

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestTerminatingTheServerRollsBack(t *testing.T) {
	t.Parallel()
	endServer(t, func(s *server) error { return s.cmd.Process.Signal(syscall.SIGTERM) })
}

// Claude Code sends both, a tenth of a second apart.
func TestASecondSignalDoesNotCutTheRollbackShort(t *testing.T) {
	t.Parallel()
	endServer(t, func(s *server) error {
		err := s.cmd.Process.Signal(os.Interrupt)
		for range 50 {
			time.Sleep(100 * time.Microsecond)
			_ = s.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
		}
		return err
	})
}

// The system sends this when a browser, an HTTP client or GIMP hangs up while Easel is writing to it.
func TestABrokenPipeElsewhereDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	s := newUser(t).serve()
	for range 20 {
		check(t, s.cmd.Process.Signal(syscall.SIGPIPE))
		s.call("job_status", "{}")
	}
	s.stop()
}

func TestUnderNohupAHangupDoesNotEndTheServer(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serveWith(u.command("nohup", binary, "serve"))
	for range 20 {
		check(t, s.cmd.Process.Signal(syscall.SIGHUP))
		s.call("job_status", "{}")
	}
	s.stop()
}

func TestOutputThatNobodyReadsIsNoComplaint(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	check(t, errors.Join(err, reader.Close()))
	defer writer.Close()
	var stderr bytes.Buffer
	cmd := newUser(t).command(binary, "tools")
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); err == nil || stderr.Len() > 0 {
		t.Errorf("%v, with %s", err, &stderr)
	}
}

func TestAClientThatStopsReadingRollsBack(t *testing.T) {
	t.Parallel()
	endServer(t, func(s *server) error {
		err := s.stdout.Close()
		_, _ = io.WriteString(s.stdin, request(999, "job_status", "{}")+"\n") // It may have noticed already.
		return err
	})
}

func TestInterruptingACallRollsBack(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	photo := u.openPhoto()
	var stdout bytes.Buffer
	cmd := u.command(binary, "call", "batch", "-")
	cmd.Stdin, cmd.Stdout = strings.NewReader(endless()), &stdout
	check(t, cmd.Start())
	u.awaitWriting()
	check(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || parse[answer](t, stdout.String()).Code != "CANCELLED" {
		t.Errorf("%v, with %s", err, &stdout)
	}
	u.wantRolledBack(photo)
}

func TestInterruptedDemoClosesItsDocument(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	writePNG(t, u.path("photo.png"), noise(64, 48, 1))
	cmd := u.command(binary, "demo", "photo.png")
	stdout, err := cmd.StdoutPipe()
	check(t, errors.Join(err, cmd.Start()))
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if strings.Contains(lines.Text(), "document_crop") {
			break
		}
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	_, _ = io.Copy(io.Discard, stdout)
	// On a busy machine it may have finished first, which is as good.
	_ = cmd.Wait()
	u.wantDocuments(0)
}
