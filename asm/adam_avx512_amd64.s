//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "adam_amd64.h"

#define meanGain Z0
#define squareGain Z1
#define rate Z2
#define epsilon Z3
#define g Z4
#define mean Z5
#define square Z6
#define value Z7
#define t Z8

// func AdamAVX512(a *Adam)
TEXT ·AdamAVX512(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), args
	ADAM(8)
	VZEROUPPER
	RET
