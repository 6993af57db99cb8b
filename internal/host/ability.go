package host

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
)

// What some apps do better themselves. A Session may have any of these.

// Findable is something that can be recognised in a picture.
type Findable string

// What can be found.
const (
	MainSubject Findable = "subject"
	Sky         Findable = "sky"
)

// Finder is a Session whose app recognises things in the composite.
type Finder interface {
	// Find returns a mask at its place on the canvas, or SUBJECT_NOT_FOUND. It has no side effect.
	Find(ctx context.Context, what Findable) (*pixel.Image, error)
}

// Healer is a Session whose app has a content-aware fill.
type Healer interface {
	// Heal returns at least the part of a picture that a mask covers, filled from the rest. It has no side effect.
	Heal(ctx context.Context, picture, holes *pixel.Image) (*pixel.Image, error)
}

// SmartFilterer is a Session on which Filter also takes a smart object, and stays live there.
type SmartFilterer interface{ FiltersSmartObjects() }

// Streamer is a Session that can yield a picture without storing all of it.
type Streamer interface {
	// Stream is Read, for a caller that reads each pixel about once, and before the session next changes. The view has no
	// StepsBack. The source lies in the rectangle that is returned, and has alpha only if that hides something.
	Stream(ctx context.Context, view View) (pixel.Source, image.Rectangle, error)
}
