package toonz_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

func studioWith(t testing.TB, programs config.Toonz) studio {
	return newStudio(t, func(s *config.Settings) { s.Toonz = programs })
}

// rendered returns the notes and the files of a scene's render.
func (s studio) rendered(text string) (notes string, frames map[string]string) {
	s.t.Helper()
	s.put("p/scenes/s.tnz", text)
	s.must(os.RemoveAll(s.Path("frames")))
	return strings.Join(s.ask("toonz_render", `{"path": "p/scenes/s.tnz", "output": "frames/f.png"}`).Notes, "\n"), s.tree("frames")
}

// rendersLike expects a scene to give the same files as a plainer one, with a note.
func (s studio) rendersLike(plain, text, note string) {
	s.t.Helper()
	_, want := s.rendered(plain)
	if notes, got := s.rendered(text); !maps.Equal(want, got) || !strings.Contains(notes, note) || strings.Contains(notes, "Nothing shows") {
		s.t.Errorf("same frames: %t; notes: %q; want %q", maps.Equal(want, got), notes, note)
	}
}

func TestWhatNoFrameShowsMayBeLost(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		s := studioWith(t, programs)
		s.project("p")
		s.paint("p/extras/a.png")
		s.put("p/drawings/cut.tlv", "TLV14B1a")
		plain := shot("+extras/a.png")
		with := func(level string) string { return strings.Replace(plain, "</levels>", level+"</levels>", 1) }
		spare := func(path string) string { return `<level id='90'>spare<path>"` + path + `"</path></level>` }
		s.rendersLike(plain, with(spare("+drawings/gone.pli")), "+drawings/gone.pli is missing")
		s.rendersLike(plain, with(spare("+drawings/cut.tlv")), "+drawings/cut.tlv is damaged")
		s.rendersLike(plain, strings.Replace(plain, "</path>", `</path><scannedPath>"+inputs/a..tif"</scannedPath>`, 1), "+inputs/a..tif is missing")
		inSpareSheet := with(spare("+extras/gone.png") + `<childLevel id='91'><xsheet id='92'><columns><levelColumn id='93'><cells>
			<cell>0 1 <level id='90'/>"-"0</cell></cells></levelColumn></columns></xsheet><name>sub</name></childLevel>`)
		s.rendersLike(plain, inSpareSheet, "+extras/gone.png is missing")

		for _, text := range []string{
			strings.Replace(inSpareSheet, `"-"0</cell></cells><fx>`, `"-"0</cell><cell>2 1 <childLevel id='91'/>0001 0</cell></cells><fx>`, 1),
			with(spare(filepath.ToSlash(t.TempDir()) + "/outside.png")),
		} {
			s.put("p/scenes/s.tnz", text)
			s.Refuse(fault.MissingResources, "toonz_render", `{"path": "p/scenes/s.tnz"}`)
		}
	})
}

func TestMissingLevelsAreLeftBlankOnRequest(t *testing.T) {
	// One of the levels is a vector one.
	testenv.Program(t, "Xvfb")
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		s := studioWith(t, programs)
		s.project("p")
		s.paint("p/extras/a.png")
		s.put("p/extras/cut.png", "")
		_, want := s.rendered(shot("+extras/a.png"))
		const skipping = `{"path": "p/scenes/s.tnz", "output": "frames/f.png", "overwrite": true, "skip_missing": true}`
		for _, lost := range []string{"+drawings/gone.tlv", "+drawings/gone.pli", "+nowhere/gone..png"} {
			s.put("p/scenes/s.tnz", shot("+extras/a.png", lost))
			if hint := s.Refuse(fault.MissingResources, "toonz_preview", `{"path": "p/scenes/s.tnz"}`).Hint; !strings.Contains(hint, "skip_missing") {
				t.Errorf("the hint is %q", hint)
			}
			if notes := strings.Join(s.ask("toonz_render", skipping).Notes, "\n"); !strings.Contains(notes, lost) || !maps.Equal(want, s.tree("frames")) {
				t.Errorf("without %s, the frames differ or the notes are %q", lost, notes)
			}
		}
		s.ask("toonz_preview", `{"path": "p/scenes/s.tnz", "skip_missing": true}`)
		for _, worse := range []string{"+extras/cut.png", filepath.ToSlash(t.TempDir()) + "/outside.png"} {
			s.put("p/scenes/s.tnz", shot("+extras/gone.png", worse))
			if hint := s.Refuse(fault.MissingResources, "toonz_render", skipping).Hint; strings.Contains(hint, "skip_missing") {
				t.Errorf("with %s, the hint is %q", worse, hint)
			}
		}
	})
}

func TestAPlusInTheStateFolderIsNamedAsTheCause(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		s := newStudio(t, func(s *config.Settings) { s.Toonz, s.State = programs, filepath.Join(t.TempDir(), "a+b") })
		s.project("p")
		s.paint("p/extras/a.png")
		s.put("p/scenes/s.tnz", shot("+extras/a.png"))
		if hint := s.Refuse(fault.Unsupported, "toonz_render", `{"path": "p/scenes/s.tnz"}`).Hint; !strings.Contains(hint, "--state") {
			t.Errorf("the hint is %q", hint)
		}
	})
}

// atDPI encodes a PNG that states its resolution.
func atDPI(m image.Image, dpi float64) string {
	var file bytes.Buffer
	_ = png.Encode(&file, m)
	perMetre := uint32(dpi/0.0254 + 0.5)
	chunk := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("pHYs"), perMetre), perMetre), 1)
	const afterHeader = 33
	return file.String()[:afterHeader] + "\x00\x00\x00\x09" + string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))) + file.String()[afterHeader:]
}

func TestPicturesThatOpenToonzMisreadsRenderAllTheSame(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		s := studioWith(t, programs)
		s.project("p")
		// The encoder spends one bit a pixel on a palette of two colours.
		oneBit := image.NewPaletted(image.Rect(0, 0, 16, 16), color.Palette{color.NRGBA{200, 0, 0, 255}, color.NRGBA{0, 0, 200, 255}})
		full := image.NewNRGBA(oneBit.Rect)
		for i := range oneBit.Pix {
			oneBit.Pix[i] = uint8(i / 40 % 2)
			full.Set(i%16, i/16, oneBit.At(i%16, i/16))
		}
		for name, m := range map[string]image.Image{"plain.0001": full, "plain.0002": full, "odd_0001": full, "odd_0002": oneBit} {
			s.put("p/extras/"+name+".png", atDPI(m, 12))
		}
		atOwnDPI := func(path string) string {
			return strings.Replace(shot(path), `dpix="16" dpiy="16"`, `dpiType="image"`, 1)
		}
		s.rendersLike(atOwnDPI("+extras/plain..png|2"), atOwnDPI("+extras/odd_.png|2"), "+extras/odd_.png, a PNG of fewer than 8 bits")
		f := s.validate("p/scenes/s.tnz")
		s.expect(append(f.Problems, f.Missing...), "odd_.png is a PNG of fewer than 8 bits")

		s.paint("p/extras/a.jfif")
		s.put("p/scenes/s.tnz", shot("+extras/a.jfif"))
		s.Refuse(fault.Unsupported, "toonz_preview", `{"path": "p/scenes/s.tnz"}`)
	})
}

func TestTahomasHoldsAndStops(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		s := studioWith(t, programs)
		s.project("p")
		s.paint("p/extras/bg.png", "p/extras/a.0001.png", "p/extras/a.0002.png", "p/extras/a.0002a.png")
		cells := func(background, drawings string) string {
			return strings.NewReplacer(`0 2 <level id='10'/>"-"0`, background, `0 9 <level id='11'/>0001 1`, drawings).Replace(shot("+extras/bg.png", "+extras/a..png|9"))
		}
		const bg, a, next = ` <level id='10'/>`, ` <level id='11'/>`, "</cell><cell>"
		explicit := cells("0 11"+bg+`"-"0`, "0 2"+a+"0001 0"+next+"2 1"+a+"0002 0"+next+"6 2"+a+"0001 0"+next+"8 1"+a+"0002a 0"+next+"9 1"+a+"0002a 0")
		implicit := cells("0 1"+bg+`"-"0`, "0 1"+a+"0001 0"+next+"2 2"+a+"0002 -5"+next+"5 2"+a+"x 4"+next+"8 1"+a+"0002a 0"+next+"10 1"+a+"x 0")
		s.rendersLike(explicit, strings.Replace(implicit, "OpenToonz", "Tahoma2D", 1), "held until the next cell")
		s.same(true, s.validate("p/scenes/s.tnz").Healthy)
	})
}

func TestLibraryStylesThatAreNotInstalledAreNamed(t *testing.T) {
	programs, stuff := programtest.StandIns(t, programtest.None), newStudio(t)
	stuff.paint("library/textures/Denim.bmp", "library/custom styles/Arc.0001.png")
	programs.Stuff = stuff.Path("")
	s := studioWith(t, programs)
	s.project("p")
	s.borrow("p/drawings/A.tlv", "opentoonz/dwanko/A_painted.tlv")
	s.put("p/drawings/A.tpl", `<palette><styles><style>a 4 "Denim.bmp" 0</style><style>b 4 "Knit.bmp" 0</style>
		<style>c 2000 Arc 0 0</style><style>d 3000 arrow 0</style></styles></palette>`)
	if notes, _ := s.rendered(shot("+drawings/A.tlv|1")); !strings.Contains(notes, ": textures/Knit.bmp; vector brushes/arrow.pli.") {
		t.Error(notes)
	}
	s.put("p/drawings/A.tpl", `<palette><styles><style>d 3000 "../../../private" 0</style></styles></palette>`)
	s.expect(s.validate("p/scenes/s.tnz").External, "leads out of OpenToonz's library")
	s.Refuse(fault.MissingResources, "toonz_render", `{"path": "p/scenes/s.tnz"}`)
}

func TestACopyThatWouldLoseAVectorsTextureIsRefused(t *testing.T) {
	s := studioWith(t, programtest.StandIns(t, programtest.None))
	s.paint("paper.png")
	s.put("v.pli", texturedVector("$scenefolder/paper.png"))
	s.put("s.tnz", shot("$scenefolder/v.pli|1"))
	s.put("scenes.xml", `<parentProject type="projectFolder">"gone"</parentProject>`)
	if err := s.Refuse(fault.Unsupported, "toonz_render", `{"path": "s.tnz"}`); !strings.Contains(err.Message, "paper.png") {
		t.Error(err)
	}
}

func TestOpenToonzsSilencesAndComplaintsAreExplained(t *testing.T) {
	s := studioWith(t, programtest.Real(t))
	s.project("p")
	s.paint("p/extras/a.png")
	plain := shot("+extras/a.png")
	if notes, _ := s.rendered(strings.Replace(plain, "<cells>", "<status>2</status><cells>", 1)); !strings.Contains(notes, "Nothing shows") {
		t.Errorf("a hidden column: %q", notes)
	}
	s.put("p/scenes/s.tnz", strings.Replace(plain, "<fxnodes>", "<fxnodes><internal><fxnode><STD_ownFx id='77'></STD_ownFx></fxnode></internal>", 1))
	if err := s.Refuse(fault.Unsupported, "toonz_render", `{"path": "p/scenes/s.tnz"}`); !strings.Contains(err.Message, `"STD_ownFx"`) {
		t.Error(err)
	}
}

func TestEveryFrameIsReported(t *testing.T) {
	const frames = 120
	s := studioWith(t, programtest.StandIns(t, programtest.None))
	s.paint("a.png")
	s.put("s.tnz", strings.Replace(shot("$scenefolder/a.png"), "<cell>0 2 ", fmt.Sprintf("<cell>0 %d ", frames), 1))
	heard := 0
	_, err := s.Execute(t.Context(), command.Request{Tool: "toonz_render", Arguments: []byte(`{"path": "s.tnz", "output": "s.gif"}`), Watch: func(p job.Progress) {
		if p.Message == fmt.Sprintf("Rendered %d of %d frames", heard+1, frames) {
			heard++
		}
	}})
	s.must(err)
	s.same(frames, heard)
}
