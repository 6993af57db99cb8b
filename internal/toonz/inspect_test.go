package toonz_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

func TestListFoldsSequences(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	for _, name := range []string{"a.0001.png", "a.0002.png", "a.0004b.png", "a_0001.png", "A.tlv", "A.tpl", "A.tlv.bak", "own.tpl", "._a.png", "notes.txt"} {
		s.put("p/drawings/"+name, "x")
	}
	s.put("p/scenes/sceneIcons/s .png", "x")
	s.put("p/scenes/s.tnz", shot())
	s.put("loose.TAB", shot())
	testenv.Symlink(t, s.Path("p"), s.Path("p/drawings/up"))
	var got []string
	for _, kind := range []string{"projects", "scenes", "levels"} {
		f := s.ask("toonz_list", `{"kind": %q}`, kind)
		for _, item := range append(append(f.Projects, f.Scenes...), f.Levels...) {
			got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s%s %s", item.Path, item.Kind, item.Project, item.Drawings)))
		}
	}
	s.same([]string{
		"p/p_otprj.xml", "loose.TAB", "p/scenes/s.tnz p/p_otprj.xml",
		"p/drawings/A.tlv toonz_raster", "p/drawings/a..png raster 1-2, 4b", "p/drawings/a_.png raster 1", "p/drawings/own.tpl palette",
	}, got)
	s.same(map[string]int{"projects": 1, "scenes": 2, "levels": 4}, s.ask("toonz_list", `{}`).Counts)
	s.same(3, s.ask("toonz_list", `{"kind": "levels", "path": "p/drawings", "offset": 1, "limit": 2}`).NextOffset)
	s.Refuse(fault.FileNotFound, "toonz_list", `{"path": "absent"}`)
	s.Refuse(fault.InvalidArgument, "toonz_list", `{"path": "loose.TAB"}`)
}

func TestInspect(t *testing.T) {
	s := newStudio(t)
	s.project("p")
	s.borrow("run.tnz", "opentoonz/dwanko_run.tnz")
	s.put("s.tnz", shot("a.png"))
	for path, parts := range map[string][]string{
		"run.tnz": {`"frames":72`, `"height":1080`, `"generator":"OpenToonz 1.2.0"`, `"columns":11,"effects":6,"levels":10`, `"effect":"STD_inopnCloudsFx"`},
		"p":       {`"resolved":"p/scenes","status":"ok"`, `"resolved":"p/drawings","status":"missing"`, `"resolved":"p/extras/$scenepath"}`},
		"s.tnz":   {`"first":1,"kind":"level","last":2,"levels":["L0"]`},
	} {
		text := s.ask("toonz_inspect", `{"path": %q}`, path).text
		for _, part := range parts {
			if !strings.Contains(text, part) || strings.Contains(text, "PRIVATE-PC") {
				t.Errorf("want %s, and no history, in %s", part, text)
			}
		}
	}
	s.Refuse(fault.FileNotFound, "toonz_inspect", `{"path": "p/scenes"}`)
}
