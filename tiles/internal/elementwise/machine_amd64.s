//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "machine_amd64.h"

// No handler has a frame, so each can return straight to the caller of resume.

// func resume(s *state)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ s+0(FP), DI
	MOVQ state_current(DI), SI
	MOVQ state_row(DI), R8
	MOVQ state_column(DI), R9
	MOVQ state_first(DI), R10
	MOVQ state_columns(DI), R11
	SUBQ state_strip(DI), R11
	NEXT

// func pause()
TEXT ·pause(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SI, state_current(DI)
	MOVQ R8, state_row(DI)
	MOVQ R9, state_column(DI)
	VZEROUPPER
	RET

// loop ends a program, and starts it again on the next strip. A row's last strip
// steps back to end with the row.
TEXT loop<>(SB), NOSPLIT|NOFRAME, $0-0
	ADDQ state_strip(DI), R9
	CMPQ R9, R11
	JGT  last

again:
	MOVQ R10, SI
	DISPATCH

last:
	CMPQ R9, state_columns(DI)
	MOVQ R11, R9
	JLT  again
	XORL R9, R9
	INCQ R8
	CMPQ R8, state_rows(DI)
	JLT  again
	JMP  ·pause(SB)

// aligningLoop is loop, but a row's second strip steps back to where the
// instruction's operand is aligned. A strip has as many elements as a vector has bytes.
TEXT aligningLoop<>(SB), NOSPLIT|NOFRAME, $0-0
	TESTQ  R9, R9
	JNZ    aligned
	SCALAR
	MOVQ   state_strip(DI), BX
	DECQ   BX
	ANDQ   BX, AX
	TZCNTQ instruction_column(SI), CX
	SHRQ   CX, AX
	SUBQ   AX, R9

aligned:
	JMP loop<>(SB)

// func controlHandlers() (pause, loop, aligningLoop uintptr)
TEXT ·controlHandlers(SB), NOSPLIT, $0-24
	LEAQ ·pause(SB), AX
	MOVQ AX, pause+0(FP)
	LEAQ loop<>(SB), AX
	MOVQ AX, loop+8(FP)
	LEAQ aligningLoop<>(SB), AX
	MOVQ AX, aligningLoop+16(FP)
	RET

// func runLoop(entry uintptr, f *frame, operands *cursor)
TEXT ·runLoop(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ entry+0(FP), AX
	MOVQ f+8(FP), SI
	MOVQ operands+16(FP), DI
	JMP  AX

// func fence()
TEXT ·fence(SB), NOSPLIT, $0-0
	SFENCE
	RET
