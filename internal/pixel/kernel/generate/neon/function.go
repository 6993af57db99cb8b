package main

import (
	"fmt"
	"go/token"
	"go/types"
	"log"
	"math"
	"slices"
	"strings"
)

// A vector is a value that is given one of the 32 vector registers for as long as it is needed.
type vector int

// A register is a general one. It keeps its purpose throughout a function.
type register string

// scratch holds nothing from one step to the next. Go reserves some of the registers above it, and macOS one.
const scratch register = "R17"

// line is an instruction or a label.
type line struct {
	instruction
	operands []vector
}

var assembly, declarations strings.Builder

// current is the function that is being written.
var current draft

type draft struct {
	parameters         map[string]parameter
	constants          map[uint64]vector
	setup, body        []line
	loops              [][2]int // the first and last line in body, inner loops first
	vectors, registers int
}

type parameter struct{ offset, size int64 }

func function(name, parameters string, body func()) {
	current = draft{parameters: map[string]parameter{}, constants: map[uint64]vector{}}
	signature, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "func("+parameters+")")
	check(err)
	variables, sizes := slices.Collect(signature.Type.(*types.Signature).Params().Variables()), types.SizesFor("gc", "arm64")
	var frame int64
	for i, offset := range sizes.Offsetsof(variables) {
		size := sizes.Sizeof(variables[i].Type())
		current.parameters[variables[i].Name()], frame = parameter{offset, size}, offset+size
	}
	body()
	scalar("RET")
	fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %sVector(%s)\n", name, parameters)
	fmt.Fprintf(&assembly, "\nTEXT ·%sVector(SB), NOSPLIT, $0-%d\n", name, frame)
	current.write()
}

// lastUses returns the last line that needs each vector. What a loop takes from outside is needed until its end.
func (d *draft) lastUses(lines []line) []int {
	first, last := make([]int, d.vectors), make([]int, d.vectors)
	for i, l := range slices.Backward(lines) {
		for _, v := range l.operands {
			first[v], last[v] = i, max(last[v], i)
		}
	}
	for _, loop := range d.loops {
		start, end := len(d.setup)+loop[0], len(d.setup)+loop[1]
		for v := range last {
			if first[v] < start && last[v] >= start {
				last[v] = max(last[v], end)
			}
		}
	}
	return last
}

// write gives the vectors their registers. A result takes that of an operand that is no longer needed, if it can.
func (d *draft) write() {
	lines := slices.Concat(d.setup, d.body)
	last, assigned := d.lastUses(lines), map[vector]int{}
	var busyUntil [32]int
	for i, l := range lines {
		var numbers []int
		for _, v := range l.operands {
			if _, known := assigned[v]; !known {
				free := slices.IndexFunc(busyUntil[:], func(end int) bool { return end <= i })
				if source, known := assigned[l.operands[min(1, len(l.operands)-1)]]; known && busyUntil[source] <= i {
					free = source
				}
				if free < 0 {
					log.Fatal("out of vector registers")
				}
				assigned[v], busyUntil[free] = free, max(last[v], i+1)
			}
			numbers = append(numbers, assigned[v])
		}
		if l.instruction != mov || numbers[0] != numbers[1] {
			assembly.WriteString(l.spell(numbers))
		}
	}
}

func newVector() vector {
	current.vectors++
	return vector(current.vectors - 1)
}

func newRegister() register {
	r := register(fmt.Sprint("R", current.registers))
	if current.registers++; r == scratch {
		log.Fatal("out of general registers")
	}
	return r
}

// emit adds an instruction whose destination exists already.
func emit(i instruction, operands ...vector) { current.body = append(current.body, line{i, operands}) }

// compute adds an instruction whose destination is a new vector.
func compute(i instruction, sources ...vector) vector {
	result := newVector()
	emit(i, append([]vector{result}, sources...)...)
	return result
}

// update is compute for an instruction that also reads its destination, which starts as a copy of start.
func update(i instruction, start vector, sources ...vector) vector {
	result := compute(mov, start)
	emit(i, append([]vector{result}, sources...)...)
	return result
}

// scalar adds a line that names no vector.
func scalar(format string, arguments ...any) { emit(native(format, arguments...)) }

// derive puts the result of a scalar instruction in a new register.
func derive(format string, arguments ...any) register {
	r := newRegister()
	scalar(format+", %s", append(arguments, r)...)
	return r
}

// inFrame addresses a parameter, or the part of a slice that a suffix names.
func inFrame(name, suffix string, offset int64) string {
	p, ok := current.parameters[name]
	if !ok {
		log.Fatalf("there is no parameter %s", name)
	}
	return fmt.Sprintf("%s%s+%d(FP)", name, suffix, p.offset+offset)
}

func base(slice string) register { return derive("MOVD %s", inFrame(slice, "_base", 0)) }

func length(slice string) register { return derive("MOVD %s", inFrame(slice, "_len", 8)) }

func param(name string) register { return derive("MOVD %s", inFrame(name, "", 0)) }

// broadcastParam fills lanes of the parameter's own size. An int fills lanes of 32 bits.
func broadcastParam(name string) vector {
	move, arrangement := "MOVWU", "S4"
	switch current.parameters[name].size {
	case 2:
		move, arrangement = "MOVHU", "H8"
	case 8:
		move = "MOVD"
	}
	scalar("%s %s, %s", move, inFrame(name, "", 0), scratch)
	return broadcast(scratch, arrangement)
}

func broadcast(from register, arrangement string) vector {
	return compute(native("VDUP %s, V{0}.%s", from, arrangement))
}

// pattern repeats 64 bits. Like all constants, it is made once, before the first loop.
func pattern(bits uint64) vector {
	if _, known := current.constants[bits]; !known {
		v := newVector()
		current.constants[bits] = v
		current.setup = append(current.setup,
			line{instruction: native("MOVD $%#016x, %s", bits, scratch)}, line{native("VDUP %s, V{0}.D2", scratch), []vector{v}})
	}
	return current.constants[bits]
}

func words(value int16) vector { return pattern(uint64(uint16(value)) * 0x0001000100010001) }

func integers(value int32) vector { return pattern(uint64(uint32(value)) * 0x0000000100000001) }

func constant(value float32) vector { return integers(int32(math.Float32bits(value))) }

// repeat runs body for each whole step in count, and leaves there what remains.
func repeat(count register, step int, body func()) {
	start := len(current.body)
	scalar("B test%d", start)
	scalar("loop%d:", start)
	body()
	scalar("SUB $%d, %s", step, count)
	scalar("test%d:", start)
	scalar("CMP $%d, %s", step, count)
	scalar("BGE loop%d", start)
	current.loops = append(current.loops, [2]int{start, len(current.body) - 1})
}
