package main

// The kernels here do not fuse multiplications with additions, and so match their references bit for bit.

func largest(size int) vector { return constant(float32(int(1)<<(8*size) - 1)) }

func eachPair(slice string, body func()) { repeat(length(slice), 2*lanes, body) }

// rewrite replaces each vector of a slice by a function of it and of the matching vectors of other slices.
func rewrite(slice string, others []string, change func(v vector, others []vector) vector) {
	dst := base(slice)
	var sources []register
	for _, name := range others {
		sources = append(sources, base(name))
	}
	eachPair(slice, func() {
		old := readPair(dst, 0)
		var halves [2][]vector
		for _, source := range sources {
			v := takePair(source)
			halves[0], halves[1] = append(halves[0], v[0]), append(halves[1], v[1])
		}
		putPair(dst, eachHalf(func(h int) vector { return change(old[h], halves[h]) }))
	})
}

func load(name string, size int) {
	function(name, "dst []float32, src []byte", func() {
		dst, src, scale := base("dst"), base("src"), compute(fdiv, constant(1), largest(size))
		eachPair("dst", func() {
			stored := take(2*lanes*size, src)
			if size == 1 {
				stored = toWords(stored)
			}
			v := toSamples(uxtl, stored)
			putPair(dst, eachHalf(func(h int) vector { return compute(fmul, v[h], scale) }))
		})
	})
}

// store leaves it to fcvtzu to turn NaN and negative numbers into 0.
func store(name string, size int) {
	function(name, "dst []byte, src []float32", func() {
		dst, src := base("dst"), base("src")
		eachPair("src", func() {
			v := takePair(src)
			whole := lowWords(eachHalf(func(h int) vector {
				scaled := compute(fmul, compute(fmin, v[h], constant(1)), largest(size))
				return compute(fcvtzu, compute(fadd, scaled, constant(0.5)))
			}))
			if size == 1 {
				putBytes(dst, whole)
			} else {
				put(vectorBytes, dst, whole)
			}
		})
	})
}

func highest(name, arrangement string) {
	function(name, "dst, other []byte", func() {
		dst, other := base("dst"), base("other")
		repeat(length("dst"), 2*vectorBytes, func() {
			a, b := readPair(dst, 0), takePair(other)
			putPair(dst, eachHalf(func(h int) vector { return compute(nativeBinary("VUMAX", arrangement), a[h], b[h]) }))
		})
	})
}

func fill() {
	function("fill", "dst []float32, value float32", func() {
		dst, value := base("dst"), broadcastParam("value")
		eachPair("dst", func() { putPair(dst, pair{value, value}) })
	})
}

func multiply() {
	function("multiply", "dst, by []float32", func() {
		rewrite("dst", []string{"by"}, func(v vector, by []vector) vector { return compute(fmul, v, by[0]) })
	})
}

func multiplyAdd() {
	function("multiplyAdd", "dst []float32, scale, offset float32", func() {
		scale, offset := broadcastParam("scale"), broadcastParam("offset")
		rewrite("dst", nil, func(v vector, _ []vector) vector { return compute(fadd, compute(fmul, v, scale), offset) })
	})
}

func lerp() {
	function("lerp", "dst, to, amount []float32", func() {
		rewrite("dst", []string{"to", "amount"}, func(from vector, others []vector) vector {
			to, t := others[0], others[1]
			return compute(fadd, compute(fmul, from, compute(fsub, constant(1), t)), compute(fmul, to, t))
		})
	})
}

func unpremultiply() {
	function("unpremultiply", "color, alpha []float32, faintest float32", func() {
		faintest := broadcastParam("faintest")
		rewrite("color", []string{"alpha"}, func(color vector, alpha []vector) vector {
			return compute(and, compute(fdiv, color, alpha[0]), compute(facgt, alpha[0], faintest))
		})
	})
}

// lookup reads each entry with its successor. The last entry has none, and is read as a successor itself.
func lookup() {
	function("lookup", "dst, table []float32", func() {
		table, last := base("table"), derive("SUB $1, %s", length("table"))
		scale, lastPair := compute(scvtf, broadcast(last, "S4")), broadcast(derive("SUB $1, %s", last), "S4")
		rewrite("dst", nil, func(v vector, _ []vector) vector {
			// fmaxnm turns only a quiet NaN into 0, and fmin makes every NaN quiet.
			position := compute(fmul, compute(fmaxnm, compute(fmin, v, constant(1)), constant(0)), scale)
			index := compute(fcvtzs, position)
			first := compute(smin, index, lastPair)
			offsets := compute(shift("VSHL", 2, "S4"), first)
			var entries [lanes]vector
			for lane := range entries {
				extract(offsets, lane)
				entries[lane] = compute(native("FMOVD (%s)(%s), F{0}", table, scratch))
			}
			both := eachHalf(func(h int) vector { return compute(nativeBinary("VZIP1", "S4"), entries[2*h], entries[2*h+1]) })
			low, high := compute(nativeBinary("VZIP1", "D2"), both[:]...), compute(nativeBinary("VZIP2", "D2"), both[:]...)
			rise := compute(fmul, compute(fsub, high, low), compute(fsub, position, compute(scvtf, index)))
			return update(bsl, compute(nativeBinary("VCMEQ", "S4"), first, index), compute(fadd, low, rise), high)
		})
	})
}

func reverse() {
	function("reverse", "dst, src []float32", func() {
		dst, end := base("dst"), derive("ADD %s<<2, %s", length("src"), base("src"))
		eachPair("dst", func() {
			v := loadPair("FLDPQ.W", end, -2*vectorBytes)
			putPair(dst, eachHalf(func(h int) vector {
				swapped := compute(native("VREV64 V{1}.S4, V{0}.S4"), v[1-h])
				return compute(native("VEXT $8, V{1}.B16, V{1}.B16, V{0}.B16"), swapped)
			}))
		})
	})
}

// transpose does the whole squares of eight by eight samples, in halves of eight rows and four columns.
func transpose() {
	function("transpose", "dst, src []float32, width, height int", func() {
		dst, src, width, height := base("dst"), base("src"), param("width"), param("height")
		srcStride, dstStride := derive("LSL $2, %s", width), derive("LSL $2, %s", height)
		repeat(derive("BIC $%d, %s", 2*lanes-1, width), lanes, func() {
			from, to := derive("MOVD %s", src), derive("MOVD %s", dst)
			repeat(derive("MOVD %s", height), 2*lanes, func() {
				var squares [2][lanes]vector
				for h := range squares {
					for y := range lanes {
						squares[h][y] = takeRow(vectorBytes, from, srcStride)
					}
					squares[h] = transposed(squares[h])
				}
				row := derive("MOVD %s", to)
				for x := range lanes {
					emit(native("FSTPQ (F{0}, F{1}), (%s)", row), squares[0][x], squares[1][x])
					scalar("ADD %s, %s", dstStride, row)
				}
				scalar("ADD $%d, %s", 2*vectorBytes, to)
			})
			scalar("ADD $%d, %s", vectorBytes, src)
			scalar("ADD %s<<2, %s", dstStride, dst)
		})
	})
}
