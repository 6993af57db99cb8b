package codec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/adler32"
	"image"
	"image/png"
	"io"
	"slices"
	"testing"

	"golang.org/x/image/tiff"
	"golang.org/x/image/webp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/testenv"
)

func TestLosslessFormatsKeepEverySample(t *testing.T) {
	t.Parallel()
	readers := map[Format]func(io.Reader) (image.Image, error){PNG: png.Decode, TIFF: tiff.Decode, WebP: webp.Decode}
	for _, layout := range allLayouts() {
		for name, sample := range map[string]func(x, y, c int) uint16{"noise": noise, "scene": scene, "drawing": drawing} {
			for _, size := range []image.Point{{1, 1}, {1, 40}, {40, 1}, oddSize} {
				m := paint(t, size, layout, sample)
				for format, read := range readers {
					t.Run(fmt.Sprint(format, layout, name, size), func(t *testing.T) {
						file := fileOf(t, m.Moved(image.Pt(-300, 7)), Options{Format: format, Lossless: true})
						got, tolerance := decode(t, file).Image, 0.0
						if format.MaxDepth() < layout.Depth {
							tolerance = 0.5
						} else if format != WebP && !got.Equal(m) {
							t.Errorf("came back as another picture, of %+v", got.Layout())
						}
						wantClose(t, samplesOf(got), samplesOf(m), tolerance)
						if format == TIFF && layout.Gray && layout.Alpha {
							return // x/image cannot read that; ImageMagick does below.
						}
						other, err := read(bytes.NewReader(file))
						if err != nil {
							t.Fatal(err)
						}
						wantClose(t, samplesOfStandard(other), samplesOf(m), tolerance)
					})
				}
			}
		}
	}
}

func TestBandsJoinForOtherReaders(t *testing.T) {
	t.Parallel()
	mixed := func(x, y, c int) uint16 { return []func(x, y, c int) uint16{scene, drawing, noise}[y/200%3](x, y, c) }
	for _, test := range []struct {
		format Format
		layout pixel.Layout
	}{
		{PNG, rgb8}, {PNG, rgba16}, {WebP, rgba8},
		{TIFF, rgb8}, {TIFF, pixel.Layout{Depth: pixel.Depth16, Gray: true, Alpha: true}},
	} {
		m := paint(t, image.Pt(901, 620), test.layout, mixed)
		file := fileOf(t, m, Options{Format: test.format, Lossless: true, Metadata: Metadata{EXIF: sampleMetadata().EXIF}})
		if !decode(t, file).Image.Equal(m) {
			t.Errorf("%v came back changed", test)
		}
		wantClose(t, magick(t, file, "-regard-warnings"), samplesOf(m), 0)
	}
}

func TestJPEGIsMattedOnWhite(t *testing.T) {
	t.Parallel()
	m := paint(t, image.Pt(75, 333), rgba16, scene)
	file, report := encode(t, m, Options{Format: JPEG, Quality: 100})
	wantNote(t, report.Notes, "matted on white")
	wantNote(t, report.Notes, "8 bits")
	want := magick(t, fileOf(t, m, Options{Format: PNG}), "-background white -flatten")
	if got := psnr(magick(t, run(t, file, "djpeg -strict IN")), want); got < 40 {
		t.Errorf("%.1f dB from the picture on white", got)
	}
}

func TestLossyWebPKeepsAlphaAndFollowsQuality(t *testing.T) {
	t.Parallel()
	for _, size := range []image.Point{{1, 1}, {17, 16}, {301, 283}} {
		for _, layout := range []pixel.Layout{gray8, rgba8} {
			m := paint(t, size, layout, scene)
			want := samplesOf(m)
			for quality, least := range map[int]float64{1: 24, 50: 35, 100: 43} {
				got := samplesOf(decode(t, fileOf(t, m, Options{Format: WebP, Quality: quality})).Image)
				if psnr(got, want) < least {
					t.Errorf("%v %+v at quality %d: %.1f dB", size, layout, quality, psnr(got, want))
				}
				for i := 3; i < len(got); i += 4 {
					if got[i] != want[i] {
						t.Fatalf("%v: the alpha of pixel %d changed", size, i/4)
					}
				}
			}
		}
	}
}

func TestLossyWebPIsCloseToLibwebp(t *testing.T) {
	t.Parallel()
	m := decode(t, run(t, readFile(t, testenv.Corpus(t, "photos/jetty.jpg")), "djpeg -scale 3/8 -bmp IN")).Image
	ours, theirs := fileOf(t, m, Options{Format: WebP}), run(t, fileOf(t, m, Options{Format: PNG}), "cwebp -quiet -q 90 IN -o OUT")
	decoded := magick(t, run(t, ours, "dwebp -quiet IN -pam -o OUT"))
	wantClose(t, samplesOf(decode(t, ours).Image), decoded, 1)
	got, want := psnr(decoded, samplesOf(m)), psnr(magick(t, theirs), samplesOf(m))
	if got < want-1 || len(ours) > len(theirs)*125/100 {
		t.Errorf("%.1f dB in %d bytes, and cwebp has %.1f dB in %d", got, len(ours), want, len(theirs))
	}
}

func TestPNGSizeIsNearTheStandardLibrarys(t *testing.T) {
	t.Parallel()
	for name, sample := range map[string]func(x, y, c int) uint16{"scene": scene, "drawing": drawing} {
		ours := fileOf(t, paint(t, image.Pt(700, 400), rgb8, sample), Options{Format: PNG})
		m, err := png.Decode(bytes.NewReader(ours))
		var theirs bytes.Buffer
		if err = errors.Join(err, png.Encode(&theirs, m)); err != nil {
			t.Fatal(err)
		}
		// Flat art comes to a hundredth of its raw size either way, so a few bytes are a large share of it.
		if len(ours) > theirs.Len()*110/100+2000 {
			t.Errorf("%s takes %d bytes against %d", name, len(ours), theirs.Len())
		}
	}
}

func TestFiltersMatchTheirDefinitions(t *testing.T) {
	const length = 1003
	row, above, got := make([]byte, length), make([]byte, length), make([]byte, length)
	for i := range row {
		row[i], above[i] = byte(noise(i, 0, 0))>>(i/200), byte(noise(i, 1, 0))>>(i/200)
	}
	for filter := range filterPaeth + 1 {
		for _, step := range []int{1, 3, 8} {
			filter.apply(got, row, above, step)
			for i := range row {
				a, b, c := 0, int(above[i]), 0
				if i >= step {
					a, c = int(row[i-step]), int(above[i-step])
				}
				away := func(v int) int { return max(a+b-c-v, v-a-b+c) }
				nearest := slices.MinFunc([]int{a, b, c}, func(p, q int) int { return away(p) - away(q) })
				if want := row[i] - byte([]int{0, a, b, (a + b) / 2, nearest}[filter]); got[i] != want {
					t.Fatalf("filter %d, step %d: byte %d is %d, want %d", filter, step, i, got[i], want)
				}
			}
		}
	}
}

func TestJoinAdler(t *testing.T) {
	data := bytes.Repeat([]byte{255, 3, 200}, 70000)
	for _, cut := range []int{0, 1, 65521, len(data)} {
		if got := joinAdler(adler32.Checksum(data[:cut]), adler32.Checksum(data[cut:]), len(data)-cut); got != adler32.Checksum(data) {
			t.Errorf("cut at %d gave %#x", cut, got)
		}
	}
}

func TestProfilesAreKept(t *testing.T) {
	t.Parallel()
	profile, err := adobeRGB.profile()
	if err != nil {
		t.Fatal(err)
	}
	// Long enough for three JPEG segments.
	long := append(bytes.Clone(profile.Bytes()), make([]byte, 150000)...)
	copy(long, bigEndianPair(len(long), 0)[:4])
	for _, format := range exportTypes {
		// A grey picture must become RGB to carry this profile.
		file, report := encode(t, paint(t, oddSize, gray8, scene), Options{Format: format, Profile: long, Policy: None})
		if !bytes.Equal(decode(t, file).Profile, long) || !slices.Equal(report.Kept, []string{"profile"}) {
			t.Errorf("%s lost the profile, and kept %q", format, report.Kept)
		}
		file, report = encode(t, paint(t, oddSize, rgb8, scene), Options{Format: format, Profile: []byte("nonsense")})
		if decode(t, file).Profile != nil || !slices.Equal(report.Dropped, []string{"profile"}) {
			t.Errorf("%s took a bad profile, and dropped %q", format, report.Dropped)
		}
	}
}

func TestGreyProfile(t *testing.T) {
	t.Parallel()
	grey := readFile(t, systemProfile(t, "sgray.icc"))
	for _, format := range exportTypes {
		file := fileOf(t, paint(t, oddSize, gray8, scene), Options{Format: format, Profile: grey})
		picture := decode(t, file)
		if !bytes.Equal(run(t, file, "exiftool -b -icc_profile IN"), picture.Profile) {
			t.Errorf("%s: ExifTool finds another profile", format)
		}
		profile, err := icc.Parse(picture.Profile)
		if err != nil {
			t.Fatal(err)
		}
		if isGrey := format != WebP; picture.Image.Layout().Gray != isGrey || (profile.Space() == icc.Gray) != isGrey {
			t.Errorf("%s has %+v with a profile for %s", format, picture.Image.Layout(), profile.Space())
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestEncodeFailures(t *testing.T) {
	m := paint(t, oddSize, rgb8, scene)
	for _, test := range []struct {
		m     *pixel.Image
		o     Options
		code  fault.Code
		words string
	}{
		{m, Options{Format: GIF}, fault.Unsupported, "gif"},
		{m, Options{Format: JPEG, Quality: 101}, fault.OutOfRange, "101"},
		{m, Options{Format: JPEG, Lossless: true}, fault.InvalidArgument, "lossless"},
		{m, Options{Format: PNG, Policy: "some"}, fault.InvalidArgument, "some"},
		{pixel.Solid(image.Rectangle{}, rgb8, pixel.Color{}), Options{Format: PNG}, fault.InvalidState, "no pixels"},
		{pixel.Solid(image.Rect(0, 0, 1, 16384), rgb8, pixel.Color{}), Options{Format: WebP}, fault.LimitExceeded, "16383"},
	} {
		_, err := Encode(t.Context(), fullDisk{}, test.m, test.o)
		wantCode(t, err, test.code, test.words)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range exportTypes {
		if _, err := Encode(cancelled, io.Discard, m, Options{Format: format}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: cancelling gave %v", format, err)
		}
		if _, err := Encode(t.Context(), fullDisk{}, m, Options{Format: format}); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: a full disk gave %v", format, err)
		}
	}
}

func TestExportFormat(t *testing.T) {
	for path, want := range map[string]Format{"a.JPG": JPEG, "a.b.jfif": JPEG, "é f.Png": PNG, `C:\x\a.TIFF`: TIFF, "a.webp": WebP} {
		got, err := ExportFormat(path)
		if again, _ := ExportFormat("x" + got.Extension()); err != nil || got != want || again != want {
			t.Errorf("%s gave %q, %v", path, got, err)
		}
	}
	_, err := ExportFormat("a.gif")
	wantCode(t, err, fault.Unsupported, ".gif")
	_, err = ExportFormat("v1.2/photo")
	wantCode(t, err, fault.InvalidArgument, "no extension")
}
