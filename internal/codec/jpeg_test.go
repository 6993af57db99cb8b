package codec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/codec/jfif"
	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/testenv"
)

// mixed has both grain and hard edges.
func mixed(x, y, c int) uint16 { return scene(x, y, c)/2 + drawing(x, y, c)/2 }

// portable returns an opaque 8-bit picture as the PPM or PGM file that cjpeg reads.
func portable(m *pixel.Image) []byte {
	size, colors := m.Bounds().Size(), m.Layout().Colors()
	file := fmt.Appendf(nil, "P%d %d %d 255\n", 5+colors/3, size.X, size.Y)
	for i, sample := range samplesOf(m) {
		if i%4 < colors {
			file = append(file, byte(sample))
		}
	}
	return file
}

// djpeg returns what libjpeg makes of a file, and fails the test if it has anything to warn of.
func djpeg(t testing.TB, file []byte, options ...string) (out samples) {
	t.Helper()
	lines := bytes.SplitN(run(t, file, "djpeg -strict -rgb -pnm", append(options, "IN")...), []byte("\n"), 4)
	for rgb := range slices.Chunk(lines[3], 3) {
		out = append(out, 257*uint16(rgb[0]), 257*uint16(rgb[1]), 257*uint16(rgb[2]), 65535)
	}
	return out
}

// walk reads all of a file's segments. It returns nil if that shows damage, or the picture is large.
func walk(file []byte) *jpegReader {
	j, err := newJPEGReader(&source{file: io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))})
	if err != nil || j.size.X*j.size.Y > 1<<20 || j.readToEnd() != nil {
		return nil
	}
	return j
}

func (j *jpegReader) planes(pixels raster) [][]byte {
	planes := newPlanes(len(j.components), j.size.X*j.size.Y)
	pixels(image.Rectangle{Max: j.size}, planes)
	return planes
}

func wantOrdinary(t *testing.T, file []byte) {
	t.Helper()
	if _, err := walk(file).decodeOrdinary(t.Context()); err != nil {
		t.Fatalf("the file was left to the standard library: %v", err)
	}
}

func TestOrdinaryJPEGsMatchLibjpeg(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	// libjpeg does not interpolate chroma that is only two samples wide, so no width here is 3 or 4.
	for _, size := range []image.Point{{1, 1}, {2, 9}, {8, 8}, {17, 15}, {5, 700}, {257, 259}, {530, 31}, {20001, 3}} {
		for _, sampling := range []string{"-sample 1x1", "-sample 2x1", "-sample 1x2", "-sample 2x2", "-grayscale", "-grayscale -sample 2x2"} {
			options := fmt.Sprint(sampling, " -quality ", pick("3", "40", "75", "92", "100"), pick("", " -optimize"), " -restart ", pick("0", "0", "1", "1B", "7B"))
			sample := []func(x, y, c int) uint16{mixed, noise, drawing}[random.IntN(3)]
			if size.X <= 2 && sampling == "-sample 2x2" {
				sample = func(x, y, _ int) uint16 { return noise(x, y, 0) }
			}
			t.Run(fmt.Sprint(size, options), func(t *testing.T) {
				file := run(t, portable(paint(t, size, rgb8, sample)), "cjpeg "+options+" IN")
				wantOrdinary(t, file)
				wantClose(t, samplesOf(decode(t, file).Image), djpeg(t, file), 3)
			})
		}
	}
}

func TestOtherProgramsWriteOrdinaryJPEGs(t *testing.T) {
	t.Parallel()
	original := fileOf(t, paint(t, image.Pt(301, 283), rgb8, mixed), Options{Format: PNG})
	for _, command := range []string{
		"convert IN -quality 95 jpeg:-", "convert IN -quality 60 -sampling-factor 4:2:2 jpeg:-",
		"vips jpegsave IN OUT --Q 90", "vips jpegsave IN OUT --Q 80 --optimize-coding --restart-interval 5",
	} {
		file := run(t, original, command)
		wantOrdinary(t, file)
		wantClose(t, samplesOf(decode(t, file).Image), djpeg(t, file), 3)
	}
}

func TestJPEGIsDecodedAsExactlyAsByLibjpeg(t *testing.T) {
	t.Parallel()
	file := run(t, readFile(t, testenv.Corpus(t, "photos/van.jpg")), "jpegtran -crop 640x480+640+480 IN")
	wantOrdinary(t, file)
	exact := djpeg(t, file, "-dct", "float")
	if ours, theirs := psnr(samplesOf(decode(t, file).Image), exact), psnr(djpeg(t, file), exact); ours < theirs {
		t.Errorf("%.1f dB from libjpeg's most exact decoding, and its default has %.1f dB", ours, theirs)
	}
}

// checkOrdinary holds the fast decoder to this: what it accepts, the standard library accepts and reads alike.
func checkOrdinary(t *testing.T, file []byte) {
	j := walk(file)
	if j == nil {
		return
	}
	fast, err := j.decodeOrdinary(t.Context())
	if errors.Is(err, jfif.ErrUnusual) {
		return
	}
	standard, standardErr := j.decodeUnusual()
	if err != nil || standardErr != nil {
		t.Fatalf("got %v, and from the standard library %v, for %x", err, standardErr, file)
	}
	stored, err := j.ordinaryComponents(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got, want := j.planes(fast), j.planes(standard)
	for c := range got {
		// Levels that no picture can have overflow the standard library's integers. They show as clipped samples.
		if j.size.X%16+j.size.Y%16 != 0 || stored[c].clips(j.size) {
			continue
		}
		for i, v := range got[c] {
			if miss := int(v) - int(want[c][i]); max(miss, -miss) > 1 {
				t.Fatalf("sample %d of channel %d is %d, want %d, for %x", i, c, v, want[c][i], file)
			}
		}
	}
}

// clips looks at the samples as stored, since interpolation blends a clipped one away.
func (c component) clips(size image.Point) bool {
	rect := c.under(image.Rectangle{Max: size})
	planes := newPlanes(1, area(rect))
	c.samples(rect, planes)
	return slices.Contains(planes[0], 0) || slices.Contains(planes[0], 255)
}

func TestClippingIsSeenWhereInterpolationHidesIt(t *testing.T) {
	size := image.Pt(8, 2)
	for _, extreme := range []byte{0, 128, 255} {
		chroma := fullSize([]byte{128, extreme, 128, 128}, 4)
		chroma.scale = image.Pt(2, 2)
		blended := make([]byte, size.X*size.Y)
		chroma.upsample(blended, image.Rectangle{Max: size}, size, jpegRounding)
		if slices.Min(blended) == 0 || slices.Max(blended) == 255 {
			t.Fatalf("%d is not hidden in %v", extreme, blended)
		}
		if got, want := chroma.clips(size), extreme != 128; got != want {
			t.Errorf("with a sample of %d, clips is %t", extreme, got)
		}
	}
}

// ordinaryFiles have fitted codes with restarts, and the usual codes without, at qualities that fill blocks or not.
func ordinaryFiles(t testing.TB) (files [][]byte) {
	faint := func(x, y, c int) uint16 { return 24000 + mixed(x, y, c)/4 }
	for _, layout := range []pixel.Layout{rgb8, gray8} {
		for _, quality := range []int{30, 100} {
			file := fileOf(t, paint(t, image.Pt(32, 48), layout, faint), Options{Format: JPEG, Quality: quality})
			var again bytes.Buffer
			if err := jpeg.Encode(&again, decodeStandard(t, file), &jpeg.Options{Quality: quality}); err != nil {
				t.Fatal(err)
			}
			files = append(files, file, again.Bytes())
		}
	}
	return files
}

func decodeStandard(t testing.TB, file []byte) image.Image {
	t.Helper()
	m, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestChangedJPEGsAreJudgedAsByTheStandardLibrary(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for _, file := range ordinaryFiles(t) {
		wantOrdinary(t, file)
		for range 300 {
			changed, at := bytes.Clone(file), random.IntN(len(file))
			switch random.IntN(4) {
			case 0:
				changed[at] ^= 1 << random.IntN(8)
			case 1:
				changed[at] = byte(random.Uint32())
			case 2:
				changed = slices.Delete(changed, at, at+1)
			default:
				changed = slices.Insert(changed, at, 0xff, []byte{0, 0xff, markerRestart0, markerRestart7}[random.IntN(4)])
			}
			checkOrdinary(t, changed)
		}
	}
}

func FuzzOrdinaryJPEG(f *testing.F) {
	for _, file := range ordinaryFiles(f) {
		f.Add(file)
	}
	f.Fuzz(checkOrdinary)
}

func TestPaddingBeforeTheEndOfAJPEGIsOrdinary(t *testing.T) {
	for _, file := range ordinaryFiles(t) {
		padded := slices.Insert(bytes.Clone(file), len(file)-2, 0, 0, 0x55, 0xff, 0xff)
		wantOrdinary(t, padded)
		if !decode(t, padded).Image.Equal(decode(t, file).Image) {
			t.Error("padding changed the picture")
		}
	}
}

func TestJPEGIsAsGoodAndAsSmallAsLibjpegs(t *testing.T) {
	t.Parallel()
	// The rows of the stripe are not among those to which the codes are fitted.
	stripe := func(x, y, c int) uint16 { return max(drawing(3*x, 3*y, c), uint16(65535*min(y/32, 1))) }
	photo := decode(t, run(t, readFile(t, testenv.Corpus(t, "photos/jetty.jpg")), "djpeg -scale 5/8 -bmp IN")).Image
	for name, test := range map[string]struct {
		m       *pixel.Image
		quality int
		cjpeg   string
	}{
		"photo":   {photo, 90, "-optimize"},
		"coarse":  {photo, 20, "-optimize"},
		"noise":   {paint(t, image.Pt(208, 160), rgb8, noise), 100, "-optimize"},
		"drawing": {paint(t, image.Pt(400, 336), rgb8, drawing), 75, "-optimize"},
		"grey":    {paint(t, image.Pt(701, 533), gray8, scene), 90, "-optimize"},
		"stripe":  {paint(t, image.Pt(1600, 1200), rgb8, stripe), 90, ""},
	} {
		ours := fileOf(t, test.m, Options{Format: JPEG, Quality: test.quality})
		theirs := run(t, portable(test.m), fmt.Sprintf("cjpeg -baseline -quality %d %s IN", test.quality, test.cjpeg))
		original := samplesOf(test.m)
		got, want := psnr(djpeg(t, ours), original), psnr(djpeg(t, theirs), original)
		if got < want-0.05 || len(ours) > len(theirs)*102/100+400 {
			t.Errorf("%s: %.2f dB in %d bytes, and cjpeg has %.2f dB in %d", name, got, len(ours), want, len(theirs))
		}
	}
}

func TestJPEGOfAnySizeIsReadByTheStandardLibrary(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	sizes := []image.Point{{1, 1}, {JPEG.MaxSide(), 33}, {1, 3000}}
	for range 20 {
		sizes = append(sizes, image.Pt(1+random.IntN(300), 1+random.IntN(100)))
	}
	// Black and white at random have the largest levels, and lose nothing with the chroma.
	harsh := func(x, y, _ int) uint16 { return -(noise(x>>(y/8%4), y>>(y/8%4), 0) & 1) }
	for i, size := range sizes {
		m := paint(t, size, []pixel.Layout{rgb8, gray8}[i%2], harsh)
		wantClose(t, samplesOfStandard(decodeStandard(t, fileOf(t, m, Options{Format: JPEG, Quality: 100}))), samplesOf(m), 2)
	}
}

func TestJPEGIsTheSameOnAnyNumberOfCores(t *testing.T) {
	m := paint(t, image.Pt(900, 700), rgb8, mixed)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := fileOf(t, m, Options{Format: JPEG})
	if runtime.GOMAXPROCS(7); !bytes.Equal(fileOf(t, m, Options{Format: JPEG}), alone) {
		t.Error("the files differ")
	}
}

func TestLargeJPEGIsIndexedAlikeOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	// Guesses never fall into step with blocks that repeat, and run out of room where there is no detail.
	repeating := func(x, y, _ int) uint16 { return noise(x%8, y%8, 0) }
	uneven := func(x, y, c int) uint16 { return noise(x, min(y, 160), c) * uint16(1-min(y/160, 1)) }
	random := rand.New(rand.NewPCG(7, 8))
	for i, sample := range []func(x, y, c int) uint16{mixed, repeating, uneven} {
		var plain bytes.Buffer
		m := paint(t, image.Pt(1024, 400<<(i/2)), []pixel.Layout{rgb8, rgb8, gray8}[i], sample)
		if err := jpeg.Encode(&plain, decodeStandard(t, fileOf(t, m, Options{Format: JPEG, Quality: 100})), &jpeg.Options{Quality: 100}); err != nil {
			t.Fatal(err)
		}
		file := plain.Bytes()
		if len(file) < 3<<16 {
			t.Fatalf("%d bytes are too few to be shared", len(file))
		}
		end := len(file) - 2
		flipped := bytes.Clone(file)
		flipped[end-random.IntN(end/2)] ^= 1
		for _, file := range [][]byte{file, flipped, slices.Concat(file[:end], make([]byte, 1<<17), file[end:]), slices.Concat(file[:end-40], file[end:])} {
			read := func(cores int) [][]byte {
				runtime.GOMAXPROCS(cores)
				j := walk(file)
				pixels, err := j.decodeOrdinary(t.Context())
				if err != nil {
					return nil
				}
				return j.planes(pixels)
			}
			if !slices.EqualFunc(read(1), read(7), bytes.Equal) {
				t.Errorf("picture %d in %d bytes differs", i, len(file))
			}
		}
		wantOrdinary(t, file)
	}
}

func TestHalvedJPEGLiesWhereTheWholeOneDoes(t *testing.T) {
	t.Parallel()
	wave := func(x, y, c int) uint16 {
		return uint16(32768 + 24000*math.Sin(float64(x)/23+float64(c))*math.Cos(float64(y)/19))
	}
	original := portable(paint(t, image.Pt(601, 323), rgb8, wave))
	for turn := 1; turn <= 8; turn++ {
		sampling := []string{"-sample 2x2", "-sample 2x1", "-sample 1x2", "-sample 1x1", "-grayscale"}[turn%5]
		exif := ifd.New(binary.BigEndian)
		exif.SetInts(ifd.Orientation, ifd.Short, turn)
		file := slices.Insert(run(t, original, "cjpeg -quality 98 "+sampling+" IN"), 2, appendSegment(nil, markerEXIF, meta.EXIFPrefix, exif.Marshal())...)
		whole := decode(t, file).Image
		for longest, want := range map[int]int{700: 601, 300: 601, 200: 301, 100: 151, 50: 76, 1: 76} {
			picture, err := DecodeFor(t.Context(), bytes.NewReader(file), int64(len(file)), nil, longest)
			if err != nil {
				t.Fatal(err)
			}
			half := picture.Image
			if got := max(half.Bounds().Dx(), half.Bounds().Dy()); got != want || picture.Size != whole.Bounds().Size() {
				t.Fatalf("for %d px the longer side is %d of %v, want %d", longest, got, picture.Size, want)
			}
			inner := half.Bounds().Inset(4)
			got, err := pixel.Render(t.Context(), half, inner)
			shrunk, shrinkErr := resample.Transform(t.Context(), whole, picture.Placement.Inverse(), inner)
			if err = errors.Join(err, shrinkErr); err != nil {
				t.Fatal(err)
			}
			if match := psnr(samplesOf(got), samplesOf(shrunk)); match < 44 {
				t.Errorf("orientation %d, %s, for %d px: %.1f dB from shrinking the whole picture", turn, sampling, longest, match)
			}
		}
	}
}
