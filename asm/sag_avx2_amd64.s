//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "sag_amd64.h"

#define gap Y12
#define pace Y12 // between the walks
#define size Y13
#define magnitude Y14

#define EACH(OP) \
	OP(0, Y0, Y1, Y2); \
	OP(32, Y3, Y4, Y5); \
	OP(64, Y6, Y7, Y8); \
	OP(96, Y9, Y10, Y11)

// func SagAVX2(p *Sag)
TEXT ·SagAVX2(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), args
	STRIPS(16)
	VZEROUPPER
	RET
