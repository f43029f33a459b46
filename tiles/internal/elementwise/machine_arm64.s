//go:build !noasm

#include "textflag.h"
#include "go_asm.h"
#include "machine_arm64.h"

// No handler has a frame or makes a call, so each can return straight to the caller of resume.

// func resume(s *state)
TEXT ·resume(SB), NOSPLIT|NOFRAME, $0-8
	MOVD s+0(FP), R7
	MOVD state_current(R7), R6
	MOVD state_row(R7), R8
	MOVD state_column(R7), R9
	MOVD state_first(R7), R10
	MOVD state_columns(R7), R11
	MOVD state_strip(R7), R0
	SUB  R0, R11
	NEXT

// func pause()
TEXT ·pause(SB), NOSPLIT|NOFRAME, $0-0
	MOVD R6, state_current(R7)
	MOVD R8, state_row(R7)
	MOVD R9, state_column(R7)
	RET

// loop ends a program, and starts it again on the next strip. A row's last strip
// steps back to end with the row.
TEXT loop<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD state_strip(R7), R0
	ADD  R0, R9
	CMP  R11, R9
	BGT  last

again:
	MOVD R10, R6
	DISPATCH

last:
	MOVD state_columns(R7), R0
	CMP  R0, R9
	MOVD R11, R9
	BLT  again
	MOVD ZR, R9
	ADD  $1, R8
	MOVD state_rows(R7), R0
	CMP  R0, R8
	BLT  again
	JMP  ·pause(SB)

// Stores of 16 bytes seldom cross a cache line, so no loop aligns them.
//
// func controlHandlers() (pause, loop, aligningLoop uintptr)
TEXT ·controlHandlers(SB), NOSPLIT, $0-24
	MOVD $·pause(SB), R0
	MOVD R0, pause+0(FP)
	MOVD $loop<>(SB), R0
	MOVD R0, loop+8(FP)
	MOVD R0, aligningLoop+16(FP)
	RET

// No store here goes past the caches.
//
// func fence()
TEXT ·fence(SB), NOSPLIT, $0-0
	RET
