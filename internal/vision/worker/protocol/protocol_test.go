package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

var size = image.Pt(7, 5)

// receive treats a line as Easel treats the answer to a request for two instances.
func receive(line string) (masks []*image.Gray, _ error) {
	var a Answer
	if err := NewReader(strings.NewReader(line)).Read(&a); err != nil {
		return nil, err
	}
	if err := a.Check(Question{ID: 3, Segment: &Request{MaxInstances: 2}}); err != nil {
		return nil, err
	}
	if a.Error != nil {
		return nil, a.Error.Fault()
	}
	for _, c := range a.Candidates {
		mask, err := c.Decode(size)
		if err != nil {
			return nil, err
		}
		masks = append(masks, mask)
	}
	return masks, nil
}

func encoded(m image.Image) []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, m)
	return data.Bytes()
}

func candidate(score string, mask []byte) string {
	text, _ := json.Marshal(mask)
	return fmt.Sprintf(`{"score": %s, "mask": %s}`, score, text)
}

func answer(candidates ...string) string {
	return `{"id": 3, "model": "m", "later": true, "candidates": [` + strings.Join(candidates, ",") + "]}\r\n"
}

func TestMasksAreLossless(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for range 50 {
		mask := image.NewGray(image.Rectangle{Max: size})
		_, _ = random.Read(mask.Pix)
		c, _ := NewCandidate(0, mask)
		if got, err := receive(answer(candidate("0", c.Mask))); err != nil || !bytes.Equal(got[0].Pix, mask.Pix) {
			t.Fatalf("%v came back as %v, %v", mask.Pix, got, err)
		}
	}
}

func badAnswers() map[string]string {
	rect := image.Rectangle{Max: size}
	good := encoded(image.NewGray(rect))
	one := candidate("1", good)
	return map[string]string{
		"\n":                           "not a message",
		"[3]":                          "not a message",
		"null":                         "id 0",
		`{"id": 2}`:                    "id 2",
		`{"id": 3}`:                    "no model",
		answer(candidate("NaN", good)): "not a message",
		answer(candidate("1.1", good)): "score",
		answer(candidate("-1", good)):  "score",
		answer("{}"):                   "score",
		answer("null", one):            "score",
		answer(one, one, one):          "more than the 2",
		answer(`{"score": 1}`):         "not a PNG",
		answer(`{"mask": "%"}`):        "base64",

		answer(strings.Repeat("{},", 100) + "{}"):                                            "more than the 2",
		answer(candidate("1", good[:len(good)-20])):                                          "damaged",
		answer(candidate("1", encoded(image.NewGray(image.Rect(0, 0, 5, 7))))):               "5×7",
		answer(candidate("1", encoded(image.NewGray16(rect)))):                               "8-bit grey",
		answer(candidate("1", encoded(image.NewRGBA(rect)))):                                 "8-bit grey",
		answer(candidate("1", encoded(image.NewPaletted(rect, color.Palette{color.Black})))): "8-bit grey",
	}
}

func TestBadAnswersAreRefused(t *testing.T) {
	for line, want := range badAnswers() {
		if _, err := receive(line); fault.CodeOf(err) != fault.InvalidOutput || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100q gives %v, want %q", line, err, want)
		}
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	if err := (Answer{Protocol: Version + 1}).Check(Question{Hello: &Hello{}}); fault.CodeOf(err) != fault.VersionMismatch {
		t.Fatal(err)
	}
}

func TestAWorkersErrorIsBounded(t *testing.T) {
	e := Failure{Code: fault.FileExists, Message: strings.Repeat("%s", 5000), Hint: strings.Repeat("h", 5000)}.Fault()
	if e.Code != fault.ProgramFailed || len(e.Message) > 700 || len(e.Hint) > 700 || strings.Contains(e.Message, "MISSING") {
		t.Fatalf("%+v", e)
	}
}

func FuzzAnswer(f *testing.F) {
	for line := range badAnswers() {
		f.Add(line)
	}
	f.Add(answer(candidate("0.5", encoded(image.NewGray(image.Rectangle{Max: size})))))
	f.Add(`{"id": 3, "error": {"code": "UNSUPPORTED", "message": "no"}}`)
	f.Fuzz(func(t *testing.T, line string) {
		masks, err := receive(line)
		if err != nil && !errors.Is(err, io.EOF) && (fault.CodeOf(err) == fault.Internal || len(err.Error()) > 3000) {
			t.Fatal(err)
		}
		for i, mask := range masks {
			if i >= 2 || mask.Rect.Size() != size {
				t.Fatalf("mask %d is %v", i, mask.Rect)
			}
		}
	})
}
