package scriptfu

import (
	"crypto/rand"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
)

// Values of GIMP's enums.
const (
	noItem                = -1
	nonInteractive        = 1
	nonLinearSpace        = 2
	discardMask           = 1
	normalMode, eraseMode = 28, 58
)

// errand is a step that takes several calls and a file. After the first failure it does nothing more.
type errand struct {
	*execution
	dir string
	// failure is the step's, and lost is the link's.
	failure, lost error
	// cleanups are calls to make in the end, whatever happened.
	cleanups []any
}

// transfer carries out a step that moves pixels or a profile.
func (e *execution) transfer(step pdb.Step) (outcome pdb.Outcome, err error) {
	args := slices.Clone(step.Args)
	t := &errand{execution: e, dir: filepath.Join(e.scratch, rand.Text())}
	t.check(errors.Join(e.resolve(args), os.MkdirAll(t.dir, 0o700)))
	defer os.RemoveAll(t.dir)
	switch step.Op {
	case pdb.OpRead:
		outcome.Data = t.read(args[0], step.Raster)
	case pdb.OpWrite:
		t.write(args[0], step.Raster)
	case pdb.OpNewLayer:
		outcome.Values = []any{t.newLayer(args[0], args[1], step.Raster)}
	default:
		var numbers []any
		for _, b := range t.profile(args[0]) {
			numbers = append(numbers, float64(b))
		}
		outcome.Values = []any{numbers}
	}
	if t.lost == nil && t.cleanups != nil {
		_, t.lost = e.run(nil, t.cleanups...)
	}
	if t.failure != nil {
		outcome = pdb.Outcome{Failed: true, Reason: t.failure.Error()}
	}
	return outcome, t.lost
}

func (t *errand) check(err error) {
	if t.failure == nil {
		t.failure = err
	}
}

func invocation(procedure string, args ...any) code {
	return thunk(form("gimp-proc-db-call", append([]any{procedure}, args...)...))
}

// results has at least two values, so that callers need not check.
func (t *errand) results(procedure string, args ...any) []any {
	var outcomes []pdb.Outcome
	if t.failure == nil {
		outcomes, t.lost = t.run(nil, invocation(procedure, args...))
		t.check(t.lost)
	}
	if t.failure == nil && outcomes[0].Failed {
		t.check(errors.New(outcomes[0].Reason))
	}
	if t.failure != nil {
		return make([]any, 2)
	}
	return append(outcomes[0].Values, nil, nil)
}

func (t *errand) call(procedure string, args ...any) int {
	return whole(t.results(procedure, args...)[0])
}

func (t *errand) list(procedure string, args ...any) []any {
	items, _ := t.results(procedure, args...)[0].([]any)
	return items
}

func whole(value any) int {
	number, _ := value.(float64)
	return int(number)
}

// temporary makes an image that lasts as long as the errand.
func (t *errand) temporary(procedure string, args ...any) int {
	img := t.call(procedure, args...)
	if t.failure == nil {
		t.cleanups = append(t.cleanups, invocation("gimp-image-delete", img))
	}
	t.call("gimp-image-undo-disable", img)
	return img
}

func (t *errand) put(name string, content []byte) string {
	path := filepath.Join(t.dir, name)
	t.check(os.WriteFile(path, content, 0o600))
	return path
}

func (t *errand) saved(img int) []byte {
	path := filepath.Join(t.dir, "out.xcf")
	t.call("gimp-xcf-save", nonInteractive, img, path)
	file, err := os.ReadFile(path)
	t.check(err)
	return file
}

// profile has to save the image, since Script-Fu cuts a parasite off at its first zero byte.
func (t *errand) profile(img any) []byte {
	if !slices.Contains(t.list("gimp-image-get-parasite-list", img), "icc-profile") {
		return nil
	}
	duplicate := t.temporary("gimp-image-duplicate", img)
	t.call("gimp-image-resize", duplicate, 1, 1, 0, 0)
	for _, layer := range t.list("gimp-image-get-layers", duplicate) {
		t.call("gimp-image-remove-layer", duplicate, layer)
	}
	profile, err := profileInXCF(t.saved(duplicate))
	t.check(err)
	return profile
}

// encoding is how a drawable's samples are to be taken. An image made with it passes them on unchanged.
type encoding struct {
	linear  bool
	profile []byte
}

func (t *errand) encodingOf(drawable any, rect image.Rectangle) encoding {
	if !rect.In(image.Rect(0, 0, t.call("gimp-drawable-get-width", drawable), t.call("gimp-drawable-get-height", drawable))) {
		t.check(errors.New("the rectangle reaches outside the drawable"))
	}
	img := t.call("gimp-item-get-image", drawable)
	if t.call("gimp-item-id-is-layer", drawable) == 1 {
		return encoding{profile: t.profile(img)}
	}
	// Masks are linear, but for the saved channels of an ordinary 8-bit image.
	isSaved := t.call("gimp-item-id-is-layer-mask", drawable)+t.call("gimp-item-id-is-selection", drawable) == 0
	return encoding{linear: !isSaved || t.call("gimp-image-get-precision", img) != precision(pixel.Depth8, false)}
}

func (t *errand) tag(img int, as encoding) {
	if as.profile != nil {
		t.call("gimp-image-set-color-profile-from-file", img, t.put("profile.icc", as.profile))
	}
}

func (t *errand) read(drawable any, raster *pdb.Raster) []byte {
	as, rect := t.encodingOf(drawable, raster.Rect), raster.Rect
	img := t.temporary("gimp-image-new-with-precision", rect.Dx(), rect.Dy(), raster.Layout.Gray, precision(raster.Layout.Depth, as.linear))
	t.tag(img, as)
	layer := t.call("gimp-layer-new-from-drawable", drawable, img)
	t.call("gimp-image-insert-layer", img, layer, noItem, 0)
	t.call("gimp-item-set-lock-content", layer, false)
	t.call("gimp-item-set-lock-position", layer, false)
	for _, filter := range t.list("gimp-drawable-get-filters", layer) {
		t.call("gimp-drawable-filter-delete", filter)
	}
	if t.call("gimp-layer-get-mask", layer) != noItem {
		t.call("gimp-layer-remove-mask", layer, discardMask)
	}
	if t.call("gimp-item-is-group", layer) == 1 {
		t.call("gimp-layer-set-opacity", layer, 100)
		t.call("gimp-layer-set-mode", layer, normalMode)
		layer = t.call("gimp-group-layer-merge", layer)
	}
	t.call("gimp-layer-resize", layer, rect.Dx(), rect.Dy(), -rect.Min.X, -rect.Min.Y)
	t.call("gimp-layer-add-alpha", layer)
	file := t.saved(img)
	if t.failure != nil {
		return nil
	}
	data, err := decodeXCF(file, raster)
	t.check(err)
	return data
}

// load returns the one layer of a temporary image.
func (t *errand) load(raster *pdb.Raster, as encoding) any {
	img := t.temporary("gimp-xcf-load", nonInteractive, t.put("in.xcf", encodeXCF(raster, as.linear)))
	t.tag(img, as)
	return append(t.list("gimp-image-get-layers", img), noItem)[0]
}

func (t *errand) newLayer(img, name any, raster *pdb.Raster) float64 {
	layer := t.call("gimp-layer-new-from-drawable", t.load(raster, encoding{profile: t.profile(img)}), img)
	t.call("gimp-item-set-name", layer, name)
	t.call("gimp-layer-set-mode", layer, normalMode)
	return float64(layer)
}

// write erases and then pastes, since GIMP lets no layer have the mode that replaces.
func (t *errand) write(drawable any, raster *pdb.Raster) {
	source := t.load(raster, t.encodingOf(drawable, raster.Rect))
	offsets := t.results("gimp-drawable-get-offsets", drawable)
	at := raster.Rect.Min.Add(image.Pt(whole(offsets[0]), whole(offsets[1])))
	pixels := t.copied(source)
	if raster.Layout.Alpha && t.call("gimp-drawable-has-alpha", drawable) == 1 {
		t.call("gimp-layer-flatten", source)
		t.paste(drawable, t.copied(source), at, eraseMode)
	}
	t.paste(drawable, pixels, at, normalMode)
}

// copied returns a named buffer, which leaves the user's clipboard alone.
func (t *errand) copied(layer any) any {
	buffer := t.results("gimp-edit-named-copy", []any{layer}, "Easel")[0]
	if t.failure == nil {
		t.cleanups = append(t.cleanups, invocation("gimp-buffer-delete", buffer))
	}
	return buffer
}

func (t *errand) paste(drawable, buffer any, at image.Point, mode int) {
	floating := t.call("gimp-edit-named-paste", drawable, buffer, false)
	t.call("gimp-layer-set-offsets", floating, at.X, at.Y)
	t.call("gimp-layer-set-mode", floating, mode)
	// In linear light, the way there and back would round 16-bit samples.
	t.call("gimp-layer-set-composite-space", floating, nonLinearSpace)
	t.call("gimp-floating-sel-anchor", floating)
}
