//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "live_amd64.h"

// X stays in Y0 to Y7.

#define args DI // *Dot
#define out R8  // of this panel of inputs

#define lanes Y8
#define sum X8
#define upper X9

#define LATER(OP) OP(32, Y1); OP(64, Y2); OP(96, Y3); OP(128, Y4); OP(160, Y5); OP(192, Y6); OP(224, Y7)
#define LOAD(j, x) VMOVUPD j(row), x
#define MULTIPLY_ADD(j, x) VFMADD231PD j(row), x, lanes

#define TERM \
	VMULPD       (row), Y0, lanes; \
	LATER(MULTIPLY_ADD); \
	VEXTRACTF128 $1, lanes, upper; \
	VADDPD       upper, sum, sum; \
	VUNPCKHPD    sum, sum, upper; \
	VADDSD       upper, sum, sum; \
	VADDSD       (out)(input*8), sum, sum; \
	VMOVSD       sum, (out)(input*8)

#define NEXT_PANEL ADDQ $(32*8), out

// func DotAVX2(p *Dot)
TEXT ·DotAVX2(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), args
	MOVQ Dot_X(args), row
	LOAD(0, Y0)
	LATER(LOAD)
	MOVQ Dot_Out(args), out
	MOVQ Dot_Weights(args), weights
	EACH_LIVE_INPUT(Dot_In, TERM, NEXT_PANEL)
	VZEROUPPER
	RET
