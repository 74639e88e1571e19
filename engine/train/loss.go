package train

import (
	"slices"

	"github.com/crease/crease/engine/internal/portable"
)

// Odds below exp(−farBehind) count as 0. They would change no weight, and their
// squares would be subnormal numbers, which processors handle very slowly.
const farBehind = 200

// tally sums over rows.
type tally struct {
	loss    float64
	correct int
}

// classLogits returns row i's logit for each class. A single output z stands for the two logits 0 and z.
func (b *block) classLogits(i int, pair *[2]float64) []float64 {
	head := len(b.layers) - 1
	outputs := b.layers[head].width
	logits := b.z[head][i*stride(outputs)+lead:][:outputs]
	if outputs == 1 {
		*pair = [2]float64{0, logits[0]}
		return pair[:]
	}
	return logits
}

// toOdds replaces logits by their odds against the largest, which is the
// predicted class, and returns the sum of the other classes' odds.
func toOdds(logits []float64) (predicted int, others float64) {
	for class, z := range logits {
		if z > logits[predicted] {
			predicted = class
		}
	}
	largest := logits[predicted]
	for class, z := range logits {
		switch {
		case class == predicted:
			logits[class] = 1
			continue
		case z < largest-farBehind:
			logits[class] = 0
		default:
			logits[class] = portable.Exp(z - largest)
		}
		others += logits[class]
	}
	return predicted, others
}

// score tallies the cross-entropy, ln Σ exp z − z[label], and the right answers.
func (b *block) score() {
	var pair [2]float64
	b.tally = tally{}
	for i, label := range b.labels {
		logits := b.classLogits(i, &pair)
		shortfall := slices.Max(logits) - logits[label]
		predicted, others := toOdds(logits)
		b.tally.loss += shortfall + portable.Log1p(others)
		if predicted == label {
			b.tally.correct++
		}
	}
}

// differentiate sets the head's delta to (softmax − one-hot) / batch. It tallies
// the loss less its logarithm, which is at most ln(classes): enough to see divergence.
func (b *block) differentiate(batch int) {
	var pair [2]float64
	head := len(b.layers) - 1
	outputs := b.layers[head].width
	b.tally = tally{}
	for i, label := range b.labels {
		odds := b.classLogits(i, &pair)
		b.tally.loss += slices.Max(odds) - odds[label]
		predicted, others := toOdds(odds)
		if predicted == label {
			odds[label] = -others // 1 − (1 + others), without the cancellation
		} else {
			odds[label] -= 1 + others
		}
		delta, total := b.delta[head][i*stride(outputs)+lead:], (1+others)*float64(batch)
		for j, v := range odds[len(odds)-outputs:] {
			delta[j] = v / total
		}
	}
}
