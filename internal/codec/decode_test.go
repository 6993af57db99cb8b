package codec

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	standard "image/color/palette"
	"image/gif"
	"io"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

func TestCorpusMatchesImageMagick(t *testing.T) {
	t.Parallel()
	for folder, pattern := range map[string]string{
		"images/pngsuite": "*.png", "images/orientation": "*.jpg", "photos": "tulips.jpg", "opentoonz/BG": "*bush1.tif",
	} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, folder), pattern))
		if len(paths) == 0 {
			t.Errorf("%s has no %s", folder, pattern)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				t.Parallel()
				file := readFile(t, path)
				// The standard library's inverse cosine transform rounds differently from libjpeg's.
				tolerance := map[string]float64{".jpg": 4, ".tif": 1}[filepath.Ext(path)]
				wantClose(t, samplesOf(decode(t, file).Image), magick(t, file), tolerance)
			})
		}
	}
}

// smallFiles has one file of each kind that needs no other program.
func smallFiles(t testing.TB) map[string][]byte {
	size := image.Pt(19, 35)
	files := map[string][]byte{"lossless webp": fileOf(t, paint(t, size, rgba8, drawing), Options{Format: WebP, Lossless: true})}
	for _, format := range exportTypes {
		files[string(format)] = fileOf(t, paint(t, size, rgba8, scene), Options{Format: format, Metadata: sampleMetadata(), Policy: All})
	}
	frame := image.NewPaletted(image.Rectangle{Max: size}, standard.WebSafe)
	for i := range frame.Pix {
		frame.Pix[i] = byte(noise(i/9, 0, 0) % 216)
	}
	var animation, bitmap bytes.Buffer
	err := errors.Join(gif.EncodeAll(&animation, &gif.GIF{Image: []*image.Paletted{frame, frame}, Delay: []int{1, 1}}), bmp.Encode(&bitmap, frame))
	if err != nil {
		t.Fatal(err)
	}
	files["gif"], files["bmp"] = animation.Bytes(), bitmap.Bytes()
	return files
}

func TestEveryTruncationIsRefused(t *testing.T) {
	t.Parallel()
	const longestSignature = 18
	for name, file := range smallFiles(t) {
		decode(t, file)
		for length := range file {
			_, err := tryDecode(t, file[:length])
			if code := fault.CodeOf(err); code != fault.FileDamaged && (code != fault.NotAnImage || length >= longestSignature) {
				t.Fatalf("%s cut to %d of %d bytes gave %s %v", name, length, len(file), code, err)
			}
		}
	}
}

// checkAnyBytes is what must hold for any input: a picture that can be exported, or an error that blames the file.
func checkAnyBytes(t *testing.T, file []byte) {
	picture, err := Decode(t.Context(), bytes.NewReader(file), int64(len(file)), func(h Header) error {
		if max(h.Size.X, h.Size.Y) > 300 {
			return fault.New(fault.LimitExceeded, "too large")
		}
		return nil
	})
	switch fault.CodeOf(err) {
	case "":
		format := exportTypes[len(file)%len(exportTypes)]
		decode(t, fileOf(t, picture.Image, Options{Format: format, Profile: picture.Profile, Metadata: picture.Metadata, Policy: All}))
	case fault.FileDamaged, fault.NotAnImage, fault.Unsupported, fault.LimitExceeded:
	default:
		t.Fatalf("got %s %v for %x", fault.CodeOf(err), err, file)
	}
}

func TestChangedBytesAreHandled(t *testing.T) {
	t.Parallel()
	for _, file := range smallFiles(t) {
		checkChangedBytes(t, file, 60)
	}
}

// checkChangedBytes changes one byte at a time near either end of a file, where its structure is.
func checkChangedBytes(t *testing.T, file []byte, trials int) {
	for trial := range trials {
		changed, at := bytes.Clone(file), int(noise(trial, 0, 0))%min(len(file), 40<<(trial%7))
		if trial%3 == 0 {
			at = len(file) - 1 - at
		}
		changed[at] = byte(noise(trial, 1, 0)) >> (trial % 8)
		checkAnyBytes(t, changed)
	}
}

func FuzzDecode(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(checkAnyBytes)
}

func TestOtherContentIsNamed(t *testing.T) {
	for content, want := range map[string]struct {
		code  fault.Code
		words string
	}{
		"":                                     {fault.NotAnImage, "empty"},
		"BMW owners' meeting, second of March": {fault.NotAnImage, "not JPEG"},
		"<!DOCTYPE html><svg/>":                {fault.NotAnImage, "web page"},
		"\ufeff<?xml version=\"1.0\"?>\n<svg>": {fault.Unsupported, "SVG"},
		"\x00\x00\x00\x18ftypheic":             {fault.Unsupported, "HEIC"},
		"\x00\x00\x00\x1cftypavif":             {fault.Unsupported, "AVIF"},
		"8BPS\x00\x01":                         {fault.FileDamaged, "PSD"},
		"gimp xcf v011":                        {fault.Unsupported, "XCF"},
		"%PDF-1.7":                             {fault.Unsupported, "PDF"},
		"II*\x00\x10\x00\x00\x00CR\x02\x00":    {fault.Unsupported, "RAW"},
	} {
		_, err := tryDecode(t, []byte(content))
		wantCode(t, err, want.code, want.words)
	}
}

type readerFunc func(p []byte, offset int64) (int, error)

func (f readerFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

func TestHugeFileOfSomethingElseIsBarelyRead(t *testing.T) {
	total := 0
	_, err := Decode(t.Context(), readerFunc(func(p []byte, _ int64) (int, error) {
		total += len(p)
		return len(p), nil
	}), 1<<40, nil)
	wantCode(t, err, fault.NotAnImage, "")
	if total > sniffSize {
		t.Errorf("read %d bytes", total)
	}
}

func TestHugeDeclaredSizeReachesAdmit(t *testing.T) {
	dir := ifd.New(binary.BigEndian)
	dir.SetInts(ifd.Width, ifd.Long, math.MaxUint32)
	dir.SetInts(ifd.Height, ifd.Long, math.MaxUint32)
	bitmap := smallFiles(t)["bmp"]
	binary.LittleEndian.PutUint64(bitmap[18:], math.MaxInt32<<32|math.MaxInt32)
	for side, file := range map[int][]byte{
		math.MaxUint32: dir.Marshal(),
		math.MaxInt32:  bitmap,
		1 << 30:        appendChunk([]byte(pngSignature), "IHDR", append(bigEndianPair(1<<30, 1<<30), 16, 6, 0, 0, 0)),
		1 << 24:        append(riffHeader(18), riffChunk("VP8X", canvasChunk(0, image.Pt(1<<24, 1<<24)))...),
		65535:          []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		65534:          appendSegment([]byte{0xff, markerStart}, markerBaseline, "\x08\xff\xfe\xff\xfe\x01\x01\x11\x00", nil),
	} {
		refusal, seen := errors.New("too large"), Header{}
		_, err := Decode(t.Context(), bytes.NewReader(file), int64(len(file)), func(h Header) error { seen = h; return refusal })
		if !errors.Is(err, refusal) || seen.Size != image.Pt(side, side) {
			t.Errorf("a side of %d gave %v after admit saw %+v", side, err, seen)
		}
		if _, err := tryDecode(t, file); err == nil {
			t.Errorf("a side of %d was opened", side)
		}
	}
}

func TestCancellationAndDiskErrorsAreNotDamage(t *testing.T) {
	for name, file := range smallFiles(t) {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Decode(ctx, bytes.NewReader(file), int64(len(file)), func(Header) error { cancel(); return nil })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: cancelling gave %v", name, err)
		}
		var disk io.ReaderAt = bytes.NewReader(file)
		reader := readerFunc(func(p []byte, offset int64) (int, error) { return disk.ReadAt(p, offset) })
		_, err = Decode(t.Context(), reader, int64(len(file)), func(Header) error {
			disk = readerFunc(func([]byte, int64) (int, error) { return 0, errors.New("bad sector") })
			return nil
		})
		wantCode(t, err, fault.IO, "bad sector")
	}
}

func TestOrientationIsApplied(t *testing.T) {
	t.Parallel()
	const w, h = 270, 72
	// Each gives the stored pixel that is shown at x, y, as the EXIF standard draws them.
	for value, stored := range map[int]func(x, y int) (int, int){
		1: func(x, y int) (int, int) { return x, y },
		2: func(x, y int) (int, int) { return w - 1 - x, y },
		3: func(x, y int) (int, int) { return w - 1 - x, h - 1 - y },
		4: func(x, y int) (int, int) { return x, h - 1 - y },
		5: func(x, y int) (int, int) { return y, x },
		6: func(x, y int) (int, int) { return y, h - 1 - x },
		7: func(x, y int) (int, int) { return w - 1 - y, h - 1 - x },
		8: func(x, y int) (int, int) { return w - 1 - y, x },
	} {
		exif := ifd.New(binary.BigEndian)
		exif.SetInts(ifd.Orientation, ifd.Short, value)
		size, resolution := image.Pt(w, h), Resolution{X: 100, Y: 200}
		for _, layout := range []pixel.Layout{gray8, rgba16} {
			file := fileOf(t, paint(t, image.Pt(w, h), layout, noise), Options{Format: PNG, Metadata: Metadata{Resolution: Resolution{X: 100, Y: 200}}})
			picture := decode(t, withChunks(file, appendChunk(nil, "eXIf", exif.Marshal())))
			if value > 4 {
				size, resolution = image.Pt(h, w), Resolution{X: 200, Y: 100}
			}
			want := paint(t, size, layout, func(x, y, c int) uint16 { x, y = stored(x, y); return noise(x, y, c) })
			if !picture.Image.Equal(want) || picture.Metadata.Resolution != resolution {
				t.Errorf("orientation %d is wrong for %+v; the resolution is %v", value, layout, picture.Metadata.Resolution)
			}
		}
	}
}

// withChunks puts chunks after a PNG's header.
func withChunks(file []byte, chunks ...[]byte) []byte {
	const header = len(pngSignature) + pngChunkFrame + 13
	return slices.Concat(file[:header], slices.Concat(chunks...), file[header:])
}

func TestGIFOpensItsFirstFrameInPlace(t *testing.T) {
	colors := color.Palette{color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}}
	var file bytes.Buffer
	if err := gif.EncodeAll(&file, &gif.GIF{
		Image:  []*image.Paletted{image.NewPaletted(image.Rect(2, 40, 5, 45), colors), image.NewPaletted(image.Rect(0, 0, 9, 9), colors)},
		Delay:  []int{1, 1},
		Config: image.Config{Width: 9, Height: 70},
	}); err != nil {
		t.Fatal(err)
	}
	picture := decode(t, file.Bytes())
	wantNote(t, picture.Notes, "2 frames")
	want := paint(t, image.Pt(9, 70), rgba8, func(x, y, c int) uint16 {
		if image.Pt(x, y).In(image.Rect(2, 40, 5, 45)) && c%3 == 0 {
			return 65535
		}
		return 0
	})
	wantClose(t, samplesOf(picture.Image), samplesOf(want), 0)
}

func TestPNGSurvivesBadExtras(t *testing.T) {
	t.Parallel()
	m := paint(t, image.Pt(5, 4), rgb8, noise)
	wrongSum := appendChunk(nil, "tEXt", []byte("Title\x00x"))
	wrongSum[len(wrongSum)-1]++
	picture := decode(t, withChunks(fileOf(t, m, Options{Format: PNG}),
		wrongSum,
		appendChunk(nil, "zTXt", appendZlib([]byte("Huge\x00\x00"), make([]byte, maxMetadata/2))),
		appendChunk(nil, "iCCP", appendZlib([]byte("name\x00\x00"), []byte("not a profile"))),
		appendChunk(nil, "acTL", bigEndianPair(3, 0)),
		appendChunk(nil, "tEXt", []byte("Author\x00Fj\xf6rd")),
	))
	wantNote(t, picture.Notes, "3 frames")
	wantNote(t, picture.Notes, "profile was left out")
	got := fmt.Sprint(picture.Metadata.Texts, picture.Metadata.Omitted, len(picture.Profile))
	if want := "[{Author Fjörd  }] [damaged metadata profile] 0"; got != want || !picture.Image.Equal(m) {
		t.Errorf("got %s, want %s and the same pixels", got, want)
	}
}
