package main

import "path/filepath"

func zeros(count int) []vector {
	vectors := make([]vector, count)
	for i := range vectors {
		vectors[i] = compute(native("VMOVI $0, V{0}.B16"))
	}
	return vectors
}

func sumRows() {
	const sliceBytes = 24
	function("sumRows", "dst []float32, rows [][]float32, weights []float32", func() {
		dst, count, done := base("dst"), length("dst"), derive("MOVD $0")
		// Eight independent sums keep the multipliers busy. Fewer finish the row, and the last samples go singly.
		for _, pass := range []struct{ sums, size int }{{8, vectorBytes}, {2, vectorBytes}, {1, sampleBytes}} {
			repeat(count, pass.sums*pass.size/sampleBytes, func() {
				sums, rows, weights := zeros(pass.sums), base("rows"), base("weights")
				repeat(length("weights"), 1, func() {
					scalar("MOVD.P %d(%s), %s", sliceBytes, rows, scratch)
					scalar("ADD %s, %s", done, scratch)
					weight := compute(native("VLD1R.P %d(%s), [V{0}.S4]", sampleBytes, weights))
					for k, sum := range sums {
						emit(fmla, sum, read(pass.size, scratch, k*pass.size), weight)
					}
				})
				for _, sum := range sums {
					put(pass.size, dst, sum)
				}
				scalar("ADD $%d, %s", pass.sums*pass.size, done)
			})
		}
	})
}

// convolve does eight windows at a time, each with a vector of partial sums. All are added up in the same order.
func convolve() {
	function("convolve", "dst, src []float32, starts []int32, weights []float32, taps int", func() {
		dst, src, starts, weights := base("dst"), base("src"), base("starts"), base("weights")
		eachPair("dst", func() {
			sums := zeros(2 * lanes)
			var windows []register
			for range sums {
				scalar("MOVWU.P 4(%s), %s", starts, scratch)
				windows = append(windows, derive("ADD %s<<2, %s", scratch, src))
			}
			repeat(param("taps"), 2*lanes, func() {
				for k, sum := range sums {
					samples, factors := takePair(windows[k]), readPair(weights, 2*k*vectorBytes)
					emit(fmla, sum, samples[0], factors[0])
					emit(fmla, sum, samples[1], factors[1])
				}
				scalar("ADD $%d, %s", 2*len(sums)*vectorBytes, weights)
			})
			putPair(dst, eachHalf(func(h int) vector {
				v := sums[h*lanes:]
				return compute(faddp, compute(faddp, v[0], v[1]), compute(faddp, v[2], v[3]))
			}))
		})
	})
}

// bicubic does the points from first on. Lanes past last repeat it, so that they read nothing further.
func bicubic(folder string) {
	catmullRom := borrow(filepath.Join(folder, "reference.go"), "catmullRom")
	function("bicubic", "dst, src []float32, stride, first, last int, x, y, dx, dy float32", func() {
		dst, stride := base("dst"), derive("LSL $2, %s", param("stride"))
		corner := derive("SUB $%d, %s", sampleBytes, derive("SUB %s, %s", stride, base("src")))
		laneNumbers := compute(uxtl[0], pattern(0x0003000200010000))
		next := compute(nativeBinary("VADD", "S4"), broadcastParam("first"), laneNumbers)
		last, strides := broadcastParam("last"), broadcastParam("stride")
		repeat(length("dst"), lanes, func() {
			steps := compute(scvtf, compute(smin, next, last))
			emit(nativeBinary("VADD", "S4"), next, next, integers(lanes))
			locate := func(start, step string) (whole vector, weights []vector) {
				position := compute(fadd, broadcastParam(start), compute(fmul, steps, broadcastParam(step)))
				whole = compute(fcvtzs, position)
				return whole, catmullRom(compute(fsub, position, compute(scvtf, whole)))
			}
			column, across := locate("x", "dx")
			row, down := locate("y", "dy")
			places := update(mla, column, row, strides)
			var points [lanes]register
			for lane := range points {
				extract(places, lane)
				points[lane] = derive("ADD %s<<2, %s", scratch, corner)
			}
			put(vectorBytes, dst, weigh(down, func(int) vector {
				var samples [lanes]vector
				for lane, point := range points {
					samples[lane] = takeRow(vectorBytes, point, stride)
				}
				samples = transposed(samples)
				return weigh(across, func(k int) vector { return samples[k] })
			}))
		})
	})
}

func weigh(weights []vector, term func(k int) vector) vector {
	sum := compute(fmul, term(0), weights[0])
	for k := 1; k < len(weights); k++ {
		emit(fmla, sum, term(k), weights[k])
	}
	return sum
}
