package photoshop_test

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/tiff"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/photoshop/tools"
	"github.com/easel/easel/internal/psd"
)

// equivalent is how Easel does one of the commands of drmedia/photoshop-mcp. It starts from a document of the user's,
// 40 by 30 and orange.
type equivalent struct {
	command string
	// calls are tools with their arguments, one a line.
	calls string
	// look describes the effect: in the double, in a file, or for what only reads, in the last answer.
	look func(*studio, apptest.Answer) any
	want string
}

const (
	addRed     = `layer_add {"name":"red","color":"red"}` + "\n"
	addEmpty   = `layer_add {"name":"empty"}` + "\n"
	selectBox  = `select {"shape":"rectangle","x":10,"y":5,"width":20,"height":10}` + "\n"
	selectNone = `select {"shape":"none"}` + "\n"
	redInBox   = addRed + selectBox + `mask {"action":"create"}` + "\n" + selectNone
	addText    = `text {"text":"One\nTwo","name":"t","x":20,"y":2,"size":10,"font":"Arial","color":"#336699","align":"center"}` + "\n"
	orange     = "{200 100 50 255}"
	red        = "{255 0 0 255}"
)

type look = func(*studio, apptest.Answer) any

func answered(path ...any) look {
	return func(_ *studio, a apptest.Answer) any {
		var at any = a.JSON
		for _, key := range path {
			if i, ok := key.(int); ok {
				at = at.([]any)[i]
			} else {
				at = at.(map[string]any)[key.(string)]
			}
		}
		return at
	}
}

func outline(layers []layer) string {
	var names []string
	for _, l := range layers {
		if l.Kind == "group" {
			l.Name += "(" + outline(l.Children) + ")"
		}
		names = append(names, l.Name)
	}
	return strings.Join(names, " ")
}

func stack(s *studio, _ apptest.Answer) any    { return outline(s.front().Layers) }
func selected(s *studio, _ apptest.Answer) any { return s.front().Selection }

func top(describe func(layer) any) look {
	return func(s *studio, _ apptest.Answer) any { return describe(s.front().Layers[0]) }
}

func adjusted(keys ...string) look {
	return top(func(l layer) any {
		values := []any{l.Adjustment["_obj"]}
		for _, key := range keys {
			values = append(values, l.Adjustment[key])
		}
		return string(command.JSON(values))
	})
}

var filtered = top(func(l layer) any { return fmt.Sprint(l.Baked, l.Filters) })

// shows takes the x and y of each pixel in turn.
func shows(coordinates ...int) look {
	return func(s *studio, _ apptest.Answer) any {
		var colors string
		for i := 0; i < len(coordinates); i += 2 {
			colors += fmt.Sprint(s.pixel(coordinates[i], coordinates[i+1]))
		}
		return colors
	}
}

func describePicture(t *testing.T, data []byte, decode func(*bytes.Reader) (image.Image, error)) string {
	m, err := decode(bytes.NewReader(data))
	must(t, err)
	return fmt.Sprint(m.Bounds().Size(), color.NRGBAModel.Convert(m.At(12, 8)), color.NRGBAModel.Convert(m.At(0, 0)))
}

func decodePNG(r *bytes.Reader) (image.Image, error) { return png.Decode(r) }

func pictured(s *studio, a apptest.Answer) any {
	return describePicture(s.t, a.Images[0].Data, decodePNG)
}

func (s *studio) file(name string) []byte {
	data, err := os.ReadFile(s.Path(name))
	must(s.t, err)
	return data
}

func savedLayers(name string) look {
	return func(s *studio, _ apptest.Answer) any {
		data := s.file(name)
		f, err := psd.Open(bytes.NewReader(data), int64(len(data)))
		must(s.t, err)
		return fmt.Sprint(f.Size, " version ", data[5], " red ", bytes.Contains(data, []byte("\x00r\x00e\x00d")))
	}
}

// stalledJob starts an edit that Photoshop holds up until it is resumed.
func (s *studio) stalledJob() string {
	s.user(nil, "trap", `"fault":"stall","match":"createPixelLayer"`)
	s.user(nil, "calls", "")
	result, err := s.Execute(s.t.Context(), command.Request{Tool: "layer_add", Arguments: fmt.Appendf(nil, `{"name":"slow","document":%q}`, s.handle()), Patience: time.Millisecond})
	must(s.t, err)
	eventually(s.t, "the edit has begun", func() bool {
		var calls []string
		s.user(&calls, "calls", "")
		return strings.Contains(fmt.Sprint(calls), "createPixelLayer")
	})
	return result.Value.(command.Pending).Job
}

func reading() []equivalent {
	return []equivalent{
		{"ping", `status {}`, func(_ *studio, a apptest.Answer) any { return hostStatus(a)["available"] }, "true"},
		{"diagnostics", `status {}`, func(_ *studio, a apptest.Answer) any {
			return strings.Contains(hostStatus(a)["detail"].(string), "UXP")
		}, "true"},
		{"event.recent", `events {}`, func(s *studio, a apptest.Answer) any {
			s.user(nil, "notify", `"event":"save","descriptor":{"documentID":%d}`, s.front().ID)
			var events []any
			eventually(s.t, "the notification arrives", func() bool {
				events, _ = s.Call("events", fmt.Sprintf(`{"after":%v}`, a.JSON["last"])).JSON["events"].([]any)
				return len(events) > 0
			})
			first := events[0].(map[string]any)
			return []any{first["kind"], first["detail"], first["document"] == s.handle()}
		}, "[app_notified photoshop save true]"},
		{"document.get", `document_info {}`, func(_ *studio, a apptest.Answer) any {
			return []any{a.JSON["name"], a.JSON["width"], a.JSON["depth"], a.JSON["mode"], a.JSON["opened_by_user"]}
		}, "[Theirs 40 8 rgb true]"},
		{"layer.list", addRed + `document_info {}`, answered("layers", 1, "name"), "Background"},
		{"layer.get_active", addRed + `document_info {}`, answered("layers", 0, "selected"), "true"},
		{"document.capture", redInBox + `preview {}`, pictured, "(40,30) " + red + " " + orange},
		{"layer.capture", redInBox + `preview {"layer":"red","background":"black"}`, pictured, "(40,30) " + red + " {0 0 0 255}"},
		{"selection.capture", selectBox + `preview {"region":{"x":10,"y":5,"width":20,"height":10}}`, pictured, "(20,10) " + orange + " " + orange},
		{"document.statistics", `measure {}`, answered("channels", "green", "mean"), "100"},
		{"measure.tilt", `document_crop {"width":150,"height":100}
			select {"shape":"polygon","points":[[0,40],[150,47.86],[150,100],[0,100]]}
			layer_add {"color":"white"}
			paint {"kind":"fill","color":"black"}
			` + selectNone + `measure {"kind":"tilt"}`,
			func(_ *studio, a apptest.Answer) any { return math.Round(a.JSON["degrees"].(float64)) }, "3"},
		{"font.list", `font_list {"query":"Go"}`, func(_ *studio, a apptest.Answer) any { return len(a.JSON["fonts"].([]any)) > 0 }, "true"},
		{"action.list", `photoshop_actions {"set":"default actions"}`, answered("actions", 1), "map[action:Sepia Toning allowed:false set:Default Actions]"},
		{"action.declared", `photoshop_actions {}`, answered("actions"), "[map[action:Vignette allowed:true set:Default Actions]]"},
		{"workspace.status", `status {}`, func(s *studio, a apptest.Answer) any { return answered("workspaces", 0)(s, a) == s.Path("") }, "true"},
		{"workspace.usage", `document_export {"path":"usage/a.png"}` + "\n" + `files_list {"path":"usage","outputs":true}`,
			func(s *studio, a apptest.Answer) any { return a.JSON["bytes"] == float64(len(s.file("usage/a.png"))) }, "true"},
		{"job.status", "", func(s *studio, _ apptest.Answer) any {
			slow := s.stalledJob()
			s.user(nil, "resume", "")
			return []any{s.Call("job_status", fmt.Sprintf(`{"job":%q,"wait":40}`, slow)).JSON["state"], outline(s.front().Layers)}
		}, "[done slow Background]"},
		{"job.list", `job_status {}`, answered("jobs", 0, "tool"), "layer_add"},
	}
}

func hostStatus(a apptest.Answer) map[string]any {
	for _, h := range a.JSON["hosts"].([]any) {
		if status := h.(map[string]any); status["host"] == "photoshop" {
			return status
		}
	}
	return nil
}

func layering() []equivalent {
	return []equivalent{
		{"layer.create", addEmpty, stack, "empty Background"},
		{"layer.duplicate", `layer_duplicate {"name":"copy"}`, top(func(l layer) any { return []any{l.Name, *l.Pixels} }), "[copy {0 0 40 30}]"},
		{"layer.rename", `layer_update {"name":"空"}`, stack, "空"},
		{"layer.select", addRed + `layer_update {"layer":"Background","selected":true}`,
			func(s *studio, _ apptest.Answer) any {
				return fmt.Sprint(s.front().Active) == fmt.Sprint([]int{s.front().Layers[1].ID})
			}, "true"},
		{"layer.set_visibility", addRed + `layer_update {"visible":false}`, shows(0, 0), orange},
		{"layer.set_opacity", addRed + `layer_update {"opacity":50}`, func(s *studio, a apptest.Answer) any {
			return []any{s.front().Layers[0].Opacity, a.JSON["opacity"]}
		}, "[128 50]"},
		{"layer.set_blend_mode", addRed + `layer_update {"blend":"subtract"}`, shows(0, 0), "{0 100 50 255}"},
		{"layer.from_background", `layer_update {"name":"free"}`, top(func(l layer) any { return l.Background }), "false"},
		{"layer.stamp_visible", `layer_add {"kind":"stamp"}` + "\n" + `layer_update {"layer":"Background","visible":false}`, shows(0, 0), orange},
		{"layer.reorder", addRed + `layer_update {"position":"bottom"}`, stack, "Background red"},
		{"group.create", addRed + `layer_add {"kind":"group","name":"g","layers":["red"]}`, stack, "g(red) Background"},
		{"group.move_layer", `layer_add {"kind":"group","name":"g"}` + "\n" + addRed + `layer_update {"parent":"g"}`, stack, "g(red) Background"},
		{"smart_object.convert", addRed + `photoshop_smart_object {}`, top(func(l layer) any { return l.Name + " " + l.Kind }), "red smartObject"},

		{"adjustment.curves", `adjust {"kind":"curves","channel":"green","points":[[0,0],[255,0]]}`, shows(0, 0), "{200 0 50 255}"},
		{"adjustment.levels", `adjust {"kind":"levels","input_black":50,"input_white":200}`, shows(0, 0), "{255 85 0 255}"},
		{"adjustment.brightness_contrast", `adjust {"kind":"brightness_contrast","brightness":120,"contrast":-30}`, adjusted("brightness", "center"), `["brightnessEvent",120,-30]`},
		{"adjustment.hue_saturation", `adjust {"kind":"hue_saturation","hue":-20,"saturation":30}`, adjusted("adjustment"),
			`["hueSaturation",[{"_obj":"hueSatAdjustmentV2","hue":-20,"lightness":0,"saturation":30}]]`},
		{"adjustment.vibrance", `adjust {"kind":"vibrance","vibrance":40}`, adjusted("vibrance", "saturation"), `["vibrance",40,0]`},
		{"adjustment.color_balance", `adjust {"kind":"color_balance","midtones":[10,-20,30]}`, adjusted("shadowLevels", "midtoneLevels"), `["colorBalance",[0,0,0],[10,-20,30]]`},

		{"mask.create", redInBox, shows(12, 8, 0, 0), red + orange},
		{"mask.disable", redInBox + `mask {"action":"disable"}`, shows(0, 0), red},
		{"mask.enable", redInBox + `mask {"action":"disable"}` + "\n" + `mask {"action":"enable"}`, shows(0, 0), orange},
		{"mask.gradient", addRed + `mask {"action":"gradient","start":[10,0],"end":[30,0]}`, shows(0, 0, 39, 0), red + orange},
		{"mask.dab", addRed + `mask {"action":"dab","mode":"hide","x":20,"y":15,"radius":6}`, shows(0, 0, 20, 15), red + orange},

		{"text.create", addText, top(func(l layer) any {
			return fmt.Sprintf("%q %v", l.Text["contents"], []any{l.Text["font"], l.Text["size"], l.Text["justification"], l.Text["x"], l.Text["y"], l.Text["color"]})
		}), `"One\rTwo" [ArialMT 10 center 20 11 [51 102 153]]`},
		{"text.set", addText + `text {"layer":"t","text":"Three","bold":true,"size":20}`, top(func(l layer) any {
			return []any{l.Text["contents"], l.Text["font"], l.Text["size"], l.Text["y"]}
		}), "[Three Arial-BoldMT 20 20]"},
	}
}

func retouching() []equivalent {
	return []equivalent{
		{"selection.set", selectBox, selected, "&{10 5 30 15}"},
		// The double finds a sky in the top quarter, and a subject in the middle.
		{"selection.sky", `select {"shape":"sky"}`, selected, "&{0 0 40 7}"},
		{"selection.subject", selectBox + `select {"shape":"subject","mode":"intersect"}`, selected, "&{10 7 30 15}"},
		{"selection.clear", selectBox + selectNone, selected, "<nil>"},
		{"selection.invert", `select {"shape":"rectangle","x":10}` + "\n" + `select {"shape":"invert"}`, selected, "&{0 0 10 30}"},
		{"selection.modify", selectBox + `select {"shape":"expand","radius":2}`, selected, "&{8 3 32 17}"},
		{"selection.color_range", selectBox + `paint {"kind":"fill","color":"white"}` + "\n" + selectNone + `select {"shape":"color_range","tones":"highlights"}`, selected, "&{10 5 30 15}"},
		{"selection.save_channel", selectBox + `select {"shape":"save","name":"box"}`, func(s *studio, _ apptest.Answer) any { return s.front().Channels }, "[{box}]"},
		{"selection.load_channel", selectBox + `select {"shape":"save","name":"box"}` + "\n" + selectNone + `select {"shape":"load","name":"box"}`, selected, "&{10 5 30 15}"},

		{"filter.gaussian_blur", `photoshop_smart_object {}` + "\n" + `filter {"kind":"gaussian_blur","radius":300}`, filtered,
			"[] [{gaussianBlur map[radius:map[_unit:pixelsUnit _value:300]] false}]"},
		{"filter.high_pass", `mask {"action":"create"}` + "\n" + `filter {"kind":"high_pass","radius":2.5}`, filtered,
			"[{highPass map[radius:map[_unit:pixelsUnit _value:2.5]] false}] []"},
		{"filter.minimum_maximum", `filter {"kind":"maximum","radius":3,"shape":"round"}`, filtered,
			"[{maximum map[preserveShape:map[_enum:preserveShape _value:roundness] radius:map[_unit:pixelsUnit _value:3]] false}] []"},
		{"camera_raw.apply", `layer_update {"visible":false}` + "\n" + `photoshop_camera_raw {"exposure":-1,"tint":5,"curve":[1,2,3,4],"hues":[0,7,0,0,0,0,0,0]}`,
			top(func(l layer) any {
				set := l.Baked[0].Settings
				return []any{len(l.Baked), l.Visible, set["$Ex12"], set["$Tint"], set["$WBal"] != nil, set["$PC_H"], set["$PC_2"], set["$HA_O"], set["$Cr12"]}
			}), "[1 false -0.9999 5 true 4 50 7 <nil>]"},
		{"retouch.remove_spots", `paint {"kind":"heal","x":20,"y":15,"radius":3}`, func(s *studio, _ apptest.Answer) any {
			d := s.front()
			return []any{s.unrendered(), outline(d.Layers), *d.Layers[0].Pixels, d.Selection}
		}, "[[filter contentAware] Healing Background {15 10 25 20} <nil>]"},
		{"dodge_burn.dab", `paint {"kind":"burn","x":20.5,"y":15.5,"radius":6,"strength":100}`, shows(20, 15, 0, 0), "{172 49 25 255}" + orange},
		{"paint.dab", `paint {"kind":"dab","color":"red","x":20,"y":15,"radius":6,"layer":"Background"}`, shows(20, 15, 0, 0), red + orange},

		{"document.crop", `document_crop {"x":10,"y":5,"width":20,"height":10}`, func(s *studio, _ apptest.Answer) any {
			return []any{s.front().Width, s.front().Height, *s.front().Layers[0].Pixels}
		}, "[20 10 {-10 -5 30 25}]"},
		{"document.rotate", `document_rotate {"degrees":10}`, func(s *studio, a apptest.Answer) any {
			return []any{s.front().Width, s.front().Height, s.pixel(0, 0).A, a.JSON["safe_crop"] != nil}
		}, "[45 37 0 true]"},
		{"history.undo", addRed + addEmpty + `history {"action":"undo"}`, stack, "red Background"},
		{"job.cancel", "", func(s *studio, _ apptest.Answer) any {
			slow, state := s.stalledJob(), make(chan any, 1)
			go func() {
				answer, _ := s.Try("job_cancel", fmt.Sprintf(`{"job":%q}`, slow))
				state <- answer.JSON["state"]
			}()
			eventually(s.t, "the plug-in is told to stop", func() bool {
				var cancelled []string
				s.user(&cancelled, "cancelled", "")
				return slices.Contains(cancelled, "edit")
			})
			layers := s.afterStall()
			return []any{<-state, layers}
		}, "[cancelled Background]"},
	}
}

// afterStall lets Photoshop go on, and returns the layers once it has left the modal scope.
func (s *studio) afterStall() string {
	s.user(nil, "resume", "")
	eventually(s.t, "the modal scope ends", func() bool { return !s.inside().Modal })
	return outline(s.front().Layers)
}

func filing() []equivalent {
	return []equivalent{
		{"document.open", `document_export {"path":"open.png"}` + "\n" + `document_open {"path":"open.png","host":"photoshop"}`, func(s *studio, _ apptest.Answer) any {
			return []any{len(s.inside().Documents), s.front().Name, s.pixel(0, 0)}
		}, "[2 open " + orange + "]"},
		{"document.save_as", addRed + `document_save {"path":"large.psb"}`, savedLayers("large.psb"), "(40,30) version 2 red true"},
		{"document.export", `document_export {"path":"deep.tif","depth":16}`, func(s *studio, _ apptest.Answer) any {
			m, err := tiff.Decode(bytes.NewReader(s.file("deep.tif")))
			must(s.t, err)
			return fmt.Sprintf("%T %x", m, m.At(0, 0))
		}, "*image.RGBA64 {c8c8 6464 3232 ffff}"},
		{"selection.export_mask", selectBox + `document_export {"path":"mask.png","selection":true}`, func(s *studio, _ apptest.Answer) any {
			return describePicture(s.t, s.file("mask.png"), decodePNG)
		}, "(40,30) {255 255 255 255} {0 0 0 255}"},
		{"layer.place", addRed + `document_export {"path":"place.png","width":8}
			layer_delete {}
			layer_add {"kind":"file","path":"place.png"}`, shows(20, 15, 0, 0), red + orange},
		{"window.capture", "", func(s *studio, _ apptest.Answer) any { return capture(s) }, "(1568,784)"},

		{"document.save", addRed + `document_save {"path":"own.psd"}
			document_open {"path":"own.psd","host":"photoshop"}
			document_crop {"width":20}
			document_save {"overwrite":true}`, savedLayers("own.psd"), "(20,30) version 1 red true"},
		{"document.flatten", redInBox + `layer_merge {"kind":"flatten"}`, func(s *studio, a apptest.Answer) any {
			return fmt.Sprint(stack(s, a), shows(12, 8, 0, 0)(s, a))
		}, "Background" + red + orange},
		{"document.close", addRed + `document_close {"discard":true}`, func(s *studio, _ apptest.Answer) any { return len(s.inside().Documents) }, "0"},
		{"layer.delete", addRed + `layer_delete {}`, stack, "Background"},
		{"mask.apply", redInBox + `mask {"action":"apply"}`, func(s *studio, a apptest.Answer) any {
			return fmt.Sprint(s.front().Layers[0].Mask, shows(12, 8, 0, 0)(s, a))
		}, "<nil>" + red + orange},
		{"action.run", `photoshop_run_action {"set":"Default Actions","action":"Vignette"}`, stack, "Vignette Background"},
		{"workspace.delete", `document_export {"path":"gone.png"}` + "\n" + `files_delete {"paths":["gone.png"]}`, func(s *studio, _ apptest.Answer) any {
			_, err := os.Stat(s.Path("gone.png"))
			return os.IsNotExist(err)
		}, "true"},
	}
}

// capture runs photoshop_window on a stand-in for the window, which the double lacks.
func capture(s *studio) image.Point {
	set := tools.Toolset{Capture: func(context.Context) (image.Image, error) { return image.NewRGBA(image.Rect(0, 0, 2000, 1000)), nil }}
	dispatcher, err := command.NewDispatcher(set.Tools(), s.Settings, nil, &job.Runner{}, &event.Log{})
	must(s.t, err)
	result, err := dispatcher.Execute(s.t.Context(), command.Request{Tool: "photoshop_window"})
	must(s.t, err)
	m, err := jpeg.Decode(bytes.NewReader(result.Images[0].Data))
	must(s.t, err)
	return m.Bounds().Size()
}

func TestEveryCommandHasAnEquivalent(t *testing.T) {
	t.Parallel()
	s := newStudio(t, allowAll)
	covered := map[string]bool{}
	for _, group := range [][]equivalent{reading(), layering(), retouching(), filing()} {
		for _, e := range group {
			covered[e.command] = true
			s.startAfresh()
			s.unrendered()
			equal(t, e.command, fmt.Sprint(e.look(s, s.script(e.calls))), e.want)
		}
	}
	// The other three of the 80 are about workflows and processors, which are the same for every host.
	equal(t, "the number of commands", len(covered), 77)
}
