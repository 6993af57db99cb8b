package edit_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

func (s studio) putJPEG(name string, m image.Image) {
	s.t.Helper()
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, m, nil); err != nil {
		s.t.Fatal(err)
	}
	s.Put(name, encoded.Bytes())
}

func TestExportReportsTheFileAsItIs(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":100,"height":60,"depth":16,"background":"red"}`)
	for args, want := range map[string]string{
		`{"path":"a.png"}`:                                     "png 100×60×16",
		`{"path":"new folder/B.PNG","depth":8}`:                "png 100×60×8",
		`{"path":"a.jpeg","width":50}`:                         "jpeg 50×30×8",
		`{"path":"a.tif","width":10,"height":20}`:              "tiff 10×20×16",
		`{"path":"a.webp","lossless":true}`:                    "webp 100×60×8",
		`{"format":"tiff","width":500,"height":30,"fit":true}`: "tiff 50×30×16",
	} {
		r := s.do("document_export", "%s", args)
		data := s.read(r.Path)
		m, format, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, args, fmt.Sprintf("%s %d×%d×%d", r.Format, r.Width, r.Height, r.Depth), want)
		equal(t, "the file of "+args, []any{format, m.Bounds(), fmt.Sprintf("%x", sha256.Sum256(data))}, []any{r.Format, rect(0, 0, r.Width, r.Height), r.SHA256})
		hasColor(t, args, m, 0, 0, red)
	}
}

func TestExportQuality(t *testing.T) {
	s := newStudio(t)
	s.putPNG("noise.png", noise(64, 64))
	s.do("document_open", `{"path":"noise.png"}`)
	for _, format := range []string{"jpeg", "webp"} {
		size := func(quality int) int {
			return len(s.read(s.do("document_export", `{"format":%q,"quality":%d}`, format, quality).Path))
		}
		if low, high := size(20), size(95); 3*low > 2*high {
			t.Errorf("a %s has %d bytes at quality 20 and %d at 95", format, low, high)
		}
	}
}

func TestAnExportWithoutAPathLosesNothing(t *testing.T) {
	s := newStudio(t)
	s.putJPEG("photo.jpg", noise(20, 20))
	s.do("document_open", `{"path":"photo.jpg"}`)
	first, second := s.do("document_export", `{}`), s.do("document_export", `{}`)
	equal(t, "the folder and name", []string{filepath.Base(filepath.Dir(first.Path)), filepath.Base(first.Path)}, []string{"easel-out", "photo.jpg"})
	equal(t, "a second export has the same path", second.Path == first.Path, false)
	s.do("document_crop", `{"width":21}`)
	equal(t, "the format for transparency", s.do("document_export", `{}`).Format, "png")

	s = newStudio(t)
	s.do("document_create", `{"width":5,"height":5,"name":"../a/b: c?"}`)
	equal(t, "the folder for an odd name", filepath.Base(filepath.Dir(s.do("document_export", `{}`).Path)), "easel-out")
}

func TestAFailedCallUsesUpNoName(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":4,"height":4,"name":"a"}`)
	s.Refuse(fault.LayerNotFound, "batch", `{"steps":[{"tool":"document_export"},{"tool":"layer_delete","args":{"layer":"absent"}}]}`)
	equal(t, "the name", filepath.Base(s.do("document_export", `{}`).Path), "a.png")
}

func TestExportMetadata(t *testing.T) {
	program := testenv.Program(t, "exiftool")
	s := newStudio(t)
	exiftool := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), program, args...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(out)), " ")
	}
	s.putJPEG("photo.jpg", noise(20, 10))
	exiftool("-Artist=Studio", "-GPSLatitude=12.5", "-Orientation#=6", s.Path("photo.jpg"))
	equal(t, "the upright width", s.do("document_open", `{"path":"photo.jpg"}`).Width, 10)
	// The metadata must come through the journal too.
	s = studio{s.Another(), t}
	for _, c := range []struct {
		args, tags     string
		exif, location bool
	}{
		{`{}`, "Studio", true, false},
		{`{"metadata":"all"}`, "Studio 12.5", true, true},
		{`{"metadata":"none"}`, "", false, false},
	} {
		r := s.do("document_export", "%s", c.args)
		equal(t, "the tags for "+c.args, exiftool("-n", "-s3", "-Artist", "-GPSLatitude", r.Path), c.tags)
		equal(t, fmt.Sprint("exif in ", r.Kept), slices.Contains(r.Kept, "exif"), c.exif)
		equal(t, fmt.Sprint("location in ", r.Dropped), slices.Contains(r.Dropped, "location"), !c.location)
	}
}

func TestPreviewsFitEveryClient(t *testing.T) {
	s := newStudio(t)
	s.putPNG("noise.png", noise(2100, 1400))
	s.do("document_open", `{"path":"noise.png"}`)
	for args, want := range map[string]image.Point{
		`{}`: {1024, 683}, `{"max_size":2000}`: {2000, 1333}, `{"region":[0,0,420,420]}`: {420, 420}, `{"region":[2000,0,500,50]}`: {100, 50},
	} {
		answer := s.Call("preview", args)
		picture := answer.Images[0]
		config, format, err := image.DecodeConfig(bytes.NewReader(picture.Data))
		if err != nil || len(picture.Data) > 600_000 || picture.MediaType != "image/"+format {
			t.Errorf("%s: %d bytes of %s, called %s (%v)", args, len(picture.Data), format, picture.MediaType, err)
		}
		equal(t, "the size of "+args, image.Pt(config.Width, config.Height), want)
		equal(t, "the reported width of "+args, answer.JSON["width"], any(float64(want.X)))
	}
	r := s.do("preview", `{"region":[2000,-10,500,60],"max_size":25}`)
	equal(t, "region and scale", []any{r.Region.Rectangle(), r.Scale}, []any{rect(2000, 0, 100, 50), 0.25})
}

func TestPreviewsShowTransparency(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":20,"height":20,"background":"#00000080","mode":"gray"}`)
	equal(t, "transparent", s.do("preview", `{}`).Transparent, true)
	hasColor(t, "a light square", s.previewed(`{}`), 0, 0, color.NRGBA{127, 127, 127, 255})
	hasColor(t, "a dark square", s.previewed(`{}`), 8, 0, color.NRGBA{102, 102, 102, 255})
	hasColor(t, "a background", s.previewed(`{"background":"red"}`), 8, 0, color.NRGBA{127, 0, 0, 255})
}
