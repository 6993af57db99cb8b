package scene

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/tnz"
)

const rich = `<tnz framecount="999" version="71.1"><generator>"OpenToonz 1.7.1"</generator>
<properties>
  <cameras><camera><cameraRes>100 50</cameraRes></camera><camera><cameraSize>4 3</cameraSize><cameraRes>640 480</cameraRes></camera></cameras>
  <outputs><output name="main"><range>2 9</range><step>2</step><fps>12.5</fps><path>"+outputs\\.tif"</path>
    <clapperboardSettings><active>1</active><duration>8</duration><item><imgPath>0 "+extras/logo.png"</imgPath></item>
    <item><imgPath>1 "library.png"</imgPath></item></clapperboardSettings></output></outputs>
</properties>
<levelSet><levels>
  <level id='1'>nan<info dpiType="image"/><path>"+drawings/A.tlv"</path><scannedPath>"+inputs/A..tif"</scannedPath></level>
  <soundLevel id='2'>"a song"<type>sound</type><path>"C:\\song.wav"</path></soundLevel>
  <childLevel id='3'><xsheet id='4'><columns><levelColumn id='5'><cells>
    <cell>0 40 <level id='6'>bg<path>"bg.png"</path></level>"-"0</cell></cells></levelColumn></columns></xsheet><name>sub</name></childLevel>
</levels></levelSet>
<xsheet><columns>
  <levelColumn id='7'><status>2</status><cells><cell>3 4 <level id='1'/>0001 2</cell><cell>7 5 <childLevel id='3'/>0001 1</cell></cells></levelColumn>
  <soundColumn id='8'>0.5 1 <SoundCells>2 0 100 <soundLevel id='2'/></SoundCells>0</soundColumn>
  <soundTextColumn id='9'><cells><cell>"10-14" 1 <soundTextLevel id='10'>notes</soundTextLevel></cell></cells></soundTextColumn>
</columns><pegbars>
  <pegbar id="Camera1"></pegbar><pegbar id="Camera2" activeboth="yes"><camera><cameraRes>1 1</cameraRes></camera></pegbar>
  <pegbar id="Col1"><name>hero</name><x><keyframes><F><prev>0</prev>0 "/data/x.txt" 0 inch</F></keyframes></x></pegbar>
</pegbars><fxnodes><internal><STD_blurFx id='11'><params><level>1</level></params><name>Blur1</name></STD_blurFx></internal></fxnodes></xsheet>
</tnz>`

func read(text string, nesting int) (*Scene, error) {
	doc, err := tnz.Parse([]byte(text), 512)
	if err != nil {
		return nil, err
	}
	return Read(doc, nesting)
}

func TestRead(t *testing.T) {
	s, err := read(rich, 1)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(s.Frames, s.Camera, s.Output, s.Effects, s.Flaws)}
	for _, l := range s.Levels {
		got = append(got, fmt.Sprintf("%s %s %d", l.Name, l.Kind, len(l.Cells)))
	}
	for _, c := range s.Columns {
		got = append(got, fmt.Sprintf("%s %s %t %d", c.Name, c.Kind, c.Hidden, c.Cells[0].Row))
	}
	for _, r := range s.References {
		got = append(got, fmt.Sprintf("%s %s", r.Role, r.Path))
	}
	want := []string{
		"15 {640 480 4 3} {12.5 3 10 2 1 +outputs/.tif 0 false 0 8} [{STD_blurFx Blur1}] []",
		"nan toonz_raster 1", "a song sound 1", "sub sub_xsheet 1", "bg raster 1", "notes note 1",
		"hero level true 3", " sound false 102", " note false 10",
		"clapperboard +extras/logo.png", "level +drawings/A.tlv", "scan +inputs/A..tif", "level C:/song.wav", "level bg.png", "curve /data/x.txt",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFlaws(t *testing.T) {
	for _, c := range [][3]string{
		{` version="71.1"`, "", "line 1: the scene has no valid version"},
		{"<prev>0", "<prev>-nan(ind)", "line 20: <prev> holds -nan(ind)"},
		{"<cameras>", "<hGuides>1 inf</hGuides><cameras>", "line 3: <hGuides> holds inf"},
		{"<step>2</step>", "<timestretch>25 0</timestretch>", "line 4: time is stretched from 25 to 0"},
		{"<level id='1'/>", "<level id='77'/>", "line 15: the level with the id 77"},
		{"<status>2</status>", "<folderIds>2</folderIds>", "line 15: OpenToonz does not know the tag <folderIds>"},
		{"soundTextColumn", "folderColumn", "line 17: OpenToonz does not know the column <folderColumn>"},
		{`<path>"bg.png"</path>`, "", `line 12: the level "bg" has no path`},
	} {
		text := strings.ReplaceAll(rich, c[0], c[1])
		if s, err := read(text, 1); err != nil || len(s.Flaws) != 1 || !strings.HasPrefix(s.Flaws[0], c[2]) {
			t.Errorf("got %v and %v, want %s", s.Flaws, err, c[2])
		}
		if s, _ := read(strings.Replace(text, "OpenToonz", "Tahoma2D", 1), 1); strings.Contains(c[1], "folder") != (len(s.Flaws) == 0) {
			t.Errorf("with %s, Tahoma2D's scene has the flaws %v", c[1], s.Flaws)
		}
	}
}

func TestNesting(t *testing.T) {
	if _, err := read(rich, 0); fault.CodeOf(err) != fault.LimitExceeded {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := read(strings.Replace(rich, "<cell>0 40", "<cell>0 1 <childLevel id='3'/>1 0</cell><cell>1 40", 1), 64); fault.CodeOf(err) != fault.FileDamaged {
		t.Errorf("inside itself: %v", err)
	}
}

func TestPaletteReferences(t *testing.T) {
	doc, err := tnz.Parse([]byte(`<palette><refImgPath>"D:\\model.png"</refImgPath><styles>
		<style>paper 4 "paper.bmp" 0</style> <style>_1 "|-g-1" "@was" _4 4 "+extras\\it\'s.png" 0</style> <style>red 3 4 0 0 255</style>
		<style>ink 4001 "classic/ink.myb" 0</style> <style>own 4001 "$scenefolder/own.myb" 0</style></styles></palette>`), 1)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range PaletteReferences(doc) {
		got = append(got, fmt.Sprintf("%s %s", r.Role, r.Path))
	}
	if diff := cmp.Diff([]string{"color_model D:/model.png", "library textures/paper.bmp", "texture +extras/it's.png", "brush $scenefolder/own.myb"}, got); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(rich)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := read(text, 8)
		if fault.CodeOf(err) == fault.Internal {
			t.Fatal(err)
		} else if err != nil || s.Doc.Compressed() {
			return
		}
		for _, r := range s.References {
			if !strings.HasPrefix(text[r.Value.Offset:], r.Value.Raw) {
				t.Fatalf("%s is not where it is said to be", r.Value.Raw)
			}
		}
	})
}

// BenchmarkRead parses and interprets scenes that are half cells and half keyframes, laid out as OpenToonz does.
func BenchmarkRead(b *testing.B) {
	for _, megabytes := range []int{3, 30} {
		var levels, columns, pegbars strings.Builder
		for n := 1; columns.Len()+pegbars.Len() < megabytes<<20; n++ {
			fmt.Fprintf(&levels, "      <level id='%d'>\n        A%[1]d \n        <path>\n          \"+drawings/A%[1]d.tlv\"\n        </path>\n      </level>\n", n)
			columns.WriteString("      <levelColumn>\n        <cells>\n")
			fmt.Fprintf(&pegbars, "      <pegbar id=\"Col%d\">\n        <x>\n          <keyframes>\n", n)
			for row := range 200 {
				fmt.Fprintf(&columns, "          <cell>\n            %d 2 <level id='%d'/>%04d 0 \n          </cell>\n", 2*row, n, row+1)
				fmt.Fprintf(&pegbars, "            <S>\n              %d 1.23456 0.33333 -0.5 \n            </S>\n", 2*row)
			}
			columns.WriteString("        </cells>\n      </levelColumn>\n")
			pegbars.WriteString("          </keyframes>\n        </x>\n      </pegbar>\n")
		}
		data := fmt.Appendf(nil, `<tnz version="71.1"><levelSet><levels>%s</levels></levelSet><xsheet><columns>%s</columns><pegbars>%s</pegbars></xsheet></tnz>`,
			&levels, &columns, &pegbars)
		b.Run(fmt.Sprintf("%dMB", megabytes), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				doc, err := tnz.Parse(data, 64)
				if err != nil {
					b.Fatal(err)
				}
				if s, err := Read(doc, 64); err != nil || s.Frames != 400 {
					b.Fatal(err)
				}
			}
		})
	}
}
