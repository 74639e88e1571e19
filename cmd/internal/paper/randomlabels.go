package paper

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/crease/crease/cmd/internal/picture"
	"github.com/crease/crease/engine/graph"
)

var randomLabelFigures = []struct {
	depth   int
	gap, kl string
}{{2, "0.547", "4.2305"}, {3, "0.516", "2.1211"}, {4, "0.467", "0.2223"}, {5, "0.482", "0.0789"}, {6, "0.333", "0.0020"}}

func klOf(m *graph.Measures) float64 { return m.MeanKL }

func randomLabels(ctx context.Context, s Settings, out *Section) error {
	noise := task{s.size(1000, 200), s.size(300, 40), func(_, _ float64, rng *rand.Rand) bool { return rng.IntN(2) == 1 }, false}
	networks := s.size(3, 1)
	out.method = fmt.Sprintf("Networks of the `torch` law and width 256 (%d per depth) are trained on two random labels. The gap is training accuracy less accuracy on new points. "+
		"As published, the sampled graph is that of the training points; the exact graph is that of [−1, 1]². %v %s", networks, noise, oneNetwork)
	all := out.detail("all", "The claim that gap ≤ KL, row by row", "depth", "published_gap", "published_KL", "claim_as_published",
		"training_accuracy", "gap", "sampled_edges", "sampled_KL", "claim_as_sampled", "exact_edges", "exact_KL", "claim_if_exact")
	gaps, kls := curves("depth", "generalisation gap"), curves("depth", "mean edge KL (nats)")
	var tooLarge []int
	var breaks [3][]int // the depths at which the claim fails: as published, as sampled, if exact
	for _, f := range randomLabelFigures {
		g, fits, err := noise.fitMany(ctx, s, torchLaw(256, f.depth), networks)
		if err != nil {
			return err
		}
		name, measured := fmt.Sprint("depth ", f.depth), meanOf(fits, func(f fitted) float64 { return f.training - f.test })
		gap := Comparison{Case: name, Quantity: "generalisation gap", Measured: measured, exact: meanOf(nil, klOf), published: printed(f.gap).within(measured.deviation)}
		kl := g.comparison(name, "mean edge KL", klOf, f.kl, target{})
		gap.shortened, kl.shortened = s.Quick, s.Quick
		plotAt(gaps, f.depth, out.compare(gap))
		plotAt(kls, f.depth, out.compare(kl))
		var claims [3]string
		for i, pair := range [3][2]float64{{gap.Published(), kl.Published()}, {measured.Value, kl.Measured.Value}, {measured.Value, kl.exact.Value}} {
			if pair[0] <= pair[1] {
				claims[i] = "holds"
			} else if pair[0] > pair[1] { // neither, if there is no edge
				claims[i], breaks[i] = "fails", append(breaks[i], f.depth)
			}
		}
		edges := func(m *graph.Measures) float64 { return float64(m.Edges) }
		all.add(f.depth, gap.published, kl.published, claims[0], meanOf(fits, func(f fitted) float64 { return f.training }).Value, measured,
			meanOf(g.sampled, edges).Value, kl.Measured, claims[1], meanOf(g.exact, edges).Value, kl.exact, claims[2])
		if g.tooLarge {
			tooLarge = append(tooLarge, f.depth)
		}
	}
	claim := out.compare(Comparison{Case: "all", Quantity: "depths at which gap > KL", Measured: certain(len(breaks[1])), published: count(0), shortened: s.Quick})
	out.find("The claim that the gap is at most the edge KL %s. It fails at %s on the paper's own figures, at %s on the sampled graphs here, and at %s on the exact ones.",
		outcome(claim), depths(breaks[0]), depths(breaks[1]), depths(breaks[2]))
	out.find("The gaps and divergences depend on training details that the paper omits, so a mismatch there may lie in those. A sampled KL rests on the few pairs of points that are one bit apart: see the edge counts below.")
	out.findTooLarge(s, "depth", tooLarge)
	gaps.Series[0].Label, gaps.Series[1].Label, kls.Series[0].Label, kls.LogY = "measured (KL: sampled graph)", "", "measured (KL: sampled graph)", 10
	out.figure, out.caption = picture.Charts(gaps, kls), "The generalisation gap and the mean edge KL against depth."
	return nil
}

func depths(which []int) string {
	return either(len(which) == 0, "no depth", either(len(which) == 1, "depth ", "depths ")+list(which))
}
