// The vector machine's registers:
//
//	DI   the state
//	SI   the current instruction
//	R8   the current row
//	R9   the first column of the current strip
//	R10  the first instruction
//	R11  the first column of a row's last strip
//
// The accumulator is the first 1, 2, 4 or 8 vector registers, according to the
// size of its elements. Handlers may overwrite AX, BX, CX, DX and all other
// vector registers.

// SCALAR points AX at the operand's element in the current row.
#define SCALAR \
	MOVQ  instruction_row(SI), AX; \
	IMULQ R8, AX;                  \
	ADDQ  instruction_base(SI), AX

// OPERAND points AX at the operand's current strip.
#define OPERAND \
	SCALAR;                           \
	MOVQ  instruction_column(SI), BX; \
	IMULQ R9, BX;                     \
	ADDQ  BX, AX

// DISPATCH runs the current instruction.
#define DISPATCH \
	MOVQ instruction_handler(SI), AX; \
	JMP  AX

// NEXT runs the next instruction.
#define NEXT \
	ADDQ $instruction__size, SI; \
	DISPATCH

// PAUSE_IF_DX returns to Go unless DX is zero.
#define PAUSE_IF_DX \
	TESTL DX, DX; \
	JZ    2(PC);  \
	JMP   ·pause(SB)
