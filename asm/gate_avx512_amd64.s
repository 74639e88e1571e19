//go:build !purego && !noasm

#include "textflag.h"

#define outAt DI
#define xAt SI
#define zAt DX
#define slopeAt BX
#define i AX
#define j CX
#define length R8
#define rowLength R9

#define zero Z0
#define value Z1
#define shut K1

#define NOT_LESS $0x15

// func GateAVX512(out, x, z, slope []float64)
TEXT ·GateAVX512(SB), NOSPLIT, $0-96
	MOVQ   out_base+0(FP), outAt
	MOVQ   out_len+8(FP), length
	MOVQ   x_base+24(FP), xAt
	MOVQ   z_base+48(FP), zAt
	MOVQ   slope_base+72(FP), slopeAt
	MOVQ   slope_len+80(FP), rowLength
	VXORPD zero, zero, zero
	XORL   i, i

row:
	XORL j, j

next:
	VCMPPD  NOT_LESS, (zAt)(i*8), zero, shut // not 0 < z
	VMOVUPD (xAt)(i*8), value
	VMULPD  (slopeAt)(j*8), value, shut, value
	VMOVUPD value, (outAt)(i*8)

	ADDQ $8, i
	ADDQ $8, j
	CMPQ j, rowLength
	JLT  next
	CMPQ i, length
	JLT  row
	VZEROUPPER
	RET
