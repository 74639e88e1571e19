//go:build !purego && !noasm

#include "textflag.h"

// Each pass compares 16 keys with every key.

#define rankAt DI
#define allKeys SI
#define count DX
#define keyAt R8
#define left CX
#define j AX

#define low Y0
#define high Y1
#define lowRank Y2
#define highRank Y3
#define other Y4
#define less Y5

// rank += other < mine; a comparison gives −1 for true.
#define COUNT(mine, rank) \
	VPCMPGTD other, mine, less; \
	VPSUBD   less, rank, rank

// func RankAVX2(ranks, keys *int32, n int)
TEXT ·RankAVX2(SB), NOSPLIT, $0-24
	MOVQ ranks+0(FP), rankAt
	MOVQ keys+8(FP), allKeys
	MOVQ n+16(FP), count
	MOVQ allKeys, keyAt
	MOVQ count, left

pass:
	VMOVDQU (keyAt), low
	VMOVDQU 32(keyAt), high
	VPXOR   lowRank, lowRank, lowRank
	VPXOR   highRank, highRank, highRank
	XORL    j, j
	PCALIGN $32

compare:
	VPBROADCASTD (allKeys)(j*4), other
	COUNT(low, lowRank)
	COUNT(high, highRank)
	INCQ         j
	CMPQ         j, count
	JLT          compare

	VMOVDQU lowRank, (rankAt)
	VMOVDQU highRank, 32(rankAt)
	ADDQ    $64, keyAt
	ADDQ    $64, rankAt
	SUBQ    $16, left
	JGT     pass
	VZEROUPPER
	RET
