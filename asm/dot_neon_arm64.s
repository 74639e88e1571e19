//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"
#include "live_arm64.h"

// X stays in vectors 0 to 15. Inputs are independent, so their chains overlap.

#define args R0 // *Dot
#define out R8  // of this panel of inputs

#define low 16  // lanes 0 and 1
#define high 17 // lanes 2 and 3
#define w0 18
#define w1 19
#define total 20

#define FIRST(OP) OP(0, 0, 1)
#define LATER(OP) OP(32, 2, 3); OP(64, 4, 5); OP(96, 6, 7); OP(128, 8, 9); OP(160, 10, 11); OP(192, 12, 13); OP(224, 14, 15)

#define LOAD(j, x0, x1) LOAD2(j, row, x0, x1)
#define MULTIPLY(j, x0, x1) LOAD(j, w0, w1); FMUL2D(x0, w0, low); FMUL2D(x1, w1, high)
#define MULTIPLY_ADD(j, x0, x1) LOAD(j, w0, w1); FMLA2D(x0, w0, low); FMLA2D(x1, w1, high)

// Out[i] += (lane 0 + lane 2) + (lane 1 + lane 3)
#define TERM \
	FIRST(MULTIPLY); \
	LATER(MULTIPLY_ADD); \
	FMOVD (out)(input<<3), F(total); \
	FADD2D(high, low, low); \
	FADDP2D(low, low); \
	FADDD F(low), F(total); \
	FMOVD F(total), (out)(input<<3)

#define NEXT_PANEL ADD $(32*8), out

// func DotNEON(p *Dot)
TEXT ·DotNEON(SB), NOSPLIT, $0-8
	MOVD p+0(FP), args
	MOVD Dot_X(args), row
	FIRST(LOAD)
	LATER(LOAD)
	MOVD Dot_Out(args), out
	MOVD Dot_Weights(args), weights
	EACH_LIVE_INPUT(Dot_In, TERM, NEXT_PANEL)
	RET
