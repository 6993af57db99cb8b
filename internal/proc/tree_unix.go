//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// tree is a process group.
type tree struct{ group int }

func startTree(cmd *exec.Cmd) (tree, error) {
	// A new session is a new group with no terminal, so the program cannot prompt the user either.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{cmd.Process.Pid}, nil
}

// Signals fail only when no process is left.
func (t tree) interrupt() { _ = syscall.Kill(-t.group, syscall.SIGTERM) }
func (t tree) kill()      { _ = syscall.Kill(-t.group, syscall.SIGKILL) }
