// The vector machine's registers have the numbers of those in machine_amd64.h:
//
//	R7   the state
//	R6   the current instruction
//	R8   the current row
//	R9   the first column of the current strip
//	R10  the first instruction
//	R11  the first column of a row's last strip
//
// The accumulator is the first 2, 4, 8 or 16 vector registers, according to the
// size of its elements. Handlers may overwrite R0 to R3, R16, R17, R26 and all
// other vector registers.

// SCALAR points R0 at the operand's element in the current row. The row's stride follows the base.
#define SCALAR \
	LDP  instruction_base(R6), (R0, R3); \
	MADD R8, R0, R3, R0

// OPERAND points R0 at the operand's current strip.
#define OPERAND \
	SCALAR;                          \
	MOVD instruction_column(R6), R3; \
	MADD R9, R0, R3, R0

// DISPATCH runs the current instruction.
#define DISPATCH \
	MOVD instruction_handler(R6), R0; \
	JMP  (R0)

// NEXT runs the next instruction, which starts with its handler.
#define NEXT \
	MOVD.W instruction__size(R6), R0; \
	JMP    (R0)

// PAUSE_IF_DX returns to Go unless R2 is zero.
#define PAUSE_IF_DX \
	CBZ R2, 2(PC); \
	JMP ·pause(SB)
