//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "draw_amd64.h"

// Sixteen registers cannot carry a batch from counter to normal, so it passes
// through the frame in stages: words, then radii, then angles. A row takes two
// vectors of each.

#define frame BX
#define U(row, half) (128*row+32*half)(frame)    // and later the radius
#define V(row, half) (128*row+64+32*half)(frame)

// Philox: one word to the low half of each 64-bit lane.

#define multiplier0 Y10
#define multiplier1 Y11
#define key0 Y12
#define key1 Y13

#define SWAP_HALVES $0xB1

#define BOTH(STEP, x) \
	STEP(x, 0, Y0, Y1, Y2, Y3, Y4); \
	STEP(x, 1, Y5, Y6, Y7, Y8, Y9)

// The state after round 3, from q in key0, hi(q) in key1, and what Stream holds.
#define FIRST_ROUNDS(_, half, c0, c1, c2, c3, high) \
	VPXOR    (Stream_Mix2+32*half)(stream), key1, c1; \
	VPMULUDQ multiplier1, c1, c1; \
	VPSHUFD  SWAP_HALVES, c1, high; \
	VPXOR    (Stream_Mix30+32*half)(stream), high, c0; \
	VPXOR    (Stream_Mix32+32*half)(stream), key0, c2; \
	VMOVDQU  (Stream_Word33+32*half)(stream), c3

// (c0, c1, c2, c3) ← (hi(M1·c2) ^ c1 ^ k0, lo(M1·c2), hi(M0·c0) ^ c3 ^ k1, lo(M0·c0)),
// which it leaves in the registers of (c1, c2, c3, c0).
#define ROUND(c0, c1, c2, c3, high) \
	VPMULUDQ multiplier1, c2, c2; \
	VPMULUDQ multiplier0, c0, c0; \
	VPXOR    key0, c1, c1; \
	VPXOR    key1, c3, c3; \
	VPSHUFD  SWAP_HALVES, c2, high; \
	VPXOR    high, c1, c1; \
	VPSHUFD  SWAP_HALVES, c0, high; \
	VPXOR    high, c3, c3

#define FROM_A(_, half, a, b, c, d, high) ROUND(a, b, c, d, high)
#define FROM_B(_, half, a, b, c, d, high) ROUND(b, c, d, a, high)
#define FROM_C(_, half, a, b, c, d, high) ROUND(c, d, a, b, high)
#define FROM_D(_, half, a, b, c, d, high) ROUND(d, a, b, c, high)

#define KEYED(FROM, round) \
	VPBROADCASTD KEY(round, 0), key0; \
	VPBROADCASTD KEY(round, 1), key1; \
	BOTH(FROM, 0)

// u = (c0, c1) and v = (c2, c3) in each lane.
#define PACK(row, half, c1, c2, c3, c0, unused) \
	VPSHUFD  SWAP_HALVES, c1, c1; \
	VPSHUFD  SWAP_HALVES, c3, c3; \
	VPBLENDD $0xAA, c1, c0, c0; \
	VPBLENDD $0xAA, c3, c2, c2; \
	VMOVDQA  c0, U(row, half); \
	VMOVDQA  c2, V(row, half)

#define WORDS(row) \
	ROW_PRODUCT(row); \
	VMOVQ        word, X12; \
	VPBROADCASTQ X12, key0; \
	VPSHUFD      SWAP_HALVES, key0, key1; \
	BOTH(FIRST_ROUNDS, 0); \
	KEYED(FROM_A, 4); \
	KEYED(FROM_B, 5); \
	KEYED(FROM_C, 6); \
	KEYED(FROM_D, 7); \
	KEYED(FROM_A, 8); \
	KEYED(FROM_B, 9); \
	KEYED(FROM_C, 10); \
	BOTH(PACK, row)

// Box–Muller: two rows at a time, three registers to each half row.

#define constant Y12
#define other Y13
#define first Y14
#define second Y15

#define EACH(STEP) \
	STEP(0, 0, Y0, Y1, Y2); \
	STEP(0, 1, Y3, Y4, Y5); \
	STEP(1, 0, Y6, Y7, Y8); \
	STEP(1, 1, Y9, Y10, Y11)

#define WITH(value, STEP) \
	VBROADCASTSS value, constant; \
	EACH(STEP)

#define WITH_BOTH(value, otherValue, STEP) \
	VBROADCASTSS otherValue, other; \
	WITH(value, STEP)

// (u>>1 | 1)·2^-31 = 2^e·(1 + f)
#define SPLIT(row, half, f, sum, e) \
	VMOVDQA   U(row, half), f; \
	VPSRLD    $1, f, f; \
	VPOR      constant, f, f; \
	VCVTDQ2PS f, f; \
	VPSUBD    other, f, f; \
	VPSRAD    $23, f, e; \
	VCVTDQ2PS e, e

#define MANTISSA(row, half, f, sum, e) \
	VPAND  constant, f, f; \
	VPADDD other, f, f

#define LESS_ONE(row, half, f, sum, e) VSUBPS constant, f, f
#define EXPONENT(row, half, f, sum, e) VFMADD213PS other, constant, e

// Horner's rule, in x.
#define LEADING(row, half, x, sum, unused) VMOVAPS constant, sum
#define TERM(row, half, x, sum, unused) VFMADD213PS constant, x, sum

#define RADIUS(row, half, f, sum, radius) \
	VFMADD231PS sum, f, radius; \
	VSQRTPS     radius, radius; \
	VMOVAPS     radius, U(row, half)

#define SIGNED_UNIT(source, w) \
	VCVTDQ2PS   source, w; \
	VFMADD213PS other, constant, w

// The angle, in quarter turns, and its square.
#define ANGLE(row, half, square, sum, angle) \
	SIGNED_UNIT(V(row, half), angle); \
	VMULPS angle, angle, square

#define SINE(row, half, square, sum, angle) VMULPS sum, angle, angle

// Eight float32s go to the row at word as float64s.
#define STORE(values, offset) \
	VEXTRACTF128 $1, values, X15; \
	VCVTPS2PD    X15, second; \
	VMOVAPS      values, first; \
	VCVTPS2PD    X14, first; \
	VMOVUPD      first, (offset)(word); \
	VMOVUPD      second, (offset+32)(word)

#define STORE_BOTH(row, half, x, y) \
	ROW_ADDRESS(row); \
	STORE(x, 64*half); \
	STORE(y, 128+64*half)

// The radius takes ±Scale by v's lowest bit.
#define NORMALS(row, half, radius, cos, sin) \
	VMOVDQA      V(row, half), radius; \
	VPSLLD       $31, radius, radius; \
	VBROADCASTSS SCALE(row), first; \
	VPXOR        first, radius, radius; \
	VMULPS       U(row, half), radius, radius; \
	VMULPS       radius, cos, cos; \
	VMULPS       radius, sin, sin; \
	STORE_BOTH(row, half, cos, sin)

#define UNIFORMS(row, half, scale, u, v) \
	SIGNED_UNIT(U(row, half), u); \
	SIGNED_UNIT(V(row, half), v); \
	VBROADCASTSS SCALE(row), scale; \
	VMULPS       scale, u, u; \
	VMULPS       scale, v, v; \
	STORE_BOTH(row, half, u, v)

// func DrawAVX2(d *Draw)
TEXT ·DrawAVX2(SB), NOSPLIT, $288-8
	MOVQ d+0(FP), args
	LOAD_ARGUMENTS
	LEAQ 31(SP), frame
	ANDQ $~31, frame

pair:
	VPBROADCASTQ CONSTANT(DrawConstants_M0), multiplier0
	VPBROADCASTQ CONSTANT(DrawConstants_M1), multiplier1
	WORDS(0)
	WORDS(1)
	CMPB         Draw_Uniform(args), $0
	JNE          uniform

	WITH_BOTH(CONSTANT(DrawConstants_Odd), CONSTANT(DrawConstants_Split), SPLIT)
	WITH_BOTH(CONSTANT(DrawConstants_Fraction), CONSTANT(DrawConstants_RootHalf), MANTISSA)
	WITH(CONSTANT(DrawConstants_One), LESS_ONE)
	WITH_BOTH(CONSTANT(DrawConstants_Ln4), CONSTANT(DrawConstants_Least), EXPONENT)
	WITH(LOG(7), LEADING)
	WITH(LOG(6), TERM)
	WITH(LOG(5), TERM)
	WITH(LOG(4), TERM)
	WITH(LOG(3), TERM)
	WITH(LOG(2), TERM)
	WITH(LOG(1), TERM)
	WITH(LOG(0), TERM)
	EACH(RADIUS)

	WITH_BOTH(CONSTANT(DrawConstants_Unit), CONSTANT(DrawConstants_HalfUnit), ANGLE)
	WITH(SIN(4), LEADING)
	WITH(SIN(3), TERM)
	WITH(SIN(2), TERM)
	WITH(SIN(1), TERM)
	WITH(SIN(0), TERM)
	EACH(SINE)
	WITH(COS(4), LEADING)
	WITH(COS(3), TERM)
	WITH(COS(2), TERM)
	WITH(COS(1), TERM)
	WITH(COS(0), TERM)
	EACH(NORMALS)

next:
	ADDQ $(2*Row__size), rows
	CMPQ rows, rowsEnd
	JCS  pair
	VZEROUPPER
	RET

uniform:
	WITH_BOTH(CONSTANT(DrawConstants_Unit), CONSTANT(DrawConstants_HalfUnit), UNIFORMS)
	JMP next
