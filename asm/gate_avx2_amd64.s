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

#define zero Y0
#define value Y1
#define open Y2
#define leak Y3

#define LESS $0x11

// func GateAVX2(out, x, z, slope []float64)
TEXT ·GateAVX2(SB), NOSPLIT, $0-96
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
	VCMPPD    LESS, (zAt)(i*8), zero, open // 0 < z
	VMOVUPD   (xAt)(i*8), value
	VMULPD    (slopeAt)(j*8), value, leak
	VBLENDVPD open, value, leak, value
	VMOVUPD   value, (outAt)(i*8)

	ADDQ $4, i
	ADDQ $4, j
	CMPQ j, rowLength
	JLT  next
	CMPQ i, length
	JLT  row
	VZEROUPPER
	RET
