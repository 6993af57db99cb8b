package toonz_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

// borrow copies files of the corpus under another stem.
func (r rig) borrow(from, to string, extensions ...string) {
	for _, extension := range extensions {
		data, err := os.ReadFile(testenv.Corpus(r.t, "opentoonz/"+from+extension))
		r.must(err)
		r.Put(to+extension, data)
	}
}

func TestConvertGivesTheRangeAtTheExactWidth(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.borrow("dwanko/A_painted", "in/-犬 a.b_01", ".tlv", ".tpl")
		r.expect(r.Call("toonz_convert", `{"path":"in/-犬 a.b_01.tlv","output":"out/new/x.png","from":2,"to":3,"width":200}`), `{"frames":2,"width":200,"drawings":"2-3"}`)
		if got := r.files("."); got != "in/-犬 a.b_01.tlv in/-犬 a.b_01.tpl out/new/x.0002.png out/new/x.0003.png" || r.picture("out/new/x.0003.png").Rect.Dx() != 200 {
			t.Errorf("the files are %s", got)
		}
	})
}

func TestConvertRefusesBeforeStartingTheProgram(t *testing.T) {
	r := newRig(t, programtest.StandIns(t, programtest.None))
	r.borrow("dwanko/A_painted", "a", ".tlv", ".tpl")
	r.borrow("dwanko/A_painted", "lone", ".tlv")
	r.Put("cut.tlv", r.read("a.tlv")[:5000])
	r.Put("old.0050.png", nil)
	r.Put("twice.1.tga", nil)
	r.Put("twice.01.tga", nil)
	for _, c := range []struct {
		code        fault.Code
		cause, args string
	}{
		{fault.MissingResources, "lone.tpl", `"path":"lone.tlv"`}, {fault.FileDamaged, "cut short", `"path":"cut.tlv"`},
		{fault.OutOfRange, "1-6", `"path":"a.tlv","from":50`}, {fault.OutOfRange, "1-6", `"path":"a.tlv","from":3,"to":2`},
		{fault.FileExists, "frames 50", `"path":"a.tlv","output":"old.png"`}, {fault.Unsupported, ".pli", `"path":"a.tlv","output":"x.pli"`},
		{fault.Unsupported, "paint", `"path":"a.tlv","output":"b.tlv"`}, {fault.FileNotFound, "b.tlv", `"path":"b.tlv"`},
		{fault.LimitExceeded, "pixels a side", `"path":"a.tlv","width":999999`}, {fault.Ambiguous, "twice.01.tga", `"path":"twice..tga"`},
	} {
		r.refused(c.code, c.cause, "toonz_convert", "{"+c.args+"}")
	}
	if programtest.LastRun(r.Settings.Toonz).PID != "" {
		t.Error("tconverter was started")
	}
}

func TestConvertCatchesEachMishapAndLeavesNothing(t *testing.T) {
	for mishap, cause := range map[programtest.Mishap]string{
		programtest.Unwritten: "drawing 0002", programtest.Truncated: "drawing 0002", programtest.Fails: "Frame 2", programtest.Prompts: "replace",
	} {
		r := newRig(t, programtest.StandIns(t, mishap))
		r.borrow("dwanko/A_painted", "a", ".tlv", ".tpl")
		code := fault.InvalidOutput
		if mishap == programtest.Prompts {
			code = fault.ProgramFailed
		}
		r.refused(code, cause, "toonz_convert", `{"path":"a.tlv"}`)
	}
}

func TestPlainPicturesConvertWithNoProgram(t *testing.T) {
	r := newRig(t, config.Toonz{Converter: "no-such-tconverter"})
	want := r.paint("a_1.png", 8, 6, map[image.Rectangle]color.NRGBA{image.Rect(0, 0, 4, 6): {250, 3, 77, 9}})
	r.paint("a_2.png", 8, 6, nil)
	r.Call("toonz_convert", `{"path":"a_.png","output":"out/b_.tif"}`)
	r.Call("toonz_convert", `{"path":"out/b_0001.tif","output":"out/c.png"}`)
	if got := r.files("out"); got != "b_0001.tif b_0002.tif c.png" || farthest(r.picture("out/c.png"), want) > 0 {
		t.Errorf("the files are %s, and the colour %v", got, r.picture("out/c.png").At(0, 0))
	}
	r.refused(fault.ProgramNotFound, "EASEL_TCONVERTER", "toonz_convert", `{"path":"a_.png","output":"x.tlv"}`)
}

func TestUndeclaredAlphaIsDividedOutOnlyIfItWasMultipliedIn(t *testing.T) {
	r := newRig(t, config.Toonz{})
	declared := func(kind byte) string {
		return string(binary.LittleEndian.AppendUint16(nil, 338)) + "\x03\x00\x01\x00\x00\x00" + string(kind)
	}
	for i, c := range []struct{ stored, want color.NRGBA }{{color.NRGBA{51, 17, 0, 51}, color.NRGBA{255, 85, 0, 51}}, {color.NRGBA{200, 17, 0, 51}, color.NRGBA{200, 17, 0, 51}}} {
		r.paint("a.png", 2, 2, map[image.Rectangle]color.NRGBA{image.Rect(0, 0, 2, 2): c.stored})
		r.Call("toonz_convert", fmt.Sprintf(`{"path":"a.png","output":"%d.tif"}`, i))
		r.edit(fmt.Sprintf("%d.tif", i), declared(2), declared(0))
		r.Call("toonz_convert", fmt.Sprintf(`{"path":"%d.tif","output":"%[1]d.png"}`, i))
		if got := r.picture(fmt.Sprintf("%d.png", i)).NRGBAAt(0, 0); got != c.want {
			t.Errorf("%v became %v", c.stored, got)
		}
	}
}

func TestVectorsGetADisplayOfTheirOwn(t *testing.T) {
	testenv.Program(t, "Xvfb")
	r := newRig(t, programtest.StandIns(t, programtest.None))
	r.borrow("other_materials/shadow", "v", ".pli")
	r.expect(r.Call("toonz_convert", `{"path":"v.pli","to":1,"width":100}`), `{"frames":1,"width":100}`)
	if run := programtest.LastRun(r.Settings.Toonz); !strings.HasPrefix(run.Authority, r.Settings.State) {
		t.Errorf("%+v", run)
	}
	t.Setenv("PATH", "")
	t.Setenv("DISPLAY", "")
	r.refused(fault.ProgramNotFound, "Xvfb", "toonz_convert", `{"path":"v.pli"}`)
}

func TestRealLevelsConvert(t *testing.T) {
	r := newRig(t, programtest.Real(t))
	r.copyCorpus()
	count := func(name string, is func(color.NRGBA) bool) (n int) {
		m := r.picture(name)
		for i := 0; i < len(m.Pix); i += 4 {
			if is(color.NRGBA{m.Pix[i], m.Pix[i+1], m.Pix[i+2], m.Pix[i+3]}) {
				n++
			}
		}
		return n
	}
	r.Call("toonz_convert", `{"path":"sample/dwanko/A_painted.tlv","output":"tlv.png","to":1}`)
	if green := count("tlv.0001.png", func(c color.NRGBA) bool { return c.A == 255 && c.G > 140 && c.R < 110 }); green < 5000 {
		t.Errorf("the dog's clothes have %d green pixels", green)
	}
	r.expect(r.Call("toonz_convert", `{"path":"sample/other_materials/raylit_source.pli","output":"pli.png","width":640}`), `{"width":640,"height":370}`)
	if stroke := count("pli.0001.png", func(c color.NRGBA) bool { return c.A > 128 }); stroke < 500 || stroke > 5000 {
		t.Errorf("the stroke has %d pixels", stroke)
	}

	r.Put("junk.svg", []byte("junk"))
	r.refused(fault.InvalidOutput, "draws nothing", "toonz_convert", `{"path":"junk.svg","output":"junk.png"}`)

	want := r.paint("a.0003.png", 30, 20, map[image.Rectangle]color.NRGBA{image.Rect(0, 0, 30, 20): {0, 0, 0, 255}})
	r.Put("a.0003b.png", r.read("a.0003.png"))
	for _, via := range []string{"via.tlv", "via_.tga"} {
		r.Call("toonz_convert", `{"path":"a..png","output":"`+via+`"}`)
		r.expect(r.Call("toonz_convert", `{"path":"`+via+`","output":"back.png","overwrite":true}`), `{"drawings":"3, 3b"}`)
		if most := farthest(r.picture("back.0003b.png"), want); most > 0 {
			t.Errorf("through %s: off by %d", via, most)
		}
	}
}
