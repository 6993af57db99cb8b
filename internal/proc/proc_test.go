package proc

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/easel/easel/internal/fault"
)

const roleVariable = "PROC_TEST_ROLE"

// TestMain lets the test binary play the programs.
func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		if err := play(role, os.Args[1:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(3)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func play(role string, args []string) error {
	switch role {
	case "echo":
		_, err := io.Copy(os.Stdout, os.Stdin)
		return err
	case "report":
		return json.NewEncoder(os.Stdout).Encode(args)
	case "read":
		data, err := os.ReadFile(args[0])
		fmt.Print(string(data))
		return err
	case "noisy":
		return fmt.Errorf("%s the cause", strings.Repeat("é", 1<<20))
	case "polite":
		asked := make(chan os.Signal, 1)
		signal.Notify(asked, syscall.SIGTERM)
		fmt.Println("ready")
		_, err := io.Copy(io.Discard, os.Stdin)
		if runtime.GOOS != "windows" {
			<-asked
		}
		fmt.Fprint(os.Stderr, "saved")
		return err
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
		// The test sees this process end when the connection does.
		connection, err := net.Dial("tcp", args[0])
		if err != nil {
			return err
		}
		_, err = connection.Read(make([]byte, 1))
		return err
	case "parent":
		signal.Ignore(syscall.SIGTERM)
		grandchild := exec.Command(os.Args[0], args...)
		grandchild.Env = append(os.Environ(), roleVariable+"=stubborn")
		grandchild.Stdout, grandchild.Stderr = os.Stdout, os.Stderr
		if err := grandchild.Start(); err != nil {
			return err
		}
		if _, err := os.Stdin.Read(make([]byte, 1)); err != nil {
			return grandchild.Wait()
		}
		return nil
	case "easel":
		p, err := Start(context.Background(), as("parent", args...))
		if err != nil {
			return err
		}
		return p.Wait()
	}
	return fmt.Errorf("no role %q", role)
}

func as(role string, args ...string) Command {
	// The race detector otherwise sleeps for a second at each exit.
	return Command{Path: os.Args[0], Args: args, Env: []string{roleVariable + "=" + role, "GORACE=atexit_sleep_ms=0"}}
}

func start(ctx context.Context, t *testing.T, c Command) *Process {
	t.Helper()
	p, err := Start(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p
}

func output(t *testing.T, p *Process) string {
	t.Helper()
	data, err := io.ReadAll(p.Stdout)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantCode(t *testing.T, err error, want fault.Code) {
	t.Helper()
	if fault.CodeOf(err) != want {
		t.Fatalf("got %s (%v), want %q", fault.CodeOf(err), err, want)
	}
}

// lifeline returns an address for a stubborn process, and a function that waits until that process runs and
// returns a check that it has ended.
func lifeline(t *testing.T) (address string, running func() (wantEnded func())) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	deadline := time.Now().Add(30 * time.Second)
	return listener.Addr().String(), func() func() {
		_ = listener.SetDeadline(deadline)
		connection, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { connection.Close() })
		return func() {
			_ = connection.SetDeadline(deadline)
			if _, err := connection.Read(make([]byte, 1)); os.IsTimeout(err) {
				t.Fatal("the process is still running")
			}
		}
	}
}

func TestPipesCarryAConversation(t *testing.T) {
	p := start(t.Context(), t, as("echo"))
	answers := bufio.NewReader(p.Stdout)
	for _, line := range []string{"one\n", "two\n"} {
		fmt.Fprint(p.Stdin, line)
		if got, err := answers.ReadString('\n'); got != line {
			t.Fatalf("got %q, %v, want %q", got, err, line)
		}
	}
	p.Stdin.Close()
	wantCode(t, p.Wait(), "")
}

func TestArgumentsArriveAsGivenAndOutputOutlivesTheProgram(t *testing.T) {
	args := []string{"two words", "", `"quoted"`, "$HOME", "%PATH%", "*", `back\`, "a;b|c", "画"}
	p := start(t.Context(), t, as("report", args...))
	wantCode(t, p.Wait(), "")
	var got []string
	if err := json.Unmarshal([]byte(output(t, p)), &got); err != nil || !slices.Equal(got, args) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDirIsTheWorkingDirectory(t *testing.T) {
	c := as("read", "note")
	c.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(c.Dir, "note"), []byte("here"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := output(t, start(t.Context(), t, c)); got != "here" {
		t.Errorf("got %q", got)
	}
}

func TestFailureCarriesTheEndOfStderr(t *testing.T) {
	err := start(t.Context(), t, as("noisy")).Wait()
	wantCode(t, err, fault.ProgramFailed)
	if text := err.Error(); !strings.Contains(text, "exit status 3") || !strings.HasSuffix(text, "éé the cause") || len(text) > tailBytes+100 {
		t.Errorf("got %d bytes: %.80s", len(text), text)
	}
}

func TestStartFailures(t *testing.T) {
	dir := t.TempDir()
	notAProgram := filepath.Join(dir, "text.exe")
	if err := os.WriteFile(notAProgram, []byte("text"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", "no-such-program-at-all", dir, notAProgram} {
		_, err := Start(t.Context(), Command{Path: path})
		wantCode(t, err, fault.ProgramNotFound)
	}
	_, err := Start(t.Context(), Command{Path: os.Args[0], Dir: filepath.Join(dir, "missing")})
	wantCode(t, err, fault.IO)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = Start(ctx, as("echo"))
	wantCode(t, err, fault.Cancelled)
}

func TestDeadline(t *testing.T) {
	t.Parallel()
	address, _ := lifeline(t)
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	wantCode(t, start(ctx, t, as("stubborn", address)).Wait(), fault.Timeout)
}

func TestStopAsksFirst(t *testing.T) {
	defer func(usual time.Duration) { grace = usual }(grace)
	grace = time.Minute
	p := start(t.Context(), t, as("polite"))
	if _, err := bufio.NewReader(p.Stdout).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	p.Stop()
	// A program that was cut short did not succeed, whatever its exit status.
	wantCode(t, p.Wait(), fault.Cancelled)
	if p.Stderr() != "saved" {
		t.Errorf("stderr is %q", p.Stderr())
	}
}

func TestGrandchildThatIgnoresSignalsAndHoldsThePipesIsEnded(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"cancel", "stop", "exit"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			address, running := lifeline(t)
			p := start(ctx, t, as("parent", address))
			wantEnded, want := running(), fault.Cancelled
			switch how {
			case "cancel":
				cancel()
			case "stop":
				p.Stop()
			case "exit":
				fmt.Fprintln(p.Stdin)
				output(t, p)
				want = ""
			}
			wantCode(t, p.Wait(), want)
			wantEnded()
		})
	}
}
