//go:build !purego && !noasm

#include "textflag.h"

#define out DI
#define left CX
#define halves BX
#define factorA Y12
#define factorB Y13

#define EACH(OP) \
	OP(0, Y0); OP(1, Y1); OP(2, Y2); OP(3, Y3); OP(4, Y4); OP(5, Y5); \
	OP(6, Y6); OP(7, Y7); OP(8, Y8); OP(9, Y9); OP(10, Y10); OP(11, Y11)

#define LOAD(i, sum) VMOVUPD (i*32)(out), sum
#define MULTIPLY_ADD(i, sum) VFMADD231PD factorA, factorB, sum
#define STORE(i, sum) VMOVUPD sum, (i*32)(out)

// func PeakAVX2(sums *[96]float64, a, b float64, steps int)
TEXT ·PeakAVX2(SB), NOSPLIT, $0-32
	MOVQ         sums+0(FP), out
	VBROADCASTSD a+8(FP), factorA
	VBROADCASTSD b+16(FP), factorB
	MOVQ         $2, halves         // the registers hold 48 sums

half:
	MOVQ    steps+24(FP), left
	EACH(LOAD)
	PCALIGN $32

step:
	EACH(MULTIPLY_ADD)
	DECQ left
	JNZ  step
	EACH(STORE)
	ADDQ $(48*8), out
	DECQ halves
	JNZ  half
	VZEROUPPER
	RET

#define next SI
#define end DX

// func StreamAVX2(lanes *[8]uint64, words []uint64, passes int)
TEXT ·StreamAVX2(SB), NOSPLIT, $0-40
	MOVQ  lanes+0(FP), out
	MOVQ  words_len+16(FP), end
	SHLQ  $3, end
	ADDQ  words_base+8(FP), end
	MOVQ  passes+32(FP), left
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	VPXOR Y2, Y2, Y2
	VPXOR Y3, Y3, Y3

pass:
	MOVQ    words_base+8(FP), next
	PCALIGN $64

block:
	VPADDQ (next), Y0, Y0
	VPADDQ 32(next), Y1, Y1
	VPADDQ 64(next), Y2, Y2
	VPADDQ 96(next), Y3, Y3
	VPADDQ 128(next), Y0, Y0
	VPADDQ 160(next), Y1, Y1
	VPADDQ 192(next), Y2, Y2
	VPADDQ 224(next), Y3, Y3
	ADDQ   $256, next
	CMPQ   next, end
	JB     block
	DECQ   left
	JNZ    pass

	VPADDQ  Y1, Y0, Y0
	VPADDQ  Y3, Y2, Y2
	VMOVDQU Y0, (out)
	VMOVDQU Y2, 32(out)
	VZEROUPPER
	RET
