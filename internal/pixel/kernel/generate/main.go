// Command generate writes the AVX2 versions of the kernels. Their callers check all bounds.
//
// As in all Go assembly, the destination is an instruction's last operand, and the sources come in the reverse
// of the order in Intel's manual.
package main

//nolint:revive // With dot imports, code written for avo reads like the assembly that it generates.
import (
	"flag"
	"fmt"
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 8
	sampleBytes = 4
	vectorBytes = lanes * sampleBytes
)

func main() {
	folder := flag.String("formulas", "", "translate the formulas in this folder instead")
	flag.Parse()
	ConstraintExpr("!purego")
	if *folder == "" {
		kernels()
	} else {
		formulas(*folder)
	}
	Generate()
}

func kernels() {
	load("load8Vector", 1, VPMOVZXBD)
	load("load16Vector", 2, VPMOVZXWD)
	store("store8Vector", 1)
	store("store16Vector", 2)
	highest("highest8Vector", VPMAXUB)
	highest("highest16Vector", VPMAXUW)
	fill()
	multiply()
	multiplyAdd()
	lerp()
	unpremultiply()
	lookup()
	reverse()
	transpose()
	sumRows()
	convolve()
	bicubic()
	inverseDCT()
	forwardDCT()
	interpolateDown()
	interpolateBoth()
	toRGB()
	toLuma()
	toChroma()
}

func function(name, parameters string) {
	TEXT(name, NOSPLIT, "func("+parameters+")")
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func base(slice string) Register { return Load(Param(slice).Base(), GP64()) }

func length(slice string) Register { return Load(Param(slice).Len(), GP64()) }

// at addresses element i of a slice whose elements have the given size.
func at(slice, i Register, size int) Mem { return Mem{Base: slice, Index: i, Scale: uint8(size)} }

var labels int

// label returns a name that no other label has.
func label(purpose string) string {
	labels++
	return fmt.Sprintf("%s%d", purpose, labels)
}

// while repeats body, advancing i by step, as long as a whole step fits below end.
func while(i, end Register, step int, body func()) {
	loop, test := label("loop"), label("test")
	SUBQ(U32(step), end)
	JMP(LabelRef(test))
	Label(loop)
	body()
	ADDQ(U32(step), i)
	Label(test)
	CMPQ(i, end)
	JLE(LabelRef(loop))
	ADDQ(U32(step), end)
}

func counter() Register {
	i := GP64()
	XORQ(i, i)
	return i
}

// eachVector ends a function with a loop over the whole vectors of a slice of samples. body addresses the current
// vector of any slice through in, giving the size of its elements.
func eachVector(slice string, body func(in func(slice Register, size int) Mem)) {
	i, end := counter(), length(slice)
	for _, unroll := range []int{4, 1} {
		while(i, end, unroll*lanes, func() {
			for k := range unroll {
				body(func(slice Register, size int) Mem { return at(slice, i, size).Offset(k * lanes * size) })
			}
		})
	}
	finish()
}

// compute applies an instruction whose destination is a new vector.
func compute(instruction any, sources ...Op) VecVirtual {
	// avo gives some instructions a fixed number of operands and others a variable one.
	result := YMM()
	var operands []reflect.Value
	for _, operand := range append(sources, result) {
		operands = append(operands, reflect.ValueOf(operand))
	}
	reflect.ValueOf(instruction).Call(operands)
	return result
}

func read(from Mem) VecVirtual {
	v := YMM()
	VMOVUPS(from, v)
	return v
}

func zero() VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

func broadcast(from Op) VecVirtual { return compute(VBROADCASTSS, from) }

// broadcastParam reads straight from the frame: Load would use an SSE instruction, which is slow among AVX ones.
func broadcastParam(name string) VecVirtual { return broadcast(inFrame(name)) }

func inFrame(name string) Mem {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return param.Addr
}

func broadcastInteger(from Register) VecVirtual {
	v := XMM()
	VMOVQ(from, v)
	return compute(VPBROADCASTD, v)
}

var constants = map[float32]Mem{}

func constant(value float32) VecVirtual {
	if _, known := constants[value]; !known {
		constants[value] = ConstData(label("constant"), F32(value))
	}
	return broadcast(constants[value])
}

// laneNumbers returns the integers 0 to 7.
func laneNumbers() VecVirtual {
	return compute(VPMOVZXBD, ConstData(label("lanes"), U64(0x0706050403020100)))
}

// spill moves the integers of a vector to general registers, by way of the stack.
func spill(v VecVirtual, stack Mem) []Register {
	VMOVDQU(v, stack)
	return integers(stack)
}

func integers(from Mem) []Register {
	registers := make([]Register, lanes)
	for lane := range registers {
		r := GP64()
		MOVL(from.Offset(lane*4), r.As32())
		registers[lane] = r
	}
	return registers
}

func shuffle(selection uint8, low, high VecVirtual) VecVirtual {
	return compute(VSHUFPS, U8(selection), high, low)
}

// Selections for shuffle: the first or last two samples of each half of both vectors, or their even or odd ones.
const firstPairs, lastPairs, evens, odds = 0x44, 0xee, 0x88, 0xdd

// readColumns reads four samples at each of eight places, and returns all first samples, all second ones and so on.
func readColumns(place func(lane int) Mem) [4]VecVirtual {
	var v [4]VecVirtual
	for i := range v {
		v[i] = compute(VINSERTF128, U8(1), place(i+4), compute(VBROADCASTF128, place(i)))
	}
	a, b := shuffle(firstPairs, v[0], v[1]), shuffle(firstPairs, v[2], v[3])
	c, d := shuffle(lastPairs, v[0], v[1]), shuffle(lastPairs, v[2], v[3])
	return [4]VecVirtual{shuffle(evens, a, b), shuffle(odds, a, b), shuffle(evens, c, d), shuffle(odds, c, d)}
}
