// Package demo shows Easel at work: it starts the server and edits a picture through an MCP client, as an agent would.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace/userpath"
)

// Demo says how to start the server, and where to report.
type Demo struct {
	// Program is Easel's binary, and Flags are for its serve command.
	Program string
	Flags   []string
	// Workspaces is never empty. The results go to the first.
	Workspaces []string
	Version    string
	// Out gets the steps, and Log the end of the server's log.
	Out, Log io.Writer
}

// EditLandscape edits a picture that it paints first.
func (d Demo) EditLandscape(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "easel-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "landscape.png")
	if err := writeLandscape(ctx, path); err != nil {
		return err
	}
	return d.EditPhoto(ctx, path)
}

// EditPhoto edits a file that a person has named, and which may therefore lie outside the workspace.
func (d Demo) EditPhoto(ctx context.Context, given string) (err error) {
	photo, err := locate(given)
	if err != nil {
		return err
	}
	start := time.Now()
	c, err := d.connect(ctx, slices.Concat(d.Workspaces, []string{filepath.Dir(photo)}))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.close(ctx, d.Log)) }()
	if err := d.report(start, "connect", "Start easel serve and connect to it over MCP", nil); err != nil {
		return err
	}

	before, after := freeNames(filepath.Join(d.Workspaces[0], "easel-out"))
	var files []string
	for _, s := range script(photo, before, after) {
		start := time.Now()
		result, err := c.call(ctx, s.Tool, s.Args)
		if err != nil {
			return err
		}
		if err := d.report(start, s.Tool, s.title, result.Notes); err != nil {
			return err
		}
		if result.SHA256 != "" {
			files = append(files, result.Path)
		}
	}
	_, err = fmt.Fprintf(d.Out, "\nMade:\n  %s\n", strings.Join(files, "\n  "))
	return err
}

func (d Demo) report(start time.Time, tool, title string, notes []string) error {
	const margin = 29
	lines := strings.Join(append([]string{title}, notes...), "\n"+strings.Repeat(" ", margin))
	_, err := fmt.Fprintf(d.Out, "%7.1f ms  %-15s  %s\n", time.Since(start).Seconds()*1000, tool, lines)
	return err
}

// locate follows links, since the server would refuse one that leads out of the photo's folder.
func locate(given string) (path string, err error) {
	path = given
	if _, absent := os.Lstat(given); absent != nil {
		if path, err = userpath.Expand(given); err != nil {
			return "", err
		}
	}
	if path, err = filepath.Abs(path); err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.FileNotFound, "there is no file %s", given).WithHint("Give the path of a photo, or none for a generated one.")
	}
	return path, err
}

// freeNames returns a pair of names that no earlier run has used.
func freeNames(dir string) (before, after string) {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	for n, stem := 2, "demo"; ; n, stem = n+1, "demo-"+strconv.Itoa(n) {
		before, after = filepath.Join(dir, stem+"-before.png"), filepath.Join(dir, stem+"-after.png")
		if !exists(before) && !exists(after) {
			return before, after
		}
	}
}
