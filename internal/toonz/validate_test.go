package toonz_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

func TestSampleLacksOnlyItsAbsentFiles(t *testing.T) {
	s := newStudio(t)
	s.borrowSample()
	s.expect(s.validate("sample/dwanko_run.tnz").Missing, "$scenefolder/BG/02_trees.tif missing")
	s.expect(s.validate("sample/cleanup.tnz").Missing, "$scenefolder/dwanko/scan/A..tif missing")
	s.same(true, s.validate("sample/tga_paint.tnz").Healthy)
	all := s.validate("sample")
	s.same([]int{3, 2, 2, 0}, []int{all.Counts["scenes"], all.Counts["unhealthy"], all.Counts["missing"], all.Counts["external"]})
	s.same("sample/cleanup.tnz", all.Missing[0].Scene)
}

// byPath merges lists among which findings are divided differently on each system. A message starts with its path.
func byPath(lists ...[]finding) []finding {
	return slices.SortedFunc(slices.Values(slices.Concat(lists...)), func(a, b finding) int { return strings.Compare(a.Path+a.Message, b.Path+b.Message) })
}

func TestValidateNamesEachCause(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.paint("p/drawings/run.0001.png", "p/drawings/run.0004.png", "p/drawings/photo_0001.png", "p/extras/s/own.png",
		"p/extras/it's.png", "elsewhere/art/bg.png", "elsewhere/bg.png")
	s.put("p/extras/cut.png", s.get("elsewhere/bg.png")[:40])
	s.put("p/scenes/s.tnz", shot(`+own\\own.png`, "+drawings/run..png|5", "+drawings/photo_0001.png", "+extras/cut.png", `D:\\art\\bg.png`,
		`\\\\server\\share\\x.png`, `+extras/it\'s.png`, "+extras/song.wav"))
	f := s.validate("p/scenes/s.tnz")
	s.expect(byPath(f.Missing, f.External),
		"photo_0001.png incomplete*a still or a sequence", "run..png incomplete*lacks: 2-3, 5 ", "cut.png damaged*cut short",
		"apostrophe*[p/extras/it's.png]", "song.wav missing", "//server/share/x.png", "D:/art/bg.png*[elsewhere/art/bg.png elsewhere/bg.png]")
	s.same(8, len(f.Resources))
}

func TestOtherSpellingsAreReportedAndRepaired(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.paint("p/extras/bg/Sky.png", "p/extras/cafe\u0301.png", "p/drawings/run.0001.PNG")
	s.put("p/scenes/s.tnz", shot("+extras/BG/sky.png", "+extras/caf\u00e9.png", "+drawings/run..png|1"))
	// Whether they are missing here or only elsewhere depends on the file system.
	f := s.validate("p/scenes/s.tnz")
	s.expect(byPath(f.Problems, f.Missing), "letter case*run..PNG", "letter case*p/extras/bg/Sky.png", "Unicode form")
	copied := s.validate(s.ask("toonz_collect", `{"path": "p/scenes/s.tnz"}`).Path)
	s.same([]any{true, 0}, []any{copied.Healthy, len(copied.Problems)})
}

func TestValidateLooksInsideLevels(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.borrow("p/drawings/A.tlv", "opentoonz/dwanko/A_painted.tlv")
	s.borrow("p/drawings/B.tlv.bak2", "opentoonz/dwanko/A_painted.tlv")
	s.put("p/drawings/B.tlv", s.get("p/drawings/A.tlv")[:5000])
	s.put("p/drawings/B.tlv.bak", "")
	s.put("p/drawings/B.tpl", `<palette><styles><style>paper 4 "+extras/paper.png" 0</style></styles></palette>`)
	s.borrow("p/drawings/v.pli", "opentoonz/other_materials/raylit_source.pli")
	s.put("p/drawings/t.pli", texturedVector("+extras/cloth.png"))
	s.borrow("p/extras/art.psd", "psd/clipping-mask.psd")
	s.put("p/scenes/s.tnz", shot("+drawings/A.tlv|8", "+drawings/B.tlv|6", "+drawings/v.pli|2", "+drawings/t.pli|1",
		"+extras/art#Shape 1.psd|1", "+extras/art#Gone.psd|1", "+extras/art.psd|3"))
	f := s.validate("p/scenes/s.tnz")
	s.expect(f.Missing, "A.tlv incomplete*7-8", "B.tlv damaged", "v.pli incomplete*lacks: 2 ", "no layer named Gone", "art.psd incomplete*2-3",
		"+drawings/A.tpl missing", "+extras/cloth.png missing", "+extras/paper.png missing")
	s.same([]any{"p/drawings/B.tlv.bak2"}, f.Missing[1].Backups)
}

// texturedVector returns a vector level with one empty drawing and one texture in its palette.
func texturedVector(texture string) string {
	style := "\x01\x00\x00\x00\x06\x01\x00t\x02\x04\x00\x00\x00\x06" + string([]byte{byte(len(texture)), 0}) + texture
	return "PLIMG\x00\x00\x00\x00\x00\x00\x00\x01\x00\x02\x01\x00" + string([]byte{0x54, byte(len(style))}) + style + "\x56\x03\x01\x00\x00\x10"
}

func TestNothingOutsideTheWorkspaceIsUsed(t *testing.T) {
	s, outside := newStudio(t), newStudio(t)
	outside.paint("secret.png", "dir/inner.png")
	s.project("p")
	s.paint("p/extras/run.0001.png", "p/extras/secret.png")
	testenv.Symlink(t, outside.Path("secret.png"), s.Path("p/extras/run.0002.png"))
	testenv.Symlink(t, outside.Path("dir"), s.Path("p/extras/link"))
	testenv.Symlink(t, s.Path("p/extras"), s.Path("p/scenes/inside"))
	s.put("p/scenes/s.tnz", shot(filepath.ToSlash(outside.Path("dir/inner.png")), "+extras/run..png|1", "+extras/link/inner.png",
		"+extras/link/../secret.png", "$scenefolder/../../../absent.png", "$scenefolder/inside/secret.png"))
	f := s.validate("p/scenes/s.tnz")
	s.same([]int{5, 0}, []int{len(f.External), len(f.Missing)})
	s.expect(s.ask("toonz_collect", `{"path": "p/scenes/s.tnz", "output": "copy"}`).Repaired, "link/../secret.png*p/extras/secret.png")
	for name, content := range s.tree("copy") {
		if content == outside.get("secret.png") || content == outside.get("dir/inner.png") {
			t.Errorf("%s came from outside", name)
		}
	}
}

func TestProjectLookup(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.paint("p/extras/a.png", "p/old/a.png")
	for _, name := range []string{"p/scenes/deep/er/s.tnz", "p/s.tnz"} {
		s.put(name, shot("+extras/a.png"))
	}
	s.put("p/p_prj6.xml", `<project><folders><folder name="extras" path="gone"/></folders></project>`)
	s.put("p/tahomaproject.xml", `<project><folders><folder name="extras" path="old"/></folders></project>`)
	s.put("p/scenes/t.tnz", strings.Replace(shot("+extras/a.png"), "OpenToonz", "Tahoma2D", 1))
	for scene, want := range map[string]string{"p/scenes/deep/er/s.tnz": "p/extras/a.png", "p/scenes/t.tnz": "p/old/a.png"} {
		if f := s.validate(scene); !f.Healthy || !strings.Contains(f.text, want) {
			t.Errorf("%s: %s", scene, f.text)
		}
	}
	f := s.validate("p/s.tnz")
	s.expect(append(f.Problems, f.Missing...), "no scenes.xml ties", "sandbox*[p/extras/a.png p/old/a.png]")

	for way, want := range map[string]string{"..": "without quotes", `"."`: "no project file", `"../../.."`: "outside the workspace"} {
		s.put("p/scenes/scenes.xml", `<parentProject type="projectFolder">`+way+`</parentProject>`)
		s.expect(s.validate("p/scenes/deep/er/s.tnz").Problems, want)
	}
}

func TestCorruptSceneAndItsBackups(t *testing.T) {
	s := newStudio(t)
	s.paint("a.png")
	good := shot("$scenefolder/a.png")
	s.put("s.tnz", good[:300])
	s.put("s.tnz.bak", strings.Replace(good, "2 2", "nan 2", 1))
	s.put("s.tnz.bak1", good)
	s.put("s.tnz.bak2", "\x00\x00")
	f := s.validate("s.tnz")
	s.expect(append(f.Problems, f.Backups...), "s.tnz: line 4: the file is cut short", "s.tnz.bak1")
	s.same([]any{false, 1}, []any{f.Healthy, len(s.validate(".").Problems[0].Backups)})
	s.expect(s.validate("s.tnz.bak").Problems, "line 2: <cameraSize> holds nan")
	s.Refuse(fault.FileDamaged, "toonz_inspect", `{"path": "s.tnz"}`)
	s.Refuse(fault.FileDamaged, "toonz_collect", `{"path": "s.tnz"}`)
	restored := s.ask("toonz_collect", `{"path": "s.tnz.bak1"}`)
	s.same([]any{"easel-out/s/scenes/s.tnz", true, good}, []any{restored.Path, restored.Healthy, s.get(restored.Path)})
	s.Refuse(fault.FileNotFound, "toonz_validate", `{"path": "absent.tnz"}`)
	s.Refuse(fault.FileDamaged, "toonz_validate", `{"path": "a.png"}`)
}

func TestFileLimits(t *testing.T) {
	s := newStudio(t, func(s *config.Settings) { s.Limits.ScannedFiles, s.Limits.SceneMB = 5, 1 })
	s.paint("a/1.png", "a/2.png", "b/1.png", "b/2.png")
	s.put("s.tnz", shot("$scenefolder/1.png"))
	s.put("large.tnz", shot()+strings.Repeat(" ", 1<<20))
	s.Refuse(fault.LimitExceeded, "toonz_list", `{}`)
	s.Refuse(fault.LimitExceeded, "toonz_validate", `{"path": "."}`)
	s.Refuse(fault.LimitExceeded, "toonz_validate", `{"path": "large.tnz"}`)
	s.expect(s.validate("s.tnz").Missing, "no match was looked for*more than 5 files")
}

func TestHugeSceneIsPaged(t *testing.T) {
	s := newStudio(t)
	var paths []string
	for i := range 600 {
		paths = append(paths, fmt.Sprintf("$scenefolder/lost%d..png|2000000000", i))
	}
	s.put("s.tnz", shot(paths...))
	for _, tool := range []string{"toonz_inspect", "toonz_validate"} {
		seen := map[string]bool{}
		for f := (findings{}); f.text == "" || f.NextOffset > 0; {
			if f = s.ask(tool, `{"path": "s.tnz", "offset": %d}`, f.NextOffset); len(f.text) > 25_000 {
				t.Fatalf("%s answers with %d bytes", tool, len(f.text))
			}
			for _, item := range append(f.Levels, f.Missing...) {
				seen[item.Path] = true
			}
		}
		s.same(600, len(seen))
	}
}

func TestEndlessNamesAreCut(t *testing.T) {
	s, long := newStudio(t), strings.Repeat("n", 100_000)
	s.put("s.tnz", strings.NewReplacer("L0", long, "1.7.1", long).Replace(shot("$scenefolder/"+long+".png")))
	for _, tool := range []string{"toonz_inspect", "toonz_validate", "toonz_collect"} {
		if f := s.ask(tool, `{"path": "s.tnz"}`); len(f.text) > 25_000 {
			t.Errorf("%s answers with %d bytes", tool, len(f.text))
		}
	}
}

// BenchmarkValidateFolder gives each scene a level of 95 drawings, a still, and one level that has moved.
func BenchmarkValidateFolder(b *testing.B) {
	for _, scenes := range []int{100, 1000} {
		b.Run(fmt.Sprintf("%d_scenes", scenes), func(b *testing.B) {
			s := newStudio(b)
			s.project("p")
			s.borrowSample()
			// The sample's settings bring a scene to its usual size.
			_, settings, _ := strings.Cut(s.get("sample/tga_paint.tnz"), "</cameras>")
			settings, _, _ = strings.Cut(settings, "</properties>")
			tlv, tpl := s.Path("sample/dwanko/A_painted.tlv"), s.Path("sample/dwanko/A_painted.tpl")
			for i := range scenes {
				text := shot("+own/run..png|95", "+own/bg.png", "+own/moved.png", "+own/A.tlv|6")
				s.put(fmt.Sprintf("p/scenes/s%d.tnz", i), strings.Replace(text, "</cameras>", "</cameras>"+settings, 1))
				dir := fmt.Sprintf("p/extras/s%d/", i)
				s.paint(dir+"bg.png", dir+"old/moved.png")
				s.must(os.Link(tlv, s.Path(dir+"A.tlv")))
				s.must(os.Link(tpl, s.Path(dir+"A.tpl")))
				for n := range 95 {
					s.must(os.Link(s.Path(dir+"bg.png"), s.Path(fmt.Sprintf("%srun.%04d.png", dir, n+1))))
				}
			}
			for b.Loop() {
				if f := s.validate("p"); f.Counts["missing"] != scenes || !strings.HasSuffix(f.Missing[0].Matches[0], "s0/old/moved.png") {
					b.Fatal(f.Counts, f.Missing[0])
				}
			}
		})
	}
}
