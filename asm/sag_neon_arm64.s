//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// Sixteen signals at a time.

#define args R0       // *Sag
#define values R1
#define rates R2
#define endValues R3
#define endRates R4
#define sags R5
#define column R6     // &Jumps[i]
#define jumpStride R7
#define left R8
#define row R9
#define gaps R10
#define gapAt R11
#define gapsEnd R12

#define t0 24
#define t1 25
#define gap 30
#define pace 31

#define EACH(OP) \
	OP(0, 0, 1, 8, 9, 16, 17); \
	OP(32, 2, 3, 10, 11, 18, 19); \
	OP(64, 4, 5, 12, 13, 20, 21); \
	OP(96, 6, 7, 14, 15, 22, 23)

#define LOAD(i, v0, v1, s0, s1, sag0, sag1) \
	LOAD2(i, values, v0, v1); \
	LOAD2(i, rates, s0, s1)

#define ADVANCE(v0, v1, s0, s1) FMLA2D_BY(gap, s0, v0); FMLA2D_BY(gap, s1, v1)

#define STEP(i, v0, v1, s0, s1, sag0, sag1) \
	LOAD2(i, row, t0, t1); \
	ADVANCE(v0, v1, s0, s1); \
	FADD2D(t0, s0, s0); FADD2D(t1, s1, s1)

#define ARRIVE(i, v0, v1, s0, s1, sag0, sag1) \
	ADVANCE(v0, v1, s0, s1); \
	STORE2(v0, v1, i, endValues); \
	STORE2(s0, s1, i, endRates)

// s = Rate − rise·Pace is the slope against the chord.
#define LEVEL(i, v0, v1, s0, s1, sag0, sag1) \
	LOAD2(i, values, t0, t1); \
	LOAD2(i, rates, s0, s1); \
	FSUB2D(t0, v0, t0); FSUB2D(t1, v1, t1); \
	FMLS2D_BY(pace, t0, s0); FMLS2D_BY(pace, t1, s1); \
	ZERO(v0); ZERO(v1); \
	ZERO(sag0); ZERO(sag1)

#define STEP_AND_MEASURE(i, v0, v1, s0, s1, sag0, sag1) \
	STEP(i, v0, v1, s0, s1, sag0, sag1); \
	FABS2D(v0, t0); FABS2D(v1, t1); \
	FMAXNM2D(t0, sag0, sag0); FMAXNM2D(t1, sag1, sag1)

#define STORE(i, v0, v1, s0, s1, sag0, sag1) STORE2(sag0, sag1, i, sags)

// WALK takes every gap but the last, which it leaves in gap.
#define WALK(OP, loop, test) \
	MOVD    column, row; \
	MOVD    gaps, gapAt; \
	B       test; \
loop: \
	EACH(OP); \
	ADD     jumpStride<<3, row; \
test: \
	FMOVD.P 8(gapAt), F(gap); \
	CMP     gapsEnd, gapAt; \
	BLO     loop

// func SagNEON(p *Sag)
TEXT ·SagNEON(SB), NOSPLIT, $0-8
	MOVD  p+0(FP), args
	MOVD  Sag_Values(args), values
	MOVD  Sag_Rates(args), rates
	MOVD  Sag_Sags(args), sags
	MOVD  Sag_Jumps(args), column
	MOVD  Sag_JumpStride(args), jumpStride
	MOVD  Sag_Width(args), left
	ADD   left<<3, values, endValues
	ADD   left<<3, rates, endRates
	LDP   Sag_Gaps(args), (gaps, gapsEnd)
	ADD   gapsEnd<<3, gaps, gapsEnd
	FMOVD Sag_Pace(args), F(pace)

strip:
	EACH(LOAD)
	WALK(STEP, stepping, stepped)
	EACH(ARRIVE)
	EACH(LEVEL)
	WALK(STEP_AND_MEASURE, measuring, measured)
	EACH(STORE)

	ADD  $128, values
	ADD  $128, rates
	ADD  $128, endValues
	ADD  $128, endRates
	ADD  $128, sags
	ADD  $128, column
	SUBS $16, left
	BGT  strip
	RET
