//go:build !purego && !noasm

#include "textflag.h"

#define out DI
#define left CX
#define factorA Z12
#define factorB Z13

#define EACH(OP) \
	OP(0, Z0); OP(1, Z1); OP(2, Z2); OP(3, Z3); OP(4, Z4); OP(5, Z5); \
	OP(6, Z6); OP(7, Z7); OP(8, Z8); OP(9, Z9); OP(10, Z10); OP(11, Z11)

#define LOAD(i, sum) VMOVUPD (i*64)(out), sum
#define MULTIPLY_ADD(i, sum) VFMADD231PD factorA, factorB, sum
#define STORE(i, sum) VMOVUPD sum, (i*64)(out)

// func PeakAVX512(sums *[96]float64, a, b float64, steps int)
TEXT ·PeakAVX512(SB), NOSPLIT, $0-32
	MOVQ         sums+0(FP), out
	VBROADCASTSD a+8(FP), factorA
	VBROADCASTSD b+16(FP), factorB
	MOVQ         steps+24(FP), left
	EACH(LOAD)
	PCALIGN      $32

step:
	EACH(MULTIPLY_ADD)
	DECQ left
	JNZ  step
	EACH(STORE)
	VZEROUPPER
	RET

#define next SI
#define end DX

// func StreamAVX512(lanes *[8]uint64, words []uint64, passes int)
TEXT ·StreamAVX512(SB), NOSPLIT, $0-40
	MOVQ   lanes+0(FP), out
	MOVQ   words_len+16(FP), end
	SHLQ   $3, end
	ADDQ   words_base+8(FP), end
	MOVQ   passes+32(FP), left
	VPXORQ Z0, Z0, Z0
	VPXORQ Z1, Z1, Z1
	VPXORQ Z2, Z2, Z2
	VPXORQ Z3, Z3, Z3

pass:
	MOVQ    words_base+8(FP), next
	PCALIGN $64

block:
	VPADDQ (next), Z0, Z0
	VPADDQ 64(next), Z1, Z1
	VPADDQ 128(next), Z2, Z2
	VPADDQ 192(next), Z3, Z3
	ADDQ   $256, next
	CMPQ   next, end
	JB     block
	DECQ   left
	JNZ    pass

	VPADDQ    Z1, Z0, Z0
	VPADDQ    Z3, Z2, Z2
	VPADDQ    Z2, Z0, Z0
	VMOVDQU64 Z0, (out)
	VZEROUPPER
	RET
