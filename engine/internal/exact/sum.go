package exact

import (
	"math/big"
	"math/bits"
)

// sum adds up products word by word, several times faster than big.Int does.
// Positive and negative terms go to separate totals, so nothing is compared.
type sum struct {
	totals             [2][]big.Word
	positive, negative big.Int
}

// dot sets z to Σ weights[place·stride]·value, with the weights in units of 2^unit.
func (s *sum) dot(z *big.Int, weights []float64, stride, unit int, in *signals) *big.Int {
	s.totals[0], s.totals[1] = s.totals[0][:0], s.totals[1][:0]
	for k, place := range in.places {
		w := weights[place*stride]
		if w == 0 {
			continue
		}
		odd, exponent := splitMagnitude(w)
		value, shift := &in.values[k], uint(exponent-unit)
		total := &s.totals[(signBit(w)^uint(value.Sign())>>1)&1]
		at, within := int(shift/bits.UintSize), shift%bits.UintSize
		addProduct(total, at, value.Bits(), uint(odd<<within))
		for odd >>= bits.UintSize - within; odd != 0; odd = odd >> 1 >> (bits.UintSize - 1) {
			at++
			addProduct(total, at, value.Bits(), uint(odd))
		}
	}
	return z.Sub(s.positive.SetBits(s.totals[0]), s.negative.SetBits(s.totals[1]))
}

// addProduct adds x·factor to the total's words from at on.
func addProduct(total *[]big.Word, at int, x []big.Word, factor uint) {
	// One word for the product's top, and one that no number of inputs can fill.
	for len(*total) < at+len(x)+2 {
		*total = append(*total, 0)
	}
	words := (*total)[at:]
	var carry, overflow uint
	for i, word := range x {
		high, low := bits.Mul(uint(word), factor)
		low, overflow = bits.Add(low, carry, 0)
		high, _ = bits.Add(high, 0, overflow)
		low, overflow = bits.Add(low, uint(words[i]), 0)
		carry, _ = bits.Add(high, 0, overflow)
		words[i] = big.Word(low)
	}
	// Two words are taken whatever the carry, since a branch on it cannot be predicted.
	top := words[len(x):]
	first, carry := bits.Add(uint(top[0]), carry, 0)
	second, carry := bits.Add(uint(top[1]), 0, carry)
	top[0], top[1] = big.Word(first), big.Word(second)
	for i := 2; carry != 0; i++ {
		first, carry = bits.Add(uint(top[i]), 0, carry)
		top[i] = big.Word(first)
	}
}
