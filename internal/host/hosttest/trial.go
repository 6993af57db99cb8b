package hosttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Tolerances, in tones of 255.
const (
	// exact is for pixels that are only copied or moved.
	exact = 0.01
	// rounded is for one step of arithmetic, and compounded for several, which a host may round one by one.
	rounded, compounded = 1.0, 2.0
)

type args map[string]any

// reply has the fields of every result that the cases read. A group's or a document's layers are replies too.
type reply struct {
	Document, Host, Mode, Path, Layer, Name, Kind, Blend string
	Width, Height, Depth                                 int
	Changed, Modified, Visible, Selected, Clipped        bool
	Opacity                                              float64
	Bounds, Selection                                    *box
	Mask                                                 *struct{ Enabled bool }
	Text                                                 map[string]any
	Layers, Documents, Steps                             []reply
	Fonts                                                []any
	Deleted, Checkpoints, Channels                       []string
	UndoCount                                            int `json:"undo_count"`
	RedoCount                                            int `json:"redo_count"`

	images [][]byte
}

type box struct{ X, Y, Width, Height int }

func (b *box) rect() image.Rectangle {
	if b == nil {
		return image.Rectangle{}
	}
	return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
}

// trial is one run of a case. Its methods end the case at the first failure.
type trial struct {
	client Client
	host   Host
	folder string
	files  int
	// document is what calls are about, and opened holds every one that is still to be closed.
	document string
	opened   []string
	// last is the latest call that was not made only to look, for messages.
	last string
	// stoppedBy is the code of a call that had to succeed and did not.
	stoppedBy fault.Code
}

type failure string

func (t *trial) guard(stage func(*trial)) (failed failure) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case failure:
			failed = stopped
		default:
			// A result that lacks what a case reads from it is a failure like any other.
			failed = failure(fmt.Sprintf("after %.300s: %v", t.last, stopped))
		}
	}()
	stage(t)
	return ""
}

func (t *trial) require(ok bool, format string, values ...any) {
	if !ok {
		panic(failure(fmt.Sprintf("after %.300s: %.1000s", t.last, fmt.Sprintf(format, values...))))
	}
}

func (t *trial) must(err error) { t.require(err == nil, "%v", err) }

func (t *trial) equal(what string, got, want any) {
	t.require(reflect.DeepEqual(got, want), "%s: got %+v, want %+v", what, got, want)
}

func (t *trial) start() {
	var err error
	t.folder, err = os.MkdirTemp(t.client.Workspace(), "selftest-")
	t.must(err)
}

func (t *trial) finish() {
	t.must(os.RemoveAll(t.folder))
	for _, document := range t.opened {
		t.call("document_close", args{"document": document, "discard": true})
	}
}

// try makes a call on the trial's document.
func (t *trial) try(tool string, given args) (reply, error) {
	all := args{"document": t.document}
	switch tool {
	case "document_open", "document_create":
		all = args{"host": t.host.Name}
	case "document_list", "font_list":
		all = args{}
	}
	maps.Copy(all, given)
	encoded, err := json.Marshal(all)
	t.must(err)
	if tool != "document_export" && tool != "document_info" && tool != "preview" {
		t.last = tool + " " + string(encoded)
	}
	var r reply
	if encoded, r.images, err = t.client.Call(tool, encoded); err == nil {
		t.must(json.Unmarshal(encoded, &r))
	}
	return r, err
}

func (t *trial) call(tool string, given args) reply {
	r, err := t.try(tool, given)
	t.stoppedBy = fault.CodeOf(err)
	t.require(err == nil, "%s failed with %s: %v", tool, fault.CodeOf(err), err)
	if tool == "document_open" || tool == "document_create" {
		t.document, t.opened = r.Document, append(t.opened, r.Document)
	}
	return r
}

// edit makes a call that must say that it changed the document.
func (t *trial) edit(tool string, given args) reply {
	r := t.call(tool, given)
	t.require(r.Changed, "it answers changed: false")
	return r
}

// refused makes a call that must fail with the code, and change nothing.
func (t *trial) refused(code fault.Code, tool string, given args) {
	t.leavesNoTrace(func() {
		_, err := t.try(tool, given)
		t.equal("the error code", fault.CodeOf(err), code)
	})
}

// state is all that a client can see of a document.
type state struct {
	info    reply
	picture picture
}

func (t *trial) state() state { return state{t.info(), t.export(nil)} }

func (t *trial) isIn(want state) {
	t.equal("document_info", t.info(), want.info)
	t.shows(want.picture, exact)
}

func (t *trial) leavesNoTrace(do func()) {
	history, before := t.call("history", nil), t.state()
	do()
	t.isIn(before)
	t.equal("the history", t.call("history", nil), history)
}

func (t *trial) info() reply { return t.call("document_info", nil) }

// hasStack compares the tree of names, written top first as in "a group(b c) Background".
func (t *trial) hasStack(want string) { t.equal("the layers", outline(t.info().Layers), want) }

func outline(layers []reply) string {
	names := make([]string, len(layers))
	for i, layer := range layers {
		if names[i] = layer.Name; layer.Kind == "group" {
			names[i] += "(" + outline(layer.Layers) + ")"
		}
	}
	return strings.Join(names, " ")
}

func (t *trial) newPath(extension string) string {
	t.files++
	return filepath.Join(t.folder, fmt.Sprint(t.files, extension))
}

func (t *trial) write(m image.Image) string {
	var encoded bytes.Buffer
	t.must(png.Encode(&encoded, m))
	path := t.newPath(".png")
	t.must(os.WriteFile(path, encoded.Bytes(), 0o600))
	return path
}

// open starts a document from a picture. Hosts name the first layer as they like, so it is renamed base.
func (t *trial) open(p picture) picture {
	t.call("document_open", args{"path": t.write(p.image())})
	t.edit("layer_update", args{"name": "base"})
	return p
}

// place adds a picture as the top layer, where its bounds say.
func (t *trial) place(name string, p picture) picture {
	t.edit("layer_add", args{"kind": "file", "path": t.write(p.image()), "name": name, "x": p.Min.X, "y": p.Min.Y})
	return p
}

func (t *trial) export(given args) picture {
	all := args{"path": t.newPath(".png")}
	maps.Copy(all, given)
	t.call("document_export", all)
	encoded, err := os.ReadFile(all["path"].(string))
	t.must(err)
	return t.decode(encoded)
}

// preview returns the pixels of a preview, which is lossless at the sizes that the cases use.
func (t *trial) preview(given args) picture {
	images := t.call("preview", given).images
	t.equal("the number of pictures", len(images), 1)
	return t.decode(images[0])
}

func (t *trial) decode(encoded []byte) picture {
	m, err := png.Decode(bytes.NewReader(encoded))
	t.must(err)
	return fromImage(m)
}

func (t *trial) shows(want picture, tolerance float64) { t.alike(t.export(nil), want, tolerance) }

// alike compares alpha, and colour as far as alpha lets it be seen.
func (t *trial) alike(got, want picture, tolerance float64) {
	t.equal("the picture's size", got.Size(), want.Size())
	var worst float64
	var where image.Point
	for p := range points(got.Rectangle) {
		if d := distance(got.at(p), want.at(p.Add(want.Min))); d > worst {
			worst, where = d, p
		}
	}
	t.require(worst <= tolerance, "the pixel at %v is %.1f, want %.1f within %v",
		where, got.at(where).tones(), want.at(where.Add(want.Min)).tones(), tolerance)
}
