package kernel

func rankGeneric(ranks, keys []int32, n int) {
	for i := range ranks {
		var rank int64
		for _, other := range keys[:n] {
			rank -= (int64(other) - int64(keys[i])) >> 63
		}
		ranks[i] = int32(rank)
	}
}
