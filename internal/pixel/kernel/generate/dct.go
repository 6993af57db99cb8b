package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The transforms follow their references step by step, and so match them bit for bit.

const blockBytes = 2 * lanes * lanes

type square = [lanes]VecVirtual

func plus(a, b VecVirtual) VecVirtual { return compute(VADDPS, b, a) }

func minus(a, b VecVirtual) VecVirtual { return compute(VSUBPS, b, a) }

func times(a VecVirtual, factor float32) VecVirtual { return compute(VMULPS, constant(factor), a) }

func butterfly(a, b VecVirtual) (sum, difference VecVirtual) { return plus(a, b), minus(a, b) }

func transposed(v square) square {
	const lowHalves, highHalves = 0x20, 0x31
	for i := 0; i < lanes; i += 2 {
		v[i], v[i+1] = compute(VUNPCKLPS, v[i+1], v[i]), compute(VUNPCKHPS, v[i+1], v[i])
	}
	for i := 0; i < lanes; i += 4 {
		a, b := shuffle(firstPairs, v[i], v[i+2]), shuffle(lastPairs, v[i], v[i+2])
		c, d := shuffle(firstPairs, v[i+1], v[i+3]), shuffle(lastPairs, v[i+1], v[i+3])
		v[i], v[i+1], v[i+2], v[i+3] = a, b, c, d
	}
	for i := range lanes / 2 {
		v[i], v[i+4] = compute(VPERM2F128, U8(lowHalves), v[i+4], v[i]), compute(VPERM2F128, U8(highHalves), v[i+4], v[i])
	}
	return v
}

func inversePass(v square) square {
	sum04, difference04 := butterfly(v[0], v[4])
	sum26, difference26 := butterfly(v[2], v[6])
	even1, even2 := butterfly(difference04, minus(times(difference26, math.Sqrt2), sum26))
	even0, even3 := butterfly(sum04, sum26)
	sum53, difference53 := butterfly(v[5], v[3])
	sum17, difference17 := butterfly(v[1], v[7])
	odd0, across := butterfly(sum17, sum53)
	shared := times(plus(difference53, difference17), 1.847759065)
	odd1 := minus(minus(shared, times(difference53, 2.613125930)), odd0)
	odd2 := minus(times(across, math.Sqrt2), odd1)
	odd3 := minus(minus(shared, times(difference17, 1.082392200)), odd2)
	v[0], v[7] = butterfly(even0, odd0)
	v[1], v[6] = butterfly(even1, odd1)
	v[2], v[5] = butterfly(even2, odd2)
	v[3], v[4] = butterfly(even3, odd3)
	return v
}

func forwardPass(v square) square {
	even0, odd0 := butterfly(v[0], v[7])
	even1, odd1 := butterfly(v[1], v[6])
	even2, odd2 := butterfly(v[2], v[5])
	even3, odd3 := butterfly(v[3], v[4])
	sum03, difference03 := butterfly(even0, even3)
	sum12, difference12 := butterfly(even1, even2)
	v[0], v[4] = butterfly(sum03, sum12)
	v[2], v[6] = butterfly(difference03, times(plus(difference12, difference03), math.Sqrt2/2))
	inner, outer := plus(odd3, odd2), plus(odd1, odd0)
	high, low := butterfly(odd0, times(plus(odd2, odd1), math.Sqrt2/2))
	shared := times(minus(inner, outer), 0.382683433)
	v[5], v[3] = butterfly(low, plus(times(inner, 0.541196100), shared))
	v[1], v[7] = butterfly(high, plus(times(outer, 1.306562965), shared))
	return v
}

// blockRows returns the addresses of eight rows.
func blockRows(first, stride Register) (rows [lanes]Mem) {
	from := first
	for y := 0; y < lanes; y += 2 {
		if y > 0 {
			next := GP64()
			LEAQ(at(from, stride, 2), next)
			from = next
		}
		rows[y], rows[y+1] = Mem{Base: from}, at(from, stride, 1)
	}
	return rows
}

// packedOrder sorts the groups of four bytes that two rounds of packing leave in turns from both halves.
func packedOrder() VecVirtual {
	return compute(VPMOVZXBD, ConstData(label("packed"), U64(0x0703060205010400)))
}

func inverseDCT() {
	function("inverseDCTVector", "dst []byte, stride, step int, blocks [][64]int16, factors *[64]float32")
	dst, blocks, factors := base("dst"), base("blocks"), Load(Param("factors"), GP64())
	stride, step := Load(Param("stride"), GP64()), Load(Param("step"), GP64())
	while(counter(), length("blocks"), 1, func() {
		var v square
		for u := range v {
			levels := compute(VCVTDQ2PS, compute(VPMOVSXWD, Mem{Base: blocks, Disp: u * blockBytes / lanes}))
			v[u] = compute(VMULPS, Mem{Base: factors, Disp: u * vectorBytes}, levels)
		}
		v = transposed(inversePass(v))
		v[0] = plus(v[0], constant(128.5))
		v = inversePass(v)
		white := constant(255)
		for y := range v {
			v[y] = compute(VCVTTPS2DQ, compute(VMINPS, white, v[y]))
		}
		rows, order := blockRows(dst, stride), packedOrder()
		for y := 0; y < lanes; y += 4 {
			packed := compute(VPACKUSWB, compute(VPACKSSDW, v[y+3], v[y+2]), compute(VPACKSSDW, v[y+1], v[y]))
			four, upper := compute(VPERMD, packed, order), XMM()
			VEXTRACTI128(U8(1), four, upper)
			for i, two := range []Op{four.AsX(), upper} {
				VMOVQ(two, rows[y+2*i])
				VMOVHPS(two, rows[y+2*i+1])
			}
		}
		ADDQ(U32(blockBytes), blocks)
		ADDQ(step, dst)
	})
	finish()
}

// inOrder sorts the quarters that one round of packing leaves in turns from both halves.
func inOrder(packed VecVirtual) VecVirtual { return compute(VPERMQ, U8(0xd8), packed) }

func forwardDCT() {
	function("forwardDCTVector", "blocks [][64]int16, used []uint64, src []byte, stride int, factors *[64]float32")
	blocks, used, src := base("blocks"), base("used"), base("src")
	stride, factors := Load(Param("stride"), GP64()), Load(Param("factors"), GP64())
	while(counter(), length("blocks"), 1, func() {
		var v square
		for y, row := range blockRows(src, stride) {
			v[y] = compute(VCVTDQ2PS, compute(VPMOVZXBD, row))
		}
		v = forwardPass(v)
		v[0] = minus(v[0], constant(128*lanes))
		v = forwardPass(transposed(v))
		for u := range v {
			v[u] = compute(VCVTPS2DQ, compute(VMULPS, Mem{Base: factors, Disp: u * vectorBytes}, v[u]))
		}
		for half := range 2 {
			var pairs [2]VecVirtual
			for i := range pairs {
				u := 4*half + 2*i
				pairs[i] = inOrder(compute(VPACKSSDW, v[u+1], v[u]))
				VMOVDQU(pairs[i], Mem{Base: blocks, Disp: u * blockBytes / lanes})
			}
			zeros := GP32()
			VPMOVMSKB(compute(VPCMPEQB, zero(), inOrder(compute(VPACKSSWB, pairs[1], pairs[0]))), zeros)
			NOTL(zeros)
			MOVL(zeros, Mem{Base: used, Disp: 4 * half})
		}
		ADDQ(U32(blockBytes), blocks)
		ADDQ(U8(8), used)
		ADDQ(U8(lanes), src)
	})
	finish()
}
