package main

import (
	"fmt"
	"strconv"
	"strings"
)

// instruction is a text in which {0}, {1} and {2} stand for the numbers of vector registers. One that Go's assembler
// lacks has an encoding too, and its text is that of a disassembler, against which a test in package kernel checks it.
type instruction struct {
	text     string
	encoding uint32
}

func (i instruction) spell(registers []int) string {
	text, word := i.text, i.encoding
	for k, number := range registers {
		text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", k), strconv.Itoa(number))
		word |= uint32(number) << [...]int{0, 5, 16}[k]
	}
	switch {
	case i.encoding != 0:
		return fmt.Sprintf("\tWORD $%#08x // %s\n", word, text)
	case strings.HasSuffix(text, ":"):
		return "\n" + text + "\n"
	}
	return "\t" + text + "\n"
}

func native(format string, arguments ...any) instruction {
	return instruction{text: fmt.Sprintf(format, arguments...)}
}

func nativeBinary(name, arrangement string) instruction {
	return native("%s V{2}.%s, V{1}.%[2]s, V{0}.%[2]s", name, arrangement)
}

func shift(name string, bits int, arrangement string) instruction {
	return native("%s $%d, V{1}.%s, V{0}.%[3]s", name, bits, arrangement)
}

func unary(name string, encoding uint32) instruction {
	return instruction{name + " v{0}.4s, v{1}.4s", encoding}
}

func binary(name string, encoding uint32) instruction {
	return instruction{name + " v{0}.4s, v{1}.4s, v{2}.4s", encoding}
}

var (
	mov  = native("VMOV V{1}.B16, V{0}.B16")
	and  = nativeBinary("VAND", "B16")
	bsl  = nativeBinary("VBSL", "B16")
	fmla = nativeBinary("VFMLA", "S4")

	fadd   = binary("fadd", 0x4e20d400)
	faddp  = binary("faddp", 0x6e20d400)
	fsub   = binary("fsub", 0x4ea0d400)
	fmul   = binary("fmul", 0x6e20dc00)
	fdiv   = binary("fdiv", 0x6e20fc00)
	fmin   = binary("fmin", 0x4ea0f400)
	fmaxnm = binary("fmaxnm", 0x4e20c400)
	fcmeq  = binary("fcmeq", 0x4e20e400)
	fcmge  = binary("fcmge", 0x6e20e400)
	fcmgt  = binary("fcmgt", 0x6ea0e400)
	facgt  = binary("facgt", 0x6ea0ec00)
	fabs   = unary("fabs", 0x4ea0f800)
	fsqrt  = unary("fsqrt", 0x6ea1f800)
	frintm = unary("frintm", 0x4e219800)
	scvtf  = unary("scvtf", 0x4e21d800)
	fcvtzs = unary("fcvtzs", 0x4ea1b800)
	fcvtzu = unary("fcvtzu", 0x6ea1b800)
	fcvtns = unary("fcvtns", 0x4e21a800)

	smin     = binary("smin", 0x4ea06c00)
	smax     = binary("smax", 0x4ea06400)
	mla      = binary("mla", 0x4ea09400)
	mls      = binary("mls", 0x6ea09400)
	mlaWords = instruction{"mla v{0}.8h, v{1}.8h, v{2}.8h", 0x4e609400}
	sqxtn    = instruction{"sqxtn v{0}.4h, v{1}.4s", 0x0e614800}
	sqxtn2   = instruction{"sqxtn2 v{0}.8h, v{1}.4s", 0x4e614800}
	sqxtun   = instruction{"sqxtun v{0}.8b, v{1}.8h", 0x2e212800}
	uaddlp   = instruction{"uaddlp v{0}.8h, v{1}.16b", 0x6e202800}
	uadalp   = instruction{"uadalp v{0}.8h, v{1}.16b", 0x6e206800}

	// These widen the lower and the upper four words of their operands.
	uxtl  = [2]instruction{native("VUXTL V{1}.H4, V{0}.S4"), native("VUXTL2 V{1}.H8, V{0}.S4")}
	sxtl  = [2]instruction{{"sxtl v{0}.4s, v{1}.4h", 0x0f10a400}, {"sxtl2 v{0}.4s, v{1}.8h", 0x4f10a400}}
	smlal = [2]instruction{{"smlal v{0}.4s, v{1}.4h, v{2}.4h", 0x0e608000}, {"smlal2 v{0}.4s, v{1}.8h, v{2}.8h", 0x4e608000}}
)

// pair is eight samples.
type pair = [2]vector

func eachHalf(half func(h int) vector) pair { return pair{half(0), half(1)} }

// moves are the instructions that load or store some number of bytes.
var moves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

func read(size int, from register, offset int) vector {
	return compute(native("%s %d(%s), F{0}", moves[size], offset, from))
}

// take reads and, like put, moves the pointer on.
func take(size int, from register) vector {
	return compute(native("%s.P %d(%s), F{0}", moves[size], size, from))
}

func put(size int, to register, v vector) {
	emit(native("%s.P F{0}, %d(%s)", moves[size], size, to), v)
}

func loadPair(move string, from register, offset int) pair {
	v := pair{newVector(), newVector()}
	emit(native("%s %d(%s), (F{0}, F{1})", move, offset, from), v[:]...)
	return v
}

func readPair(from register, offset int) pair { return loadPair("FLDPQ", from, offset) }

func takePair(from register) pair { return loadPair("FLDPQ.P", from, 2*vectorBytes) }

func putPair(to register, v pair) {
	emit(native("FSTPQ.P (F{0}, F{1}), %d(%s)", 2*vectorBytes, to), v[:]...)
}

// takeRow reads and, like putRow, moves the pointer on by a stride in bytes.
func takeRow(size int, from, stride register) vector {
	return compute(native("VLD1.P (%s)(%s), [V{0}.B%d]", from, stride, size))
}

func putRow(size int, to, stride register, v vector) {
	emit(native("VST1.P [V{0}.B%d], (%s)(%s)", size, to, stride), v)
}

// extract copies one integer of a vector to scratch.
func extract(v vector, lane int) { emit(native("VMOV V{0}.S[%d], %s", lane, scratch), v) }

// toWords widens the lower eight bytes.
func toWords(bytes vector) vector { return compute(native("VUXTL V{1}.B8, V{0}.H8"), bytes) }

func toSamples(widen [2]instruction, words vector) pair {
	return eachHalf(func(h int) vector { return compute(scvtf, compute(widen[h], words)) })
}

// lowWords keeps the lower half of each of eight integers.
func lowWords(v pair) vector { return compute(nativeBinary("VUZP1", "H8"), v[:]...) }

// putBytes clamps eight signed words to bytes.
func putBytes(to register, words vector) { put(8, to, compute(sqxtun, words)) }

func transposed(v [lanes]vector) [lanes]vector {
	weave := func(arrangement string, a, b int) {
		v[a], v[b] = compute(nativeBinary("VTRN1", arrangement), v[a], v[b]), compute(nativeBinary("VTRN2", arrangement), v[a], v[b])
	}
	weave("S4", 0, 1)
	weave("S4", 2, 3)
	weave("D2", 0, 2)
	weave("D2", 1, 3)
	return v
}
