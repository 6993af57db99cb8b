package toonz_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/testenv"
)

// studio is a workspace with OpenToonz files in it.
type studio struct {
	*apptest.Easel
	t testing.TB
}

func newStudio(t testing.TB, change ...func(*config.Settings)) studio {
	return studio{apptest.New(t, change...), t}
}

func (s studio) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s studio) put(name, content string) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.Path(name)), 0o700))
	s.Put(name, []byte(content))
}

func (s studio) get(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.Path(name))
	s.must(err)
	return string(data)
}

// paint writes a small picture for each name, in a translucent colour that depends on the name.
func (s studio) paint(names ...string) {
	for _, name := range names {
		shade := uint8(0)
		for _, c := range []byte(name) {
			shade = shade*31 + c
		}
		m := image.NewNRGBA(image.Rect(0, 0, 16, 16))
		draw.Draw(m, m.Rect, image.NewUniform(color.NRGBA{shade, 255 - shade, 90, 100}), image.Point{}, draw.Src)
		var file bytes.Buffer
		s.must(png.Encode(&file, m))
		s.put(name, file.String())
	}
}

func (s studio) borrow(name, fromCorpus string) {
	s.t.Helper()
	data, err := os.ReadFile(testenv.Corpus(s.t, fromCorpus))
	s.must(err)
	s.put(name, string(data))
}

func (s studio) borrowSample() {
	s.must(os.CopyFS(s.Path("sample"), os.DirFS(testenv.Corpus(s.t, "opentoonz"))))
}

func (s studio) project(dir string) {
	s.put(dir+"/"+filepath.Base(dir)+"_otprj.xml", `<project><version>70 1</version><folders><folder name="scenes" path="scenes"/>
		<folder name="drawings" path="drawings"/><folder name="extras" path="extras"/><folder name="palettes" path="palettes"/>
		<folder name="own" path="extras\\$scenepath"/></folders></project>`)
	s.put(dir+"/scenes/scenes.xml", `<parentProject type="projectFolder">".."</parentProject>`)
}

// shot returns a scene with a column for each path. Drawings 1 to n of a level are exposed if its path ends in |n,
// and else it is a still.
func shot(paths ...string) string {
	var levels, columns, terminal strings.Builder
	for i, path := range paths {
		path, count, numbered := strings.Cut(path, "|")
		cell := fmt.Sprintf(`0 2 <level id='%d'/>"-"0`, i+10)
		if numbered {
			cell = fmt.Sprintf(`0 %s <level id='%d'/>0001 1`, count, i+10)
		}
		if strings.HasSuffix(path, ".wav") {
			fmt.Fprintf(&levels, "<soundLevel id='%d'>L%d <type>sound</type><path>\"%s\"</path></soundLevel>\r\n", i+10, i, path)
			continue
		}
		fmt.Fprintf(&levels, "<level id='%d'>L%d <info dpix=\"16\" dpiy=\"16\"/><path>\"%s\"</path></level>\r\n", i+10, i, path)
		fmt.Fprintf(&columns, "<levelColumn id='%d'><cells><cell>%s</cell></cells><fx><Toonz_columnFx id='%d'></Toonz_columnFx></fx></levelColumn>\r\n",
			i+100_000, cell, i+200_000)
		fmt.Fprintf(&terminal, "<fxnode><Toonz_columnFx id='%d'/></fxnode>", i+200_000)
	}
	return fmt.Sprintf(`<tnz version="71.1"><generator>"OpenToonz 1.7.1"</generator>
<properties><cameras><camera><cameraSize>2 2</cameraSize><cameraRes>32 32</cameraRes></camera></cameras></properties>
<levelSet><levels>%s</levels></levelSet><xsheet><columns>%s</columns><pegbars><pegbar id="Camera1" activeboth="yes"></pegbar></pegbars>
<fxnodes><terminal>%s</terminal><xsheet><Toonz_xsheetFx id='1'></Toonz_xsheetFx></xsheet>
<output><Toonz_outputFx id='2'><ports><source><Toonz_xsheetFx id='1'/></source></ports></Toonz_outputFx></output></fxnodes></xsheet>
<history>"| #1 PRIVATE-PC someone |"</history></tnz>`, &levels, &columns, &terminal)
}

// findings is the part of the tools' results that tests read, with paths that start at the workspace.
type findings struct {
	Path                         string
	Healthy                      bool
	Counts                       map[string]int
	Missing, External, Resources []finding
	Problems, Backups, Repaired  []finding
	Projects, Scenes, Levels     []finding
	Notes                        []string
	NextOffset                   int `json:"next_offset"`
	text                         string
}

type finding struct {
	Scene, Path, Status, Reason, Message, Found, Kind, Project, Drawings string
	Matches                                                              []string
	Backups                                                              []any
}

func (s studio) ask(tool, args string, values ...any) (f findings) {
	s.t.Helper()
	data, err := json.Marshal(s.Call(tool, fmt.Sprintf(args, values...)).JSON)
	s.must(err)
	root := strings.ReplaceAll(s.Path("")+string(filepath.Separator), `\`, `\\`)
	f.text = strings.ReplaceAll(strings.ReplaceAll(string(data), root, ""), `\\`, "/")
	s.must(json.Unmarshal([]byte(f.text), &f))
	return f
}

func (s studio) validate(path string) findings {
	s.t.Helper()
	return s.ask("toonz_validate", `{"path": %q}`, path)
}

// expect checks that each finding, as "path status reason [matches]", holds the parts between the stars of a line.
func (s studio) expect(got []finding, want ...string) {
	s.t.Helper()
	if len(got) != len(want) {
		s.t.Fatalf("got %+v, want %q", got, want)
	}
	for i, f := range got {
		line := fmt.Sprintf("%s %s %s%s%s %v", f.Path, f.Status, f.Reason, f.Message, f.Found, f.Matches)
		for part := range strings.SplitSeq(want[i], "*") {
			if !strings.Contains(line, part) {
				s.t.Errorf("%q lacks %q", line, part)
			}
		}
	}
}

// tree returns the content of every file below a folder.
func (s studio) tree(dir string) map[string]string {
	s.t.Helper()
	files := map[string]string{}
	s.must(fs.WalkDir(os.DirFS(s.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = s.get(dir + "/" + name)
		}
		return err
	}))
	return files
}

func (s studio) same(want, got any) {
	s.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Error(diff)
	}
}
