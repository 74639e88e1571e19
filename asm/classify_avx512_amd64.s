//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "classify_amd64.h"

// A panel's coefficients stay in 12 registers while the vertices go by, and 8
// more hold each neuron's least and greatest value.

#define x Z20
#define y Z21
#define z Z22
#define tolerance Z23
#define minusTolerance Z24

#define EACH(OP) \
	OP(0, Z0, Z1, Z2, Z3, Z4); \
	OP(64, Z5, Z6, Z7, Z8, Z9); \
	OP(128, Z10, Z11, Z12, Z13, Z14); \
	OP(192, Z15, Z16, Z17, Z18, Z19)

#define VERTEX \
	VBROADCASTSD (point), x; \
	VBROADCASTSD 8(point), y

// to = a·x + (b·y + c)
#define VALUE(a, b, c, to) \
	VMOVAPD     c, to; \
	VFMADD231PD y, b, to; \
	VFMADD231PD x, a, to

#define FIRST(offset, a, b, c, least, greatest) \
	VMOVUPD A(offset), a; \
	VMOVUPD B(offset), b; \
	VMOVUPD C(offset), c; \
	VALUE(a, b, c, least); \
	VMOVAPD least, greatest

#define NEXT(offset, a, b, c, least, greatest) \
	VALUE(a, b, c, z); \
	VMINPD z, least, least; \
	VMAXPD z, greatest, greatest

#define BITS(relation, bound, v0, v1, v2, v3, to) \
	VCMPPD   relation, bound, v0, K1; \
	VCMPPD   relation, bound, v1, K2; \
	VCMPPD   relation, bound, v2, K3; \
	VCMPPD   relation, bound, v3, K4; \
	KUNPCKBW K1, K2, K1; \
	KUNPCKBW K3, K4, K3; \
	KUNPCKWD K1, K3, K1; \
	KMOVD    K1, to

// func ClassifyAVX512(c *Classify)
TEXT ·ClassifyAVX512(SB), NOSPLIT, $0-8
	MOVQ c+0(FP), args
	START
	VBROADCASTSD Classify_Tolerance(args), tolerance
	VPXORQ       z, z, z
	VSUBPD       tolerance, z, minusTolerance

panels:
	MOVQ first, point
	VERTEX
	EACH(FIRST)
	CMPQ point, end
	JEQ  compare

vertices:
	ADDQ step, point
	VERTEX
	EACH(NEXT)
	CMPQ point, end
	JNE  vertices

compare:
	BITS(GREATER, tolerance, Z3, Z8, Z13, Z18, above)
	BITS(LESS, minusTolerance, Z4, Z9, Z14, Z19, below)
	ADDQ $256, maps
	STORE_AND_LOOP(panels)
	VZEROUPPER
	RET
