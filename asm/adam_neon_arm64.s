//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// Four weights at a time. Nothing links one turn to the next, so the divider is the limit.

#define args R0 // *Adam
#define valueAt R1
#define meanAt R2
#define squareAt R3
#define gradientAt R4
#define left R5

#define meanGain 28
#define squareGain 29
#define rate 30
#define epsilon 31

#define gradient0 0
#define gradient1 1
#define mean0 2
#define mean1 3
#define square0 4
#define square1 5
#define value0 6
#define value1 7
#define t 8

#define UPDATE(gradient, mean, square, value) \
	FSUB2D(mean, gradient, t); \
	FMLA2D_BY(meanGain, t, mean);     /* mean += meanGain·(g − mean) */ \
	FMUL2D(gradient, gradient, t); \
	FSUB2D(square, t, t); \
	FMLA2D_BY(squareGain, t, square); /* square += squareGain·(g² − square) */ \
	FSQRT2D(square, t); \
	FADD2D(epsilon, t, t); \
	FDIV2D(t, mean, t); \
	FMLS2D_BY(rate, t, value)         /* value −= rate·mean/(√square + ε) */

// func AdamNEON(a *Adam)
TEXT ·AdamNEON(SB), NOSPLIT, $0-8
	MOVD  a+0(FP), args
	LDP   Adam_Value(args), (valueAt, left)
	MOVD  Adam_Mean(args), meanAt
	MOVD  Adam_Square(args), squareAt
	MOVD  Adam_Gradient(args), gradientAt
	FMOVD Adam_MeanGain(args), F(meanGain)
	FMOVD Adam_SquareGain(args), F(squareGain)
	FMOVD Adam_Rate(args), F(rate)
	SPLAT2D(Adam_Epsilon, args, epsilon)

next:
	READ2(gradientAt, gradient0, gradient1)
	LOAD2(0, meanAt, mean0, mean1)
	LOAD2(0, squareAt, square0, square1)
	LOAD2(0, valueAt, value0, value1)
	UPDATE(gradient0, mean0, square0, value0)
	UPDATE(gradient1, mean1, square1, value1)
	WRITE2(mean0, mean1, meanAt)
	WRITE2(square0, square1, squareAt)
	WRITE2(value0, value1, valueAt)
	SUBS $4, left
	BGT  next
	RET
