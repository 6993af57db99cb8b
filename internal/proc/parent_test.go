package proc

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
)

func TestAProgramsChildEndsWhenEaselIsKilled(t *testing.T) {
	address, running := lifeline(t)
	easel := exec.Command(os.Args[0], address)
	easel.Env = append(os.Environ(), roleVariable+"=easel")
	if err := easel.Start(); err != nil {
		t.Fatal(err)
	}
	wantEnded := running()
	if err := easel.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = easel.Wait()
	wantEnded()
}

func TestProgramOutlivesTheThreadThatAskedForIt(t *testing.T) {
	var (
		p     *Process
		err   error
		group sync.WaitGroup
	)
	// A goroutine that ends while locked takes its thread with it.
	group.Go(func() {
		runtime.LockOSThread()
		p, err = Start(t.Context(), as("echo"))
	})
	group.Wait()
	wantCode(t, err, "")
	defer p.Stop()
	for range 200 {
		group.Go(runtime.LockOSThread)
		group.Wait()
	}
	fmt.Fprint(p.Stdin, "alive")
	p.Stdin.Close()
	if got := output(t, p); got != "alive" {
		t.Errorf("got %q", got)
	}
	wantCode(t, p.Wait(), "")
}
