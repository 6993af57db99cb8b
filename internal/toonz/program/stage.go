package program

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/scratch"
)

// Stage is a private folder in which the programs have their home, their settings and their output.
type Stage struct {
	programs *Programs
	dir      string
	remove   func()
	// display holds the variables that lead to an X server, once one was needed.
	display []string
	xvfb    *proc.Process
}

// NewStage makes a stage. Close it after use.
func (p *Programs) NewStage() (*Stage, error) {
	folder, err := scratch.New(p.State)
	if err != nil {
		return nil, err
	}
	return &Stage{programs: p, dir: folder.Path, remove: folder.Remove}, nil
}

// Close ends the stage's display, and removes its files.
func (s *Stage) Close() {
	if s.xvfb != nil {
		s.xvfb.Stop()
	}
	s.remove()
}

// Folder makes an empty folder on the stage.
func (s *Stage) Folder() (string, error) { return os.MkdirTemp(s.dir, "files") }

// put writes a small file, whose name has slashes, and returns its path.
func (s *Stage) put(name, content string) (string, error) {
	path := filepath.Join(s.dir, filepath.FromSlash(name))
	return path, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
}

func (s *Stage) toonzCommand(program string, args ...string) proc.Command {
	env := append(platformEnv(program), s.display...)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "TMPDIR", "TMP", "TEMP"} {
		env = append(env, name+"="+s.dir)
	}
	return proc.Command{Path: program, Args: args, Env: env, Dir: s.dir}
}

const (
	defaultTimeout = 10 * time.Minute
	// chatter is how much a program may print between two frames.
	chatter = 1 << 20
	// dialogSign is what Qt prints when it shows a window with no screen to show it on.
	dialogSign = "propagateSizeHints"
)

// errFinished is how a listener ends a program that has done all that is wanted of it.
var errFinished = errors.New("finished")

// listener hears a line of output, and says whether it shows progress. Its error ends the program.
type listener func(line string) (progress bool, err error)

// run runs a program that has the timeout for each of its first few frames, and then for each sign of progress.
// Its input stays open and silent, since a prompt that meets the end of its input repeats for ever.
func (s *Stage) run(ctx context.Context, c proc.Command, frames int, hear listener) error {
	name := filepath.Base(c.Path)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	process, err := proc.Start(ctx, c)
	if err != nil {
		return err
	}
	defer process.Stop()

	timeout := cmp.Or(s.programs.Settings.Timeout, defaultTimeout)
	deadline := time.AfterFunc(timeout*time.Duration(frames), func() {
		stop(fault.New(fault.Timeout, "%s finished no frame in %v, and was ended", name, timeout).
			WithHint("If a frame does take so long, ask the user to raise --toonz-timeout."))
	})
	defer deadline.Stop()
	go watchForDialog(ctx, process, stop)

	var recent []string
	lines, printed := bufio.NewScanner(process.Stdout), 0
	for printed <= chatter && ctx.Err() == nil && lines.Scan() {
		line := strings.TrimSpace(lines.Text())
		printed += len(lines.Bytes()) + 1
		switch progress, err := hear(line); {
		case err != nil:
			stop(err)
		case progress:
			printed = 0
			deadline.Reset(timeout)
		case line != "" && !strings.Contains(line, "not set"):
			recent = append(recent[max(0, len(recent)-3):], line[:min(len(line), 300)])
		}
	}
	if printed > chatter || errors.Is(lines.Err(), bufio.ErrTooLong) {
		stop(fault.New(fault.ProgramFailed, "%s printed without end, and was stopped", name))
	}
	err = process.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, errFinished) {
		return nil
	} else if cause != nil {
		return fault.From(cause)
	}
	if err != nil && recent != nil {
		return fault.New(fault.CodeOf(err), "%w; its last output: %q", err, recent)
	}
	return err
}

func watchForDialog(ctx context.Context, process *proc.Process, stop context.CancelCauseFunc) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for !strings.Contains(process.Stderr(), dialogSign) {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
	stop(fault.New(fault.FileDamaged, "OpenToonz stopped at a dialog, as it does for a level that it can read only in part or that has over 4 channels").
		WithHint("Open the scene in OpenToonz to see which level it is."))
}
