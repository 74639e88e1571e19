//go:build !purego && !noasm

#include "go_asm.h"
#include "textflag.h"
#include "classify_amd64.h"

// Half a panel at a time: 8 registers hold each neuron's least and greatest
// value, and the coefficients are read from memory at every vertex.

#define x Y8
#define y Y9
#define z Y10
#define tolerance Y11
#define minusTolerance Y12

#define EACH(OP) \
	OP(0, Y0, Y1); \
	OP(32, Y2, Y3); \
	OP(64, Y4, Y5); \
	OP(96, Y6, Y7)

#define VERTEX \
	VBROADCASTSD (point), x; \
	VBROADCASTSD 8(point), y

// to = a·x + (b·y + c)
#define VALUE(offset, to) \
	VMOVUPD     C(offset), to; \
	VFMADD231PD B(offset), y, to; \
	VFMADD231PD A(offset), x, to

#define FIRST(offset, least, greatest) \
	VALUE(offset, least); \
	VMOVAPD least, greatest

#define NEXT(offset, least, greatest) \
	VALUE(offset, z); \
	VMINPD z, least, least; \
	VMAXPD z, greatest, greatest

// Four bits enter at the bottom and rotate to the top, so that after a whole
// panel all 32 are in their places.
#define SHIFT_IN(relation, bound, values, to) \
	VCMPPD    relation, bound, values, z; \
	VMOVMSKPD z, out; \
	ORL       out, to; \
	RORXL     $4, to, to

#define BITS(offset, least, greatest) \
	SHIFT_IN(GREATER, tolerance, least, above); \
	SHIFT_IN(LESS, minusTolerance, greatest, below)

#define HALF(vertices, compare) \
	MOVQ first, point; \
	VERTEX; \
	EACH(FIRST); \
	CMPQ point, end; \
	JEQ  compare; \
vertices: \
	ADDQ step, point; \
	VERTEX; \
	EACH(NEXT); \
	CMPQ point, end; \
	JNE  vertices; \
compare: \
	EACH(BITS); \
	ADDQ $128, maps

// func ClassifyAVX2(c *Classify)
TEXT ·ClassifyAVX2(SB), NOSPLIT, $0-8
	MOVQ c+0(FP), args
	START
	VBROADCASTSD Classify_Tolerance(args), tolerance
	VXORPD       z, z, z
	VSUBPD       tolerance, z, minusTolerance

panels:
	XORL above, above
	XORL below, below
	HALF(lowVertices, lowCompare)
	HALF(highVertices, highCompare)
	STORE_AND_LOOP(panels)
	VZEROUPPER
	RET
