//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"
#include "mask_arm64.h"

// Each corner takes eight neurons at a time, from the last that is wanted down.

#define corner R0
#define left R1
#define firstA R2
#define lastA R3    // the coefficients a of the last eight
#define aAt R4
#define bAt R5
#define cAt R6
#define rowStep R7
#define mask R8
#define above R9
#define below R10
#define anyAbove R11
#define anyBelow R12
#define allSure R13
#define byte R14

#define x 27
#define y 28
#define plus 29
#define minus 30
#define laneBits 31

// z = a·x + (b·y + c). Its comparisons take the places of a and b.
#define COMPARE(a, b, z) \
	FMLA2D_BY(y, b, z); \
	FMLA2D_BY(x, a, z); \
	FCMGT2D(plus, z, a); \
	FCMGT2D(z, minus, b)

#define APPEND(m0, m1, m2, m3, signs) \
	MASK8(m0, m1, m2, m3, byte); \
	ORR signs<<8, byte, signs

// func ClassifyNEON(corners *Corner, count int, maps *float64, stride int, wanted uint64, margin float64) (positive, negative, sure uint64)
TEXT ·ClassifyNEON(SB), NOSPLIT, $0-72
	MOVD  corners+0(FP), corner
	MOVD  count+8(FP), left
	MOVD  maps+16(FP), firstA
	MOVD  stride+24(FP), rowStep
	MOVD  wanted+32(FP), mask
	MOVD  $margin+40(FP), address
	VLD1R (address), [V(plus).D2]
	ZERO(minus)
	FSUB2D(plus, minus, minus)
	LOAD_LANE_BITS
	CLZ   mask, lastA
	EOR   $63, lastA               // the last wanted neuron
	AND   $~7, lastA
	ADD   lastA<<3, firstA, lastA
	MOVD  ZR, anyAbove
	MOVD  ZR, anyBelow
	MOVD  mask, allSure

next:
	FMOVD Corner_X(corner), F(x)
	FMOVD Corner_Y(corner), F(y)
	MOVD  lastA, aAt

	// Bits left from the corner before move above the last wanted one.
eight:
	ADD rowStep<<3, aAt, bAt
	ADD rowStep<<4, aAt, cAt
	LOAD4(0, aAt, 0, 1, 2, 3)
	LOAD4(0, bAt, 4, 5, 6, 7)
	LOAD4(0, cAt, 8, 9, 10, 11)
	COMPARE(0, 4, 8)
	COMPARE(1, 5, 9)
	COMPARE(2, 6, 10)
	COMPARE(3, 7, 11)
	APPEND(0, 1, 2, 3, above)
	APPEND(4, 5, 6, 7, below)
	CMP firstA, aAt
	SUB $64, aAt
	BNE eight

	AND  mask, above
	AND  mask, below
	STP  (above, below), Corner_Positive(corner) // and Negative
	ORR  above, anyAbove
	ORR  below, anyBelow
	ORR  above, below
	AND  below, allSure
	ADD  $Corner__size, corner
	SUBS $1, left
	BNE  next

	MOVD anyAbove, positive+48(FP)
	MOVD anyBelow, negative+56(FP)
	MOVD allSure, sure+64(FP)
	RET
