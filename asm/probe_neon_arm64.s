//go:build !purego && !noasm

#include "textflag.h"
#include "neon_arm64.h"

#define out R0
#define left R1
#define halves R2
#define factorA 30
#define factorB 31

#define EACH(OP) \
	OP(0, 0, 1, 2, 3); OP(64, 4, 5, 6, 7); OP(128, 8, 9, 10, 11); \
	OP(192, 12, 13, 14, 15); OP(256, 16, 17, 18, 19); OP(320, 20, 21, 22, 23)

#define LOAD(offset, s0, s1, s2, s3) LOAD4(offset, out, s0, s1, s2, s3)
#define STORE(offset, s0, s1, s2, s3) STORE4(s0, s1, s2, s3, offset, out)

#define MULTIPLY_ADD(offset, s0, s1, s2, s3) \
	FMLA2D(factorA, factorB, s0); FMLA2D(factorA, factorB, s1); \
	FMLA2D(factorA, factorB, s2); FMLA2D(factorA, factorB, s3)

// func PeakNEON(sums *[96]float64, a, b float64, steps int)
TEXT ·PeakNEON(SB), NOSPLIT, $0-32
	MOVD  sums+0(FP), out
	MOVD  $a+8(FP), address
	VLD1R (address), [V(factorA).D2]
	MOVD  $b+16(FP), address
	VLD1R (address), [V(factorB).D2]
	MOVD  $2, halves                 // the registers hold 48 sums

half:
	MOVD steps+24(FP), left
	EACH(LOAD)

step:
	EACH(MULTIPLY_ADD)
	SUBS $1, left
	BNE  step
	EACH(STORE)
	ADD  $(48*8), out
	SUBS $1, halves
	BNE  half
	RET

#define first R2
#define next R3
#define end R4

#define EVEN(OP, offset) OP(offset, 0, 1, 2, 3)
#define ODD(OP, offset) OP(offset, 4, 5, 6, 7)

#define CLEAR(offset, s0, s1, s2, s3) ZERO(s0); ZERO(s1); ZERO(s2); ZERO(s3)
#define ADD_TO(s0, s1, s2, s3, w0, w1, w2, w3) ADD2D(w0, s0, s0); ADD2D(w1, s1, s1); ADD2D(w2, s2, s2); ADD2D(w3, s3, s3)

#define READ(offset, s0, s1, s2, s3) \
	LOAD4(offset, next, 8, 9, 10, 11); \
	ADD_TO(s0, s1, s2, s3, 8, 9, 10, 11)

// func StreamNEON(lanes *[8]uint64, words []uint64, passes int)
TEXT ·StreamNEON(SB), NOSPLIT, $0-40
	MOVD lanes+0(FP), out
	MOVD words_base+8(FP), first
	MOVD words_len+16(FP), end
	ADD  end<<3, first, end
	MOVD passes+32(FP), left
	EVEN(CLEAR, 0)
	ODD(CLEAR, 0)

pass:
	MOVD first, next

block:
	EVEN(READ, 0)
	ODD(READ, 64)
	EVEN(READ, 128)
	ODD(READ, 192)
	ADD  $256, next
	CMP  end, next
	BLO  block
	SUBS $1, left
	BNE  pass

	ADD_TO(0, 1, 2, 3, 4, 5, 6, 7)
	EVEN(STORE, 0)
	RET
