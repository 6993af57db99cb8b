package host

import (
	"context"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

// ReadPicture decodes a file in the workspace. Before it spends any memory, it checks the limits and then passes the
// bytes that the pixels will take to reserve.
func ReadPicture(ctx context.Context, files *workspace.Workspace, path workspace.Path, limits config.Limits, reserve func(bytes int64) error) (*codec.Picture, error) {
	file, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	picture, err := codec.Decode(ctx, file, info.Size(), func(header codec.Header) error {
		if err := limits.CheckSize(header.Size); err != nil {
			return err
		}
		return reserve(header.Layout.Bytes(header.Size))
	})
	if err != nil {
		return nil, fault.About(path.String(), err)
	}
	return picture, nil
}

// CheckMemory refuses pixels that take more bytes than the limit.
func CheckMemory(bytes, limit int64) error {
	if bytes <= limit {
		return nil
	}
	return fault.New(fault.LimitExceeded, "the call needs %d MB for pixels, and the limit is %d MB", bytes>>20, limit>>20).
		WithHint("Work on a smaller picture, merge layers, or ask the user to raise limits.memory_mb in the settings.")
}
