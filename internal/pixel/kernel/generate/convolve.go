package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func zeros(count int) []VecVirtual {
	vectors := make([]VecVirtual, count)
	for i := range vectors {
		vectors[i] = zero()
	}
	return vectors
}

func sumRows() {
	const sliceBytes = 24
	function("sumRowsVector", "dst []float32, rows [][]float32, weights []float32")
	dst, weights, count := base("dst"), base("weights"), length("weights")
	i, end := counter(), length("dst")
	eachRow := func(body func(samples Mem, weight VecVirtual)) {
		rows, r := base("rows"), counter()
		while(r, count, 1, func() {
			row := GP64()
			MOVQ(Mem{Base: rows}, row)
			ADDQ(U8(sliceBytes), rows)
			body(at(row, i, sampleBytes), broadcast(at(weights, r, sampleBytes)))
		})
	}
	// Eight independent sums keep the multipliers busy; fewer finish the row.
	for _, unroll := range []int{8, 4, 2, 1} {
		while(i, end, unroll*lanes, func() {
			sums := zeros(unroll)
			eachRow(func(samples Mem, weight VecVirtual) {
				for k, sum := range sums {
					VFMADD231PS(samples.Offset(k*vectorBytes), weight, sum)
				}
			})
			for k, sum := range sums {
				VMOVUPS(sum, at(dst, i, sampleBytes).Offset(k*vectorBytes))
			}
		})
	}
	SUBQ(i, end)
	JZ(LabelRef("done"))
	mask, sum := compute(VPCMPGTD, laneNumbers(), broadcastInteger(end)), zero()
	eachRow(func(samples Mem, weight VecVirtual) {
		VFMADD231PS(compute(VMASKMOVPS, samples, mask), weight, sum)
	})
	VMASKMOVPS(sum, mask, at(dst, i, sampleBytes))
	Label("done")
	finish()
}

// convolve does eight windows at a time, each with a vector of partial sums.
func convolve() {
	function("convolveVector", "dst, src []float32, starts []int32, weights []float32, taps int")
	weights, i, end := base("weights"), counter(), length("dst")
	while(i, end, lanes, func() {
		starts := integers(at(base("starts"), i, 4))
		sums, src, taps := zeros(lanes), base("src"), Load(Param("taps"), GP64())
		Label("taps")
		for k, sum := range sums {
			VFMADD231PS(Mem{Base: weights, Disp: k * vectorBytes}, read(at(src, starts[k], sampleBytes)), sum)
		}
		ADDQ(U32(lanes*vectorBytes), weights)
		ADDQ(U8(vectorBytes), src)
		SUBQ(U8(lanes), taps)
		JG(LabelRef("taps"))
		VMOVUPS(totals(sums), at(base("dst"), i, sampleBytes))
	})
	finish()
}

// totals returns the sum of each of eight vectors. All are added in the same order, whatever their place.
func totals(v []VecVirtual) VecVirtual {
	const lowHalves, highHalves = 0x20, 0x31
	fold := func(a, b VecVirtual) VecVirtual { return compute(VADDPS, shuffle(evens, a, b), shuffle(odds, a, b)) }
	a, b := fold(fold(v[0], v[1]), fold(v[2], v[3])), fold(fold(v[4], v[5]), fold(v[6], v[7]))
	return compute(VADDPS, compute(VPERM2F128, U8(lowHalves), b, a), compute(VPERM2F128, U8(highHalves), b, a))
}

// bicubic does the points from first on. Lanes past last repeat it, so that they read nothing further.
func bicubic() {
	function("bicubicVector", "dst, src []float32, stride, first, last int, x, y, dx, dy float32")
	stack, downWeights := AllocLocal(vectorBytes), AllocLocal(4*vectorBytes)
	i, end, stride := counter(), length("dst"), Load(Param("stride"), GP64())
	while(i, end, lanes, func() {
		first := Load(Param("first"), GP64())
		ADDQ(i, first)
		last := broadcastInteger(Load(Param("last"), GP64()))
		steps := compute(VCVTDQ2PS, compute(VPMINSD, last, compute(VPADDD, laneNumbers(), broadcastInteger(first))))
		locate := func(start, step string) (whole VecVirtual, weights [4]VecVirtual) {
			position := compute(VADDPS, broadcastParam(start), compute(VMULPS, broadcastParam(step), steps))
			whole = compute(VCVTTPS2DQ, position)
			return whole, catmullRom(compute(VSUBPS, compute(VCVTDQ2PS, whole), position))
		}
		column, across := locate("x", "dx")
		row, down := locate("y", "dy")
		for r, weight := range down {
			VMOVUPS(weight, downWeights.Offset(r*vectorBytes))
		}
		strides := broadcastInteger(stride)
		above := compute(VPSUBD, strides, compute(VPMULLD, strides, row))
		places := spill(compute(VPADDD, column, above), stack)
		src := base("src")
		sum := zero()
		for r := range down {
			samples := readColumns(func(lane int) Mem { return at(src, places[lane], sampleBytes).Offset(-sampleBytes) })
			rowSum := compute(VMULPS, samples[0], across[0])
			for k := 1; k < len(samples); k++ {
				VFMADD231PS(samples[k], across[k], rowSum)
			}
			VFMADD231PS(downWeights.Offset(r*vectorBytes), rowSum, sum)
			LEAQ(at(src, stride, sampleBytes), src)
		}
		VMOVUPS(sum, at(base("dst"), i, sampleBytes))
	})
	finish()
}

func catmullRom(t VecVirtual) [4]VecVirtual {
	u := compute(VSUBPS, t, constant(1))
	bend := compute(VMULPS, u, compute(VMULPS, t, constant(-0.5)))
	inner := func(distance, rest VecVirtual) VecVirtual {
		weight := constant(-2)
		VFMADD231PS(distance, constant(3), weight)
		VFMADD213PS(rest, bend, weight)
		return weight
	}
	return [4]VecVirtual{compute(VMULPS, bend, u), inner(t, u), inner(u, t), compute(VMULPS, bend, t)}
}
