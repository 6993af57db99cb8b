package layered_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/testenv"
)

// fetchCorpus copies the files that the canvas edits, or else the others, and returns their names.
func (s studio) fetchCorpus(layered bool) (names []string) {
	corpus := os.DirFS(testenv.Corpus(s.t, "psd"))
	for _, path := range slices.Concat(must(fs.Glob(corpus, "*.ps[db]")), must(fs.Glob(corpus, "*/*.ps[db]"))) {
		data := must(fs.ReadFile(corpus, path))
		if must(psd.Open(bytes.NewReader(data), int64(len(data)))).Layered() == layered {
			names = append(names, strings.ReplaceAll(path, "/", " "))
			s.Put(names[len(names)-1], data)
		}
	}
	return names
}

// required says which files must match: those of each blend mode and of the adjustments that the tools offer.
func required(name string) bool {
	if strings.HasPrefix(name, "blend-modes ") {
		return !strings.Contains(name, "dissolve")
	}
	return strings.HasPrefix(name, "layers ") || strings.HasPrefix(name, "adjustments ") && !strings.Contains(name, "nested")
}

func TestPhotoshopsFiles(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	names := s.fetchCorpus(true)
	originals := s.psdTools(names...)
	t.Run("match or are refused", func(t *testing.T) { checkPictures(t, names, originals) })
	t.Run("survive a save", func(t *testing.T) { checkSaves(t, names, originals) })
}

func checkPictures(t *testing.T, names []string, originals []facts) {
	t.Parallel()
	s := newStudio(t)
	s.fetchCorpus(true)
	var total, matched, listed, caught int
	for i, file := range originals {
		name, want := names[i], file.merged()
		s.open(name)
		if off := s.export("").off(want, 1); off > 0 {
			t.Errorf("%s: unedited, %.2f%% of it is not the stored picture", name, 100*off)
		}
		s.recomposite()
		_, err := s.Try("document_export", `{"path":"look.png","overwrite":true}`)
		switch code := fault.CodeOf(err); {
		case code == "" && !readPNG(s.Path("look.png")).matches(want):
			t.Errorf("%s is exported wrong", name)
		case code != "" && (code != fault.Unsupported || required(name)):
			t.Errorf("%s is refused: %v", name, err)
		case file.Mode != "RGB" || file.Depth != 8:
		case err == nil:
			total, matched = total+1, matched+1
		case onlyMismatches(s.do("document_info", `{}`).Layers):
			total, caught = total+1, caught+1
			t.Logf("%s differs in %.2f%%", name, 100*s.export(`,"approximate":true`).off(want, 3))
		default:
			total, listed = total+1, listed+1
			t.Logf("%s: %.200v", name, err)
		}
		s.do("document_close", `{"discard":true}`)
	}
	t.Logf("of %d 8-bit RGB files, %d match, %d are refused for a feature, and %d for differing from their stored picture", total, matched, listed, caught)
	if matched < 170 {
		t.Errorf("only %d of %d files match", matched, total)
	}
}

func onlyMismatches(layers []*host.Layer) bool {
	for layer := range host.Walk(layers) {
		if layer.Visible && slices.ContainsFunc(layer.Unrendered, func(gap string) bool { return !strings.Contains(gap, "differs from") }) {
			return false
		}
	}
	return true
}

func checkSaves(t *testing.T, names []string, originals []facts) {
	t.Parallel()
	s := newStudio(t)
	s.fetchCorpus(true)
	var saved []string
	for _, name := range names {
		s.open(name)
		// Every other file is edited, so that its picture is made again.
		if len(saved)%2 == 1 {
			s.recomposite()
		}
		saved = append(saved, fmt.Sprint(len(saved), filepath.Ext(name)))
		s.do("document_save", `{"path":%q,"approximate":true}`, saved[len(saved)-1])
		s.do("document_close", `{}`)
	}
	for i, after := range s.psdTools(saved...) {
		name, before := names[i], originals[i]
		before.Resources = maps.Clone(before.Resources)
		// These speak of the layers and channels, and are written anew.
		rewritten := []int{1006, 1024, 1026, 1045, 1053, 1069, 1072, 1077, 1007, 1044}
		if edited := i%2 == 1; edited {
			rewritten, after.Layers = append(rewritten, 1028, 1036, 1057, 1058, 1060, 1061, 4700), after.Layers[:len(after.Layers)-1]
			if len(before.Layers) == 0 {
				after.Layers = before.Layers
			}
			if after.TruePicture && !after.merged().matches(before.merged()) {
				t.Errorf("%s: the saved picture is wrong", name)
			}
		} else if rewritten = append(rewritten, 4700); after.merged().off(before.merged(), 1) > 0 {
			t.Errorf("%s: the stored picture changed", name)
		}
		for _, resources := range []map[int]string{before.Resources, after.Resources} {
			maps.DeleteFunc(resources, func(id int, _ string) bool { return slices.Contains(rewritten, id) })
		}
		forgetDrawnFills(before.Layers, after.Layers)
		after.path, after.TruePicture = before.path, true
		if diff := cmp.Diff(before, after, cmp.AllowUnexported(facts{})); diff != "" {
			t.Errorf("%s changed:\n%s", name, diff)
		}
	}
}

// forgetDrawnFills allows for the fills that Photoshop stored without pixels, and Easel with them.
func forgetDrawnFills(before, after []layerFacts) {
	for i := range min(len(before), len(after)) {
		if before[i].Box == nil && (before[i].Kind == "shape" || strings.HasSuffix(before[i].Kind, "fill")) {
			after[i].Box, after[i].Pixels = nil, ""
		}
		forgetDrawnFills(before[i].Layers, after[i].Layers)
	}
}

func TestOtherColorModesAreRefusedOrConvertedExactly(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, name := range s.fetchCorpus(false) {
		if !strings.Contains(name, "index") && !strings.Contains(name, "bitmap") {
			s.Refuse(fault.Unsupported, "document_open", fmt.Sprintf(`{"path":%q}`, name))
			continue
		}
		s.open(name)
		if off := s.export("").off(s.psdTools(name)[0].merged(), 0); off > 0 {
			t.Errorf("%s: %.0f%% of it is not what psd-tools reads", name, 100*off)
		}
		if saved := s.do("document_save", `{}`); !saved.says("indexed or a bitmap") {
			t.Errorf("%s is converted with the notes %q", name, saved.Notes)
		}
		s.do("document_close", `{}`)
	}
}
