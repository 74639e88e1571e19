package exercise

import "github.com/crease/crease/kernel"

func init() {
	register(Kernel{Name: "rank", MaxSize: 5 * kernel.RankBatch, Build: buildRank, Bench: benchRank})
}

func buildRank(o *Operands, n int) Call {
	whole := (n + kernel.RankBatch - 1) / kernel.RankBatch * kernel.RankBatch
	shift := o.IntN(32) // few bits make ties
	ranks, keys := Zeros[int32](o, whole), Fill(o, whole, func() int32 { return int32(o.Uint32()) >> shift })
	return func(s kernel.Set) { s.Rank(ranks, keys, n) }
}

func benchRank(o *Operands) Load {
	const n = 64
	return Load{Call: buildRank(o, n), Items: n, Unit: "key", Bytes: 8 * n}
}
