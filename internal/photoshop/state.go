package photoshop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
)

// about is what the plug-in says of every open document.
type about struct {
	ID            int
	Name, Path    string
	Width, Height float64
	Mode, Bits    string
	Saved         bool
	// Step is the id of the history state that is in effect.
	Step int
}

// state is what it says of one that is held.
type state struct {
	about
	Resolution float64
	Profile    string
	QuickMask  bool
	Selection  *box
	Channels   []string
	Selected   []int
	// Layers run from the top down, each group before its contents.
	Layers []layerState
}

type layerState struct {
	// Path holds the ids of the groups around the layer, and then its own.
	Path                                 []int
	Name, Blend                          string
	Kind                                 int
	Visible, Clipped, Background, Styled bool
	// Opacity and Fill run up to 255.
	Opacity          float64
	Fill             *float64
	Mask, VectorMask *host.Mask
	Bounds           *box
	Adjustment       *tone.Adjustment
	Text             *textState
	Filters          []host.LiveFilter
	Locks            []lock
	// Links are the ids of the layers that move with this one.
	Links []int
}

func (l layerState) id() int { return l.Path[len(l.Path)-1] }

type box struct{ Left, Top, Right, Bottom float64 }

func (b *box) rect() image.Rectangle {
	if b == nil {
		return image.Rectangle{}
	}
	return pixel.Touched(b.Left, b.Top, b.Right, b.Bottom)
}

func sidesOf(r image.Rectangle) fields {
	return fields{"left": r.Min.X, "top": r.Min.Y, "right": r.Max.X, "bottom": r.Max.Y}
}

// record is what Easel knows of a document and Photoshop does not. The plug-in keeps it for all Easel processes.
type record struct {
	// Own is true if Easel opened or made the document.
	Own        bool
	Name, Path string
	Content    codec.Format
	// Numbers gives the number in each layer's handle by the layer's id, since Photoshop changes and reuses those.
	Numbers    map[int]int
	LastNumber int
	// Desaturations are the numbers of the Hue/Saturation layers that were made as desaturate.
	Desaturations []int
	// ByHand is true once the history has moved between two of Easel's sessions.
	ByHand bool
	timeRecord
}

// readRecord takes what it cannot read, which is nothing at first, for a document that Easel has not seen.
func readRecord(text string) (r record) {
	_ = json.Unmarshal([]byte(text), &r)
	return r
}

var depths = map[string]pixel.Depth{"bitDepth8": pixel.Depth8, "bitDepth16": pixel.Depth16}

func (a about) size() image.Point {
	return image.Pt(int(math.Round(a.Width)), int(math.Round(a.Height)))
}

func (a about) gray() bool { return strings.HasPrefix(strings.ToLower(a.Mode), "gray") }

// unusable says why Easel cannot work on the document, if it cannot.
func (a about) unusable() *fault.Error {
	if depths[a.Bits] != 0 && (a.gray() || a.Mode == "RGBColorMode") {
		return nil
	}
	return fault.New(fault.Unsupported, "Easel edits 8- and 16-bit RGB and grey, and this document is %s, %s", a.Mode, a.Bits).
		WithHint("Ask the user to convert it in Photoshop, with Image > Mode.")
}

func (a about) summary(conn *bridge.Conn, r record) host.Summary {
	s := host.Summary{
		ID: handleOf(conn, a.ID), Host: Name, Name: r.Name, Path: r.Path, Width: a.size().X, Height: a.size().Y,
		Modified: !a.Saved && a.Step != r.Clean, OpenedByUser: !r.Own,
	}
	// Undoing the user's steps must not open the way to closing without leave.
	s.Modified = s.Modified || r.Own && r.Kept != 0
	if filepath.IsAbs(a.Path) {
		s.Name, s.Path = "", a.Path
	}
	// Photoshop's name can be a whole path.
	s.Name = cmp.Or(s.Name, stem(a.Name))
	if problem := a.unusable(); problem != nil {
		s.Problem = problem.Message
	}
	return s
}

func stem(path string) string {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// kinds are by Photoshop's layerKind. What is missing, such as video, is opaque to Easel, as a smart object is.
var kinds = map[int]host.LayerKind{
	1: host.PixelLayer, 2: host.AdjustmentLayer, 3: host.TextLayer, 4: host.ShapeLayer, 7: host.GroupLayer,
	9: host.FillLayer, 10: host.FillLayer, 11: host.FillLayer, 12: host.PixelLayer,
}

// blendName is Photoshop's name for a mode.
func blendName(mode blend.Mode) string {
	switch first, second, _ := strings.Cut(string(mode), "_"); {
	case mode == blend.Subtract:
		return "blendSubtraction"
	case mode == blend.Divide:
		return "blendDivide"
	case second != "":
		return first + strings.ToUpper(second[:1]) + second[1:]
	}
	return string(mode)
}

var blendModes = sync.OnceValue(func() map[string]blend.Mode {
	modes := map[string]blend.Mode{}
	for _, mode := range blend.Modes {
		modes[blendName(mode)] = mode
	}
	return modes
})

// toPercent gives 50 rather than 50.196, as Photoshop's own panel does.
func toPercent(steps float64) float64 { return setting.Percent(uint8(math.Round(steps))) }

// node is a layer, with what is needed to name it to the plug-in.
type node struct {
	*host.Layer
	state  layerState
	parent *node
}

// build makes the document from the state.
func (s *session) build() {
	st := s.state
	s.doc = &host.Document{
		Summary: st.summary(s.conn, s.record), Depth: depths[st.Bits], Gray: st.gray(), Profile: s.profile, Channels: st.Channels, Content: s.record.Content,
	}
	s.doc.Selection = host.RectOf(st.Selection.rect().Intersect(s.doc.Bounds()))
	if len(st.Channels) == 0 {
		s.doc.Channels = nil
	}
	s.number()
	s.nodes, s.order = map[host.LayerID]*node{}, nil
	byID := map[int]*node{}
	for _, l := range st.Layers {
		n := &node{Layer: s.describe(l), state: l}
		s.nodes[n.ID], s.order, byID[l.id()] = n, append(s.order, n), n
		if len(l.Path) > 1 {
			n.parent = byID[l.Path[len(l.Path)-2]]
			n.parent.Layers = append(n.parent.Layers, n.Layer)
		} else {
			s.doc.Layers = append(s.doc.Layers, n.Layer)
		}
	}
	for _, id := range st.Selected {
		if n := byID[id]; n != nil {
			n.Selected = true
		}
	}
	for _, n := range slices.Backward(s.order) {
		if n.parent != nil {
			n.parent.Bounds = host.RectOf(n.parent.Bounds.Rectangle().Union(n.Bounds.Rectangle()))
		}
	}
}

// number gives a number to each layer that has none, or shares one.
func (s *session) number() {
	if s.record.Numbers == nil {
		s.record.Numbers = map[int]int{}
	}
	taken := map[int]bool{0: true}
	for _, l := range slices.Backward(s.state.Layers) {
		if taken[s.record.Numbers[l.id()]] {
			s.record.LastNumber++
			s.record.Numbers[l.id()] = s.record.LastNumber
		}
		taken[s.record.Numbers[l.id()]] = true
	}
}

func (s *session) describe(l layerState) *host.Layer {
	number := s.record.Numbers[l.id()]
	layer := &host.Layer{
		ID: host.LayerID(fmt.Sprintf("%s.%d", s.doc.ID, number)),
		Properties: host.Properties{
			Name: l.Name, Kind: cmp.Or(kinds[l.Kind], host.SmartObjectLayer), Visible: l.Visible, Opacity: toPercent(l.Opacity),
			Blend: cmp.Or(blendModes()[l.Blend], blend.Normal), Clipped: l.Clipped,
		},
		Mask: l.Mask, VectorMask: l.VectorMask, Adjustment: l.Adjustment, Filters: l.Filters,
	}
	if l.Fill != nil && *l.Fill < 255 {
		layer.Fill = new(toPercent(*l.Fill))
	}
	switch layer.Kind {
	case host.GroupLayer:
		layer.Layers = []*host.Layer{}
	case host.AdjustmentLayer:
		if slices.Contains(s.record.Desaturations, number) && reflect.DeepEqual(l.Adjustment, &desaturation) {
			layer.Adjustment = &tone.Adjustment{Kind: tone.Desaturate}
		}
	default:
		layer.Bounds = host.RectOf(l.Bounds.rect())
	}
	if l.Text != nil {
		layer.Text = new(l.Text.text(s.profile))
	} else if layer.Kind == host.TextLayer {
		layer.Kind = host.PhotoshopTextLayer
	}
	return layer
}
