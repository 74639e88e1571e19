package walk

import "github.com/crease/crease/kernel"

// merge solves layer l's crossings and adds them to the steps. It returns false
// if the order of two neighbours is in doubt.
func (w *Walker) merge(l int) bool {
	c, layer := &w.crossings, &w.net.Layers[l]
	w.set.Roots(c)
	weighSwitches(c.Places[:c.Count], w.column(kernel.SpeedColumn), layer.Gates, w.out, w.scan.Spread)
	roots := w.column(kernel.RootColumn)
	if !w.interleave(layer.First, w.sorter.rough(w.set, c.Keys, roots)) && !w.interleave(layer.First, w.sorter.exact(roots)) {
		return false
	}
	w.steps, w.nextSteps = w.nextSteps, w.steps
	return true
}

func (w *Walker) column(which int) []float64 {
	return w.crossings.Columns[which*w.crossings.Stride:][:w.crossings.Count]
}

// weighSwitches turns each speed |z′| into the jump in its neuron's output, whose
// slope rises by (1 − slope)·|z′| whichever way z crosses, and adds it to that output's size.
func weighSwitches(places []kernel.Place, speeds []float64, gates []kernel.Gates, out []kernel.Signals, spread float64) {
	speeds, out = speeds[:len(places)], out[:len(gates)]
	for i, place := range places {
		p, lane, speed := uint32(place.Neuron)/panel, uint32(place.Neuron)%panel, speeds[i]
		speeds[i] = (1 - gates[p].Slope[lane]) * speed
		out[p].Size[lane] += float64(spread * float64(speed*speed))
	}
}

// interleave fills nextSteps from the steps and the crossings, taken in this
// order. Each knows its place from its rank and its cell, so nothing is compared
// and no branch is mispredicted.
func (w *Walker) interleave(firstNeuron int, order []int32) bool {
	old := w.steps
	w.nextSteps, w.upTo = resize(w.nextSteps, len(old)+len(order)), resize(w.upTo, len(old))
	merged, upTo := w.nextSteps, w.upTo[:len(old)] // upTo[k] counts the crossings before old[k], if one is just before
	clear(upTo)
	if !w.placeCrossings(merged[1:], upTo[1:], order, int64(firstNeuron)) {
		return false
	}
	var before int32
	for k := range old {
		before = max(before, upTo[k])
		step := &merged[k+int(before)]
		step.T, step.Scale, step.Slack, step.Origin = old[k].T, 1, old[k].Slack, old[k].Origin
	}
	return wellApart(merged)
}

// placeCrossings returns false if the order does not follow the cells.
func (w *Walker) placeCrossings(steps []kernel.Step, upTo, order []int32, firstNeuron int64) bool {
	n := len(order)
	places := w.crossings.Places[:n]
	roots, scales, slacks := w.column(kernel.RootColumn)[:n], w.column(kernel.SpeedColumn)[:n], w.column(kernel.SlackColumn)[:n]
	cell := 0
	for rank, i := range order {
		place := places[i]
		if int(place.Cell) < cell {
			return false
		}
		cell = int(place.Cell)
		upTo[cell] = int32(rank + 1)
		step := &steps[rank+cell]
		step.T, step.Scale, step.Slack, step.Origin = roots[i], scales[i], slacks[i], firstNeuron+int64(place.Neuron)
	}
	return true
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
