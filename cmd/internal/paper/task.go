package paper

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/train"
)

// task is a way to label uniform points of the square, and a length of training.
type task struct {
	points, epochs int
	label          func(x, y float64, rng *rand.Rand) bool
	// onGrid samples the graph on the paper's grid, not at the training points.
	onGrid bool
}

// fitted is a trained network, with its accuracy on its points and on as many new ones.
type fitted struct {
	net            *network.Network
	points         [][]float64
	training, test float64
}

func (f fitted) gap() float64 { return f.training - f.test }

func (t task) draw(rng *rand.Rand) train.Data {
	d := train.Data{Classes: []string{"0", "1"}, Labels: make([]int, t.points)}
	for i := range d.Labels {
		x, y := 2*rng.Float64()-1, 2*rng.Float64()-1
		if d.Rows = append(d.Rows, []float64{x, y}); t.label(x, y, rng) {
			d.Labels[i] = 1
		}
	}
	return d
}

// fit trains network number index of the law, on points of its own.
func (t task) fit(ctx context.Context, s Settings, law network.Law, index int) (fitted, error) {
	net, err := law.Draw(s.Seed, uint64(index))
	if err != nil {
		return fitted{}, err
	}
	rng := rand.New(rand.NewPCG(s.Seed, uint64(index)))
	data := t.draw(rng)
	trainer, err := train.New(net, data, train.Options{Threads: s.Threads})
	if err != nil {
		return fitted{}, err
	}
	training, err := trainer.Run(ctx, t.epochs)
	if err != nil {
		return fitted{}, err
	}
	test, err := trainer.Score(t.draw(rng))
	return fitted{trainer.Network(), data.Rows, training.Accuracy, test.Accuracy}, err
}

// fitMany trains the law's first networks, and measures their graphs.
func (t task) fitMany(ctx context.Context, s Settings, law network.Law, networks, mostExact int) (*graphs, []fitted, error) {
	g, fits := &graphs{mostExact: mostExact}, make([]fitted, networks)
	for i := range fits {
		var err error
		if fits[i], err = t.fit(ctx, s, law, i); err != nil {
			return nil, nil, err
		}
		points := fits[i].points
		if t.onGrid {
			points = nil
		}
		if err := g.add(ctx, s, fits[i].net, points); err != nil {
			return nil, nil, err
		}
	}
	return g, fits, nil
}

func (t task) String() string {
	return fmt.Sprintf("The paper omits the training details; here they are %d uniform points and %d epochs of full-batch Adam at rate %v.", t.points, t.epochs, train.DefaultRate)
}
