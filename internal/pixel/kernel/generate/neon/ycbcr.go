package main

// threeToOne returns 3*near + far.
func threeToOne(near, far vector) vector { return update(mlaWords, far, near, words(3)) }

func biased(v, bias vector, bits int) vector {
	return compute(shift("VUSHR", bits, "H8"), compute(nativeBinary("VADD", "H8"), v, bias))
}

func takeWords(from register) vector { return toWords(take(8, from)) }

func interpolateDown() {
	function("interpolateDown", "dst, near, far []byte, bias uint16", func() {
		dst, near, far, bias := base("dst"), base("near"), base("far"), broadcastParam("bias")
		eachPair("dst", func() { putBytes(dst, biased(threeToOne(takeWords(near), takeWords(far)), bias, 2)) })
	})
}

func interpolateBoth() {
	function("interpolateBoth", "dst, near, far []byte, leftBias, rightBias uint16", func() {
		dst, near, far := base("dst"), base("near"), base("far")
		leftBias, rightBias := broadcastParam("leftBias"), broadcastParam("rightBias")
		column := func(distance int) vector {
			return threeToOne(toWords(read(8, near, distance)), toWords(read(8, far, distance)))
		}
		repeat(length("dst"), vectorBytes, func() {
			here, after := column(1), column(2)
			before := threeToOne(takeWords(near), takeWords(far))
			left, right := biased(threeToOne(here, before), leftBias, 4), biased(threeToOne(here, after), rightBias, 4)
			put(vectorBytes, dst, update(shift("VSLI", 8, "H8"), left, right))
		})
	})
}

// highWords keeps the upper half of each of eight integers.
func highWords(v pair) vector { return compute(nativeBinary("VUZP2", "H8"), v[:]...) }

func toRGB() {
	function("toRGB", "red, green, blue []byte, offset, luma, redCr, greenCb, greenCr, blueCb int32", func() {
		red, green, blue := base("red"), base("green"), base("blue")
		offset, luma, redCr := broadcastParam("offset"), broadcastParam("luma"), broadcastParam("redCr")
		greenCb, greenCr, blueCb := broadcastParam("greenCb"), broadcastParam("greenCr"), broadcastParam("blueCb")
		centred := func(plane register) vector {
			return compute(nativeBinary("VSUB", "H8"), toWords(read(8, plane, 0)), words(128))
		}
		eachPair("red", func() {
			lumas, cbs, crs := toWords(read(8, red, 0)), centred(green), centred(blue)
			var r, g, b pair
			for h := range 2 {
				y, cb, cr := update(mla, offset, compute(uxtl[h], lumas), luma), compute(sxtl[h], cbs), compute(sxtl[h], crs)
				r[h], g[h], b[h] = update(mla, y, cr, redCr), update(mls, update(mls, y, cb, greenCb), cr, greenCr), update(mla, y, cb, blueCb)
			}
			putBytes(red, highWords(r))
			putBytes(green, highWords(g))
			putBytes(blue, highWords(b))
		})
	})
}

// mix stores (offset + the weighted sum of three vectors of words) >> bits, which must not be negative.
func mix(to register, rgb [3]vector, weights [3]int16, offset int32, bits int) {
	putBytes(to, lowWords(eachHalf(func(h int) vector {
		sum := integers(offset)
		for c, weight := range weights {
			sum = update(smlal[h], sum, rgb[c], words(weight))
		}
		return compute(shift("VUSHR", bits, "S4"), sum)
	})))
}

func toLuma() {
	function("toLuma", "dst, red, green, blue []byte", func() {
		dst, red, green, blue := base("dst"), base("red"), base("green"), base("blue")
		eachPair("dst", func() {
			mix(dst, [3]vector{takeWords(red), takeWords(green), takeWords(blue)}, [3]int16{9798, 19235, 3735}, 1<<14, 15)
		})
	})
}

func toChroma() {
	const offset = 128<<17 + 1<<16 - 1
	function("toChroma", "cb, cr, red0, green0, blue0, red1, green1, blue1 []byte", func() {
		var rows [3][2]register
		for c, name := range []string{"red", "green", "blue"} {
			rows[c] = [2]register{base(name + "0"), base(name + "1")}
		}
		cb, cr := base("cb"), base("cr")
		eachPair("cb", func() {
			var rgb [3]vector
			for c, row := range rows {
				rgb[c] = update(uadalp, compute(uaddlp, take(vectorBytes, row[0])), take(vectorBytes, row[1]))
			}
			mix(cb, rgb, [3]int16{-5529, -10855, 16384}, offset, 17)
			mix(cr, rgb, [3]int16{16384, -13720, -2664}, offset, 17)
		})
	})
}
