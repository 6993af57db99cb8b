package test

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"
)

// model is a document as the standard library draws it: one state for each step that has not been undone.
type model []state

type state struct {
	picture *image.NRGBA
	layers  []string
}

func (m model) now() state { return m[len(m)-1] }

// edit is a call, and the document that it leads to.
type edit struct {
	tool, args string
	after      model
}

// next chooses an edit that changes the picture. Placing and flipping store new pixels; undoing stores none.
func (m model) next(random *rand.Rand, stamp *image.NRGBA) edit {
	s := state{copyOf(m.now().picture), m.now().layers}
	bounds := s.picture.Rect
	switch choice := random.IntN(5); {
	case choice == 0 && len(m) > 1:
		return edit{"history", `{"action": "undo"}`, m[:len(m)-1]}
	case choice == 1:
		for y := range bounds.Dy() {
			draw.Draw(s.picture, image.Rect(0, y, bounds.Dx(), y+1), m.now().picture, image.Pt(0, bounds.Dy()-1-y), draw.Src)
		}
		return edit{"document_rotate", `{"flip": "vertical"}`, append(slices.Clip(m), s)}
	}
	at, name := image.Pt(random.IntN(bounds.Dx()-40), random.IntN(bounds.Dy()-40)), fmt.Sprintf("Stamp %x", random.Uint64())
	draw.Draw(s.picture, stamp.Rect.Add(at), stamp, image.Point{}, draw.Src)
	s.layers = append([]string{name}, s.layers...)
	args := fmt.Sprintf(`{"kind": "file", "path": "stamp.png", "name": %q, "x": %d, "y": %d}`, name, at.X, at.Y)
	return edit{"layer_add", args, append(slices.Clip(m), s)}
}

func TestAcknowledgedEditsSurviveAKill(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			u, random := newUser(t), rand.New(rand.NewPCG(seed, 0))
			photo, stamp := noise(400, 300, 1), noise(120, 90, 2)
			writePNG(t, u.path("photo.png"), photo)
			writePNG(t, u.path("stamp.png"), stamp)
			s := u.serve()
			doc := s.call("document_open", `{"path": "photo.png"}`).Document
			acknowledged := model{{photo, []string{"Background"}}}

			for round := range 6 {
				var inFlight edit
				killAfter, delay, victim := random.IntN(5), time.Duration(random.IntN(3000))*time.Microsecond, s.cmd.Process
				for i := 0; ; i++ {
					if inFlight = acknowledged.next(random, stamp); i == killAfter {
						time.AfterFunc(delay, func() { _ = victim.Kill() })
					}
					if a, err := s.try(t.Context(), inFlight.tool, inFlight.args); a.Code != "" {
						t.Fatal(err)
					} else if err != nil {
						break
					}
					acknowledged = inFlight.after
				}

				s = u.serve()
				layers := s.call("document_info", fmt.Sprintf(`{"document": %q}`, doc)).layerNames()
				got := readPicture(t, s.call("document_export", `{"path": "now.png", "overwrite": true}`).Path)
				matches := func(m model) bool {
					return slices.Equal(layers, m.now().layers) && bytes.Equal(got.Pix, m.now().picture.Pix)
				}
				// The edit that was cut off may have been stored, but only whole.
				if matches(inFlight.after) {
					acknowledged = inFlight.after
				} else if !matches(acknowledged) {
					t.Fatalf("round %d, killed in %s %s: the pixels or the layers %q are wrong; want %q", round, inFlight.tool, inFlight.args, layers, acknowledged.now().layers)
				}
			}

			if steps := len(acknowledged) - 1; steps > 0 {
				s.call("history", fmt.Sprintf(`{"action": "undo", "steps": %d}`, steps))
			}
			if got := readPicture(t, s.call("document_export", `{}`).Path); !bytes.Equal(got.Pix, photo.Pix) {
				t.Error("undoing every step does not lead back to the photo")
			}
		})
	}
}

func TestParallelProcessesShareADocument(t *testing.T) {
	t.Parallel()
	const processes, side = 16, 40
	u, stamp, want := newUser(t), noise(side, side, 1), image.NewNRGBA(image.Rect(0, 0, processes*side, side))
	writePNG(t, u.path("stamp.png"), stamp)
	// This server has the document in memory, and must notice what the others do to it.
	s := u.serve()
	s.call("document_create", fmt.Sprintf(`{"width": %d, "height": %d}`, processes*side, side))

	var running sync.WaitGroup
	outcomes := make([]outcome, processes)
	for i := range processes {
		draw.Draw(want, stamp.Rect.Add(image.Pt(i*side, 0)), stamp, image.Point{}, draw.Src)
		running.Go(func() {
			outcomes[i] = u.easel("call", "layer_add", fmt.Sprintf(`{"kind": "file", "path": "stamp.png", "x": %d, "y": 0}`, i*side))
		})
	}
	running.Wait()
	handles := map[string]bool{}
	for _, o := range outcomes {
		if handles[parse[answer](t, o.stdout).Layer] = true; o.status != 0 {
			t.Errorf("a call failed: %+v", o)
		}
	}
	if len(handles) != processes {
		t.Errorf("%d layers have the handles %v", processes, handles)
	}
	if got := readPicture(t, s.call("document_export", "{}").Path); !bytes.Equal(got.Pix, want.Pix) {
		t.Error("the picture does not show every layer")
	}
	s.call("history", fmt.Sprintf(`{"action": "undo", "steps": %d}`, processes))
	if layers := u.call("document_info", "{}").layerNames(); len(layers) != 1 {
		t.Errorf("undoing one step for each call leaves %q", layers)
	}
}
