package along

import "math"

// classTracker follows the largest output in floats. A single output is a logit:
// the score of class 1, beside a score of 0 for class 0.
type classTracker struct {
	class int
	// lead is the least margin of any decision so far.
	lead float64
	// pace is the least rate, in t, at which one class has overtaken another.
	pace float64
}

func scoreCount(outputs int) int { return max(outputs, 2) }

func score(y []float64, class int) float64 {
	switch {
	case len(y) > 1:
		return y[class]
	case class == 1:
		return y[0]
	}
	return 0
}

func (c *classTracker) start(y []float64) int {
	*c = classTracker{lead: math.Inf(1), pace: math.Inf(1)}
	for k := range scoreCount(len(y)) {
		if score(y, k) > score(y, c.class) {
			c.class = k
		}
	}
	c.noteLead(y, y, 0, c.class)
	return c.class
}

// noteLead notes the margin over all classes but the rival, a share of the way
// from y0 to y1.
func (c *classTracker) noteLead(y0, y1 []float64, share float64, rival int) {
	for k := range scoreCount(len(y0)) {
		if k != c.class && k != rival {
			c.lead = min(c.lead, float64((1-share)*(score(y0, c.class)-score(y0, k)))+float64(share*(score(y1, c.class)-score(y1, k))))
		}
	}
}

// cross appends the changes within a cell, over which the outputs run straight
// from y0 to y1. Each goes to a class that ends higher, so they come to an end.
func (c *classTracker) cross(changes []Change, t0, t1 float64, y0, y1 []float64) []Change {
	for {
		next, first, gain := -1, math.Inf(1), 0.0
		for k := range scoreCount(len(y0)) {
			if ahead := score(y1, k) - score(y1, c.class); ahead > 0 {
				behind := score(y0, c.class) - score(y0, k)
				if share := behind / (behind + ahead); share < first {
					next, first, gain = k, share, behind+ahead
				}
			}
		}
		if next < 0 {
			c.noteLead(y0, y1, 1, c.class)
			return changes
		}
		c.noteLead(y0, y1, first, next)
		changes = append(changes, Change{t0 + float64(first*(t1-t0)), c.class, next})
		c.class, c.pace = next, min(c.pace, gain/(t1-t0))
	}
}

// sure says that outputs with this much error leave every class clear, and move
// no change's t by more than accuracy.
func (c *classTracker) sure(noise float64) bool {
	return c.lead > clearly*noise && 2*noise <= accuracy*c.pace
}
