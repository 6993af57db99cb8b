package edit_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

func TestARepeatedCloseDoesNotReachAnotherSessionsDocument(t *testing.T) {
	theirs := apptest.New(t)
	theirs.Call("document_create", `{"width": 9, "height": 9}`)
	ours := theirs.Another()
	ours.Call("document_create", `{"width": 9, "height": 9}`)
	ours.Call("document_close", `{"discard": true}`)
	ours.Refuse(fault.DocumentNotFound, "document_close", `{"discard": true}`)
	theirs.Call("document_info", "")
}

func TestABatchKnowsItsOwnDocumentsByName(t *testing.T) {
	e := apptest.New(t)
	const steps = `{"steps": [{"tool": "document_create", "args": {"name": "poster", "width": 90, "height": 90}},
		{"tool": "document_resize", "args": {"document": "poster", "width": 10}}]}`
	e.Call("batch", steps)
	e.Refuse(fault.Ambiguous, "batch", steps)
}

func TestClosingKeepsWhatCanBeRedone(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 9, "height": 9}`)
	e.Call("layer_add", "")
	e.Call("history", `{"action": "undo"}`)
	reader := e.Another(func(s *config.Settings) { s.Allow = []config.Level{config.Read} })
	reader.Refuse(fault.UnsavedChanges, "document_close", "")
	reader.Refuse(fault.PermissionDenied, "document_close", `{"discard": true}`)
}

func TestAfterAClippedAdjustmentToolsMeanItsBase(t *testing.T) {
	e := apptest.New(t)
	e.Call("document_create", `{"width": 90, "height": 90}`)
	e.Call("text", `{"text": "T"}`)
	e.Call("adjust", `{"kind": "desaturate", "layer": "T"}`)
	if name := e.Call("filter", `{"kind": "gaussian_blur", "radius": 2}`).JSON["name"]; name != "T filtered" {
		t.Error(name)
	}
}

func TestAPreviewOfSteepLevelsKeepsFinePrint(t *testing.T) {
	scan := image.NewGray(image.Rect(0, 0, 512, 512))
	for i := range scan.Pix {
		if scan.Pix[i] = 235; i%4 == 0 {
			scan.Pix[i] = 120
		}
	}
	var file bytes.Buffer
	if err := png.Encode(&file, scan); err != nil {
		t.Fatal(err)
	}
	e := apptest.New(t)
	e.Put("scan.png", file.Bytes())
	e.Call("document_open", `{"path": "scan.png"}`)
	e.Call("adjust", `{"kind": "levels", "input_black": 150, "input_white": 190}`)
	preview, err := png.Decode(bytes.NewReader(e.Call("preview", `{"max_size": 64}`).Images[0].Data))
	if err != nil {
		t.Fatal(err)
	}
	// One column in four is black, and the rest white.
	if tone, _, _, _ := preview.At(32, 32).RGBA(); tone>>8 != 191 {
		t.Error(tone >> 8)
	}
}
