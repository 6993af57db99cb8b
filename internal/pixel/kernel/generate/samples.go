package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The kernels here do not fuse multiplications with additions, and so match their references bit for bit.

type address = func(slice Register, size int) Mem

func largest(size int) float32 { return float32(int(1)<<(8*size) - 1) }

// clamper returns a function that limits samples to the range 0 to 1. VMAXPS gives its first operand for NaN.
func clamper() func(Mem) VecVirtual {
	low, high := zero(), constant(1)
	return func(from Mem) VecVirtual { return compute(VMINPS, high, compute(VMAXPS, low, read(from))) }
}

func load(name string, size int, widen any) {
	function(name, "dst []float32, src []byte")
	dst, src, scale := base("dst"), base("src"), constant(1/largest(size))
	eachVector("dst", func(in address) {
		// Tiles come from main memory a row at a time, and the rows that follow are wanted next. A prefetch past
		// the end of a tile is harmless.
		const ahead = 2048
		if from := in(src, size); from.Disp == 0 {
			PREFETCHT0(from.Offset(ahead))
		}
		VMOVUPS(compute(VMULPS, scale, compute(VCVTDQ2PS, compute(widen, in(src, size)))), in(dst, sampleBytes))
	})
}

func store(name string, size int) {
	function(name, "dst []byte, src []float32")
	dst, src, clamp, scale, half := base("dst"), base("src"), clamper(), constant(largest(size)), constant(0.5)
	eachVector("src", func(in address) {
		whole := compute(VCVTTPS2DQ, compute(VADDPS, half, compute(VMULPS, scale, clamp(in(src, sampleBytes)))))
		packed := XMM()
		VEXTRACTI128(U8(1), whole, packed)
		VPACKUSDW(packed, whole.AsX(), packed)
		if size == 1 {
			VPACKUSWB(packed, packed, packed)
			VMOVQ(packed, in(dst, size))
		} else {
			VMOVDQU(packed, in(dst, size))
		}
	})
}

// highest counts in bytes.
func highest(name string, instruction any) {
	function(name, "dst, other []byte")
	dst, other, i := base("dst"), base("other"), counter()
	while(i, length("dst"), vectorBytes, func() {
		VMOVDQU(compute(instruction, at(other, i, 1), read(at(dst, i, 1))), at(dst, i, 1))
	})
	finish()
}

func fill() {
	function("fillVector", "dst []float32, value float32")
	dst, value := base("dst"), broadcastParam("value")
	eachVector("dst", func(in address) { VMOVUPS(value, in(dst, sampleBytes)) })
}

func multiply() {
	function("multiplyVector", "dst, by []float32")
	dst, by := base("dst"), base("by")
	eachVector("dst", func(in address) {
		VMOVUPS(compute(VMULPS, in(by, sampleBytes), read(in(dst, sampleBytes))), in(dst, sampleBytes))
	})
}

func multiplyAdd() {
	function("multiplyAddVector", "dst []float32, scale, offset float32")
	dst, scale, offset := base("dst"), broadcastParam("scale"), broadcastParam("offset")
	eachVector("dst", func(in address) {
		VMOVUPS(compute(VADDPS, offset, compute(VMULPS, in(dst, sampleBytes), scale)), in(dst, sampleBytes))
	})
}

func lerp() {
	function("lerpVector", "dst, to, amount []float32")
	dst, to, amount, one := base("dst"), base("to"), base("amount"), constant(1)
	eachVector("dst", func(in address) {
		t := read(in(amount, sampleBytes))
		kept := compute(VMULPS, in(dst, sampleBytes), compute(VSUBPS, t, one))
		VMOVUPS(compute(VADDPS, kept, compute(VMULPS, in(to, sampleBytes), t)), in(dst, sampleBytes))
	})
}

func unpremultiply() {
	const greaterThan = 0x1e
	function("unpremultiplyVector", "color, alpha []float32, faintest float32")
	color, alpha, faintest := base("color"), base("alpha"), broadcastParam("faintest")
	eachVector("color", func(in address) {
		a := read(in(alpha, sampleBytes))
		visible := compute(VCMPPS, U8(greaterThan), faintest, compute(VMAXPS, a, compute(VSUBPS, a, zero())))
		VMOVUPS(compute(VANDPS, visible, compute(VDIVPS, a, read(in(color, sampleBytes)))), in(color, sampleBytes))
	})
}

// lookup reads each entry with its successor in one load: gather instructions are slower on most processors.
func lookup() {
	function("lookupVector", "dst, table []float32")
	stack := AllocLocal(vectorBytes)
	dst, table, last, clamp := base("dst"), base("table"), length("table"), clamper()
	DECQ(last)
	scale, lastEntry := compute(VCVTDQ2PS, broadcastInteger(last)), broadcast(at(table, last, sampleBytes))
	DECQ(last)
	lastPair := broadcastInteger(last)
	eachVector("dst", func(in address) {
		position := compute(VMULPS, scale, clamp(in(dst, sampleBytes)))
		index := compute(VCVTTPS2DQ, position)
		entries := spill(compute(VPMINUD, lastPair, index), stack)
		pairs := func(lanes ...int) VecVirtual {
			v := compute(VBROADCASTSD, at(table, entries[lanes[0]], sampleBytes))
			for i := 1; i < len(lanes); i++ {
				VBLENDPD(U8(1<<i), compute(VBROADCASTSD, at(table, entries[lanes[i]], sampleBytes)), v, v)
			}
			return v
		}
		a, b := pairs(0, 1, 4, 5), pairs(2, 3, 6, 7)
		low, high := shuffle(evens, a, b), shuffle(odds, a, b)
		rise := compute(VMULPS, compute(VSUBPS, low, high), compute(VSUBPS, compute(VCVTDQ2PS, index), position))
		atEnd := compute(VPCMPGTD, lastPair, index)
		VMOVUPS(compute(VBLENDVPS, atEnd, lastEntry, compute(VADDPS, low, rise)), in(dst, sampleBytes))
	})
}

func reverse() {
	function("reverseVector", "dst, src []float32")
	dst, src := base("dst"), base("src")
	LEAQ(at(src, length("src"), sampleBytes), src)
	order := compute(VPMOVZXBD, ConstData(label("reversed"), U64(0x0001020304050607)))
	eachVector("dst", func(in address) {
		SUBQ(U8(vectorBytes), src)
		VMOVUPS(compute(VPERMPS, Mem{Base: src}, order), in(dst, sampleBytes))
	})
}

// transpose does the whole squares of eight by eight samples.
func transpose() {
	function("transposeVector", "dst, src []float32, width, height int")
	dst, src := base("dst"), base("src")
	width, height := Load(Param("width"), GP64()), Load(Param("height"), GP64())
	srcStride, dstStride := GP64(), GP64()
	IMUL3Q(U8(sampleBytes), width, srcStride)
	IMUL3Q(U8(sampleBytes), height, dstStride)
	x := counter()
	while(x, width, lanes, func() {
		from, y := GP64(), counter()
		LEAQ(at(src, x, sampleBytes), from)
		while(y, height, lanes, func() {
			// Four pointers, each with the row below it, reach all eight rows.
			rows := []Register{from, GP64(), GP64(), GP64()}
			for i := 1; i < len(rows); i++ {
				LEAQ(at(rows[i-1], srcStride, 2), rows[i])
			}
			to := GP64()
			LEAQ(at(dst, y, sampleBytes), to)
			for half := range 2 {
				for _, column := range readColumns(func(row int) Mem {
					if row%2 == 1 {
						return at(rows[row/2], srcStride, 1).Offset(half * vectorBytes / 2)
					}
					return Mem{Base: rows[row/2], Disp: half * vectorBytes / 2}
				}) {
					VMOVUPS(column, Mem{Base: to})
					ADDQ(dstStride, to)
				}
			}
			LEAQ(at(from, srcStride, lanes), from)
		})
		LEAQ(at(dst, dstStride, lanes), dst)
	})
	finish()
}
