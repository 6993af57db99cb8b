package test

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/testenv"
)

// demo runs a demo that must succeed, and returns the pictures that it says it made.
func (u *user) demo(args ...string) (before, after *image.NRGBA) {
	u.t.Helper()
	output := u.run(binary, append([]string{"demo"}, args...)...)
	steps, made, _ := strings.Cut(output, "Made:\n")
	for _, tool := range []string{"document_open", "document_crop", "document_resize", "adjust", "layer_duplicate", "text", "preview", "history", "document_export"} {
		if !regexp.MustCompile(`\d ms +` + tool).MatchString(steps) {
			u.t.Errorf("no time for %s in\n%s", tool, output)
		}
	}
	first, second, _ := strings.Cut(made, "\n")
	before, after = readPicture(u.t, strings.TrimSpace(first)), readPicture(u.t, strings.TrimSpace(second))
	if want := image.Rect(0, 0, 1600, 900); before.Rect != want || after.Rect != want {
		u.t.Fatalf("the pictures are %v and %v", before.Rect, after.Rect)
	}
	// The caption is white on dark, whatever the picture.
	var white, dark int
	for x := 580; x < 1020; x++ {
		switch c := after.NRGBAAt(x, 830); {
		case c == color.NRGBA{255, 255, 255, 255}:
			white++
		case max(c.R, c.G, c.B) < 128 && c.A > 128:
			dark++
		}
	}
	if white < 50 || dark < 200 {
		u.t.Errorf("a row through the caption has %d white pixels and %d dark ones", white, dark)
	}
	return before, after
}

func (u *user) wantDocuments(count int) {
	u.t.Helper()
	if open := u.call("document_list", "{}").Documents; len(open) != count {
		u.t.Errorf("want %d open documents, got %+v", count, open)
	}
}

func TestDemoRunsTwiceBesideTheUsersWork(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.call("document_create", `{"width": 30, "height": 20}`)
	before, after := u.demo()
	if mean, _ := difference(before, after, image.Rect(0, 0, 1600, 500)); mean < 3 {
		t.Errorf("the edit changed the sky by only %.1f levels", mean)
	}
	if _, again := u.demo(); !bytes.Equal(again.Pix, after.Pix) {
		t.Error("the second run made another picture")
	}
	want := []string{"easel-out", "easel-out/demo-2-after.png", "easel-out/demo-2-before.png", "easel-out/demo-after.png", "easel-out/demo-before.png"}
	if got := u.files(); !slices.Equal(got, want) {
		t.Errorf("the workspace holds %q", got)
	}
	u.wantDocuments(1)
	if own := u.call("document_info", "{}"); own.Width != 30 || len(own.Layers) != 1 {
		t.Errorf("the user's document is now %+v", own)
	}
}

func TestDemoEditsAPhotoOutsideTheWorkspace(t *testing.T) {
	t.Parallel()
	u, photo := newUser(t), testenv.Corpus(t, "photos/van.jpg")
	original := readFile(t, photo)
	before, _ := u.demo(photo)
	u.run(testenv.Program(t, "convert"), photo, "-gravity", "center", "-crop", "2048x1152+0+0", "+repage", "-resize", "1600x900", "want.png")
	if mean, _ := difference(before, readPicture(t, u.path("want.png")), before.Rect); mean > 1 {
		t.Errorf("the framing differs from ImageMagick's by %.2f levels", mean)
	}
	if !bytes.Equal(readFile(t, photo), original) {
		t.Error("the photo was changed")
	}
}

func TestDemoTakesAnyPicture(t *testing.T) {
	t.Parallel()
	for name, picture := range map[string]image.Image{
		"one pixel":   filled(1, 1, color.NRGBA{200, 30, 30, 255}),
		"portrait":    filled(90, 400, color.White),
		"grey":        &image.Gray{Pix: bytes.Repeat([]byte{150}, 60*40), Stride: 60, Rect: image.Rect(0, 0, 60, 40)},
		"transparent": filled(64, 64, color.Transparent),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u, path := newUser(t), filepath.Join(t.TempDir(), name+" 写真.PNG")
			writePNG(t, path, picture)
			before, after := u.demo(path)
			want := color.NRGBAModel.Convert(picture.At(0, 0)).(color.NRGBA)
			if got := before.NRGBAAt(800, 450); got != want || after.NRGBAAt(800, 450).A != want.A {
				t.Errorf("the middle is %v before and %v after, in a picture of %v", got, after.At(800, 450), want)
			}
			// A document is seen only from a workspace that holds its file.
			u.env = append(u.env, "EASEL_WORKSPACE="+filepath.Dir(path))
			u.wantDocuments(0)
		})
	}
}

func TestDemoHonoursSettings(t *testing.T) {
	t.Parallel()
	u, elsewhere := newUser(t), newUser(t)
	writePNG(t, u.path("photo.png"), noise(64, 48, 1))
	u.env = append(u.env, "EASEL_JOB_AFTER=1ms")
	u.demo("--workspace", elsewhere.dir, "photo.png")
	if here, there := u.files(), elsewhere.files(); len(here) != 1 || len(there) != 3 {
		t.Errorf("the working directory holds %q, and the workspace %q", here, there)
	}
}

func TestFailedDemoLeavesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	writePNG(t, u.path("photo.png"), noise(64, 48, 1))
	check(t, os.WriteFile(u.path("notes.jpg"), []byte("Buy more blue."), 0o600))
	for code, args := range map[string][]string{
		"FILE_NOT_FOUND":    {"absent.jpg"},
		"NOT_AN_IMAGE":      {"notes.jpg"},
		"PERMISSION_DENIED": {"photo.png", "--allow", "read", "--allow", "edit"},
		"LIMIT_EXCEEDED":    {"photo.png", "--limits-layers", "2"},
		"INVALID_SETTINGS":  {"photo.png", "--toolsets", "eddit"},
	} {
		if o := u.easel(append([]string{"demo"}, args...)...); o.status != 1 || !strings.Contains(o.stderr, code) {
			t.Errorf("%q: want %s, got %+v", args, code, o)
		}
		u.wantDocuments(0)
		if files := u.files(); len(files) != 2 {
			t.Errorf("%q left %q", args, files)
		}
	}
}
