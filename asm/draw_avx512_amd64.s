//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "draw_amd64.h"

// A row's eight Philox blocks fill four vectors, one word to the low half of
// each 64-bit lane. Four rows go through every step together, to hide latency.

#define multiplier0 Z24
#define multiplier1 Z25
#define mix2 Z26
#define mix30 Z27
#define mix32 Z28
#define word33 Z29
#define unit Z30
#define ln4 Z31
#define lowHalves K1

// Each row has six registers, which a step names by their role in it.
#define EACH(STEP, x) \
	STEP(x, 0, Z0, Z1, Z2, Z3, Z4, Z5); \
	STEP(x, 1, Z6, Z7, Z8, Z9, Z10, Z11); \
	STEP(x, 2, Z12, Z13, Z14, Z15, Z16, Z17); \
	STEP(x, 3, Z18, Z19, Z20, Z21, Z22, Z23)

#define SWAP_HALVES $0xB1
#define XOR3 $0x96

// The state after round 3, from what Stream holds.
#define FIRST_ROUNDS(_, row, c0, c1, c2, c3, high, unused) \
	ROW_PRODUCT(row); \
	VPBROADCASTQ word, c2; \
	VPSHUFD      SWAP_HALVES, c2, high; \
	VPXORQ       mix2, high, c1; \
	VPMULUDQ     multiplier1, c1, c1; \
	VPSHUFD      SWAP_HALVES, c1, high; \
	VPXORQ       mix30, high, c0; \
	VPXORQ       mix32, c2, c2; \
	VMOVDQA64    word33, c3

// (c0, c1, c2, c3) ← (hi(M1·c2) ^ c1 ^ k0, lo(M1·c2), hi(M0·c0) ^ c3 ^ k1, lo(M0·c0)),
// which it leaves in the registers of (c1, c2, c3, c0).
#define ROUND(round, c0, c1, c2, c3, high1, high0) \
	VPMULUDQ        multiplier1, c2, c2; \
	VPMULUDQ        multiplier0, c0, c0; \
	VPSHUFD         SWAP_HALVES, c2, high1; \
	VPSHUFD         SWAP_HALVES, c0, high0; \
	VPTERNLOGD.BCST XOR3, KEY(round, 0), high1, c1; \
	VPTERNLOGD.BCST XOR3, KEY(round, 1), high0, c3

#define ROUND_FROM_A(round, row, a, b, c, d, e, f) ROUND(round, a, b, c, d, e, f)
#define ROUND_FROM_B(round, row, a, b, c, d, e, f) ROUND(round, b, c, d, a, e, f)
#define ROUND_FROM_C(round, row, a, b, c, d, e, f) ROUND(round, c, d, a, b, e, f)
#define ROUND_FROM_D(round, row, a, b, c, d, e, f) ROUND(round, d, a, b, c, e, f)

// The last round packs the words: u = (c0, c1) and v = (c2, c3) in each lane.
#define LAST_ROUND(round, row, c2, c3, c0, c1, u, v) \
	VPMULUDQ        multiplier1, c2, c2; \
	VPMULUDQ        multiplier0, c0, c0; \
	VPSHUFD         SWAP_HALVES, c2, u; \
	VPSHUFD         SWAP_HALVES, c0, v; \
	VPTERNLOGD.BCST XOR3, KEY(round, 0), c1, lowHalves, u; \
	VPTERNLOGD.BCST XOR3, KEY(round, 1), c3, lowHalves, v

// (u>>1 | 1)·2^-31 = 2^e·(1 + f), and radius = e·Ln4 + Least so far.
#define SPLIT(_, row, radius, sum, c, d, f, v) \
	VPSRLD           $1, f, f; \
	VPORD.BCST       CONSTANT(DrawConstants_Odd), f, f; \
	VCVTDQ2PS        f, f; \
	VPSUBD.BCST      CONSTANT(DrawConstants_Split), f, f; \
	VPSRAD           $23, f, radius; \
	VPANDD.BCST      CONSTANT(DrawConstants_Fraction), f, f; \
	VPADDD.BCST      CONSTANT(DrawConstants_RootHalf), f, f; \
	VSUBPS.BCST      CONSTANT(DrawConstants_One), f, f; \
	VCVTDQ2PS        radius, radius; \
	VFMADD213PS.BCST CONSTANT(DrawConstants_Least), ln4, radius; \
	VBROADCASTSS     LOG(7), sum

#define LOG_TERM(i, row, radius, sum, c, d, f, v) VFMADD213PS.BCST LOG(i), f, sum

// radius = √(−2 ln u)
#define RADIUS(_, row, radius, sum, c, d, f, v) \
	VFMADD231PS sum, f, radius; \
	VSQRTPS     radius, radius

#define SIGNED_UNIT(w) \
	VCVTDQ2PS        w, w; \
	VFMADD213PS.BCST CONSTANT(DrawConstants_HalfUnit), unit, w

// scale = ±Scale by v's lowest bit; v becomes the angle, in quarter turns.
#define ANGLE(_, row, radius, scale, cos, sin, square, v) \
	VPSLLD       $31, v, scale; \
	VPXORD.BCST  SCALE(row), scale, scale; \
	SIGNED_UNIT(v); \
	VMULPS       v, v, square; \
	VBROADCASTSS COS(4), cos; \
	VBROADCASTSS SIN(4), sin

#define CIRCLE_TERM(i, row, radius, scale, cos, sin, square, v) \
	VFMADD213PS.BCST COS(i), square, cos; \
	VFMADD213PS.BCST SIN(i), square, sin

// Widening from memory spares the shuffle port, so the float32s pass through
// the row's upper half.
#define STORE(row, first, second) \
	ROW_ADDRESS(row); \
	VMOVUPS   first, 128(word); \
	VMOVUPS   second, 192(word); \
	VCVTPS2PD 128(word), first; \
	VCVTPS2PD 160(word), second; \
	VMOVUPD   first, (word); \
	VMOVUPD   second, 64(word); \
	VCVTPS2PD 192(word), first; \
	VCVTPS2PD 224(word), second; \
	VMOVUPD   first, 128(word); \
	VMOVUPD   second, 192(word)

#define NORMALS(_, row, radius, scale, cos, sin, square, angle) \
	VMULPS angle, sin, sin; \
	VMULPS scale, radius, radius; \
	VMULPS radius, cos, cos; \
	VMULPS radius, sin, sin; \
	STORE(row, cos, sin)

#define UNIFORMS(_, row, a, b, c, d, u, v) \
	SIGNED_UNIT(u); \
	SIGNED_UNIT(v); \
	VMULPS.BCST SCALE(row), u, u; \
	VMULPS.BCST SCALE(row), v, v; \
	STORE(row, u, v)

// func DrawAVX512(d *Draw)
TEXT ·DrawAVX512(SB), NOSPLIT, $0-8
	MOVQ         d+0(FP), args
	LOAD_ARGUMENTS
	VPBROADCASTQ CONSTANT(DrawConstants_M0), multiplier0
	VPBROADCASTQ CONSTANT(DrawConstants_M1), multiplier1
	VMOVDQU64    Stream_Mix2(stream), mix2
	VMOVDQU64    Stream_Mix30(stream), mix30
	VMOVDQU64    Stream_Mix32(stream), mix32
	VMOVDQU64    Stream_Word33(stream), word33
	VBROADCASTSS CONSTANT(DrawConstants_Unit), unit
	VBROADCASTSS CONSTANT(DrawConstants_Ln4), ln4
	MOVL         $0x5555, word
	KMOVW        word, lowHalves

batch:
	EACH(FIRST_ROUNDS, 0)
	EACH(ROUND_FROM_A, 4)
	EACH(ROUND_FROM_B, 5)
	EACH(ROUND_FROM_C, 6)
	EACH(ROUND_FROM_D, 7)
	EACH(ROUND_FROM_A, 8)
	EACH(ROUND_FROM_B, 9)
	EACH(LAST_ROUND, 10)
	CMPB Draw_Uniform(args), $0
	JNE  uniform

	EACH(SPLIT, 0)
	EACH(LOG_TERM, 6)
	EACH(LOG_TERM, 5)
	EACH(LOG_TERM, 4)
	EACH(LOG_TERM, 3)
	EACH(LOG_TERM, 2)
	EACH(LOG_TERM, 1)
	EACH(LOG_TERM, 0)
	EACH(RADIUS, 0)
	EACH(ANGLE, 0)
	EACH(CIRCLE_TERM, 3)
	EACH(CIRCLE_TERM, 2)
	EACH(CIRCLE_TERM, 1)
	EACH(CIRCLE_TERM, 0)
	EACH(NORMALS, 0)

next:
	ADDQ $(BATCH*Row__size), rows
	CMPQ rows, rowsEnd
	JCS  batch
	VZEROUPPER
	RET

uniform:
	EACH(UNIFORMS, 0)
	JMP next
