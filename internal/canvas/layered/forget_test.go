package layered_test

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
	"github.com/easel/easel/internal/testenv"
)

func TestASaveHoldsOnlyTheFilesThatItsLayersUse(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	name := s.fetch("placedLayer.psd")
	objects := slices.DeleteFunc(s.open(name).Layers, func(l *host.Layer) bool { return l.Kind != host.SmartObjectLayer })
	var links []string
	for i := range len(objects) + 1 {
		if i > 0 {
			s.do("layer_delete", `{"layer":%q}`, objects[i-1].ID)
		}
		s.do("document_save", `{"path":"saved.psd","overwrite":true}`)
		s.psdTools("saved.psd")
		file := must(os.ReadFile(s.Path("saved.psd")))
		if i == len(objects) && (bytes.Contains(file, []byte("filePath")) || bytes.Contains(file, []byte("8BIMlnk"))) {
			t.Error("links or paths are left")
		}
		s.Put("copy.psd", file)
		s.rewrite("copy.psd", func(d *psd.Document) {
			var used []string
			for _, record := range psd.Records(d.Layers) {
				if ids := setting.Links(record.Blocks); len(ids) > 0 {
					used = append(used, ids[0])
				}
			}
			if i == 0 {
				links = used
			}
			for _, id := range links {
				if held := bytes.Contains(d.Blocks.Pack(), []byte(id)); held != slices.Contains(used, id) {
					t.Errorf("after %d deletions, holding %s is %v", i, id, held)
				}
			}
		})
	}
	if len(links) < 2 {
		t.Errorf("the file has only the links %q", links)
	}
}

func TestASaveForgetsDeletedText(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	name := s.fetch("text.psd")
	layers := s.open(name).Layers
	s.recomposite()
	for layer := range host.Walk(layers) {
		if layer.Kind == host.PhotoshopTextLayer {
			s.do("layer_delete", `{"layer":%q}`, layer.ID)
		}
	}
	s.do("document_save", `{"path":"saved.psd"}`)
	for _, holder := range []string{"8BIMTxt2", "TextLayers"} {
		if !bytes.Contains(must(os.ReadFile(s.Path(name))), []byte(holder)) || bytes.Contains(must(os.ReadFile(s.Path("saved.psd"))), []byte(holder)) {
			t.Errorf("%s is not in the original alone", holder)
		}
	}
}

func TestAnEditCorrectsAPSDsMetadata(t *testing.T) {
	t.Parallel()
	exiftool := func(args ...string) string {
		return string(must(exec.CommandContext(t.Context(), testenv.Program(t, "exiftool"), args...).Output()))
	}
	s := newStudio(t)
	name := s.fetch("text.psd")
	s.open(name)
	s.do("document_export", `{"path":"small.jpg","width":40}`)
	s.do("document_close", `{}`)
	exiftool("-overwrite_original", "-EXIF:Artist=Studio", "-EXIF:ExifImageWidth=400", "-EXIF:ThumbnailImage<="+s.Path("small.jpg"), s.Path(name))
	s.open(name)
	s.do("document_resize", `{"width":50}`)
	result := s.do("document_save", `{"path":"saved.psd"}`)
	got := exiftool("-s3", "-Artist", "-EXIF:ExifImageWidth", "-ThumbnailImage", "-PhotoshopThumbnail", s.Path("saved.psd"))
	if strings.Join(strings.Fields(got), " ") != "Studio 50" || !slices.Contains(result.Dropped, "thumbnail") {
		t.Errorf("the file has %q, and %q is dropped", got, result.Dropped)
	}
}

func TestLinksInUseKeepTheirBytes(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, name := range s.fetchCorpus(true) {
		data := must(os.ReadFile(s.Path(name)))
		if !bytes.Contains(data, []byte("8BIMSoL")) {
			continue
		}
		s.rewrite(name, func(d *psd.Document) {
			used := map[string]bool{}
			for _, record := range psd.Records(d.Layers) {
				for _, id := range setting.Links(record.Blocks) {
					used[id] = true
				}
			}
			kept := setting.WithOnlyLinks(d.Blocks, used)
			for _, block := range d.Blocks {
				if got := kept.Find(block.Key).Data; !bytes.Equal(got, block.Data) {
					t.Errorf("%s: %s has %d bytes of its %d", name, block.Key, len(got), len(block.Data))
				}
			}
		})
	}
}
