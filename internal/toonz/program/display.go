package program

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
)

// findDisplay returns Xvfb's path, or "" where the user's own screen has to do.
func findDisplay() (string, error) {
	if !usesX11 {
		return "", nil
	}
	xvfb, err := locate("Xvfb")
	if err != nil && os.Getenv("DISPLAY") == "" {
		return "", fault.New(fault.ProgramNotFound, "OpenToonz draws vectors, meshes and some effects with OpenGL, and there is neither a display nor Xvfb").
			WithHint("Install Xvfb and Mesa (on Debian: xvfb libgl1-mesa-dri).")
	}
	return xvfb, nil
}

// needDisplay gives the stage's programs an X server, which lasts as long as ctx or the stage.
func (s *Stage) needDisplay(ctx context.Context) error {
	if s.display != nil || !usesX11 {
		return nil
	}
	xvfb, err := findDisplay()
	if err != nil {
		return err
	}
	if xvfb == "" {
		// The private home hides the usual place of the user's key.
		s.display = []string{"XAUTHORITY=" + cmp.Or(os.Getenv("XAUTHORITY"), filepath.Join(os.Getenv("HOME"), ".Xauthority"))}
		return nil
	}
	authority, err := s.put("authority", newAuthority())
	if err != nil {
		return err
	}
	// Xvfb picks a free display, and prints its number when it is ready.
	args := []string{"-displayfd", "1", "-auth", authority, "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x24"}
	if s.xvfb, err = proc.Start(ctx, proc.Command{Path: xvfb, Args: args, Dir: s.dir}); err != nil {
		return err
	}
	defer time.AfterFunc(30*time.Second, s.xvfb.Stop).Stop()
	line, _ := bufio.NewReader(s.xvfb.Stdout).ReadString('\n')
	number, err := strconv.Atoi(strings.TrimSpace(line))
	if err != nil {
		return cmp.Or[error](ctx.Err(), fault.New(fault.ProgramFailed, "Xvfb did not start: %s", s.xvfb.Stderr()))
	}
	s.display = []string{"DISPLAY=:" + strconv.Itoa(number), "XAUTHORITY=" + authority}
	return nil
}

// newAuthority returns an X authority file with a new secret, for any host and display. After the family, each of
// its fields is a 16-bit length and that many bytes.
func newAuthority() string {
	const anyFamily, anyHost, anyDisplay = "\xff\xff", "\x00\x00", "\x00\x00"
	secret := make([]byte, 16)
	rand.Read(secret)
	return anyFamily + anyHost + anyDisplay + "\x00\x12MIT-MAGIC-COOKIE-1" + "\x00\x10" + string(secret)
}
