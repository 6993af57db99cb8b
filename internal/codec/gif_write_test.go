package codec

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// film is an animation whose samples are given from 0 to 255. Alpha is channel 3.
type film func(frame, x, y, channel int) int

func (f film) animation(t testing.TB, size image.Point, frames int) Animation {
	return Animation{Size: size, Frames: frames, FPS: 12, Frame: func(_ context.Context, frame int) (*pixel.Image, error) {
		return paint(t, size, pixel.Layout{Depth: pixel.Depth8, Alpha: true}, func(x, y, c int) uint16 { return uint16(f(frame, x, y, c) << 8) }), nil
	}}
}

// sunset is a gradient of thousands of colours, with a white square that crosses its top.
func sunset(frame, x, y, channel int) int {
	if channel == 3 || y < 8 && x/8 == frame {
		return 255
	}
	return [...]int{250 - y%200, 40 + x%400/3 + y%200/4, 60 + y%200/2 + x%400/5}[channel]
}

func gifOf(t testing.TB, a Animation) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := EncodeGIF(t.Context(), &file, a); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// play returns the frames as a viewer shows them, by the standard library's reading.
func play(t testing.TB, file []byte) (*gif.GIF, [][]byte) {
	t.Helper()
	decoded, err := gif.DecodeAll(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	screen := image.NewRGBA(image.Rect(0, 0, decoded.Config.Width, decoded.Config.Height))
	var shown [][]byte
	for i, frame := range decoded.Image {
		draw.Draw(screen, frame.Rect, frame, frame.Rect.Min, draw.Over)
		if shown = append(shown, slices.Clone(screen.Pix)); decoded.Disposal[i] == gif.DisposalBackground {
			draw.Draw(screen, frame.Rect, image.Transparent, image.Point{}, draw.Src)
		}
	}
	return decoded, shown
}

func (f film) wantExactly(t *testing.T, shown [][]byte, width int) {
	t.Helper()
	for frame, pixels := range shown {
		for i, got := range pixels {
			if want := f(frame, i/4%width, i/4/width, i%4); int(got) != want {
				t.Fatalf("frame %d has %d at (%d, %d) in channel %d, want %d", frame, got, i/4%width, i/4/width, i%4, want)
			}
		}
	}
}

func TestGIFKeepsFewColoursExactly(t *testing.T) {
	for _, colors := range []int{1, 2, 4, 128, 255} {
		f := film(func(frame, x, y, channel int) int {
			n := (x + 31*y + frame/2*(y%2)) % colors
			return [...]int{n, n * 7 % 256, 200, 255}[channel]
		})
		_, shown := play(t, gifOf(t, f.animation(t, image.Pt(31, 17), 30)))
		if f.wantExactly(t, shown, 31); len(shown) != 30 {
			t.Errorf("%d frames, want 30", len(shown))
		}
	}
}

func TestGIFShowsAColourThatOnlyOneFrameHas(t *testing.T) {
	f := film(func(frame, x, y, channel int) int {
		if frame == 37 && x < 6 && y < 6 {
			return [...]int{255, 0, 40, 255}[channel]
		}
		return [...]int{10, 20, 90, 255}[channel]
	})
	_, shown := play(t, gifOf(t, f.animation(t, image.Pt(40, 30), 100)))
	f.wantExactly(t, shown, 40)
}

func TestGIFTransparencyLeavesNoTrail(t *testing.T) {
	f := film(func(frame, x, _, channel int) int {
		if x/4 != frame && frame != 2 && frame != 6 {
			return 0
		}
		return [...]int{200, 100, 0, 255}[channel]
	})
	file := gifOf(t, f.animation(t, image.Pt(16, 4), 7))
	_, shown := play(t, file)
	f.wantExactly(t, shown, 16)
	for i, got := range run(t, file, "convert IN -coalesce -alpha extract -depth 8 gray:-") {
		if want := f(i/64, i%16, 0, 3); int(got) != want {
			t.Fatalf("ImageMagick reads alpha %d in frame %d at x = %d, want %d", got, i/64, i%16, want)
		}
	}
}

func TestGIFGradientsAreSmoothAndStill(t *testing.T) {
	size := image.Pt(400, 200)
	// A clear pixel makes every frame be stored whole.
	holed := func(frame, x, y, channel int) int { return min(x+y, 1) * sunset(frame, x, y, channel) }
	for _, f := range []film{sunset, holed} {
		file := gifOf(t, f.animation(t, size, 4))
		_, shown := play(t, file)
		below := 4 * size.X * 8
		for frame, pixels := range shown {
			if !bytes.Equal(pixels[below:], shown[0][below:]) {
				t.Errorf("what stands still changes in frame %d", frame)
			}
		}
		// The eye averages the dither, so bands would show as errors in the means of small squares.
		var squared, squares float64
		for top := 8; top < size.Y; top += 4 {
			for left := 0; left < size.X; left += 4 {
				for c := range 3 {
					off := 0
					for i := range 16 {
						x, y := left+i%4, top+i/4
						off += int(shown[0][4*(y*size.X+x)+c]) - sunset(0, x, y, c)
					}
					squared, squares = squared+float64(off*off)/256, squares+1
				}
			}
		}
		if rms := math.Sqrt(squared / squares); rms > 1 {
			t.Errorf("squares of 4 × 4 pixels are off by %.2f levels", rms)
		}
		if !bytes.Equal(run(t, file, "convert IN -coalesce -depth 8 -background black -alpha background rgba:-"), bytes.Join(shown, nil)) {
			t.Error("ImageMagick and the standard library show different frames")
		}
	}
}

func TestGIFTimingDoesNotDrift(t *testing.T) {
	for _, fps := range []float64{0.01, 12, 24, 29.97, 50} {
		a := film(sunset).animation(t, image.Pt(2, 2), 90)
		a.FPS = fps
		decoded, _ := play(t, gifOf(t, a))
		elapsed := 0
		for i, delay := range decoded.Delay {
			if elapsed += delay; delay < 2 || math.Abs(float64(elapsed)-float64(i+1)*100/fps) > 0.5001 {
				t.Fatalf("at %v fps, frame %d lasts %d and ends at %d", fps, i, delay, elapsed)
			}
		}
		if decoded.LoopCount != 0 || a.Seconds() != float64(elapsed)/100 {
			t.Errorf("loop count %d, and %v s for %d hundredths", decoded.LoopCount, a.Seconds(), elapsed)
		}
	}
}

func TestGIFIsTheSameOnAnyNumberOfCores(t *testing.T) {
	a := film(sunset).animation(t, image.Pt(120, 90), 40)
	want := gifOf(t, a)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 3))
	if !bytes.Equal(gifOf(t, a), want) {
		t.Error("the bytes differ")
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func TestGIFDrawsEachFrameOnceAndHoldsFew(t *testing.T) {
	a := film(sunset).animation(t, image.Pt(8, 8), 2000)
	var drawn, written atomic.Int64
	frame := a.Frame
	a.Frame = func(ctx context.Context, index int) (*pixel.Image, error) {
		if held := drawn.Add(1) - written.Load(); held > int64(13+4*runtime.GOMAXPROCS(0)) {
			return nil, errors.New("too many frames are waiting")
		}
		return frame(ctx, index)
	}
	var file bytes.Buffer
	err := EncodeGIF(t.Context(), writerFunc(func(data []byte) (int, error) { written.Add(1); return file.Write(data) }), a)
	if err != nil || drawn.Load() != 2000 {
		t.Fatalf("drew %d frames: %v", drawn.Load(), err)
	}
	whole := bytes.NewReader(file.Bytes())
	if frames, err := CountGIFFrames(whole, whole.Size()); frames != 2000 {
		t.Errorf("counted %d frames: %v", frames, err)
	}
	_, err = CountGIFFrames(whole, whole.Size()-1)
	wantCode(t, err, fault.FileDamaged, "incomplete")
}

func TestGIFRefusals(t *testing.T) {
	a := film(sunset).animation(t, image.Pt(8, 8), 3)
	a.FPS = 60
	wantCode(t, EncodeGIF(t.Context(), io.Discard, a), fault.OutOfRange, "60")
	a.FPS, a.Size.X = 10, 70_000
	wantCode(t, EncodeGIF(t.Context(), io.Discard, a), fault.LimitExceeded, "65535")
}

func BenchmarkEncodeGIF(b *testing.B) {
	moving := film(func(frame, x, y, channel int) int { return sunset(0, x+9*frame, y, channel) })
	a := moving.animation(b, image.Pt(800, 500), 24)
	frames := make([]*pixel.Image, a.Frames)
	for i := range frames {
		frames[i], _ = a.Frame(b.Context(), i)
	}
	a.Frame = func(_ context.Context, index int) (*pixel.Image, error) { return frames[index], nil }
	for b.Loop() {
		gifOf(b, a)
	}
}
