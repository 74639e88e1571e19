package kernel

import "github.com/crease/crease/asm"

// The probes do nothing but use one part of the core, so their speed is the
// limit that the other kernels are measured against.

// Chains is the number of sums that Peak carries: enough to fill two
// multiply-add units at any vector width.
const Chains = 96

// StreamBlock is the number of words that Stream takes at a time.
const StreamBlock = 32

// Peak does sum = fma(a, b, sum) to each sum, steps times, in registers.
func (s Set) Peak(sums *[Chains]float64, a, b float64, steps int) {
	if steps < 1 {
		return
	}
	switch s {
	case AVX512:
		asm.PeakAVX512(sums, a, b, steps)
	case AVX2:
		asm.PeakAVX2(sums, a, b, steps)
	case NEON:
		asm.PeakNEON(sums, a, b, steps)
	default:
		peakGeneric(sums, a, b, steps)
	}
}

// Stream reads all the words, passes times over, and returns the wrapping sum
// of what it read. Their number must be a positive multiple of StreamBlock, and
// passes at least 1.
func (s Set) Stream(words []uint64, passes int) uint64 {
	if len(words) == 0 || len(words)%StreamBlock != 0 || passes < 1 {
		panic("kernel: Stream needs whole blocks and at least one pass")
	}
	var lanes [8]uint64
	switch s {
	case AVX512:
		asm.StreamAVX512(&lanes, words, passes)
	case AVX2:
		asm.StreamAVX2(&lanes, words, passes)
	case NEON:
		asm.StreamNEON(&lanes, words, passes)
	default:
		return streamGeneric(words, passes)
	}
	return lanes[0] + lanes[1] + lanes[2] + lanes[3] + lanes[4] + lanes[5] + lanes[6] + lanes[7]
}
