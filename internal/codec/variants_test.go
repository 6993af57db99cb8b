package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
)

// oddSize fills no block, tile or byte evenly.
var oddSize = image.Pt(75, 53)

// pipeline runs commands that are separated by " | ", each on the output of the one before.
func pipeline(t *testing.T, file []byte, commands string) []byte {
	t.Helper()
	for command := range strings.SplitSeq(commands, " | ") {
		file = run(t, file, command)
	}
	return file
}

const (
	opaque = "convert IN -alpha off -depth 8 "
	cjpeg  = opaque + "ppm:- | cjpeg "
)

func TestVariantsMatchImageMagick(t *testing.T) {
	t.Parallel()
	original := fileOf(t, paint(t, oddSize, rgba16, func(x, y, c int) uint16 { return scene(x, y, c)/2 + drawing(x, y, c)/2 }), Options{Format: PNG})
	for commands, tolerance := range map[string]float64{
		cjpeg + "-sample 1x1 IN":                                      3,
		cjpeg + "-sample 2x1 IN":                                      3,
		cjpeg + "-sample 1x2 IN":                                      3,
		cjpeg + "-sample 2x2 -restart 1 IN":                           3,
		cjpeg + "-sample 4x1 IN":                                      3,
		cjpeg + "-sample 4x2 IN":                                      3,
		cjpeg + "-progressive IN":                                     3,
		cjpeg + "-progressive -sample 1x1 -restart 1 IN":              3,
		cjpeg + "-progressive -restart 1 IN":                          3,
		cjpeg + "-progressive -restart 3B -sample 2x1 -quality 98 IN": 3,
		cjpeg + "-progressive -restart 2 -quality 8 IN":               3,
		cjpeg + "-rgb IN":                                             1,
		cjpeg + "-grayscale -progressive -restart 1 IN":               1,

		"convert IN -compress none tiff:-":                                                     0,
		"convert IN -compress lzw -define tiff:endian=msb tiff:-":                              0,
		"convert IN -compress zip -define tiff:tile-geometry=32x16 tiff:-":                     0,
		"convert IN -depth 8 -compress rle -define tiff:rows-per-strip=7 tiff:-":               0,
		"convert IN -depth 8 -compress lzw -interlace plane tiff:-":                            0,
		"convert IN -depth 8 tiff:- | tiffcp -8 -B -t -w 16 -l 32 -p separate -c zip:2 IN OUT": 0,
		"convert IN -define tiff:alpha=associated tiff:-":                                      0.1,
		"convert IN -depth 8 -define tiff:alpha=associated tiff:-":                             1,
		"convert IN -colorspace gray -compress lzw tiff:-":                                     0,
		"convert IN -orient right-top tiff:-":                                                  0,
		opaque + "-colorspace gray -depth 4 tiff:-":                                            0,
		opaque + "-colors 200 -type palette tiff:-":                                            1,
		opaque + "-colors 9 -type palette tiff:-":                                              1,
		opaque + "-monochrome -compress group4 tiff:-":                                         0,
		opaque + "-monochrome -depth 1 -compress none tiff:- | tiffcp -c g3 -f lsb2msb IN OUT": 0,
		opaque + "-monochrome -depth 1 -compress none tiff:- | tiffcp -c g4 -r 16 IN OUT":      0,
		opaque + "-compress jpeg tiff:-":                                                       1,
		opaque + "tiff:- | tiffcp -c jpeg -r 16 IN OUT":                                        3,
		opaque + "tiff:- | tiffcp -c jpeg -t -w 32 -l 32 IN OUT":                               3,

		"convert IN bmp:-":                              0,
		opaque + "bmp3:-":                               0,
		opaque + "bmp2:-":                               0,
		opaque + "-colors 200 -compress rle bmp3:-":     0,
		opaque + "-colors 16 bmp:-":                     0,
		opaque + "-colors 16 bmp2:-":                    0,
		opaque + "-monochrome bmp:-":                    0,
		opaque + "-define bmp:subtype=RGB565 bmp:-":     1,
		"convert IN gif:-":                              0,
		opaque + "-interlace line gif:-":                0,
		"cwebp -quiet IN -o OUT":                        1,
		"cwebp -quiet -noalpha IN -o OUT":               1,
		"cwebp -quiet -lossless -exact IN -o OUT":       0,
		"cwebp -quiet -alpha_method 0 -q 30 IN -o OUT":  1,
		"cwebp -quiet -alpha_filter best -af IN -o OUT": 1,
	} {
		t.Run(commands, func(t *testing.T) {
			t.Parallel()
			file := pipeline(t, original, commands)
			got, want := samplesOf(decode(t, file).Image), magick(t, file)
			if strings.Contains(commands, "gif") { // The colour of a transparent index means nothing.
				for i := range want {
					want[i] = min(want[i], want[i|3])
				}
			}
			wantClose(t, got, want, tolerance)
			checkChangedBytes(t, file, 10)
		})
	}
}

func TestUnreadableVariantsAreNamed(t *testing.T) {
	t.Parallel()
	original := fileOf(t, paint(t, oddSize, rgb8, scene), Options{Format: PNG})
	for commands, words := range map[string]string{
		cjpeg + "-arithmetic IN":              "arithmetic",
		cjpeg + "-sample 3x1 IN":              "subsampling",
		"convert IN -colorspace Lab tiff:-":   "Lab",
		"convert IN -depth 12 tiff:-":         "12 bits",
		"convert IN -colorspace YCbCr tiff:-": "YCbCr",
		"convert IN -compress lzma tiff:-":    "LZMA",
		"convert IN -depth 32 -define quantum:format=floating-point -compress zip tiff:-": "floating-point",
	} {
		_, err := tryDecode(t, pipeline(t, original, commands))
		wantCode(t, err, fault.Unsupported, words)
	}
}

func TestJPEGWithAScanForEachChannel(t *testing.T) {
	t.Parallel()
	whole := pipeline(t, fileOf(t, paint(t, oddSize, rgb8, drawing), Options{Format: PNG}), cjpeg+"IN")
	for _, script := range []string{"0; 1; 2;", "0: 0 0 0 1; 1 2: 0 0 0 0; 0: 1 63 0 0; 1: 1 63 0 0; 2: 1 63 0 0; 0: 0 0 1 0;"} {
		path := filepath.Join(t.TempDir(), "scans")
		if err := os.WriteFile(path, []byte(script), 0o600); err != nil {
			t.Fatal(err)
		}
		file := run(t, whole, "jpegtran -restart 3B -scans", path, "IN")
		wantClose(t, samplesOf(decode(t, file).Image), samplesOf(decode(t, whole).Image), 3)
		_, err := tryDecode(t, slices.Concat(file[:bytes.Index(file, []byte{0xff, markerScan, 0, 8, 1, 1})+20], []byte{0xff, markerEnd}))
		wantCode(t, err, fault.FileDamaged, "cut short")
	}
}

func TestTIFFChannelWithNoStatedMeaning(t *testing.T) {
	t.Parallel()
	m := paint(t, oddSize, rgba8, scene)
	picture := decode(t, run(t, fileOf(t, m, Options{Format: PNG}), "convert IN -define tiff:alpha=unspecified tiff:-"))
	wantNote(t, picture.Notes, "taken as transparency")
	wantClose(t, samplesOf(picture.Image), samplesOf(m), 0)
}

func TestTIFFOpensDespiteDanglingEXIF(t *testing.T) {
	m := paint(t, oddSize, rgb8, scene)
	file := fileOf(t, m, Options{Format: TIFF, Metadata: sampleMetadata(), Policy: All})
	const exifEntry = "\x87\x69\x00\x04\x00\x00\x00\x01"
	file[bytes.Index(file, []byte(exifEntry))+len(exifEntry)] = 0x7f
	if picture := decode(t, file); !picture.Image.Equal(m) || fmt.Sprint(picture.Metadata.Omitted) != "[damaged metadata]" {
		t.Errorf("the pixels changed, or the file omitted %q", picture.Metadata.Omitted)
	}
}

func TestCameraRawIsNotOpenedAsItsPreview(t *testing.T) {
	dir, err := ifd.Parse(fileOf(t, paint(t, oddSize, rgb8, scene), Options{Format: TIFF}))
	if err != nil {
		t.Fatal(err)
	}
	dir.SetInts(ifd.SubfileType, ifd.Long, tiffReduced)
	dir.SetInts(ifd.SubImages, ifd.Long, 8)
	_, err = tryDecode(t, dir.Marshal())
	wantCode(t, err, fault.Unsupported, "RAW")
}

func TestFurtherPagesAndFramesAreNoted(t *testing.T) {
	t.Parallel()
	m := paint(t, oddSize, rgba8, scene)
	pages := decode(t, run(t, fileOf(t, m, Options{Format: PNG}), "convert IN ( +clone -negate ) tiff:-"))
	wantNote(t, pages.Notes, "2 pages")
	wantClose(t, samplesOf(pages.Image), samplesOf(m), 0)

	frames := decode(t, run(t, fileOf(t, m, Options{Format: WebP, Lossless: true}), "webpmux -frame IN +9+4+6 -frame IN +9+8+0 -o OUT"))
	wantNote(t, frames.Notes, "2 frames")
	want, err := pixel.Render(t.Context(), m.Moved(image.Pt(4, 6)), image.Rectangle{Max: oddSize.Add(image.Pt(8, 6))})
	if err != nil {
		t.Fatal(err)
	}
	wantClose(t, samplesOf(frames.Image), samplesOf(want), 0)
}

func TestBMPRunsOfFourBits(t *testing.T) {
	header := bmpHeader{Size: bmpInfoHeader, Width: 5, Height: 2, Bits: 4, Compression: bmpRuns4, Colors: 3}
	file, err := binary.Append([]byte("BM\x00\x00\x00\x00\x00\x00\x00\x00\x42\x00\x00\x00"), binary.LittleEndian, header)
	if err != nil {
		t.Fatal(err)
	}
	file = append(file[:bmpFileHeader+bmpInfoHeader], 0, 0, 0, 0, 10, 10, 10, 0, 20, 20, 20, 0)
	// A run of five, the end of the row, a move by two, three as they are, and the end.
	m := decode(t, append(file, 5, 0x12, 0, 0, 0, 2, 2, 0, 0, 3, 0x22, 0x10, 0, 1)).Image
	want := [2][5]uint16{{0, 0, 20, 20, 10}, {10, 20, 10, 20, 10}}
	if !m.Equal(paint(t, image.Pt(5, 2), gray8, func(x, y, _ int) uint16 { return want[y][x] << 8 })) {
		t.Errorf("got %v", samplesOf(m))
	}
}

func TestCMYK(t *testing.T) {
	t.Parallel()
	press, srgb := systemProfile(t, "default_cmyk.icc"), systemProfile(t, "srgb.icc")
	original := fileOf(t, paint(t, oddSize, rgb8, drawing), Options{Format: PNG})
	separated := run(t, original, "convert IN -profile "+srgb+" -profile "+press+" tiff:-")
	for _, commands := range []string{
		"convert IN -compress lzw tiff:-",
		"convert IN -depth 16 -interlace plane tiff:-",
		"convert IN -compress jpeg tiff:-",
		"convert IN -quality 95 jpeg:-",                                   // YCCK
		"convert IN -sampling-factor 2x2,1x1,1x1,2x2 jpeg:-",              // subsampled YCCK
		"vips copy IN OUT.jpg[Q=95] | jpegtran -copy all -progressive IN", // Adobe's inverted CMYK
	} {
		file := pipeline(t, separated, commands)
		want := magick(t, file, "-intent relative -black-point-compensation -profile", srgb)
		picture := decode(t, file)
		wantNote(t, picture.Notes, "through the file's colour profile")
		if got := psnr(samplesOf(picture.Image), want); got < 42 || picture.Profile != nil {
			t.Errorf("%s: %.1f dB from Little CMS, with a profile of %d bytes", commands, got, len(picture.Profile))
		}
		untagged := decode(t, run(t, file, "exiftool -icc_profile= -o - IN"))
		wantNote(t, untagged.Notes, "typical coated press")
		if got := psnr(samplesOf(untagged.Image), want); got < 30 {
			t.Errorf("%s: without its profile, %.1f dB from SWOP", commands, got)
		}
	}
}

func TestCMYKWithoutAdobeSegmentIsNotInverted(t *testing.T) {
	t.Parallel()
	inks := run(t, fileOf(t, paint(t, oddSize, rgb8, drawing), Options{Format: PNG}), "convert IN -colorspace cmyk tiff:-")
	file := pipeline(t, inks, "convert IN -negate tiff:- | vips copy IN OUT.jpg[Q=100,strip]")
	adobe := findSegment(file, markerAdobe)
	file = slices.Delete(file, adobe, adobe+segmentSize(file[adobe:]))
	wantClose(t, samplesOf(decode(t, file).Image), samplesOf(decode(t, inks).Image), 4)
}

func TestStatedColourSpacesBecomeProfiles(t *testing.T) {
	m := paint(t, oddSize, rgb8, scene)
	plain := fileOf(t, m, Options{Format: PNG})
	gamma := func(value uint32) []byte { return appendChunk(nil, "gAMA", binary.BigEndian.AppendUint32(nil, value)) }
	exif, camera, interop := ifd.New(binary.BigEndian), ifd.New(binary.BigEndian), ifd.New(binary.BigEndian)
	exif.Fields[ifd.Exif], camera.Fields[ifd.Interop] = ifd.Field{Dir: camera}, ifd.Field{Dir: interop}
	camera.SetInts(ifd.ColorSpace, ifd.Short, 0xffff)
	interop.Fields[ifd.InteropIndex] = ifd.Field{Type: ifd.ASCII, Data: []byte("R03\x00")}

	for name, test := range map[string]struct {
		chunks []byte
		// red is what sRGB has for the red of (0.5, 0.25, 0.25).
		red float32
	}{
		"linear":           {gamma(100000), 0.735},
		"gamma 2.2":        {gamma(45455), 0.5},
		"sRGB over gamma":  {appendChunk(gamma(100000), "sRGB", []byte{0}), 0.5},
		"Adobe RGB camera": {appendChunk(nil, "eXIf", exif.Marshal()), 0.570},
	} {
		picture, profile := decode(t, withChunks(plain, test.chunks)), icc.SRGB()
		var err error
		if picture.Profile != nil {
			if profile, err = icc.Parse(picture.Profile); err != nil {
				t.Fatal(err)
			}
		}
		transform, err := icc.NewTransform(profile, nil)
		if err != nil {
			t.Fatal(err)
		}
		red := transform.Color(pixel.Color{R: 0.5, G: 0.25, B: 0.25}).R
		if max(red-test.red, test.red-red) > 0.004 || !picture.Image.Equal(m) {
			t.Errorf("%s: red is %.3f, want %.3f and unchanged samples", name, red, test.red)
		}
	}
}

func TestJPEGTrailerIsReported(t *testing.T) {
	file := fileOf(t, paint(t, oddSize, rgb8, scene), Options{Format: JPEG})
	picture := decode(t, slices.Concat(file, []byte("\x00\x00\x00\x18ftypmp42 a motion photo")))
	wantNote(t, picture.Notes, "after the picture")
	out, report := encode(t, picture.Image, Options{Format: JPEG, Metadata: picture.Metadata, Policy: All})
	if !slices.Equal(report.Dropped, []string{"trailing data"}) || bytes.Contains(out, []byte("ftyp")) {
		t.Errorf("dropped %q", report.Dropped)
	}
	if padded := decode(t, slices.Concat(file, make([]byte, 100))); padded.Notes != nil {
		t.Errorf("padding gave the notes %q", padded.Notes)
	}
}

func TestJPEGThatEndsEarlyIsRefused(t *testing.T) {
	file := fileOf(t, paint(t, oddSize, rgb8, scene), Options{Format: JPEG})
	for length := findSegment(file, markerScan); length < len(file)-4; length++ {
		_, err := tryDecode(t, slices.Concat(file[:length], []byte{0xff, markerEnd}))
		wantCode(t, err, fault.FileDamaged, "")
	}
}

// findSegment returns the offset of a marker in a file that Easel or libjpeg wrote.
func findSegment(file []byte, marker byte) int {
	offset := 2
	for file[offset+1] != marker {
		offset += segmentSize(file[offset:])
	}
	return offset
}

func segmentSize(segment []byte) int { return 2 + int(binary.BigEndian.Uint16(segment[2:])) }
