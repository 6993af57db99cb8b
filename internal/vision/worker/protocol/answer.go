package protocol

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// UnmarshalJSON stops at the limit, since a line of empty candidates would take many times its size in memory.
func (c *Candidates) UnmarshalJSON(data []byte) error {
	var some [MaxCandidates + 1]json.RawMessage
	err := json.Unmarshal(data, &some)
	*c = nil
	for i := 0; err == nil && i < len(some) && some[i] != nil; i++ {
		*c = append(*c, Candidate{})
		err = json.Unmarshal(some[i], &(*c)[i])
	}
	return err
}

// Check refuses an answer that does not fit its question. Masks are checked as they are decoded.
func (a Answer) Check(q Question) error {
	switch {
	case a.ID != q.ID:
		return broken("an answer with id %d to question %d", a.ID, q.ID)
	case a.Error != nil:
		return nil
	case q.Hello != nil && a.Protocol != Version:
		return fault.New(fault.VersionMismatch, "the vision worker speaks protocol %d, and Easel %d", a.Protocol, Version).
			WithHint("Use a worker that was written for this Easel, or leave vision_worker out of the settings.")
	case q.Segment != nil && a.Model == "":
		return broken("an answer that names no model")
	case q.Segment != nil && len(a.Candidates) > q.Segment.MaxInstances:
		return broken("more than the %d candidates that were asked for", q.Segment.MaxInstances)
	}
	for _, c := range a.Candidates {
		if c.Score == nil || *c.Score < 0 || *c.Score > 1 {
			return broken("a candidate without a score from 0 to 1")
		}
	}
	return nil
}

// Decode returns the mask, which must be of the given size.
func (c Candidate) Decode(size image.Point) (*image.Gray, error) {
	header, err := png.DecodeConfig(bytes.NewReader(c.Mask))
	switch {
	case err != nil:
		return nil, broken("a mask that is not a PNG (%v)", err)
	case header.Width != size.X || header.Height != size.Y:
		return nil, broken("a mask of %d×%d for a picture of %d×%d", header.Width, header.Height, size.X, size.Y)
	case header.ColorModel != color.GrayModel:
		return nil, broken("a mask that is not 8-bit grey")
	}
	decoded, err := png.Decode(bytes.NewReader(c.Mask))
	if err != nil {
		return nil, broken("a damaged mask (%v)", err)
	}
	mask, ok := decoded.(*image.Gray)
	if !ok {
		return nil, broken("a mask with transparency")
	}
	return mask, nil
}

// workerCodes are those that a worker may give. Others mean things about documents and files that it cannot know.
var workerCodes = []fault.Code{fault.ModelUnavailable, fault.Unsupported, fault.InvalidArgument, fault.LimitExceeded, fault.VersionMismatch}

// Fault returns the failure as a caller should see it.
func (f Failure) Fault() *fault.Error {
	if !slices.Contains(workerCodes, f.Code) {
		f.Code = fault.ProgramFailed
	}
	e := fault.New(f.Code, "the vision worker says: %s", Shorten(f.Message))
	if f.Hint != "" {
		return e.WithHint("%s", Shorten(f.Hint))
	}
	return e
}

// Shorten bounds text from a worker.
func Shorten(text string) string { return fmt.Sprintf("%.600s", text) }
