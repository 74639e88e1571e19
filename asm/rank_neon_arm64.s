//go:build !purego && !noasm

#include "textflag.h"
#include "neon_arm64.h"

// Each pass compares 16 keys with every key.

#define rankAt R0
#define allKeys R1
#define keysEnd R2
#define keyAt R3
#define otherAt R4

#define other 12

#define EACH(OP) OP(0, 4, 8); OP(1, 5, 9); OP(2, 6, 10); OP(3, 7, 11)

#define LOAD(mine, rank, less) \
	FMOVQ.P 16(keyAt), F(mine); \
	ZERO(rank)

// rank += other < mine; a comparison gives −1 for true.
#define COUNT(mine, rank, less) \
	CMGT4S(other, mine, less); \
	SUB4S(less, rank, rank)

#define STORE(mine, rank, less) FMOVQ.P F(rank), 16(rankAt)

// func RankNEON(ranks, keys *int32, n int)
TEXT ·RankNEON(SB), NOSPLIT, $0-24
	MOVD ranks+0(FP), rankAt
	MOVD keys+8(FP), allKeys
	MOVD n+16(FP), keysEnd
	ADD  keysEnd<<2, allKeys, keysEnd
	MOVD allKeys, keyAt

pass:
	EACH(LOAD)
	MOVD allKeys, otherAt

compare:
	VLD1R.P 4(otherAt), [V(other).S4]
	EACH(COUNT)
	CMP     keysEnd, otherAt
	BLO     compare

	EACH(STORE)
	CMP keysEnd, keyAt
	BLO pass
	RET
