//go:build linux

package test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/testenv"
)

// photo is a JPEG, and the same pixels in libvips's own uncompressed format, which stands for an open document.
type photo struct {
	size       image.Point
	jpeg, vips string
}

// eachSize runs a benchmark on photos of three sizes.
func eachSize(b *testing.B, run func(*testing.B, photo)) {
	for _, size := range []image.Point{{866, 578}, {6000, 4000}, {12248, 8165}} {
		b.Run(fmt.Sprintf("%.3gMP", float64(size.X*size.Y/100_000)/10), func(b *testing.B) {
			u := newUser(b)
			u.mosaic("photo.jpg", size)
			u.run(testenv.Program(b, "vips"), "copy", "photo.jpg", "photo.v")
			run(b, photo{size, u.path("photo.jpg"), u.path("photo.v")})
		})
	}
}

// user returns one who has the photo's files.
func (p photo) user(b *testing.B) *user {
	u := newUser(b)
	for _, path := range []string{p.jpeg, p.vips} {
		check(b, os.Link(path, u.path(filepath.Base(path))))
	}
	return u
}

const (
	open    = `{"path": "photo.jpg"}`
	discard = `{"discard": true}`
	undo    = `{"action": "undo"}`
)

func curves(lift int, more string) string {
	return fmt.Sprintf(`{"kind": "curves", "points": [[0, 0], [128, %d], [255, 255]], "preview": true %s}`, 130+lift%50, more)
}

func BenchmarkLaunch(b *testing.B) {
	b.Run("tools_list", func(b *testing.B) {
		u := newUser(b)
		measure(b, func(m samples) {
			var s *server
			m.time("ms", func() {
				s = u.serve()
				_, err := s.session.ListTools(b.Context(), nil)
				check(b, err)
			})
			time.Sleep(100 * time.Millisecond)
			m.add("idle-MB", s.megabytes("VmRSS"))
			s.stop()
		})
	})
	b.Run("call", func(b *testing.B) {
		u, vips := newUser(b), testenv.Program(b, "vips")
		measure(b, func(m samples) {
			m.time("ms", func() { u.call("document_list", "{}") })
			m.time("vips-ms", func() { u.run(vips, "black", "pixel.v", "1", "1") })
		})
	})
}

// BenchmarkAdjust times an adjustment together with its 1024 px preview.
func BenchmarkAdjust(b *testing.B) {
	eachSize(b, func(b *testing.B, p photo) {
		b.Run("first", func(b *testing.B) {
			u := p.user(b)
			measure(b, func(m samples) {
				s := u.serve()
				s.call("document_open", open)
				m.call(s, "adjust", curves(0, ""))
				s.call("document_close", discard)
				s.stop()
			})
		})
		b.Run("new_layer", func(b *testing.B) {
			s := p.user(b).serve()
			s.call("document_open", open)
			s.call("adjust", curves(0, ""))
			measure(b, func(m samples) {
				m.call(s, "adjust", curves(1+len(m["ms"]), ""))
				s.call("history", undo)
			})
		})
		b.Run("changed", func(b *testing.B) {
			s := p.user(b).serve()
			s.call("document_open", open)
			layer := fmt.Sprintf(`, "layer": %q`, s.call("adjust", curves(0, "")).Layer)
			measure(b, func(m samples) { m.call(s, "adjust", curves(1+len(m["ms"]), layer)) })
		})
		b.Run("command_line", func(b *testing.B) {
			u := p.user(b)
			u.call("document_open", open)
			measure(b, func(m samples) {
				m.program(b, "", u.command(binary, "call", "adjust", curves(0, "")))
				u.call("history", undo)
			})
		})
	})
}

// task is a call, and the command by which libvips makes the same pixels or the same kind of file, if there is one.
type task struct {
	name, tool, args, vips string
	// output is the file that both write.
	output string
}

func (t task) compare(b *testing.B, m samples, u *user) {
	if t.output != "" {
		m.file(b, "", u.path(t.output))
	}
	if t.vips == "" {
		return
	}
	m.program(b, "vips-", u.command(testenv.Program(b, "vips"), strings.Fields(t.vips)...))
	if t.output != "" {
		m.file(b, "vips-", u.path(t.output))
	} else {
		check(b, os.Remove(u.path("out.v")))
	}
}

// Easel writes JPEG with subsampled colour, and TIFF with Deflate. Its blur reaches over four deviations, so libvips
// is asked for three, where the curve has fallen to 0.011, rather than its usual 1.8.
const (
	asJPEG = "out.jpg[Q=90,subsample_mode=on]"
	asTIFF = "out.tif[compression=deflate,predictor=horizontal]"
	blur8  = "8 --min-ampl=0.011"
)

func export(name, output, vipsOutput string) task {
	return task{"export_" + name, "document_export", fmt.Sprintf(`{"path": %q}`, output), "copy photo.v " + vipsOutput, output}
}

func (p photo) tools() []task {
	w, h := p.size.X, p.size.Y
	return []task{
		{name: "crop", tool: "document_crop", args: `{"aspect": "16:9", "trim": true}`, vips: fmt.Sprintf("crop photo.v out.v 0 %d %d %d", (h-w*9/16)/2, w, w*9/16)},
		{name: "resize", tool: "document_resize", args: fmt.Sprintf(`{"width": %d}`, w*34/100), vips: "resize photo.v out.v 0.34"},
		{name: "blur", tool: "filter", args: `{"kind": "gaussian_blur", "radius": 8}`, vips: "gaussblur photo.v out.v " + blur8},
		{name: "select", tool: "select", args: fmt.Sprintf(`{"shape": "ellipse", "feather": %d}`, w/100)},
		{name: "text", tool: "text", args: `{"text": "Harbour lights at the end of the day"}`},
		export("jpeg", "out.jpg", asJPEG),
		export("png", "out.png", "out.png"),
		export("tiff", "out.tif", asTIFF),
		export("webp", "out.webp", "out.webp[Q=90]"),
	}
}

// BenchmarkTool times single tools on an open document, through a running server and through a process for each call.
func BenchmarkTool(b *testing.B) {
	eachSize(b, func(b *testing.B, p photo) {
		opening := task{vips: "copy photo.jpg out.v"}
		b.Run("open/mcp", func(b *testing.B) {
			u := p.user(b)
			measure(b, func(m samples) {
				s := u.serve()
				m.call(s, "document_open", open)
				s.call("document_close", discard)
				s.stop()
				opening.compare(b, m, u)
			})
		})
		b.Run("open/command_line", func(b *testing.B) {
			u := p.user(b)
			measure(b, func(m samples) {
				m.program(b, "", u.command(binary, "call", "document_open", open))
				u.call("document_close", discard)
			})
		})
		for _, t := range p.tools() {
			b.Run(t.name+"/mcp", func(b *testing.B) {
				s := p.user(b).serve("--job-after", "1h")
				s.call("document_open", open)
				measure(b, func(m samples) {
					if m.call(s, t.tool, t.args); t.output == "" {
						s.call("history", undo)
					}
					t.compare(b, m, s.user)
				})
			})
			b.Run(t.name+"/command_line", func(b *testing.B) {
				u := p.user(b)
				u.call("document_open", open)
				measure(b, func(m samples) {
					if m.program(b, "", u.command(binary, "call", t.tool, t.args)); t.output == "" {
						u.call("history", undo)
					} else {
						m.file(b, "", u.path(t.output))
					}
				})
			})
		}
	})
}

// BenchmarkFileToFile gives each program one process to turn a JPEG into another file, which is what libvips is for.
func BenchmarkFileToFile(b *testing.B) {
	eachSize(b, func(b *testing.B, p photo) {
		toJPEG, width := step("document_export", `{"path": "out.jpg"}`), p.size.X*34/100
		job := func(name, vips string, steps ...string) task {
			return task{name, "batch", batchOf(step("document_open", open), strings.Join(steps, ","), step("document_close", discard)), vips, "out.jpg"}
		}
		for _, t := range []task{
			job("recompress", "copy photo.jpg "+asJPEG, toJPEG),
			job("resize", fmt.Sprintf("thumbnail photo.jpg %s %d", asJPEG, width), step("document_resize", fmt.Sprintf(`{"width": %d}`, width)), toJPEG),
			job("thumbnail", "thumbnail photo.jpg "+asJPEG+" 400", step("document_export", `{"path": "out.jpg", "width": 400}`)),
			job("blur", "gaussblur photo.jpg "+asJPEG+" "+blur8, step("filter", `{"kind": "gaussian_blur", "radius": 8}`), toJPEG),
		} {
			b.Run(t.name, func(b *testing.B) {
				u := p.user(b)
				measure(b, func(m samples) {
					m.program(b, "", u.command(binary, "call", t.tool, t.args))
					t.compare(b, m, u)
				})
			})
		}
	})
}
