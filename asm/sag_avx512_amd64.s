//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "sag_amd64.h"

#define gap Z12
#define pace Z12 // between the walks
#define size Z13
#define magnitude Z14

#define EACH(OP) \
	OP(0, Z0, Z1, Z2); \
	OP(64, Z3, Z4, Z5); \
	OP(128, Z6, Z7, Z8); \
	OP(192, Z9, Z10, Z11)

// func SagAVX512(p *Sag)
TEXT ·SagAVX512(SB), NOSPLIT, $0-8
	MOVQ p+0(FP), args
	STRIPS(32)
	VZEROUPPER
	RET
