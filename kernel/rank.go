package kernel

import "github.com/crease/crease/asm"

// RankBatch is the number of keys that Rank takes at once.
const RankBatch = 16

// Rank sets ranks[i] to the number of keys[:n] that are less than keys[i]. That
// is n² comparisons but no branch, which beats sorting while n is small. It does
// so for every i up to the next multiple of RankBatch, which both slices must hold.
func (s Set) Rank(ranks, keys []int32, n int) {
	if n <= 0 {
		return
	}
	whole := (n + RankBatch - 1) &^ (RankBatch - 1)
	if len(ranks) < whole || len(keys) < whole {
		panic("kernel: ranks or keys stop short of a whole batch")
	}
	switch s {
	case AVX512:
		asm.RankAVX512(&ranks[0], &keys[0], n)
	case AVX2:
		asm.RankAVX2(&ranks[0], &keys[0], n)
	case NEON:
		asm.RankNEON(&ranks[0], &keys[0], n)
	default:
		rankGeneric(ranks[:whole], keys, n)
	}
}
