package graphite_test

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli/clitest"
)

func (s studio) ask(tool, format string, args ...any) answer {
	s.t.Helper()
	return answer{s.Call(tool, fmt.Sprintf(format, args...)), s.t}
}

func TestVariantsFailAlone(t *testing.T) {
	s := newStudio(t)
	s.Put("card-4.png", []byte("precious"))
	a := s.ask("graphite_variants", `{"template": "solid-background", "output": "card.png", "width": 80, "height": 60, "params": {"color": "blue"},
		"variants": [{"color": "nope"}, {"color": "red"}, {}, {}]}`)
	a.want(`{"rendered": 2, "failed": 2}`)
	a.says(`"code":"FILE_EXISTS"`)
	a.says(`Parameter \"color\"`)
	wantColor(t, decode(t, readFile(t, s.Path("card-2.png"))), 79, 59, red)
	wantColor(t, decode(t, readFile(t, s.Path("card-3.png"))), 79, 59, blue)
	sheet := decode(t, a.Images[0].Data)
	width, height := sheet.Rect.Dx(), sheet.Rect.Dy()
	wantColor(t, sheet, width/4, height/4, color.RGBA{38, 38, 38, 255})
	wantColor(t, sheet, width*3/4, height/4, red)
	wantColor(t, sheet, width/4, height*3/4, blue)

	s.refuse(fault.InvalidArgument, "all 2 variants", "graphite_variants", `{"template": "solid-background", "variants": [{"a": 1}, {"b": 2}]}`)
	for _, count := range []int{1, 201} {
		s.refuse(fault.OutOfRange, "2 to 200", "graphite_variants", `{"template": "solid-background", "variants": [{}`+strings.Repeat(",{}", count-1)+`]}`)
	}
}

func TestTwoHundredVariantsShareOneSheet(t *testing.T) {
	s := newStudio(t)
	a := s.ask("graphite_variants", `{"template": "solid-background", "width": 16, "height": 9, "variants": [{}%s]}`, strings.Repeat(",{}", 199))
	a.want(`{"rendered": 200, "failed": 0}`)
	if a.says("solid-background-007.png"); len(a.Images) != 1 {
		t.Errorf("%d pictures", len(a.Images))
	}
}

func TestVariantsRepeatNothing(t *testing.T) {
	a := newStudio(t).ask("graphite_variants", `{"template": "solid-background", "params": {"width": 16, "height": 9}, "variants": [{}, {}, {"width": 5}%s]}`,
		strings.Repeat(`,{"hue": 1}`, 197))
	a.want(`{"rendered": 3, "failed": 197, "width": 16, "height": 9, "engine": "builtin"}`)
	a.says(`"variant":3,"width":5`)
	a.says(`{"same_error_as":4,"variant":11}`)
	if text := string(command.JSON(a.JSON)); len(text) > 9000 || strings.Count(text, `"width":16`) != 1 {
		t.Errorf("%d bytes: %.900s", len(text), text)
	}
}

func TestProblemsAreData(t *testing.T) {
	s := newStudio(t, func(s *config.Settings) { s.Allow = []config.Level{config.Read} })
	for code, nodes := range map[string]string{
		"unknown_node":       `"a": {"type": "Blob"}`,
		"wrong_type":         `"a": {"type": "Fill", "content": {"type": "Text"}}`,
		"cycle":              `"a": {"type": "Fill", "content": {"node": "a"}}`,
		"dangling_reference": `"a": {"type": "Fill", "content": {"node": "b"}}`,
		"forbidden_node":     `"a": {"type": "Text", "text": {"type": "RealTime"}}`,
		"engine":             `"a": {"type": "Fill", "content": {"type": "QrCode"}}`,
	} {
		a := s.ask("graphite_validate", `{"graph": {"nodes": {%s}, "layers": ["a"]}, "engine": "builtin"}`, nodes)
		a.want(`{"valid": false}`)
		a.says(`"code":"` + code + `"`)
	}
	s.ask("graphite_validate", `{"source": "{"}`).says(`"code":"malformed"`)
	s.ask("graphite_validate", `{"graph": %s}`, needsCLI).says(`QrCode`)
	a := s.ask("graphite_validate", `{"graph": %s, "engine": "builtin"}`, pages)
	a.want(`{"valid": true, "problems": []}`)
	a.says(`"width":30,"x":-70,"y":50`)
	s.refuse(fault.PermissionDenied, "external", "graphite_validate", `{"template": "arc-tiles", "engine": "cli"}`)
}

func TestTheCLIsVerdictIsData(t *testing.T) {
	for act, valid := range map[clitest.Act]bool{clitest.Works: true, clitest.Refuses: false} {
		engine, _ := clitest.StandIn(t, act)
		a := studioWith(t, engine).ask("graphite_validate", `{"graph": %s, "engine": "cli"}`, needsCLI)
		a.want(fmt.Sprintf(`{"valid": %v, "engine_check": {"engine": "cli", "revision": %q}}`, valid, catalog.Revision))
	}
}

func TestNodesAreListedSearchedAndDescribed(t *testing.T) {
	s := newStudio(t)
	seen := map[any]bool{}
	for offset := any(0); offset != nil; {
		page := s.ask("graphite_nodes", `{"offset": %v}`, offset).JSON
		for _, node := range page["nodes"].([]any) {
			seen[node.(map[string]any)["identifier"]] = true
		}
		offset = page["next_offset"]
	}
	if len(seen) != len(catalog.All()) {
		t.Errorf("the pages hold %d of %d nodes", len(seen), len(catalog.All()))
	}
	s.ask("graphite_nodes", `{"query": "gradient map", "category": "raster", "limit": 1}`).says(clitest.PinnedNode)
	s.ask("graphite_nodes", `{"identifier": "Circle"}`).says(`"name":"radius"`)
	s.ask("graphite_nodes", `{"identifier": "QrCode"}`).want(`{"builtin": false}`)
	s.refuse(fault.NotFound, "Circle", "graphite_nodes", `{"identifier": "Cirle"}`)
	s.refuse(fault.NotFound, "Animation", "graphite_nodes", `{"category": "Animashun"}`)
	s.refuse(fault.InvalidArgument, "query", "graphite_nodes", `{"identifier": "Circle", "query": "disc"}`)
}

func TestACLIOfAnotherRevision(t *testing.T) {
	engine, _ := clitest.StandIn(t, clitest.OtherRevision)
	s := studioWith(t, engine)
	s.ask("status", `{}`).says("another revision")
	a := s.ask("graphite_nodes", `{"query": "gradient map"}`)
	a.says(clitest.MovedNode)
	a.says("lacks it")
	s.ask("graphite_nodes", `{"identifier": %q}`, clitest.MovedNode).says(clitest.PinnedNode)

	s.render(`{"template": "duotone-image", "width": 20, "height": 10, "output": "a.png", "save_document": true}`)
	moved := command.JSON(strings.ReplaceAll(string(readFile(t, s.Path("a.graphite"))), clitest.PinnedNode, clitest.MovedNode))
	s.render(`{"source": %s}`, moved).want(`{"engine": "cli", "revision": "other", "width": 20}`)
	s.refuse(fault.InvalidGraph, clitest.PinnedNode, "graphite_render", fmt.Sprintf(`{"source": %s, "engine": "builtin"}`, moved))
	s.refuse(fault.VersionMismatch, clitest.PinnedNode, "graphite_render", `{"template": "duotone-image", "engine": "cli"}`)
}

func TestStatusReportsBothEngines(t *testing.T) {
	engine, _ := clitest.StandIn(t, clitest.Works)
	studioWith(t, engine).ask("status", `{}`).says("with the nodes of Graphite")
	readOnly := apptest.New(t, func(s *config.Settings) { s.Graphite, s.Allow = engine, []config.Level{config.Read} })
	studio{readOnly, t}.ask("status", `{}`).says("running graphene-cli needs the level")
	a := newStudio(t).ask("status", `{}`)
	a.says(`"name":"graphite builtin"`)
	a.says("EASEL_GRAPHITE_CLI")
}

func TestTheRealEngineHasTheCataloguesNodes(t *testing.T) {
	studioWith(t, clitest.Real(t)).ask("status", `{}`).says("with the nodes of Graphite")
}
