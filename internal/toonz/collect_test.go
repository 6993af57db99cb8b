package toonz_test

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

// scatter writes a scene whose levels lie all over the workspace, some under one name, and returns its paths.
func (s studio) scatter() []string {
	s.project("p")
	s.paint("p/extras/s/own.png", "p/extras/run.0001.png", "p/extras/run.0002.png", "p/extras/run.0009.png", "a/run.0001.png", "b/RUN.0002.png", "b/RUN.0001.png")
	s.borrow("a/art.psd", "psd/clipping-mask.psd")
	root := filepath.ToSlash(s.Path(""))
	paths := []string{root + "/a/art#Shape 1.psd|1", root + "/a/run..png|1", `+own\\own.png`, "../b/RUN..png|2", `+extras\\run..png|2`}
	s.put("p/scenes/s.tnz", shot(paths...))
	return paths
}

func TestCollectKeepsClashingNamesApart(t *testing.T) {
	s := newStudio(t)
	paths := s.scatter()
	before := s.tree(".")
	f := s.ask("toonz_collect", `{"path": "p/scenes/s.tnz", "output": "copy"}`)
	s.same([]any{true, 3, 0}, []any{f.Healthy, f.Counts["relinked"], f.Counts["repaired"]})
	copied := s.tree("copy")
	s.same(map[string]string{
		"scenes/s.tnz":          shot("+extras/art#Shape 1.psd|1", "+extras/2/run..png|1", paths[2], "+extras/3/RUN..png|2", paths[4]),
		"copy_otprj.xml":        copied["copy_otprj.xml"],
		"scenes/scenes.xml":     copied["scenes/scenes.xml"],
		"own/own.png":           before["p/extras/s/own.png"],
		"extras/art.psd":        before["a/art.psd"],
		"extras/run.0001.png":   before["p/extras/run.0001.png"],
		"extras/run.0002.png":   before["p/extras/run.0002.png"],
		"extras/run.0009.png":   before["p/extras/run.0009.png"],
		"extras/2/run.0001.png": before["a/run.0001.png"],
		"extras/3/RUN.0001.png": before["b/RUN.0001.png"],
		"extras/3/RUN.0002.png": before["b/RUN.0002.png"],
	}, copied)

	alone := newStudio(t)
	s.must(os.Rename(s.Path("copy"), alone.Path("moved")))
	s.same(true, alone.validate("moved/scenes/s.tnz").Healthy)
	s.same(before, s.tree("."))
}

func TestCollectTakesCompanions(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.borrow("lib/A.tlv", "opentoonz/dwanko/A_painted.tlv")
	palette := func(texture string) string {
		return `<palette> <styles><style>t 4 "` + texture + `" 0</style></styles></palette>`
	}
	s.put("lib/A.tpl", palette("../lib/paper.png"))
	s.put("p/palettes/Raster_Drawing_Palette.tpl", "<palette></palette>")
	s.put("p/drawings/v.pli", texturedVector("+extras/cloth.png"))
	s.paint("lib/paper.png", "p/extras/cloth.png")
	for _, name := range []string{"lib/A_hooks.xml", "lib/A.hst", "lib/nopaint/A_np.tlv", "lib/A.tlv.bak", "lib/AB.hst", "lib/song.wav", "p/scenes/sceneIcons/s .png"} {
		s.put(name, "x")
	}
	s.put("p/scenes/s.tnz", shot("../lib/A.tlv|6", "+drawings/v.pli|1", "../lib/song.wav", "+extras/cloth.png"))
	s.same(true, s.ask("toonz_collect", `{"path": "p/scenes/s.tnz", "output": "c"}`).Healthy)
	s.same([]string{
		"c_otprj.xml", "drawings/A.hst", "drawings/A.tlv", "drawings/A.tpl", "drawings/A_hooks.xml", "drawings/nopaint/A_np.tlv", "drawings/v.pli",
		"extras/cloth.png", "extras/paper.png", "extras/song.wav", "palettes/Raster_Drawing_Palette.tpl",
		"scenes/s.tnz", "scenes/sceneIcons/s .png", "scenes/scenes.xml",
	}, slices.Sorted(maps.Keys(s.tree("c"))))
	s.same(palette("+extras/paper.png"), s.get("c/drawings/A.tpl"))

	s.put("p/drawings/v.pli", texturedVector(filepath.ToSlash(s.Path("lib/paper.png"))))
	s.expect(s.ask("toonz_collect", `{"path": "p/scenes/s.tnz"}`).Missing, "lib/paper.png external*cannot be rewritten")
}

func TestCollectRepairsOnlyWhatIsCertain(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.project("other")
	s.put("p/scenes/shot2.tnz", shot())
	s.paint("moved/one.png", "x/bg/likely.png", "x/likely.png", "x/twin.png", "y/twin.png", "other/extras/theirs.png",
		"p/extras/shot2/A.png", "x/short.0001.png", "p/extras/back/tree.png")
	s.put("p/scenes/s.tnz", shot(`C:\\old\\one.png`, "+extras/bg/likely.png", "+extras/twin.png", "+extras/theirs.png",
		"+own/A.png", "+extras/short..png|2", "+extras/back/tree.png", "+extras/front/tree.png"))
	f := s.ask("toonz_collect", `{"path": "p/scenes/s.tnz"}`)
	s.expect(f.Repaired, "C:/old/one.png*moved/one.png", "x/bg/likely.png")
	if !strings.Contains(strings.Join(f.Notes, "\n"), "not whole") {
		t.Errorf("the notes are %q", f.Notes)
	}
	s.expect(f.Missing, "[x/twin.png y/twin.png]", "[other/extras/theirs.png]", "[p/extras/shot2/A.png]", "[x/short..png]", "front/tree.png")
	s.same(false, f.Healthy)

	// The first copy is another project, and so casts no doubt on the matches.
	f = s.ask("toonz_collect", `{"path": "p/scenes/s.tnz", "output": "c", "relink": [{"path": "+extras/twin.png", "to": "y/twin.png"}]}`)
	s.same([]any{3, s.get("y/twin.png")}, []any{len(f.Repaired), s.get("c/extras/twin.png")})
	s.Refuse(fault.InvalidArgument, "toonz_collect", `{"path": "p/scenes/s.tnz", "relink": [{"path": "+extras/no.png", "to": "y/twin.png"}]}`)
	s.Refuse(fault.FileNotFound, "toonz_collect", `{"path": "p/scenes/s.tnz", "relink": [{"path": "+extras/twin.png", "to": "y/no.png"}]}`)
}

func TestNothingStandsInForALostFile(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.paint("lib/a.png")
	s.put("p/scenes/s.tnz", shot("../lib/a.png", "+extras/a.png"))
	s.expect(s.validate(s.ask("toonz_collect", `{"path": "p/scenes/s.tnz"}`).Path).Missing, "+extras/a.png missing")
}

func TestCollectIsAllOrNothing(t *testing.T) {
	s := newStudio(t)
	s.scatter()
	before := s.tree(".")
	s.Refuse(fault.FileExists, "toonz_collect", `{"path": "p/scenes/s.tnz", "output": "a"}`)
	// The project file's name is too long, and it is written after the levels. On Windows the limit is known beforehand.
	tooLong := fault.IO
	if runtime.GOOS == "windows" {
		tooLong = fault.InvalidArgument
	}
	s.Refuse(tooLong, "toonz_collect", `{"path": "p/scenes/s.tnz", "output": "`+strings.Repeat("n", 250)+`"}`)
	s.same(before, s.tree("."))
	if top, _ := os.ReadDir(s.Path(".")); len(top) != 3 {
		t.Errorf("the workspace holds %v", top)
	}
}

// frames returns the files of a scene's first two frames.
func (s studio) frames(scene string) map[string]string {
	s.t.Helper()
	s.ask("toonz_render", `{"path": %q, "output": "frames/f.png", "from": 1, "to": 2}`, scene)
	return s.tree("frames")
}

func TestMovedCopyRendersTheSameInOpenToonz(t *testing.T) {
	programs := programtest.Real(t)
	for _, scene := range []string{"sample/tga_paint.tnz", "p/scenes/s.tnz"} {
		s, elsewhere := studioWith(t, programs), studioWith(t, programs)
		s.borrowSample()
		s.scatter()
		want := s.frames(scene)
		if len(want) != 2 || want["f.0001.png"] == want["f.0002.png"] {
			t.Fatalf("%s gives %d frames, or two that are alike", scene, len(want))
		}
		s.ask("toonz_collect", `{"path": %q, "output": "copy"}`, scene)
		s.must(os.Rename(s.Path("copy"), elsewhere.Path("moved")))
		for _, original := range []string{"sample", "p", "a", "b"} {
			s.must(os.RemoveAll(s.Path(original)))
		}
		if !maps.Equal(want, elsewhere.frames("moved/scenes/"+filepath.Base(scene))) {
			t.Errorf("the copy of %s renders otherwise", scene)
		}
	}
}
