package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

var (
	rgb8        = pixel.Layout{Depth: pixel.Depth8}
	rgba8       = pixel.Layout{Depth: pixel.Depth8, Alpha: true}
	gray8       = pixel.Layout{Depth: pixel.Depth8, Gray: true}
	rgba16      = pixel.Layout{Depth: pixel.Depth16, Alpha: true}
	exportTypes = []Format{JPEG, PNG, TIFF, WebP}
)

func allLayouts() (layouts []pixel.Layout) {
	for i := range 8 {
		layouts = append(layouts, pixel.Layout{Depth: pixel.Depth8 << (i & 1), Gray: i&2 != 0, Alpha: i&4 != 0})
	}
	return layouts
}

// paint makes a picture from a function that gives 16-bit samples. Alpha is channel 3.
func paint(t testing.TB, size image.Point, layout pixel.Layout, sample func(x, y, channel int) uint16) *pixel.Image {
	t.Helper()
	m, err := pixel.FromRows(t.Context(), image.Rectangle{Max: size}, layout, func(y int, rows [][]byte) {
		for c, row := range rows {
			if c == layout.Colors() {
				c = 3
			}
			for x := range size.X {
				if v := sample(x, y, c); layout.Depth == pixel.Depth8 {
					row[x] = byte(v >> 8)
				} else {
					binary.LittleEndian.PutUint16(row[2*x:], v)
				}
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func noise(x, y, channel int) uint16 {
	h := uint32(x)*0x9e3779b1 ^ uint32(y)*0x85ebca6b ^ uint32(channel+1)*0xc2b2ae35
	h = (h ^ h>>15) * 0x2c1b3c6d
	return uint16((h ^ h>>12) * 0x297a2d39 >> 16)
}

// scene is like a photograph: slow colour, grain, and alpha that runs from none to full.
func scene(x, y, channel int) uint16 {
	wave := func(v int) int { return max(v%1024-512, 512-v%1024) }
	if channel == 3 {
		return uint16(min(max(wave(40*x+9*y)-128, 0)*257, 65535))
	}
	return uint16(4000 + 50*wave(x*(channel+1)+y) + 50*wave(y*(3-channel)+x/2) + int(noise(x, y, 0))/64 + int(noise(x, y, channel+1))/256)
}

// drawing is flat art with hard edges.
func drawing(x, y, channel int) uint16 {
	if channel == 3 {
		return uint16(65535 * min((x/23+y/17)%3, 1))
	}
	return noise((x+y/3)/37, y/29, channel)
}

func encode(t testing.TB, m *pixel.Image, o Options) ([]byte, Report) {
	t.Helper()
	var file bytes.Buffer
	report, err := Encode(t.Context(), &file, m, o)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), report
}

func fileOf(t testing.TB, m *pixel.Image, o Options) []byte {
	t.Helper()
	file, _ := encode(t, m, o)
	return file
}

func tryDecode(t testing.TB, file []byte) (*Picture, error) {
	return Decode(t.Context(), bytes.NewReader(file), int64(len(file)), nil)
}

// decode also checks that Probe tells the truth about the file.
func decode(t testing.TB, file []byte) *Picture {
	t.Helper()
	picture, err := tryDecode(t, file)
	if err != nil {
		t.Fatal(err)
	}
	header, err := Probe(bytes.NewReader(file), int64(len(file)))
	got := Header{picture.Format, picture.Image.Bounds().Max, picture.Image.Layout()}
	got.Layout.Alpha = got.Layout.Alpha || header.Layout.Alpha
	if err != nil || header != got {
		t.Fatalf("Probe gave %+v, %v, and the picture is %+v", header, err, got)
	}
	return picture
}

func wantCode(t testing.TB, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %s %v, want %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func wantNote(t testing.TB, notes []string, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, "\n"), words) {
		t.Errorf("no note says %q in %q", words, notes)
	}
}

// samples are red, green, blue and straight alpha at 16 bits, the form in which pictures are compared.
type samples []uint16

func samplesOf(m *pixel.Image) samples {
	block := pixel.NewBlock(m.Bounds(), rgba16)
	defer block.Release()
	m.Read(block)
	out := make(samples, 4*len(block.Alpha))
	for i := range out {
		out[i] = uint16(block.Planes[i%4][i/4]*65535 + 0.5)
	}
	return out
}

func samplesOfStandard(m image.Image) (out samples) {
	for y := m.Bounds().Min.Y; y < m.Bounds().Max.Y; y++ {
		for x := m.Bounds().Min.X; x < m.Bounds().Max.X; x++ {
			if c, ok := m.At(x, y).(color.NRGBA); ok {
				out = append(out, uint16(c.R)*257, uint16(c.G)*257, uint16(c.B)*257, uint16(c.A)*257)
				continue
			}
			c := color.NRGBA64Model.Convert(m.At(x, y)).(color.NRGBA64)
			out = append(out, c.R, c.G, c.B, c.A)
		}
	}
	return out
}

// wantClose takes its tolerance in 8-bit steps.
func wantClose(t testing.TB, got, want samples, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d pixels, want %d", len(got)/4, len(want)/4)
	}
	for i := range got {
		if math.Abs(float64(got[i])-float64(want[i])) > tolerance*257 {
			t.Fatalf("pixel %d is %v, want %v", i/4, got[i&^3:][:4], want[i&^3:][:4])
		}
	}
}

// psnr compares the colours of the pixels that want shows.
func psnr(got, want samples) float64 {
	var sum, count float64
	for i := range want {
		if i%4 < 3 && want[i|3] > 0 {
			miss := (float64(got[i]) - float64(want[i])) / 65535
			sum, count = sum+miss*miss, count+1
		}
	}
	return -10 * math.Log10(sum/count)
}

// run gives a program a file as IN, and returns the file OUT if the command names it, or else what it prints.
func run(t testing.TB, file []byte, command string, more ...string) []byte {
	t.Helper()
	dir, args := t.TempDir(), append(strings.Fields(command), more...)
	if err := os.WriteFile(filepath.Join(dir, "IN"), file, 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, args[0]), args[1:]...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	if written, _ := filepath.Glob(filepath.Join(dir, "OUT*")); len(written) > 0 {
		return readFile(t, written[0])
	}
	return printed
}

// magick returns what ImageMagick makes of a file's first picture.
func magick(t testing.TB, file []byte, options ...string) samples {
	t.Helper()
	raw := run(t, file, fmt.Sprintf("convert IN[0] %s -auto-orient -set colorspace sRGB -depth 16 -endian LSB rgba:-", strings.Join(options, " ")))
	out := make(samples, len(raw)/2)
	if _, err := binary.Decode(raw, binary.LittleEndian, []uint16(out)); err != nil {
		t.Fatal(err)
	}
	return out
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func systemProfile(t testing.TB, name string) string {
	return testenv.File(t, "/usr/share/color/icc/ghostscript/"+name, "libgs-common")
}
