//go:build linux || darwin

package kernel

import (
	"os"
	"runtime/debug"
	"syscall"
	"testing"
	"unsafe"
)

// fence hands out slices that touch, at their start or at their end, a page that may not be read or written.
type fence struct {
	rooms [][]byte
	next  int
	atEnd bool
}

func newFence(t *testing.T) *fence {
	const rooms = 8
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, (2*rooms+1)*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	f := &fence{}
	for i := range rooms {
		room := memory[(2*i+1)*page:][:page]
		if err := syscall.Mprotect(room, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
			t.Fatal(err)
		}
		f.rooms = append(f.rooms, room)
	}
	return f
}

func fenced[T any](f *fence, count int) []T {
	f.next++
	room := f.rooms[f.next%len(f.rooms)]
	all := unsafe.Slice((*T)(unsafe.Pointer(&room[0])), len(room)/int(unsafe.Sizeof(*new(T))))
	if f.atEnd {
		all = all[len(all)-count:]
	}
	return all[:count:count]
}

// Comparing with a reference shows a stray write, but not a stray read.
func TestKernelsStayInsideTheirSlices(t *testing.T) {
	f := newFence(t)
	samples := func(count int) []float32 {
		s := fenced[float32](f, count)
		copy(s, awkwardSamples(seeded(), count))
		return s
	}
	bytes := func(count int) []byte { return fenced[byte](f, count) }
	planes := func(count int) [][]byte { return [][]byte{bytes(count), bytes(count), bytes(count)} }
	factors := func() *[64]float32 { return (*[64]float32)(samples(64)) }
	calls := map[string]func(n int){
		"Load8":           func(n int) { Load8(samples(n), bytes(n)) },
		"Load16":          func(n int) { Load16(samples(n), bytes(2*n)) },
		"Store8":          func(n int) { Store8(bytes(n), samples(n)) },
		"Store16":         func(n int) { Store16(bytes(2*n), samples(n)) },
		"Highest8":        func(n int) { Highest8(bytes(n), bytes(n)) },
		"Highest16":       func(n int) { Highest16(bytes(2*n), bytes(2*n)) },
		"Lookup":          func(n int) { Lookup(samples(n), samples(1+n%5)) },
		"Transpose":       func(n int) { Transpose(samples(8*n), samples(8*n), n, 8); Transpose(samples(8*n), samples(8*n), 8, n) },
		"SumRows":         func(n int) { SumRows(samples(n), [][]float32{samples(n), samples(n), samples(n)}, samples(3)) },
		"InterpolateDown": func(n int) { InterpolateDown(bytes(n), bytes(n), bytes(n), 1) },
		"InterpolateBoth": func(n int) { InterpolateBoth(bytes(2*n), bytes(n+2), bytes(n+2), 8, 7) },
		"ToRGB":           func(n int) { YCbCr{}.ToRGB(planes(n)) },
		"ToLuma":          func(n int) { ToLuma(bytes(n), planes(n)) },
		"ToChroma":        func(n int) { ToChroma(bytes((n+1)/2), bytes((n+1)/2), planes(n), planes(n)) },
		"Bicubic":         func(n int) { Bicubic(samples(n), samples(4*(n+3)), n+3, Line{1, 1, 1, 0}) },
		"InverseDCT": func(n int) {
			n = 1 + n%8
			InverseDCT(bytes(64*n), 8*n, 8, fenced[Spectrum](f, n), factors())
		},
		"ForwardDCT": func(n int) {
			n = 1 + n%8
			ForwardDCT(fenced[Spectrum](f, n), fenced[uint64](f, n), bytes(64*n), 8*n, factors())
		},
		"Convolution": func(n int) {
			windows := make([]Window, n)
			for i := range windows {
				windows[i] = Window{Start: i, Weights: make([]float32, 1+n%12)}
			}
			c := NewConvolution(windows[:min(n, 64)])
			c.starts, c.weights = append(fenced[int32](f, len(c.starts))[:0], c.starts...), samples(len(c.weights))
			c.Apply(samples(c.count), samples(c.Span()))
		},
	}
	for name, k := range sampleKernels {
		calls[name] = func(n int) { k.fast(samples(n), samples(n), samples(n)) }
	}
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			debug.SetPanicOnFault(true)
			count := 0
			defer func() {
				if fault := recover(); fault != nil {
					t.Errorf("at a length of %d: %v", count, fault)
				}
			}()
			for ; count <= 72; count++ {
				for _, f.atEnd = range []bool{false, true} {
					call(count)
				}
			}
		})
	}
}
