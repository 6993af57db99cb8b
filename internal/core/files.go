package core

import (
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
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
		command.Page
	}
	type result struct {
		Files []listedFile `json:"files"`
		command.Paging
	}
	return command.Define(command.Info{
		Name: "files_list", Title: "List files", Level: config.Read,
		Description: "List files and folders in the workspace, with the format and size of each image. Hidden names are left out.",
	}, func(call *command.Call, a args) (any, error) {
		options := workspace.ListOptions{Pattern: a.Pattern, Recursive: a.Recursive, MaxScanned: c.Settings.Limits.ScannedFiles}
		entries, err := c.Workspace.List(call, a.Path.Path, options)
		if err != nil {
			return nil, err
		}
		// Only the files on the page are opened. Until then, each is counted as the largest that it could be.
		files := make([]listedFile, len(entries))
		for i, entry := range entries {
			files[i] = listedFile{entry, codec.JPEG, 65535, 65535}
		}
		page, paging := command.Paginate(files, a.Page)
		for i, file := range page {
			if err := call.Err(); err != nil {
				return nil, err
			}
			header := c.probe(file.Entry)
			page[i] = listedFile{file.Entry, header.Format, header.Size.X, header.Size.Y}
		}
		return result{page, paging}, nil
	})
}

// probe returns nothing for what is not a readable image, which is still worth listing.
func (c *Core) probe(entry workspace.Entry) codec.Header {
	path, err := c.Workspace.Resolve(entry.Path)
	if err != nil {
		return codec.Header{}
	}
	file, err := c.Workspace.Read(path)
	if err != nil {
		return codec.Header{}
	}
	defer file.Close()
	header, err := codec.Probe(file, entry.Bytes)
	if err != nil {
		return codec.Header{}
	}
	return header
}

func (c *Core) filesDelete() *command.Tool {
	type args struct {
		Paths []command.Path `json:"paths" required:"true" doc:"Exact file names; no patterns and no folders."`
	}
	type result struct {
		Deleted []string `json:"deleted"`
	}
	return command.Define(command.Info{
		Name: "files_delete", Title: "Delete files", Level: config.External, Worst: config.Destructive,
		Description: "Delete files for good: all of them, or none. Any file but Easel's own unchanged output needs the destructive level.",
	}, func(call *command.Call, a args) (any, error) {
		var deleted []string
		seen := map[string]bool{}
		for _, path := range a.Paths {
			if seen[path.String()] {
				continue
			}
			if err := call.DeleteFile(path.Path); err != nil {
				return nil, err
			}
			deleted, seen[path.String()] = append(deleted, path.String()), true
		}
		return result{deleted}, nil
	})
}
