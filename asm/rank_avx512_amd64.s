//go:build !purego && !noasm

#include "textflag.h"

// Each pass compares 32 keys, or the last 16, with every key.

#define rankAt DI
#define allKeys SI
#define count DX
#define keyAt R8
#define left CX
#define j AX

#define low Z0
#define high Z1
#define lowRank Z2
#define highRank Z3
#define other Z4
#define minusOne Z5

// rank += other < mine
#define COUNT(mine, rank) \
	VPCMPGTD other, mine, K1; \
	VPSUBD   minusOne, rank, K1, rank

// func RankAVX512(ranks, keys *int32, n int)
TEXT ·RankAVX512(SB), NOSPLIT, $0-24
	MOVQ       ranks+0(FP), rankAt
	MOVQ       keys+8(FP), allKeys
	MOVQ       n+16(FP), count
	MOVQ       allKeys, keyAt
	MOVQ       count, left
	VPTERNLOGD $0xFF, minusOne, minusOne, minusOne

pass:
	VMOVDQU32 (keyAt), low
	VPXORD    lowRank, lowRank, lowRank
	XORL      j, j
	CMPQ      left, $16
	JLE       single
	VMOVDQU32 64(keyAt), high
	VPXORD    highRank, highRank, highRank
	PCALIGN   $32

double:
	VPBROADCASTD (allKeys)(j*4), other
	COUNT(low, lowRank)
	COUNT(high, highRank)
	INCQ         j
	CMPQ         j, count
	JLT          double
	VMOVDQU32    lowRank, (rankAt)
	VMOVDQU32    highRank, 64(rankAt)
	ADDQ         $128, keyAt
	ADDQ         $128, rankAt
	SUBQ         $32, left
	JGT          pass
	VZEROUPPER
	RET

single:
	VPBROADCASTD (allKeys)(j*4), other
	COUNT(low, lowRank)
	INCQ         j
	CMPQ         j, count
	JLT          single
	VMOVDQU32    lowRank, (rankAt)
	VZEROUPPER
	RET
