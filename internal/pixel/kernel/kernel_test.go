package kernel

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
)

// longest is past every unrolled loop and its tails.
const longest = 200

var notNumber, infinity = float32(math.NaN()), float32(math.Inf(1))

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func randomSamples(random *rand.Rand, count int) []float32 {
	samples := make([]float32, count)
	for i := range samples {
		samples[i] = random.Float32()
	}
	return samples
}

// awkwardSamples also has values at and beyond the ends of the range.
func awkwardSamples(random *rand.Rand, count int) []float32 {
	signaling := math.Float32frombits(0x7f800001)
	special := []float32{
		0, 1, 0.5, -0.25, 1.25, -0.001, faintest, -faintest, 1e-30, 3e9, -3e9, math.SmallestNonzeroFloat32, math.MaxFloat32,
		notNumber, -notNumber, signaling, infinity, -infinity,
	}
	samples := randomSamples(random, count)
	for range count / 4 {
		samples[random.IntN(count)] = special[random.IntN(len(special))]
	}
	return samples
}

func randomBytes(random *rand.Rand, count int) []byte {
	bytes := make([]byte, count)
	for i := range bytes {
		bytes[i] = byte(random.Uint32())
	}
	return bytes
}

func identical(a, b float32) bool { return a == b || math.IsNaN(float64(a)) && math.IsNaN(float64(b)) }

func near(a, b float32) bool { return math.Abs(float64(a-b)) <= 2e-6*max(1, math.Abs(float64(b))) }

func eachLengthAndAlignment(test func(count, offset int)) {
	for count := range longest {
		for offset := range lanes {
			test(count, offset)
		}
	}
}

// compare runs both versions on a part of a buffer, and so also notices a write outside that part.
func compare[T any](t *testing.T, buffer []T, offset, count int, same func(a, b T) bool, fast, plain func(dst []T)) {
	t.Helper()
	got, want := slices.Clone(buffer), slices.Clone(buffer)
	fast(got[offset : offset+count : offset+count])
	plain(want[offset : offset+count : offset+count])
	for i := range got {
		if !same(got[i], want[i]) {
			t.Fatalf("%d elements at offset %d: element %d is %v, want %v", count, offset, i-offset, got[i], want[i])
		}
	}
}

type sampleKernel func(dst, a, b []float32)

var sampleKernels = map[string]struct{ fast, plain sampleKernel }{
	"Fill":          {func(d, _, _ []float32) { Fill(d, 0.3) }, func(d, _, _ []float32) { fill(d, 0.3) }},
	"Multiply":      {func(d, a, _ []float32) { Multiply(d, a) }, func(d, a, _ []float32) { multiply(d, a) }},
	"MultiplyAdd":   {func(d, _, _ []float32) { MultiplyAdd(d, -0.7, 0.9) }, func(d, _, _ []float32) { multiplyAdd(d, -0.7, 0.9) }},
	"Lerp":          {Lerp, lerp},
	"Unpremultiply": {func(d, a, _ []float32) { Unpremultiply(d, a) }, func(d, a, _ []float32) { unpremultiply(d, a) }},
	"Reverse":       {func(d, a, _ []float32) { Reverse(d, a) }, func(d, a, _ []float32) { reverse(d, a) }},
}

func TestSampleKernelsMatchTheirReferences(t *testing.T) {
	for name, k := range sampleKernels {
		t.Run(name, func(t *testing.T) {
			random := seeded()
			eachLengthAndAlignment(func(count, offset int) {
				a, b := awkwardSamples(random, count+lanes)[lanes-1-offset:], awkwardSamples(random, count+offset)[offset:]
				compare(t, awkwardSamples(random, count+2*lanes), offset, count, identical,
					func(dst []float32) { k.fast(dst, a, b) }, func(dst []float32) { k.plain(dst, a, b) })
			})
		})
	}
}

func TestLookupMatchesItsReference(t *testing.T) {
	random := seeded()
	for _, size := range []int{1, 2, 3, 256, 65536} {
		table := randomSamples(random, size)
		eachLengthAndAlignment(func(count, offset int) {
			compare(t, awkwardSamples(random, count+2*lanes), offset, count, identical,
				func(dst []float32) { Lookup(dst, table) }, func(dst []float32) { lookup(dst, table) })
		})
	}
}

func TestLookupInterpolatesAndClamps(t *testing.T) {
	got := []float32{0, 0.25, 0.5, 0.75, 1, -1, 2, notNumber, infinity}
	Lookup(got, []float32{0.25, 1, 0.5})
	if want := []float32{0.25, 0.625, 1, 0.75, 0.5, 0.25, 0.5, 0.25, 0.5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLerpIsExactAtItsEnds(t *testing.T) {
	from, to, amount := randomSamples(seeded(), 99), awkwardSamples(seeded(), 99), make([]float32, 99)
	lookup(to, []float32{0, 1})
	got := slices.Clone(from)
	if Lerp(got, to, amount); !slices.Equal(got, from) {
		t.Error("an amount of 0 changed the samples")
	}
	Fill(amount, 1)
	if Lerp(got, to, amount); !slices.Equal(got, to) {
		t.Error("an amount of 1 did not arrive")
	}
}

var depths = []struct {
	size            int
	load, loadPlain func([]float32, []byte)
	keep, keepPlain func([]byte, []float32)
}{{1, Load8, load8, Store8, store8}, {2, Load16, load16, Store16, store16}}

func TestConversionsMatchTheirReferences(t *testing.T) {
	random := seeded()
	for _, d := range depths {
		eachLengthAndAlignment(func(count, offset int) {
			bytes, samples := randomBytes(random, d.size*count+4*lanes), awkwardSamples(random, count+2*lanes)
			compare(t, samples, offset, count, identical,
				func(dst []float32) { d.load(dst, bytes[offset:]) }, func(dst []float32) { d.loadPlain(dst, bytes[offset:]) })
			samples = samples[offset:][:count]
			compare(t, bytes, offset, d.size*count, func(a, b byte) bool { return a == b },
				func(dst []byte) { d.keep(dst, samples) }, func(dst []byte) { d.keepPlain(dst, samples) })
		})
	}
}

func TestHighestMatchesItsReferenceAlsoWhereRowsOverlap(t *testing.T) {
	random := seeded()
	for size, k := range map[int]struct{ fast, plain func(dst, other []byte) }{1: {Highest8, highest8}, 2: {Highest16, highest16}} {
		eachLengthAndAlignment(func(count, ahead int) {
			compare(t, randomBytes(random, size*(count+ahead)+3), 1, size*(count+ahead), func(a, b byte) bool { return a == b },
				func(row []byte) { k.fast(row[:size*count], row[size*ahead:]) }, func(row []byte) { k.plain(row[:size*count], row[size*ahead:]) })
		})
	}
}

func TestEveryStoredValueSurvivesTheRoundTrip(t *testing.T) {
	for _, d := range depths {
		var stored []byte
		samples := make([]float32, 1<<(8*d.size))
		for v := range samples {
			stored = append(stored, binary.LittleEndian.AppendUint16(nil, uint16(v))[:d.size]...)
		}
		d.load(samples, stored)
		if first, last := samples[0], samples[len(samples)-1]; first != 0 || last != 1 {
			t.Errorf("%d bytes: the range is %v to %v", d.size, first, last)
		}
		back := make([]byte, len(stored))
		if d.keep(back, samples); !slices.Equal(back, stored) {
			t.Errorf("%d bytes: values changed", d.size)
		}
	}
}

func TestStoreRoundsAndClamps(t *testing.T) {
	got := make([]byte, 9)
	Store8(got, []float32{-1, notNumber, 0.49 / 255, 0.51 / 255, 0.5, 254.4 / 255, 2, infinity, notNumber})
	if want := []byte{0, 0, 0, 1, 128, 254, 255, 255, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTransposeMatchesItsReference(t *testing.T) {
	random := seeded()
	for width := range 35 {
		for height := range 35 {
			src := randomSamples(random, width*height)
			compare(t, randomSamples(random, len(src)+2*lanes), random.IntN(lanes), len(src), identical,
				func(dst []float32) { Transpose(dst, src, width, height) }, func(dst []float32) { transpose(dst, src, width, height, 0, 0) })
		}
	}
}

func TestSumRowsMatchesItsReference(t *testing.T) {
	random := seeded()
	eachLengthAndAlignment(func(count, offset int) {
		weights := randomSamples(random, random.IntN(20))
		rows := make([][]float32, len(weights))
		for r := range rows {
			rows[r] = randomSamples(random, count+r)[r:]
		}
		compare(t, randomSamples(random, count+2*lanes), offset, count, near,
			func(dst []float32) { SumRows(dst, rows, weights) }, func(dst []float32) { sumRows(dst, rows, weights) })
	})
}

// Otherwise a flat colour could show where blocks end.
func TestSumsRoundAlikeAlongARow(t *testing.T) {
	random := seeded()
	for count := 1; count < longest; count++ {
		weights, column := randomSamples(random, 19), randomSamples(random, 3*lanes)
		rows, windows := make([][]float32, len(weights)), slices.Repeat([]Window{{Weights: weights}}, count)
		for r := range rows {
			rows[r] = slices.Repeat(column[r:r+1], count)
		}
		down, across := make([]float32, count), make([]float32, count)
		SumRows(down, rows, weights)
		NewConvolution(windows).Apply(across, column)
		if slices.Min(down) != slices.Max(down) || slices.Min(across) != slices.Max(across) {
			t.Fatalf("equal sums came to %v and %v", down, across)
		}
	}
}

func TestConvolutionMatchesItsReferenceAndItsWindows(t *testing.T) {
	random := seeded()
	eachLengthAndAlignment(func(count, offset int) {
		windows, taps := make([]Window, count), 1+random.IntN(40)
		for i := range windows {
			windows[i] = Window{Start: random.IntN(300), Weights: randomSamples(random, 1+random.IntN(taps))}
		}
		c := NewConvolution(windows)
		src, buffer := randomSamples(random, c.Span()+offset)[offset:], randomSamples(random, count+2*lanes)
		plain := func(dst []float32) { c.convolve(dst, src) }
		compare(t, buffer, offset, count, near, func(dst []float32) { c.Apply(dst, src) }, plain)
		compare(t, buffer, offset, count, near, plain, func(dst []float32) {
			for i, w := range windows {
				sum := 0.0
				for tap, weight := range w.Weights {
					sum += float64(weight) * float64(src[w.Start+tap])
				}
				dst[i] = float32(sum)
			}
		})
	})
}

func TestBicubicMatchesItsReference(t *testing.T) {
	const width, height = 61, 47
	random := seeded()
	src := randomSamples(random, width*height)
	point := func() (x, y float32) {
		return 1.01 + random.Float32()*(width-3.02), 1.01 + random.Float32()*(height-3.02)
	}
	eachLengthAndAlignment(func(count, offset int) {
		x, y := point()
		endX, endY := point()
		steps := float32(max(count-1, 1))
		line := Line{x, y, (endX - x) / steps, (endY - y) / steps}
		compare(t, randomSamples(random, count+2*lanes), offset, count, near,
			func(dst []float32) { Bicubic(dst, src, width, line) }, func(dst []float32) { bicubic(dst, src, width, line) })
	})
}

func TestShortSlicesPanicBeforeTheVectorCode(t *testing.T) {
	long, short := make([]float32, 64), make([]float32, 63)
	for name, call := range map[string]func(){
		"Load8":           func() { Load8(long, make([]byte, 63)) },
		"Load16":          func() { Load16(long, make([]byte, 127)) },
		"Store8":          func() { Store8(make([]byte, 63), long) },
		"Store16":         func() { Store16(make([]byte, 127), long) },
		"Multiply":        func() { Multiply(long, short) },
		"Lerp to":         func() { Lerp(long, short, long) },
		"Lerp amount":     func() { Lerp(long, long, short) },
		"Lookup":          func() { Lookup(long, nil) },
		"Unpremultiply":   func() { Unpremultiply(long, short) },
		"Reverse":         func() { Reverse(long, short) },
		"Transpose dst":   func() { Transpose(short, long, 8, 8) },
		"Transpose src":   func() { Transpose(long, short, 8, 8) },
		"SumRows row":     func() { SumRows(long, [][]float32{short}, []float32{1}) },
		"SumRows rows":    func() { SumRows(long, nil, []float32{1}) },
		"Convolution src": func() { NewConvolution([]Window{{Start: 56}}).Apply(long, short) },
		"Convolution dst": func() { NewConvolution(make([]Window, 64)).Apply(short, long) },
		"Window":          func() { NewConvolution([]Window{{Start: -1}}) },
		"Bicubic start":   func() { Bicubic(short[:2], long, 8, Line{0.9, 2, 1, 0}) },
		"Bicubic end":     func() { Bicubic(short[:5], long, 8, Line{2, 2, 0, 1}) },
		"Bicubic NaN":     func() { Bicubic(short[:5], long, 8, Line{2, 2, notNumber, 0}) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

// When it runs out of registers, avo takes those of AVX-512, which passes every other test on a processor that has it.
func TestAssemblyNeedsOnlyAVX2(t *testing.T) {
	assembly, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`.*(AVX512|\b[XY](1[6-9]|[23]\d)\b|\b[ZK]\d).*`).Find(assembly); found != nil {
		t.Errorf("this needs AVX-512: %s", found)
	}
}

func BenchmarkKernels(b *testing.B) {
	const count = 4096
	random := seeded()
	dst, src, ones, bytes := randomSamples(random, count), randomSamples(random, count), make([]float32, count), randomBytes(random, 2*count)
	fill(ones, 1)
	for _, k := range []struct {
		name string
		run  func()
	}{
		{"Load8", func() { Load8(dst, bytes) }},
		{"Store8", func() { Store8(bytes, src) }},
		{"Store16", func() { Store16(bytes, src) }},
		{"Lerp", func() { Lerp(dst, ones, src) }},
		{"Lookup", func() { Lookup(dst, src) }},
		{"Transpose", func() { Transpose(dst, src, 64, 64) }},
		{"Bicubic", func() { Bicubic(dst, src, 64, Line{2, 2, 0.01, 0.005}) }},
	} {
		b.Run(k.name, func(b *testing.B) {
			for b.Loop() {
				k.run()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/sample")
		})
	}
}
