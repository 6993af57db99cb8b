package test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/image/font/gofont/goregular"

	"github.com/easel/easel/internal/testenv"
)

// python runs a script under test/client, with the interpreter that has the official SDK.
func (u *user) python(script string, args ...string) outcome {
	u.t.Helper()
	sdk, err := filepath.EvalSymlinks(testenv.Program(u.t, "mcp"))
	check(u.t, err)
	path := filepath.Join(testenv.Root(u.t), "test", "client", script)
	// Reading the script tells the test cache of it.
	readFile(u.t, path)
	return finish(u.command(filepath.Join(filepath.Dir(sdk), "python3"), append([]string{path}, args...)...))
}

// mainJobInMagick is what main-job.js does. A natural spline through (0, 0), (128, 160) and (255, 255) is the
// diagonal plus 32 × (3t − t³)/2, where t runs from 0 at either end to 1 in the middle.
const mainJobInMagick = `photo.jpg -crop 6000x3375+0+312 +repage -filter Lanczos -resize 2048x1152!
	( +clone -modulate 100,0
		( -size 2048x1152 xc:black -fill white -draw @ellipse -blur 100x30 -evaluate multiply 0.4 -alpha off )
		-compose CopyOpacity -composite ) -compose Over -composite -alpha off
	( -size 1x256 gradient:black-white -fx tt=min(j/128,(255-j)/127);(j+16*(3*tt-tt^3))/255 ) -clut
	-font ./go.ttf -pointsize 96 -fill #ffe080 -annotate +100+1091 @caption
	-depth 8 -quality 10 want.png`

func TestMainJobThroughTheOfficialSDKs(t *testing.T) {
	t.Parallel()
	u, convert := newUser(t), testenv.Program(t, "convert")
	u.mosaic("photo.jpg", image.Pt(6000, 4000))
	check(t, os.WriteFile(u.path("go.ttf"), goregular.TTF, 0o600))
	args, phrases := strings.Fields(mainJobInMagick), strings.NewReplacer("@ellipse", "ellipse 1023.5,575.5 700,400 0,360", "@caption", "Harbour lights")
	for i := range args {
		args[i] = phrases.Replace(args[i])
	}
	u.run(convert, args...)

	for _, sdk := range []struct {
		name, script string
		run          func(u *user, script string, args ...string) outcome
	}{{"TypeScript", "main-job.js", (*user).node}, {"Python", "main_job.py", (*user).python}} {
		for _, transport := range []string{"stdio", "HTTP"} {
			t.Run(sdk.name+" on "+transport, func(t *testing.T) {
				t.Parallel()
				client, server := newUser(t), []string{binary}
				check(t, os.WriteFile(client.path("photo.jpg"), readFile(t, u.path("photo.jpg")), 0o600))
				if transport == "HTTP" {
					site := client.serveHTTP()
					server = []string{site.mcp, site.token}
				}
				client.judgeMainJob(sdk.run(client, sdk.script, server...), u.path("want.png"))
			})
		}
	}
}

// judgeMainJob compares the export and the preview with the picture that ImageMagick made.
func (u *user) judgeMainJob(o outcome, reference string) {
	t := u.t
	if o.status != 0 {
		t.Fatalf("%+v", o)
	}
	told := parse[struct {
		Caption struct {
			Bounds struct{ X, Y, Width, Height int }
		}
		Exported answer
	}](t, o.stdout)
	got := readPicture(t, told.Exported.Path)
	if got.Rect != image.Rect(0, 0, 2048, 1152) || told.Exported.Width != 2048 {
		t.Fatalf("the export is %v, and was reported as %+v", got.Rect, told.Exported)
	}

	want := readPicture(t, reference)
	b := told.Caption.Bounds
	for _, c := range []struct {
		what  string
		area  image.Rectangle
		mean  float64
		worst int
	}{
		// ImageMagick clips Lanczos's overshoot between its two passes.
		{"above the caption", image.Rect(0, 0, 2048, b.Y), 0.75, 20},
		// The two programs place and smooth glyphs a little differently.
		{"in the caption", image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height), 8, 255},
	} {
		mean, worst := difference(got, want, c.area)
		if t.Logf("%s: off by %.2f on average, and %d at worst", c.what, mean, worst); c.area.Empty() || mean > c.mean || worst > c.worst {
			t.Errorf("%s, %v, the export is not ImageMagick's picture", c.what, c.area)
		}
	}

	if preview := readPicture(t, u.path("preview.jpg")); preview.Rect != image.Rect(0, 0, 1024, 576) {
		t.Fatalf("the preview is %v", preview.Rect)
	}
	// Reducing both averages out the preview's compression.
	u.run(testenv.Program(t, "convert"), reference, "preview.jpg", "-scale", "128x", "small-%d.png")
	mean, _ := difference(readPicture(t, u.path("small-0.png")), readPicture(t, u.path("small-1.png")), image.Rect(0, 0, 128, 72))
	if t.Logf("the preview is off by %.2f on average", mean); mean > 2 {
		t.Error("the preview is not ImageMagick's picture")
	}
}
