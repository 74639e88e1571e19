//go:build !purego && !noasm

#include "textflag.h"
#include "neon_arm64.h"

#define outAt R0
#define xAt R1
#define zAt R2
#define slopes R3
#define slopeAt R4
#define left R5
#define rowLength R6
#define leftInRow R7

// Four values: x where z > 0, and x·slope elsewhere.
#define GATE(x0, x1, open0, open1, leak0, leak1) \
	READ2(xAt, x0, x1); \
	READ2(zAt, open0, open1); \
	READ2(slopeAt, leak0, leak1); \
	FCMGT2D_ZERO(open0, open0); \
	FCMGT2D_ZERO(open1, open1); \
	FMUL2D(x0, leak0, leak0); \
	FMUL2D(x1, leak1, leak1); \
	BIF16B(open0, leak0, x0); \
	BIF16B(open1, leak1, x1); \
	WRITE2(x0, x1, outAt)

// func GateNEON(out, x, z, slope []float64)
TEXT ·GateNEON(SB), NOSPLIT, $0-96
	MOVD out_base+0(FP), outAt
	MOVD out_len+8(FP), left
	MOVD x_base+24(FP), xAt
	MOVD z_base+48(FP), zAt
	MOVD slope_base+72(FP), slopes
	MOVD slope_len+80(FP), rowLength

row:
	MOVD slopes, slopeAt
	MOVD rowLength, leftInRow

next:
	GATE(0, 1, 2, 3, 4, 5)
	GATE(6, 7, 8, 9, 10, 11)
	SUBS $8, leftInRow
	BGT  next
	SUBS rowLength, left
	BGT  row
	RET
