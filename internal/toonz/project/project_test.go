package project

import (
	"testing"

	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
)

func read(t *testing.T, text []byte) *Project {
	t.Helper()
	doc, err := tnz.Parse(text, 1)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Read("/p/p_otprj.xml", doc)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDecode(t *testing.T) {
	full := read(t, []byte(`<project><folders>
		<folder name="scenes" path="scenes"/> <folder name="drawings" path="art" useScenePath="yes"/>
		<folder name="extras" path="x\\$scenepath"/> <folder name="inputs" path="$scenename/in"/>
		<folder name="shared" path="D:\\shared"/> <folder name="up" path="../up"/> <folder name="own" path="$project"/>
	</folders></project>`))
	empty := read(t, []byte(`<project></project>`))
	const nested, top = "/p/scenes/seq/s1.tnz", "/p/scenes/s1.tnz"
	for _, c := range []struct {
		project           *Project
		scene, path, want string
	}{
		{full, nested, "+drawings/a.tlv", "/p/art/a.tlv"},
		{full, nested, "+extras/a.png", "/p/x/seq/s1/a.png"},
		{full, nested, "+inputs/a.png", "/p/seq/s1/in/a.png"},
		{full, "/p/other/s1.tnz", "+extras/a.png", "/p/x/p/other/s1/a.png"},
		{full, nested, "+shared/a.png", "D:/shared/a.png"},
		{full, nested, "+up/a.png", "/p/../up/a.png"},
		{full, nested, "+own/a.png", "/p/$project/a.png"},
		{full, nested, "+unknown/a.png", "/p/+unknown/a.png"},
		{full, nested, "a/+drawings/b.png", "/p/a/+drawings/b.png"},
		{full, nested, "$scenepath/a.png", "/p/$scenepath/a.png"},
		{full, nested, "$scenefolder/a.png", "/p/scenes/seq/a.png"},
		{full, nested, "C:/a.png", "C:/a.png"},
		{empty, top, "+drawings/a.tlv", "/p/drawings/a.tlv"},
		{empty, nested, "+drawings/a.tlv", "/p/scenes/seq/a.tlv"},
		{nil, top, "$scenefolder/a.png", "/p/scenes/a.png"},
		{nil, top, "+drawings/a.tlv", ""},
	} {
		if got := c.project.Decode(c.scene, c.path); got != c.want {
			t.Errorf("%s in %s is %q, want %q", c.path, c.scene, got, c.want)
		}
	}
}

func TestNewProjectKeepsTheNamingRule(t *testing.T) {
	old := read(t, []byte(`<project><filePathProperties><useStandard>0</useStandard>
		<acceptNonAlphabetSuffix>1</acceptNonAlphabetSuffix><letterCountForSuffix>3</letterCountForSuffix></filePathProperties></project>`))
	p := read(t, Text(old, "背景", "drawings"))
	if p.Naming() != (level.Naming{Custom: true, AnyScript: true, Letters: 3}) || len(p.Folders) != len(Usual)+1 || p.Decode("", "+背景/a") != "/p/背景/a" {
		t.Errorf("got %+v", p)
	}
}

func FuzzProject(f *testing.F) {
	f.Add(`<project><folders><folder name="scenes" path="s"/><folder name="a" path="..\\b\\$scenepath" useScenePath="yes"/></folders>
		<filePathProperties><useStandard>0</useStandard><letterCountForSuffix>2</letterCountForSuffix></filePathProperties></project>`, "+a/b.0012c.png")
	f.Fuzz(func(t *testing.T, text, path string) {
		doc, err := tnz.Parse([]byte(text), 1)
		if err != nil {
			return
		}
		p, err := Read("/p/p_otprj.xml", doc)
		if err != nil {
			return
		}
		if decoded := p.Decode("/p/s/one.tnz", tnz.CleanPath(path)); decoded != "" && !IsAbsolute(decoded) {
			t.Errorf("%q stands for the relative path %q", path, decoded)
		}
		if name, drawing := p.Naming().Split(path); drawing == level.Unnumbered && name != path || drawing != level.Unnumbered && !level.IsSequence(name) {
			t.Errorf("%q is drawing %v of %q", path, drawing, name)
		}
		if copied := read(t, Text(p)); copied.Naming() != p.Naming() {
			t.Errorf("a new project names files by %+v, not %+v", copied.Naming(), p.Naming())
		}
	})
}
