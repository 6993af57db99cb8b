package command

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

// Path is the type of an argument that names a file or folder. A tool only ever sees it confined to the workspace.
// It is zero if it was left out.
type Path struct {
	workspace.Path
	given   string
	written bool
}

func (p *Path) confine(files *workspace.Workspace) (err error) {
	p.Path, err = files.Resolve(p.given)
	return err
}

// Output describes a file to write.
type Output struct {
	Path      workspace.Path
	Overwrite bool
	// Write is called only if the file may be written, so it is the place for costly work.
	Write func(io.Writer) error
	// Validate reads the file back before it appears.
	Validate func(r io.ReaderAt, size int64) error
}

// WriteFile writes a file, which is taken back if the call fails later.
func (c *Call) WriteFile(out Output) (workspace.File, error) {
	options := workspace.WriteOptions{Validate: out.Validate}
	err := c.Require(config.External, "writing a file")
	if err == nil && out.Overwrite {
		options.Replace, err = c.mayDestroy(out.Path, "replacing")
	}
	if err != nil {
		return workspace.File{}, err
	}
	file, change, err := c.dispatcher.workspace.Write(c, out.Path, options, out.Write)
	if err == nil {
		c.unit.record(change, event.FileWritten, out.Path)
		c.unit.written[out.Path.String()] = file
	}
	return file, err
}

// OutputPath returns an unused name for an output that the caller did not name. It is free again if the call fails.
func (c *Call) OutputPath(stem, extension string) (workspace.Path, error) {
	path, err := c.dispatcher.workspace.Output(stem, extension)
	if err == nil {
		// A name that stays taken costs nothing but a number in the next one.
		c.unit.forgo = append(c.unit.forgo, func() { _ = c.dispatcher.workspace.Forgo(path) })
	}
	return path, err
}

// DeleteFile removes a file or an empty folder, which is put back if the call fails later.
func (c *Call) DeleteFile(path workspace.Path) error {
	change, err := c.delete(path)
	if err == nil {
		c.unit.record(change, event.FileDeleted, path)
	}
	return err
}

func (c *Call) delete(path workspace.Path) (*workspace.Change, error) {
	files := c.dispatcher.workspace
	if files.IsFolder(path) {
		return c.deleteFolder(path)
	}
	owner, err := c.mayDestroy(path, "deleting")
	if err != nil {
		return nil, err
	}
	return files.Delete(path, owner)
}

// deleteFolder takes a folder for the user's, unless it held only what the call was allowed to delete.
func (c *Call) deleteFolder(path workspace.Path) (*workspace.Change, error) {
	change, err := c.dispatcher.workspace.DeleteFolder(path, c.unit.files)
	if err != nil || slices.ContainsFunc(c.unit.files, func(earlier *workspace.Change) bool { return earlier.In(path) }) {
		return change, err
	}
	if err := c.Require(config.Destructive, "deleting a folder that this call did not empty"); err != nil {
		return nil, fault.About(path.String(), err)
	}
	return change, nil
}

// Written returns the files that the call's unit of work has written so far, and not deleted since, by path.
func (c *Call) Written() []workspace.File {
	return slices.SortedFunc(maps.Values(c.unit.written), func(a, b workspace.File) int { return strings.Compare(a.Path, b.Path) })
}

func (u *unit) record(change *workspace.Change, kind event.Kind, path workspace.Path) {
	delete(u.written, path.String())
	u.files, u.news = append(u.files, change), append(u.news, event.Event{Kind: kind, Path: path.String()})
}

// mayDestroy returns the most that the call was found to be allowed to destroy at a path. The workspace checks it
// again at the last moment.
func (c *Call) mayDestroy(path workspace.Path, verb string) (workspace.Owner, error) {
	owner, err := c.dispatcher.workspace.Owner(path)
	if err != nil || owner != workspace.User {
		return workspace.Easel, err
	}
	if err := c.Require(config.Destructive, verb+" a file that is not Easel's own unchanged output"); err != nil {
		return workspace.Nobody, fault.About(path.String(), err)
	}
	return workspace.User, nil
}
