package config

import (
	"image"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/easel/easel/internal/fault"
)

// Limits bound the work that a call may ask for.
type Limits struct {
	Megapixels int `toml:"megapixels" json:"megapixels"`
	Side       int `toml:"side" json:"side"`
	// MemoryMB bounds pixel memory, history included, in units of 2²⁰ bytes.
	MemoryMB     int64 `toml:"memory_mb" json:"memory_mb"`
	Layers       int   `toml:"layers" json:"layers"`
	Nesting      int   `toml:"nesting" json:"nesting"`
	ScannedFiles int   `toml:"scanned_files" json:"scanned_files"`
	SceneMB      int64 `toml:"scene_mb" json:"scene_mb"`
	GIFFrames    int   `toml:"gif_frames" json:"gif_frames"`
	BatchSteps   int   `toml:"batch_steps" json:"batch_steps"`
	HistorySteps int   `toml:"history_steps" json:"history_steps"`
}

// DefaultLimits returns the limits that hold when no setting changes them.
func DefaultLimits() Limits {
	return Limits{
		Megapixels:   500,
		Side:         65_535,
		MemoryMB:     int64(usableMemory(memlimit.FromSystem, memlimit.FromCgroup) / 2 >> 20),
		Layers:       8_000,
		Nesting:      64,
		ScannedFiles: 200_000,
		SceneMB:      64,
		GIFFrames:    2_000,
		BatchSteps:   1_000,
		HistorySteps: 500,
	}
}

// usableMemory returns the smaller of the machine's memory and its container's, in bytes.
func usableMemory(machine, container memlimit.Provider) uint64 {
	const assumed = 4 << 30
	total, err := machine()
	if err != nil {
		total = assumed
	}
	if allowed, err := container(); err == nil {
		return min(total, allowed)
	}
	return total
}

// CheckSize refuses a picture that is too large. Call it before allocating.
func (l Limits) CheckSize(size image.Point) error {
	// Floats cannot overflow here, and are exact far beyond any picture that fits in memory.
	megapixels := float64(size.X) * float64(size.Y) / 1e6
	switch {
	case min(size.X, size.Y) < 0:
		return fault.New(fault.OutOfRange, "the size %d×%d is negative", size.X, size.Y)
	case max(size.X, size.Y) > l.Side:
		return tooLarge(size, l.Side, "pixels a side", "side")
	case megapixels > float64(l.Megapixels):
		return tooLarge(size, l.Megapixels, "megapixels", "megapixels")
	}
	return nil
}

func tooLarge(size image.Point, most int, unit, name string) error {
	s := setting{key: "limits." + name}
	return fault.New(fault.LimitExceeded, "%d×%d is over the limit of %d %s", size.X, size.Y, most, unit).
		WithHint("Use a smaller size, or ask the user to raise %s in the settings (--%s).", s.key, s.flag())
}

// CheckPicture is CheckSize and then CheckMemory, for a picture that will be held whole.
func (l Limits) CheckPicture(size image.Point, layout interface{ Bytes(image.Point) int64 }) error {
	if err := l.CheckSize(size); err != nil {
		return err
	}
	return l.CheckMemory(layout.Bytes(size))
}

// MemoryBytes is the limit on pixel memory.
func (l Limits) MemoryBytes() int64 { return l.MemoryMB << 20 }

// CheckMemory refuses pixels that take more bytes than the limit.
func (l Limits) CheckMemory(bytes int64) error {
	if bytes <= l.MemoryBytes() {
		return nil
	}
	return fault.New(fault.LimitExceeded, "the call needs %d MB for pixels, and the limit is %d MB", bytes>>20, l.MemoryMB).
		WithHint("Work on a smaller picture, merge layers, or ask the user to raise limits.memory_mb in the settings.")
}
