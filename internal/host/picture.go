package host

import (
	"context"
	"fmt"
	"image"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/workspace"
)

// Shrinker is a Host that can open some files at a smaller size for less than it costs to open and resize them.
type Shrinker interface {
	// OpenWithin is Open, but may shrink the picture until its longer side is longest.
	OpenWithin(ctx context.Context, file workspace.Path, longest int) (Session, []string, error)
}

// ReadPicture decodes a file in the workspace. Before it spends any memory, it checks the limits and then passes the
// bytes that the pixels will take to reserve.
func ReadPicture(ctx context.Context, files *workspace.Workspace, path workspace.Path, limits config.Limits, reserve func(bytes int64) error) (*codec.Picture, error) {
	return ReadPictureWithin(ctx, files, path, limits, reserve, 0)
}

// ReadPictureWithin also shrinks the picture until no side is longer than longest, unless that is 0.
func ReadPictureWithin(ctx context.Context, files *workspace.Workspace, path workspace.Path, limits config.Limits, reserve func(bytes int64) error, longest int) (*codec.Picture, error) {
	file, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	picture, err := codec.DecodeFor(ctx, file, info.Size(), func(header codec.Header) error {
		if err := limits.CheckSize(header.Size); err != nil {
			return err
		}
		return reserve(header.Layout.Bytes(header.Size))
	}, longest)
	if err != nil {
		return nil, fault.About(path.String(), err)
	}
	if longest == 0 || max(picture.Size.X, picture.Size.Y) <= longest {
		return picture, nil
	}
	size, m := Fit(picture.Size, image.Pt(longest, longest)), picture.Image
	if err := reserve(m.Layout().Bytes(size)); err != nil {
		return nil, err
	}
	move := Move{Matrix: picture.Placement.Then(Scaling(picture.Size, size))}
	picture.Image, err = move.Resample(ctx, Surround(m, pixel.AllSides, false), m.Layout().Alpha, image.Rectangle{Max: size})
	picture.Notes = append(picture.Notes, ShrunkNote(picture.Size))
	return picture, err
}

// ShrunkNote tells of a document that was opened smaller than its file.
func ShrunkNote(full image.Point) string {
	return fmt.Sprintf("Shrunk from the file's %d × %d px.", full.X, full.Y)
}

// ProbePicture returns what a file's header says, or nothing if it is not a readable picture.
func ProbePicture(files *workspace.Workspace, name string) codec.Header {
	path, err := files.Resolve(name)
	if err != nil {
		return codec.Header{}
	}
	file, err := files.Read(path)
	if err != nil {
		return codec.Header{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return codec.Header{}
	}
	header, err := codec.Probe(file, info.Size())
	if err != nil {
		return codec.Header{}
	}
	return header
}
