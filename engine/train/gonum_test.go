package train

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/crease/crease/engine/network"
)

// plainAdam is the textbook algorithm on gonum's matrices. It updates net in place.
type plainAdam struct {
	net           *network.Network
	rate          float64
	steps         float64
	first, second map[*float64]float64
}

func newPlainAdam(net *network.Network, rate float64) *plainAdam {
	return &plainAdam{net: net, rate: rate, first: map[*float64]float64{}, second: map[*float64]float64{}}
}

func (a *plainAdam) step(d Data, rows []int) {
	h := mat.NewDense(len(rows), a.net.Dim(), nil)
	for i, row := range rows {
		h.SetRow(i, d.Rows[row])
	}
	var inputs, gates, weights []*mat.Dense
	var z *mat.Dense
	for _, l := range a.net.Layers {
		w, gate := mat.NewDense(l.Width(), l.Inputs(), l.Weight), new(mat.Dense)
		inputs, gates, weights = append(inputs, h), append(gates, gate), append(weights, w)
		z = new(mat.Dense)
		z.Mul(h, w.T())
		z.Apply(func(_, j int, v float64) float64 { return v + l.Bias[j] }, z)
		gate.Apply(func(_, j int, v float64) float64 {
			if v > 0 {
				return 1
			}
			return l.SlopeOf(j)
		}, z)
		h = new(mat.Dense)
		h.MulElem(z, gate)
	}
	delta := new(mat.Dense)
	delta.Apply(func(i, j int, v float64) float64 {
		label := d.Labels[rows[i]]
		p := math.Exp(v - floats.LogSumExp(z.RawRowView(i)))
		if a.net.Outputs() == 1 {
			p, j = 1/(1+math.Exp(-v)), 1
		}
		if j == label {
			p--
		}
		return p / float64(len(rows))
	}, z)
	a.steps++
	for at := len(weights) - 1; at >= 0; at-- {
		var gradient, below mat.Dense
		gradient.Mul(delta.T(), inputs[at])
		below.Mul(delta, weights[at])
		l := a.net.Layers[at]
		for j := range l.Bias {
			a.move(&l.Bias[j], mat.Sum(delta.ColView(j)))
			for i := range l.Row(j) {
				a.move(&l.Row(j)[i], gradient.At(j, i))
			}
		}
		if delta = &below; at > 0 {
			delta.MulElem(delta, gates[at-1])
		}
	}
}

func (a *plainAdam) move(w *float64, g float64) {
	a.first[w] = 0.9*a.first[w] + 0.1*g
	a.second[w] = 0.999*a.second[w] + 0.001*g*g
	*w -= a.rate * a.first[w] / (1 - math.Pow(0.9, a.steps)) / (math.Sqrt(a.second[w]/(1-math.Pow(0.999, a.steps))) + 1e-8)
}

// plainLoss is the mean cross-entropy by the network's own forward pass.
func plainLoss(net *network.Network, d Data) float64 {
	var sum float64
	for i, row := range d.Rows {
		logits := must(net.Eval(row))
		if len(logits) == 1 {
			logits = []float64{0, logits[0]}
		}
		sum += floats.LogSumExp(logits) - logits[d.Labels[i]]
	}
	return sum / float64(len(d.Rows))
}
