package walk

import "github.com/crease/crease/kernel"

// merge solves layer l's crossings and adds them to the steps. It returns false
// if the order of two neighbours is in doubt.
func (w *Walker) merge(l int) bool {
	c := &w.crossings
	w.set.Roots(c)
	roots, speeds := w.column(kernel.RootColumn), w.column(kernel.SpeedColumn)
	if !w.interleave(l, w.sorter.rough(w.set, c.Keys, roots)) && !w.interleave(l, w.sorter.exact(roots)) {
		return false
	}
	// A neuron's own switch is one more jump in its output.
	out, spread := w.out, w.scan.Spread
	for i, place := range c.Places[:len(speeds)] {
		j := uint(place.Neuron)
		out[j/panel].Size[j%panel] += float64(spread * float64(speeds[i]*speeds[i]))
	}
	w.steps, w.nextSteps = w.nextSteps, w.steps
	return true
}

func (w *Walker) column(which int) []float64 {
	return w.crossings.Columns[which*w.crossings.Stride:][:w.crossings.Count]
}

// interleave fills nextSteps from the steps and the crossings, taken in this
// order. Each knows its place from its rank and its cell, so nothing is compared
// and no branch is mispredicted.
func (w *Walker) interleave(l int, order []int32) bool {
	layer, old := &w.net.Layers[l], w.steps
	w.nextSteps, w.upTo = resize(w.nextSteps, len(old)+len(order)), resize(w.upTo, len(old))
	merged, upTo := w.nextSteps, w.upTo[:len(old)] // upTo[k] counts the crossings before old[k], if one is just before
	clear(upTo)
	places := w.crossings.Places[:w.crossings.Count]
	roots, speeds, slacks := w.column(kernel.RootColumn), w.column(kernel.SpeedColumn), w.column(kernel.SlackColumn)
	var lastCell int32
	for rank, i := range order {
		place := places[i]
		if place.Cell < lastCell {
			return false
		}
		lastCell = place.Cell
		upTo[lastCell+1] = int32(rank + 1)
		// Whichever way z crosses, the output's slope rises by (1 − slope)·|z′|.
		j := int(place.Neuron)
		step := &merged[rank+int(lastCell)+1]
		step.T, step.Scale, step.Slack, step.Origin = roots[i], (1-layer.Slope(j))*speeds[i], slacks[i], int64(layer.First+j)
	}
	var before int32
	for k := range old {
		before = max(before, upTo[k])
		step := &merged[k+int(before)]
		step.T, step.Scale, step.Slack, step.Origin = old[k].T, 1, old[k].Slack, old[k].Origin
	}
	return wellApart(merged)
}

// wellApart says whether each gap exceeds the sum of the errors a and b of its
// ends. It compares squares, since (a + b)² ≤ 2a² + 2b².
func wellApart(steps []kernel.Step) bool {
	t, slack := steps[0].T, steps[0].Slack
	for k := 1; k < len(steps); k++ {
		gap, errors := steps[k].T-t, steps[k].Slack+slack
		if apart := gap > 0 && gap*gap > errors+errors; !apart {
			return false
		}
		t, slack = steps[k].T, steps[k].Slack
	}
	return true
}
