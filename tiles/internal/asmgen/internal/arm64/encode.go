// Package arm64 encodes the vector instructions that Go's assembler lacks.
//
// An instruction comes out as a word, and as text in ARM's own syntax, by which
// the tests have llvm-mc check the word.
package arm64

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

// Instruction is one use of a form.
type Instruction struct {
	Name string
	// Size is the bytes in an element. Where two sizes meet, it is the smaller.
	Size int
	// D is the number of the register that is written, and N and M are those of the operands.
	D, N, M   int
	Immediate int
}

// Encode panics if there is no such instruction.
func (in Instruction) Encode() (word uint32, text string) {
	f, ok := forms[in.Name]
	if !ok || f.sizes&in.Size == 0 {
		panic(fmt.Sprintf("arm64 has no %s for elements of %d bytes", in.Name, in.Size))
	}
	word = f.bits | uint32(in.D)
	for _, operand := range []struct {
		name          string
		number, shift int
	}{{"{n}", in.N, 5}, {"{m}", in.M, 16}} {
		if strings.Contains(f.syntax, operand.name) {
			word |= uint32(operand.number << operand.shift)
		}
	}
	if f.field != nil {
		word |= uint32(f.field(in.Size, in.Immediate))
	}
	mnemonic, _, _ := strings.Cut(in.Name, " ")
	return word, mnemonic + " " + strings.NewReplacer(
		"{d}", strconv.Itoa(in.D), "{n}", strconv.Itoa(in.N), "{n+1}", strconv.Itoa((in.N+1)%32), "{m}", strconv.Itoa(in.M),
		"{i}", strconv.Itoa(in.Immediate), "{E}", letter(in.Size),
		"{T}", arrangement(16, in.Size), "{H}", arrangement(8, in.Size), "{W}", arrangement(16, 2*in.Size),
	).Replace(f.syntax)
}

func log2(n int) int { return bits.Len(uint(n)) - 1 }

func letter(size int) string { return string("bhsdq"[log2(size)]) }

func arrangement(bytes, size int) string { return strconv.Itoa(bytes/size) + letter(size) }
