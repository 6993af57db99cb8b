package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// words is the number of 16-bit integers in a vector.
const words = 2 * lanes

func integer(value uint32) VecVirtual {
	return compute(VPBROADCASTD, ConstData(label("integer"), U32(value)))
}

// storeWords clamps sixteen integers to bytes.
func storeWords(v VecVirtual, to Mem) { VMOVDQU(inOrder(compute(VPACKUSWB, v, v)).AsX(), to) }

// threeToOne returns 3*near + far.
func threeToOne(near, far VecVirtual) VecVirtual {
	return compute(VPADDW, compute(VPADDW, near, near), compute(VPADDW, near, far))
}

// interpolator returns a function that weighs sixteen samples of two rows, starting at a distance from i.
func interpolator(i Register) func(distance int) VecVirtual {
	near, far := base("near"), base("far")
	return func(distance int) VecVirtual {
		return threeToOne(compute(VPMOVZXBW, at(near, i, 1).Offset(distance)), compute(VPMOVZXBW, at(far, i, 1).Offset(distance)))
	}
}

func interpolateDown() {
	function("interpolateDownVector", "dst, near, far []byte, bias uint16")
	dst, bias, i := base("dst"), compute(VPBROADCASTW, inFrame("bias")), counter()
	column := interpolator(i)
	while(i, length("dst"), words, func() {
		storeWords(compute(VPSRLW, U8(2), compute(VPADDW, bias, column(0))), at(dst, i, 1))
	})
	finish()
}

func interpolateBoth() {
	function("interpolateBothVector", "dst, near, far []byte, leftBias, rightBias uint16")
	leftBias, rightBias := compute(VPBROADCASTW, inFrame("leftBias")), compute(VPBROADCASTW, inFrame("rightBias"))
	dst, end, i := base("dst"), length("dst"), counter()
	column := interpolator(i)
	SHRQ(U8(1), end)
	while(i, end, words, func() {
		here := column(1)
		left := compute(VPSRLW, U8(4), threeToOne(here, compute(VPADDW, leftBias, column(0))))
		right := compute(VPSRLW, U8(4), threeToOne(here, compute(VPADDW, rightBias, column(2))))
		VMOVDQU(compute(VPOR, left, compute(VPSLLW, U8(8), right)), at(dst, i, 2))
	})
	finish()
}

func toRGB() {
	function("toRGBVector", "red, green, blue []byte, offset, luma, redCr, greenCb, greenCr, blueCb int32")
	planes, i, middle := []Register{base("red"), base("green"), base("blue")}, counter(), integer(128)
	weight := map[string]VecVirtual{}
	for _, name := range []string{"offset", "luma", "redCr", "greenCb", "greenCr", "blueCb"} {
		weight[name] = compute(VBROADCASTSS, inFrame(name)) // The same bits as VPBROADCASTD, which go vet takes to read eight bytes.
	}
	weighed := func(v VecVirtual, name string) VecVirtual { return compute(VPMULLD, weight[name], v) }
	while(i, length("red"), words, func() {
		var halves [2][3]VecVirtual
		for half := range halves {
			sample := func(c int) VecVirtual { return compute(VPMOVZXBD, at(planes[c], i, 1).Offset(half*lanes)) }
			luma := compute(VPADDD, weight["offset"], weighed(sample(0), "luma"))
			cr := compute(VPSUBD, middle, sample(2))
			red, green := compute(VPADDD, weighed(cr, "redCr"), luma), compute(VPSUBD, weighed(cr, "greenCr"), luma)
			cb := compute(VPSUBD, middle, sample(1))
			blue := compute(VPADDD, weighed(cb, "blueCb"), luma)
			halves[half] = [3]VecVirtual{red, compute(VPSUBD, weighed(cb, "greenCb"), green), blue}
		}
		order := packedOrder()
		for c, plane := range planes {
			whole := compute(VPACKSSDW, compute(VPSRAD, U8(16), halves[1][c]), compute(VPSRAD, U8(16), halves[0][c]))
			VMOVDQU(compute(VPERMD, compute(VPACKUSWB, whole, whole), order).AsX(), at(plane, i, 1))
		}
	})
	finish()
}

// mixer returns a function that stores (offset + the weighted sum of three vectors of words) >> shift.
func mixer(red, green, blue int16, offset uint32, shift uint8) func(rgb [3]VecVirtual, to Mem) {
	redGreen, blueAlone, offsets := integer(uint32(uint16(red))|uint32(green)<<16), integer(uint32(uint16(blue))), integer(offset)
	return func(rgb [3]VecVirtual, to Mem) {
		half := func(pair any) VecVirtual {
			sum := compute(VPADDD, offsets, compute(VPMADDWD, redGreen, compute(pair, rgb[1], rgb[0])))
			return compute(VPSRAD, U8(shift), compute(VPADDD, sum, compute(VPMADDWD, blueAlone, compute(pair, rgb[2], rgb[2]))))
		}
		storeWords(compute(VPACKSSDW, half(VPUNPCKHWD), half(VPUNPCKLWD)), to)
	}
}

func toLuma() {
	function("toLumaVector", "dst, red, green, blue []byte")
	dst, planes, i := base("dst"), []Register{base("red"), base("green"), base("blue")}, counter()
	mix := mixer(9798, 19235, 3735, 1<<14, 15)
	while(i, length("dst"), words, func() {
		var rgb [3]VecVirtual
		for c, plane := range planes {
			rgb[c] = compute(VPMOVZXBW, at(plane, i, 1))
		}
		mix(rgb, at(dst, i, 1))
	})
	finish()
}

func toChroma() {
	const offset = 128<<17 + 1<<16 - 1
	function("toChromaVector", "cb, cr, red0, green0, blue0, red1, green1, blue1 []byte")
	var rows [3][2]Register
	for c, name := range []string{"red", "green", "blue"} {
		rows[c] = [2]Register{base(name + "0"), base(name + "1")}
	}
	cb, cr, i, ones := base("cb"), base("cr"), counter(), integer(0x01010101)
	mixCb, mixCr := mixer(-5529, -10855, 16384, offset, 17), mixer(16384, -13720, -2664, offset, 17)
	while(i, length("cb"), words, func() {
		var rgb [3]VecVirtual
		for c, pair := range rows {
			rgb[c] = compute(VPADDW, compute(VPMADDUBSW, ones, read(at(pair[0], i, 2))), compute(VPMADDUBSW, ones, read(at(pair[1], i, 2))))
		}
		mixCb(rgb, at(cb, i, 1))
		mixCr(rgb, at(cr, i, 1))
	})
	finish()
}
