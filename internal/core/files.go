package core

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/workspace"
)

type listedFile struct {
	workspace.Entry
	// These are read from the content of a file that is an image.
	Format codec.Format `json:"format,omitempty"`
	Width  int          `json:"width,omitempty"`
	Height int          `json:"height,omitempty"`
}

func (c *Core) filesList() *command.Tool {
	type args struct {
		Path      command.Path `json:"path" doc:"A folder. Left out, the first workspace."`
		Pattern   string       `json:"pattern" range:",1000" doc:"Only names that match, in any letter case: *.jpg or *.{png,webp}."`
		Recursive bool         `json:"recursive" doc:"Look in the folders inside it too."`
		Outputs   bool         `json:"outputs" doc:"Only Easel's own unchanged outputs, in every folder, largest first."`
		command.Page
	}
	type result struct {
		Files []listedFile `json:"files"`
		// Bytes counts every page.
		Bytes int64 `json:"bytes"`
		command.Paging
	}
	return command.Define(command.Info{
		Name: "files_list", Title: "List files", Level: config.Read,
		Description: "List files and folders in the workspace, with the format and size of each image.",
	}, func(call *command.Call, a args) (any, error) {
		options := workspace.ListOptions{Pattern: a.Pattern, Recursive: a.Recursive || a.Outputs, MaxScanned: c.Settings.Limits.ScannedFiles}
		entries, err := c.Workspace.List(call, a.Path.Path, options)
		if err != nil {
			return nil, err
		}
		if a.Outputs {
			entries = c.outputs(call, entries)
		}
		// Only the files on the page are opened. Until then, each is counted as the largest that it could be.
		files := make([]listedFile, len(entries))
		var bytes int64
		for i, entry := range entries {
			files[i], bytes = listedFile{entry, codec.JPEG, 65535, 65535}, bytes+entry.Bytes
		}
		page, paging := command.Paginate(files, a.Page)
		for i, file := range page {
			if err := call.Err(); err != nil {
				return nil, err
			}
			header := host.ProbePicture(c.Workspace, file.Path)
			page[i] = listedFile{file.Entry, header.Format, header.Size.X, header.Size.Y}
		}
		return result{page, bytes, paging}, nil
	})
}

// outputs keeps what has piled up: the files that files_delete removes without the destructive level.
func (c *Core) outputs(call *command.Call, entries []workspace.Entry) []workspace.Entry {
	entries = slices.DeleteFunc(entries, func(entry workspace.Entry) bool {
		if entry.Dir || call.Err() != nil {
			return true
		}
		path, err := c.Workspace.Resolve(entry.Path)
		if err != nil {
			return true
		}
		owner, err := c.Workspace.Owner(path)
		return err != nil || owner != workspace.Easel
	})
	slices.SortStableFunc(entries, func(a, b workspace.Entry) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return entries
}

func (c *Core) filesDelete() *command.Tool {
	type args struct {
		Paths []command.Path `json:"paths" required:"true" doc:"Exact names. A folder goes only with all its files."`
	}
	type result struct {
		Deleted []string `json:"deleted"`
	}
	return command.Define(command.Info{
		Name: "files_delete", Title: "Delete files", Level: config.External, Worst: config.Destructive,
		Description: "Delete files for good: all of them, or none. Any file but Easel's own unchanged output needs the destructive level.",
	}, func(call *command.Call, a args) (any, error) {
		var deleted []string
		var files, folders []workspace.Path
		seen := map[string]bool{}
		for _, path := range a.Paths {
			if seen[path.String()] {
				continue
			}
			if deleted, seen[path.String()] = append(deleted, path.String()), true; c.Workspace.IsFolder(path.Path) {
				folders = append(folders, path.Path)
			} else {
				files = append(files, path.Path)
			}
		}
		// A folder goes after what is in it.
		slices.SortStableFunc(folders, func(a, b workspace.Path) int { return len(b.String()) - len(a.String()) })
		for _, path := range slices.Concat(files, folders) {
			if err := call.DeleteFile(path); err != nil {
				return nil, err
			}
		}
		return result{deleted}, nil
	})
}
