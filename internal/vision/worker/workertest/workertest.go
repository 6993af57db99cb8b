// Package workertest gives tests a vision worker without a model: the test binary, which tells things by their colour.
//
//   - Words are a CSS colour, perhaps followed by more ("red discs"). Each connected patch of it is an instance.
//   - A point means the patch that it lies on, and a box the patch at its middle, cut to the box.
//   - The subject is all that is unlike the top left pixel.
//   - Whatever is found is only half covered where it is yellow.
package workertest

import (
	"context"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mazznoer/csscolorparser"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// Model is the name that the stand-in gives.
const Model = "stand-in"

// Prompts that make the stand-in misbehave.
const (
	Hang      = "!hang"
	Die       = "!die"
	Flood     = "!flood"
	Garbage   = "!garbage"
	WrongSize = "!wrong size"
	Refuse    = "!refuse"
)

const subcommand = "stand-in-vision-worker"

// StandIn returns the settings for a stand-in that serves the given kinds, or all of them, and a function that lists
// what it has seen: "start", "picture" and "segment". The package's TestMain calls Main.
func StandIn(t testing.TB, serves ...protocol.Kind) (config.Vision, func() []string) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if serves == nil {
		serves = protocol.Kinds
	}
	log := filepath.Join(t.TempDir(), "log")
	words := []string{self, subcommand, log}
	for _, kind := range serves {
		words = append(words, string(kind))
	}
	return config.Vision{Worker: words}, func() []string {
		text, _ := os.ReadFile(log)
		return strings.Fields(string(text))
	}
}

// Main acts as the stand-in and exits, if this process was started as one.
func Main() {
	if len(os.Args) < 3 || os.Args[1] != subcommand {
		return
	}
	log, err := os.OpenFile(os.Args[2], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		err = protocol.Serve(context.Background(), &standIn{log: log}, os.Stdin, os.Stdout)
	}
	if err != nil {
		panic(err)
	}
	os.Exit(0)
}

type standIn struct {
	log     io.Writer
	picture *pixel.Image
}

func (s *standIn) Greet(protocol.Hello) (serves []protocol.Kind, _ error) {
	fmt.Fprintln(s.log, "start")
	for _, kind := range os.Args[3:] {
		serves = append(serves, protocol.Kind(kind))
	}
	return serves, nil
}

func (s *standIn) Segment(_ context.Context, picture *pixel.Image, r protocol.Request) (protocol.Answer, error) {
	if picture != s.picture {
		s.picture = picture
		fmt.Fprintln(s.log, "picture")
	}
	fmt.Fprintln(s.log, "segment")
	answer := protocol.Answer{Model: Model, Placement: &protocol.Placement{Device: "cpu", Precision: "float32", Reason: "it has no model"}}
	var masks []*image.Gray
	switch r.Prompt {
	case Hang:
		time.Sleep(time.Hour)
	case Die:
		fmt.Fprintln(os.Stderr, "the stand-in dies")
		os.Exit(3)
	case Flood:
		for noise := strings.Repeat("x", 1<<16); ; {
			fmt.Print(noise)
		}
	case Garbage:
		fmt.Println("Loading weights...")
	case WrongSize:
		masks = append(masks, image.NewGray(picture.Bounds().Inset(-1)))
	case Refuse:
		return answer, fault.New(fault.LimitExceeded, "the GPU is out of memory")
	default:
		masks = s.find(r)
	}
	for i, mask := range masks[:min(len(masks), r.MaxInstances)] {
		for at, yellow := range s.like(pixel.Color{R: 1, G: 1}, mask.Rect).Pix {
			mask.Pix[at] = min(mask.Pix[at], 255-yellow/2)
		}
		candidate, err := protocol.NewCandidate(0.9-float64(i)/100, mask)
		if answer.Candidates = append(answer.Candidates, candidate); err != nil {
			return answer, err
		}
	}
	return answer, nil
}

func (s *standIn) find(r protocol.Request) (masks []*image.Gray) {
	area := s.picture.Bounds()
	if b := r.Box; b != nil {
		area = image.Rect(int(b[0]), int(b[1]), int(math.Ceil(b[2])), int(math.Ceil(b[3]))).Intersect(area)
	}
	if r.Prompt != "" {
		c, err := csscolorparser.Parse(strings.Fields(r.Prompt)[0])
		if err != nil {
			return nil
		}
		left := s.like(pixel.Color{R: float32(c.R), G: float32(c.G), B: float32(c.B)}, area)
		for i := 0; i < len(left.Pix) && len(masks) < r.MaxInstances; i++ {
			if left.Pix[i] != 0 {
				masks = append(masks, takePatch(left, image.Pt(i%left.Stride, i/left.Stride)))
			}
		}
		return masks
	}
	if r.Points == nil && r.Box == nil {
		mask := s.like(s.picture.At(0, 0), area)
		for i := range mask.Pix {
			mask.Pix[i] ^= 255
		}
		return []*image.Gray{mask}
	}
	at := area.Min.Add(area.Max).Div(2)
	if r.Points != nil {
		at = image.Pt(int(r.Points[0].X), int(r.Points[0].Y))
	}
	return []*image.Gray{takePatch(s.like(s.picture.At(at.X, at.Y), area), at)}
}

func (s *standIn) like(c pixel.Color, area image.Rectangle) *image.Gray {
	mask := image.NewGray(s.picture.Bounds())
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if p := s.picture.At(x, y); max(p.R-c.R, c.R-p.R, p.G-c.G, c.G-p.G, p.B-c.B, c.B-p.B) < 0.2 {
				mask.Pix[mask.PixOffset(x, y)] = 255
			}
		}
	}
	return mask
}

// takePatch moves the connected pixels at a point from a mask to a new one.
func takePatch(from *image.Gray, at image.Point) *image.Gray {
	patch := image.NewGray(from.Rect)
	for todo := []image.Point{at}; len(todo) > 0; {
		p := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; from.GrayAt(p.X, p.Y).Y != 0 {
			from.Pix[from.PixOffset(p.X, p.Y)], patch.Pix[patch.PixOffset(p.X, p.Y)] = 0, 255
			todo = append(todo, image.Pt(p.X+1, p.Y), image.Pt(p.X-1, p.Y), image.Pt(p.X, p.Y+1), image.Pt(p.X, p.Y-1))
		}
	}
	return patch
}
