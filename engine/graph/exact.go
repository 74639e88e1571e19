package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crease/crease/engine/internal/check"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/plane"
)

// Exact returns the graph of every cell of a plane. Node i is the cell that
// plane.Slice gives the index i.
func Exact(ctx context.Context, net *network.Network, p plane.Plane, o Options) (*Graph, error) {
	o, err := o.resolve(Facet)
	if err != nil {
		return nil, err
	}
	if err := net.Check(); err != nil {
		return nil, err
	}
	g := newGraph(net, o.Edges)
	logits, jacobian := make([]float64, net.Outputs()), make([]float64, 2*net.Outputs())
	var edges [][2]int32
	var addEdge func(plane.Edge)
	if o.Edges == Facet {
		addEdge = func(e plane.Edge) { edges = append(edges, [2]int32{int32(e.Cells[0]), int32(e.Cells[1])}) }
	}
	_, err = plane.Slice(ctx, net, p, plane.Options{
		Threads: o.Threads, MaxCells: o.MaxNodes, Exact: o.Exact, Progress: o.Progress, VisitEdge: addEdge,
		Visit: func(cell *plane.Cell) error {
			for k, f := range cell.Map {
				logits[k], jacobian[2*k], jacobian[2*k+1] = f.At(cell.Centroid), f[0], f[1]
			}
			g.logProbabilities = appendLogSoftmax(g.logProbabilities, logits)
			if slices.ContainsFunc(g.logProbability(cell.Index), check.NotFinite) {
				return fmt.Errorf("the outputs overflow at %v; use a smaller box, or scale the weights down", cell.Centroid)
			}
			g.nodes = append(g.nodes, node{cell.Area / p.Box.Area(), cell.Centroid[0], cell.Centroid[1], -1})
			g.bits = append(g.bits, make([]uint64, g.words)...)
			copy(g.pattern(cell.Index), cell.Pattern)
			g.lipschitz = largerNorm(g.lipschitz, jacobian, len(logits))
			return nil
		},
	})
	if errors.Is(err, plane.ErrTooManyCells) {
		return nil, fmt.Errorf("%w: the plane has more than %d cells", ErrTooManyNodes, o.MaxNodes)
	}
	if err != nil {
		return nil, err
	}
	if o.Edges == Hamming {
		if edges, err = newIndex(&g.patterns).hammingEdges(ctx); err != nil {
			return nil, err
		}
	}
	g.connect(edges)
	return g, nil
}
