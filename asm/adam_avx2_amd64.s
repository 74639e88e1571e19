//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "adam_amd64.h"

#define meanGain Y0
#define squareGain Y1
#define rate Y2
#define epsilon Y3
#define g Y4
#define mean Y5
#define square Y6
#define value Y7
#define t Y8

// func AdamAVX2(a *Adam)
TEXT ·AdamAVX2(SB), NOSPLIT, $0-8
	MOVQ a+0(FP), args
	ADAM(4)
	VZEROUPPER
	RET
