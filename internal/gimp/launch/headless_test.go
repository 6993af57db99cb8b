package launch_test

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "start" {
		gimptest.Main(m)
		return
	}
	// As a second Easel, which waits to be killed.
	channel, err := launch.New(os.Args[2], config.GIMP{Program: os.Args[3]}).Headless(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(channel.Info().Run)
	_, _ = os.Stdin.Read(make([]byte, 1))
}

func checked[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// survivors counts the processes that use a profile, where the system tells.
func survivors(profile string) (count int) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte("GIMP3_DIRECTORY="+profile)) {
			count++
		}
	}
	return count
}

func TestLifeOfHeadlessGIMPs(t *testing.T) {
	// No socket has so long a path, so the plug-in falls back on loopback and a token, as it does on Windows.
	settings := config.Settings{State: filepath.Join(t.TempDir(), "état 状態 "+strings.Repeat("x", 100))}
	gimptest.Headless(t)(&settings)
	profile, ctx, channel := launch.PrivateProfile(settings.State), t.Context(), checked[pdb.Channel](t)
	l := launch.New(settings.State, settings.GIMP)
	defer l.Close()
	if l.Started() != nil || channel(l.Running(ctx)) != nil {
		t.Fatal("a GIMP is there before any was started")
	}

	other := exec.CommandContext(ctx, os.Args[0], "start", settings.State, settings.GIMP.Program)
	other.Stderr = os.Stderr
	if _, err := other.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	output, _ := other.StdoutPipe()
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	own := channel(l.Headless(ctx))
	theirs := strings.TrimSpace(checked[string](t)(bufio.NewReader(output).ReadString('\n')))
	if network := plugin.Endpoints(profile)[0].Network; network != "tcp" || theirs == own.Info().Run {
		t.Errorf("the two listen on %s, as %s and %s", network, theirs, own.Info().Run)
	}
	if channel(l.Headless(ctx)) != own || l.Started() != own || channel(l.Running(ctx)) != nil {
		t.Error("the headless GIMP was not kept, or was taken for the user's")
	}
	if all := plugin.Endpoints(profile); len(all) != 2 || channel(l.Find(ctx, theirs)).Info().Run != theirs {
		t.Errorf("%d GIMPs were found", len(all))
	}
	own.Close()
	if again := channel(l.Headless(ctx)); again.Closed() || again.Info() != own.Info() {
		t.Error("a lost connection was not made again")
	}

	_ = other.Process.Kill()
	_ = other.Wait()
	if err := l.CutLifeline(); err != nil {
		t.Errorf("GIMP did not quit cleanly: %v", err)
	}
	awaitNone := func() {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); survivors(profile) > 0 || channel(l.Find(ctx, theirs)) != nil; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%d processes are left", survivors(profile))
			}
		}
	}
	awaitNone()

	if next := channel(l.Headless(ctx)); next.Info().Run == own.Info().Run {
		t.Error("a new GIMP has the identity of the last")
	}
	l.Close()
	awaitNone()
	if left := plugin.Endpoints(profile); len(left) > 0 {
		t.Errorf("%d endpoints are left", len(left))
	}
}
