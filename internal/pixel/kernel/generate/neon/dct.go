package main

import "path/filepath"

// The transforms follow their references step by step, and so match them bit for bit.

const side = 2 * lanes

type square [side]pair

// pass transforms each column.
func (s square) pass(transform func(...vector) []vector) square {
	for h := range 2 {
		var half []vector
		for _, row := range s {
			half = append(half, row[h])
		}
		for y, v := range transform(half...) {
			s[y][h] = v
		}
	}
	return s
}

func (s square) transposed() (result square) {
	for quarter := range 4 {
		h, down := quarter%2, quarter/2
		var corner [lanes]vector
		for y := range corner {
			corner[y] = s[down*lanes+y][h]
		}
		for x, v := range transposed(corner) {
			result[h*lanes+x][down] = v
		}
	}
	return result
}

func offset(v pair, by float32) pair {
	return eachHalf(func(h int) vector { return compute(fadd, v[h], constant(by)) })
}

func scaled(v pair, factors register, row int) pair {
	by := readPair(factors, row*2*vectorBytes)
	return eachHalf(func(h int) vector { return compute(fmul, v[h], by[h]) })
}

func inverseDCT(folder string) {
	transform := borrow(filepath.Join(folder, "dct.go"), "inversePass")
	function("inverseDCT", "dst []byte, stride, step int, blocks [][64]int16, factors *[64]float32", func() {
		dst, blocks, factors, stride, step := base("dst"), base("blocks"), param("factors"), param("stride"), param("step")
		repeat(length("blocks"), 1, func() {
			var s square
			for u := range s {
				s[u] = scaled(toSamples(sxtl, take(vectorBytes, blocks)), factors, u)
			}
			s = s.pass(transform).transposed()
			s[0] = offset(s[0], 128.5)
			to := derive("MOVD %s", dst)
			for _, row := range s.pass(transform) {
				narrow := update(sqxtn2, compute(sqxtn, compute(fcvtzs, row[0])), compute(fcvtzs, row[1]))
				putRow(side, to, stride, compute(sqxtun, narrow))
			}
			scalar("ADD %s, %s", step, dst)
		})
	})
}

func forwardDCT(folder string) {
	transform := borrow(filepath.Join(folder, "dct.go"), "forwardPass")
	function("forwardDCT", "blocks [][64]int16, used []uint64, src []byte, stride int, factors *[64]float32", func() {
		blocks, used, src, stride, factors := base("blocks"), base("used"), base("src"), param("stride"), param("factors")
		repeat(length("blocks"), 1, func() {
			var s square
			from := derive("MOVD %s", src)
			for y := range s {
				s[y] = toSamples(uxtl, toWords(takeRow(side, from, stride)))
			}
			s = s.pass(transform)
			s[0] = offset(s[0], -128*side)
			var nonzero [side]vector
			for u, row := range s.transposed().pass(transform) {
				row = scaled(row, factors, u)
				levels := lowWords(eachHalf(func(h int) vector { return compute(fcvtns, row[h]) }))
				put(vectorBytes, blocks, levels)
				nonzero[u] = compute(nativeBinary("VCMTST", "H8"), levels, levels)
			}
			put(8, used, toBits(nonzero))
			scalar("ADD $%d, %s", side, src)
		})
	})
}

// toBits returns a bit for each of 64 words that are all ones or all zeros.
func toBits(masks [side]vector) vector {
	bits := func(row int) vector {
		return compute(and, compute(nativeBinary("VUZP1", "B16"), masks[row], masks[row+1]), pattern(0x8040201008040201))
	}
	fold := func(a, b vector) vector { return compute(nativeBinary("VADDP", "B16"), a, b) }
	nibbles := fold(fold(bits(0), bits(2)), fold(bits(4), bits(6)))
	return fold(nibbles, nibbles)
}
