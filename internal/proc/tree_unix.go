//go:build unix

package proc

import (
	"os/exec"
	"strconv"
	"syscall"
)

// tree is a process group.
type tree struct {
	group int
	// guard is nil if none could be started.
	guard *exec.Cmd
}

func startTree(cmd *exec.Cmd) (tree, error) {
	// A new session is a new group with no terminal, so the program cannot prompt the user either.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{cmd.Process.Pid, startGuard(cmd.Process.Pid)}, nil
}

// startGuard starts what ends the group if Easel is killed: it waits for the end of a pipe that only Easel holds.
func startGuard(group int) *exec.Cmd {
	guard := exec.Command("/bin/sh", "-c", `read line; kill -9 "-$1"`, "easel-guard", strconv.Itoa(group))
	guard.SysProcAttr, guard.Dir, guard.Env = &syscall.SysProcAttr{Setsid: true}, "/", []string{}
	if _, err := guard.StdinPipe(); err != nil || guard.Start() != nil {
		return nil
	}
	return guard
}

// Signals fail only when no process is left.
func (t tree) interrupt() { _ = syscall.Kill(-t.group, syscall.SIGTERM) }

func (t tree) kill() {
	if _ = syscall.Kill(-t.group, syscall.SIGKILL); t.guard != nil {
		_, _ = t.guard.Process.Kill(), t.guard.Wait()
	}
}
